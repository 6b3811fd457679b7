//! Makes a kernel crate call the small formatters of `runtime/formatters` in place of `core`'s.
//!
//! `core` may be prebuilt, and after LTO its functions are inlined or have lost parameters. So LLVM's pass
//! `rewrite-symbols` renames the calls in each crate before that, by a map.

use std::path::Path;

use itertools::Itertools;

use crate::ir::symbols;

pub(super) const CRATE: &str = "ptxgen_formatters";

/// The map, from the crate's IR. Its table has the symbols in pairs, as this compiler and this `core` spell them.
pub(super) fn map(ir: &str) -> String {
    let is_table = |line: &&str| {
        symbols(line)
            .next()
            .is_some_and(|it| it.contains("REPLACEMENTS"))
    };
    let table = ir.lines().find(is_table).unwrap_or_default();
    let entry =
        |(source, target)| format!("function: {{ source: '{source}', target: '{target}' }}\n");
    symbols(table).skip(1).tuples().map(entry).collect()
}

/// The flags that apply the map. There are none for a path with a space, at which rustc would split LLVM's argument.
pub(super) fn flags(map: &Path) -> Vec<String> {
    match map.to_str() {
        Some(path) if !path.contains(char::is_whitespace) => vec![
            "-Cpasses=rewrite-symbols".to_owned(),
            format!("-Cllvm-args=-rewrite-map-file={path}"),
        ],
        _ => Vec::new(),
    }
}
