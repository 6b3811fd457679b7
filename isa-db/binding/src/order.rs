//! ptxas takes most qualifiers in any order. These functions say which orders mean the same.

use crate::spelling::{opcode, qualifier_names};

/// The start of `spelling` that cannot be reordered: the longest of `mnemonics` that it starts with,
/// or else its opcode.
pub fn mnemonic<'a>(spelling: &'a str, mnemonics: &[impl AsRef<str>]) -> &'a str {
    let mut longest = opcode(spelling).len();
    for name in mnemonics.iter().map(AsRef::as_ref) {
        let rest = spelling.strip_prefix(name);
        if rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.')) {
            longest = longest.max(name.len());
        }
    }
    &spelling[..longest]
}

/// Text that is equal for two spellings exactly when ptxas reads them as the same.
///
/// `class_of` gives the class of a qualifier whose place among the others of that class matters.
pub fn order_key(
    spelling: &str,
    mnemonics: &[impl AsRef<str>],
    class_of: impl Fn(&str) -> Option<usize>,
) -> String {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Rank<'a> {
        InClass(usize),
        Free(&'a str),
    }
    let mnemonic = mnemonic(spelling, mnemonics);
    let mut parts: Vec<&str> = qualifier_names(&spelling[mnemonic.len()..]).collect();
    // The sort is stable, so the members of a class keep their order.
    parts.sort_by_cached_key(|&part| class_of(part).map_or(Rank::Free(part), Rank::InClass));
    parts.insert(0, mnemonic);
    parts.join(" ")
}
