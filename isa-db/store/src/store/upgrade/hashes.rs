//! Release 0.1.0 tied a GPU run to a hash of the text of its Rust, and not to the binding.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// Each line has the hash of a text, a tab, and the hash of a binding that the text stood for. The lines never change.
const TEXT_HASHES: &str = include_str!("text-hashes.tsv");

/// Whether `recorded` is the hash of a text that stood for the binding with the hash `binding`.
pub fn is_text_hash_of(recorded: &str, binding: &str) -> bool {
    static PAIRS: LazyLock<FxHashSet<(&str, &str)>> = LazyLock::new(|| {
        let lines = TEXT_HASHES.lines();
        lines.filter_map(|line| line.split_once('\t')).collect()
    });
    PAIRS.contains(&(recorded, binding))
}
