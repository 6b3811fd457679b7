//! Takes apart the tokens of a function's signature.

use proc_macro::{Spacing, TokenTree};

use crate::tokens::{is_punct, visible};

/// How many angle brackets are open after each token.
fn depths(tokens: &[TokenTree]) -> impl Iterator<Item = usize> {
    let mut depth: usize = 0;
    tokens.iter().enumerate().map(move |(index, token)| {
        let ends_arrow = index > 0 && is_punct(&tokens[index - 1], "-");
        if is_punct(token, "<") {
            depth += 1;
        } else if is_punct(token, ">") && !ends_arrow {
            depth = depth.saturating_sub(1);
        }
        depth
    })
}

/// What stands within angle brackets at the start, if any do, and what follows.
pub fn angle_bracketed(tokens: &[TokenTree]) -> (&[TokenTree], &[TokenTree]) {
    match depths(tokens).position(|depth| depth == 0) {
        Some(end @ 1..) => (&tokens[1..end], &tokens[end + 1..]),
        _ => (&[], tokens),
    }
}

/// The items of a list. None is empty.
pub fn split_at_commas(tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    let mut depths = depths(tokens);
    tokens
        .split(|token| depths.next() == Some(0) && is_punct(token, ","))
        .filter(|item| !item.is_empty())
        .collect()
}

/// A parameter's pattern and its type.
pub fn split_at_colon(parameter: &[TokenTree]) -> Option<(&[TokenTree], &[TokenTree])> {
    let is_colon = |index: usize| parameter.get(index).is_some_and(|it| is_punct(it, ":"));
    let starts_path = |index: usize| {
        let is_joint =
            matches!(&parameter[index], TokenTree::Punct(it) if it.spacing() == Spacing::Joint);
        is_colon(index) && is_joint && is_colon(index + 1)
    };
    let colon = (1..parameter.len())
        .find(|&index| is_colon(index) && !starts_path(index) && !starts_path(index - 1))?;
    Some((&parameter[..colon], &parameter[colon + 1..]))
}

/// The name that a pattern such as `mut r#in` binds, without `r#`. It is empty for any other pattern.
///
/// A parameter that `#[kernel]` renames ends with this name, so that `ptxgen build` can record it.
pub fn bound_name(pattern: &[TokenTree]) -> String {
    let (_, pattern) = split_attributes(pattern, "#");
    let tokens = visible(pattern.iter().cloned().collect());
    match &tokens[..] {
        [TokenTree::Ident(name)] | [TokenTree::Ident(_), TokenTree::Ident(name)] => {
            let name = name.to_string();
            let name = if name == "_" { "" } else { &name };
            name.trim_start_matches("r#").to_owned()
        }
        _ => String::new(),
    }
}

/// The attributes at the start that have this opening, `#` or `#!`, and what follows them.
pub fn split_attributes<'a>(
    tokens: &'a [TokenTree],
    opening: &str,
) -> (&'a [TokenTree], &'a [TokenTree]) {
    let length = opening.len() + 1;
    let is_attribute =
        |part: &&[TokenTree]| part[..opening.len()].iter().all(|it| is_punct(it, opening));
    tokens.split_at(tokens.chunks_exact(length).take_while(is_attribute).count() * length)
}
