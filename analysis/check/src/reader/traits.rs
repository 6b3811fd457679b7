//! The traits of a directive statement that notes set floors by.

use super::lexer::{Kind, Token};

/// More than any real statement has.
const MAX_TRAITS: usize = 40;

/// Adds the words by which notes speak of this statement: its dotted words, and the names in
/// `notes.toml`.
pub(super) fn traits<'a>(tokens: &[Token<'a>], traits: &mut Vec<&'a str>) {
    let Some(head) = tokens.first().map(|token| token.text) else {
        return;
    };
    let is_data = matches!(head, ".b8" | ".b16" | ".b32" | ".b64");
    let mut add = |word: &'a str| {
        if traits.len() < MAX_TRAITS && !traits.contains(&word) {
            traits.push(word);
        }
    };
    add(head);
    for pair in tokens.windows(2) {
        let [before, token] = pair else { continue };
        if is_data {
            match (before.kind, token.kind) {
                (Kind::Word | Kind::Dotted, Kind::Mark(b'-')) if before.text != head => {
                    add("difference")
                }
                (_, Kind::Mark(b'-')) => add("negative"),
                (_, Kind::Mark(b'+')) => add("sum"),
                _ => {}
            }
            continue;
        }
        match (before.kind, token.kind) {
            (_, Kind::Dotted) => add(token.text),
            (Kind::Mark(b','), Kind::Word) if head == ".target" || head == ".loc" => {
                add(token.text)
            }
            (Kind::Mark(b','), Kind::Number) if head == ".file" => add("timestamp"),
            (Kind::Mark(b'['), Kind::Mark(b']')) => add("unsized_array"),
            (Kind::Number, Kind::Mark(b'(')) => add("mask"),
            (Kind::Mark(b'('), Kind::Number) => add("number_in_parentheses"),
            (Kind::Word, Kind::Mark(b'(')) if before.text == "generic" => add("generic"),
            _ => {}
        }
    }
}
