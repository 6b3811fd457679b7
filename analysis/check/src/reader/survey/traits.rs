//! The traits of a directive statement that notes set floors by.

use ptxgen_syntax::{Token, TokenKind};

/// No real statement has as many traits as this.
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
                (TokenKind::Word | TokenKind::Dotted, TokenKind::Mark(b'-'))
                    if before.text != head =>
                {
                    add("difference")
                }
                (_, TokenKind::Mark(b'-')) => add("negative"),
                (_, TokenKind::Mark(b'+')) => add("sum"),
                _ => {}
            }
            continue;
        }
        match (before.kind, token.kind) {
            (_, TokenKind::Dotted) => add(token.text),
            (TokenKind::Mark(b','), TokenKind::Word) if head == ".target" || head == ".loc" => {
                add(token.text)
            }
            (TokenKind::Mark(b','), TokenKind::Number) if head == ".file" => add("timestamp"),
            (TokenKind::Mark(b'['), TokenKind::Mark(b']')) => add("unsized_array"),
            (TokenKind::Number, TokenKind::Mark(b'(')) => add("mask"),
            (TokenKind::Mark(b'('), TokenKind::Number) => add("number_in_parentheses"),
            (TokenKind::Word, TokenKind::Mark(b'(')) if before.text == "generic" => add("generic"),
            _ => {}
        }
    }
}
