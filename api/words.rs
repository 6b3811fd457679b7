//! Numbers and other people's text, as messages write them.

use itertools::Itertools;

/// The most characters of a bad value that an error repeats.
const MOST_QUOTED: usize = 60;

/// A count with its noun: `1 form`, `1,024 forms`.
pub fn counted(count: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        with_commas(count),
        if count == 1 { "" } else { "s" }
    )
}

pub fn with_commas(number: usize) -> String {
    let digits = number.to_string();
    let groups = digits.as_bytes().rchunks(3).rev();
    groups.map(String::from_utf8_lossy).join(",")
}

/// Text with its control characters escaped, so that it keeps to its line and cannot steer a
/// terminal.
pub fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            printable.extend(character.escape_default())
        } else {
            printable.push(character)
        }
    }
    printable
}

/// A user's text, made fit for a message.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(MOST_QUOTED) {
        Some((end, _)) => printable(&text[..end]) + "…",
        None => printable(text),
    }
}
