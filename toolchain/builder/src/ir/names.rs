//! The names that a symbol has in the IR, in the PTX and in Rust.

use std::sync::LazyLock;

use regex::Regex;

static SYMBOL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"@(?:"([^"]*)"|([\w.$-]+))"#).expect("the pattern is valid"));

pub(crate) fn first_symbol(line: &str) -> Option<&str> {
    symbols(line).next()
}

pub(crate) fn symbols(line: &str) -> impl Iterator<Item = &str> {
    let all = SYMBOL.captures_iter(line);
    all.filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()))
}

/// LLVM puts `_$_` for each character that a PTX identifier cannot have.
pub(crate) fn ptx_name(name: &str) -> String {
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

/// LLVM writes a backslash twice, and any other byte that is not plain as `\` and two hex digits.
pub(crate) fn unescaped(text: &str) -> String {
    static ESCAPE: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
        regex::bytes::Regex::new(r"\\(\\|[0-9A-F]{2})").expect("the pattern is valid")
    });
    let bytes = ESCAPE.replace_all(text.as_bytes(), |found: &regex::bytes::Captures<'_>| {
        [u8::from_str_radix(&String::from_utf8_lossy(&found[1]), 16).unwrap_or(b'\\')]
    });
    String::from_utf8_lossy(&bytes).into_owned()
}
