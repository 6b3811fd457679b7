//! The names that a symbol has in the IR, in the PTX and in Rust.

use std::sync::LazyLock;

use regex::Regex;

static SYMBOL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"@(?:"([^"]*)"|([\w.$-]+))"#).expect("the pattern is valid"));

pub(super) fn first_symbol(line: &str) -> Option<&str> {
    let found = SYMBOL.captures(line)?;
    Some(found.get(1).or(found.get(2))?.as_str())
}

/// LLVM puts `_$_` for each character that a PTX identifier cannot have.
pub(super) fn ptx_name(name: &str) -> String {
    name.replace(
        |c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '$',
        "_$_",
    )
}

/// The path that a symbol of the PTX has in Rust.
pub(crate) fn rust_name(symbol: &str) -> String {
    format!(
        "{:#}",
        rustc_demangle::demangle(&symbol.replace("_$_", "."))
    )
}
