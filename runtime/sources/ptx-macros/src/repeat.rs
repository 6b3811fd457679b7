//! Writes out the copies of a loop's body for `unroll!`, where that keeps its meaning.

use proc_macro::{Delimiter, Spacing, Span, TokenStream, TokenTree};

use crate::tokens::{Error, is_punct, visible};

const MOST_COPIES: usize = 1024;

/// The words that declare an item. Each copy of a body would have an item of its own.
const ITEM_WORDS: [&str; 8] = [
    "enum", "fn", "impl", "mod", "static", "struct", "trait", "union",
];

/// The macros that are known to declare nothing.
const PLAIN_MACROS: [&str; 10] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "panic",
    "ptx",
    "unreachable",
    "unroll",
];

/// The keywords after which `|` starts a closure, and `!` is a negation.
const WORDS_BEFORE_A_VALUE: [&str; 10] = [
    "async", "break", "const", "if", "in", "match", "move", "mut", "return", "while",
];

/// Gives the first of two blocks if a copy of the body means the same as the body, and else the second.
pub fn choose(input: TokenStream) -> Result<TokenStream, Error> {
    let [body, copying, otherwise] = &visible(input)[..] else {
        return Err(misuse());
    };
    let is_copyable = !declares_something(body.clone().into());
    Ok(if is_copyable { copying } else { otherwise }.clone().into())
}

/// Whether the tokens may hold an item or a closure. A closure's type selects the instance of a generic function, and so
/// that instance's `shared_array!`.
fn declares_something(stream: TokenStream) -> bool {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    tokens.iter().enumerate().any(|(index, token)| {
        let before = tokens[..index].last();
        match token {
            TokenTree::Group(group) => declares_something(group.stream()),
            TokenTree::Ident(word) => ITEM_WORDS.contains(&&*word.to_string()),
            _ if is_punct(token, "|") => !before.is_some_and(may_precede_an_or),
            _ if is_punct(token, "!") => {
                let has_arguments = matches!(tokens.get(index + 1), Some(TokenTree::Group(_)));
                has_arguments && before.is_some_and(may_name_a_declaring_macro)
            }
            _ => false,
        }
    })
}

/// Whether the token ends a value, or is the first half of `||`.
fn may_precede_an_or(token: &TokenTree) -> bool {
    match token {
        TokenTree::Ident(word) => !WORDS_BEFORE_A_VALUE.contains(&&*word.to_string()),
        TokenTree::Literal(_) => true,
        TokenTree::Group(group) => group.delimiter() != Delimiter::Brace,
        TokenTree::Punct(punct) => punct.as_char() == '|' && punct.spacing() == Spacing::Joint,
    }
}

fn may_name_a_declaring_macro(token: &TokenTree) -> bool {
    let name = token.to_string();
    may_precede_an_or(token) && !PLAIN_MACROS.contains(&name.as_str())
}

fn misuse() -> Error {
    Error::new(Span::call_site(), "call this macro through `ptx::unroll!`")
}

pub fn expand(input: TokenStream) -> Result<TokenStream, Error> {
    let [count, block] = &visible(input)[..] else {
        return Err(misuse());
    };
    match count.to_string().parse() {
        Ok(count @ 1..=MOST_COPIES) => Ok(std::iter::repeat_n(block.clone(), count).collect()),
        _ => Err(Error::new(
            count.span(),
            format!("the factor of `unroll!` is a plain number from 1 to {MOST_COPIES}"),
        )),
    }
}
