//! Phrases that several messages share.

use itertools::Itertools;

/// Names some kernels in a sentence.
pub(super) fn kernel_list(names: &[impl AsRef<str>]) -> String {
    const MOST_NAMED: usize = 4;
    let named = names
        .iter()
        .take(MOST_NAMED)
        .map(|name| format!("`{}`", name.as_ref()))
        .join(", ");
    match names.len() {
        0 => "the module".to_owned(),
        1 => format!("the kernel {named}"),
        2..=MOST_NAMED => format!("the kernels {named}"),
        count => format!("the kernels {named} and {} more", count - MOST_NAMED),
    }
}
