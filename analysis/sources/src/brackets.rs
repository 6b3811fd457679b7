//! Runs of tokens that brackets and separators mark out.

use crate::lexer::Token;

/// Gives for each token the index after the group that it opens; or after itself, if it opens none that
/// is closed.
pub(crate) fn group_ends(tokens: &[Token<'_>]) -> Vec<usize> {
    let mut ends: Vec<usize> = (1..=tokens.len()).collect();
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if token.opens() {
            open.push(index);
        } else if token.closes()
            && let Some(opening) = open.pop()
        {
            ends[opening] = index + 1;
        }
    }
    ends
}

/// Returns what stands inside the bracket that `tokens` starts with, and what follows its partner.
pub(crate) fn enclosed<'t, 'a>(
    tokens: &'t [Token<'a>],
) -> Option<(&'t [Token<'a>], &'t [Token<'a>])> {
    if !tokens.first()?.opens() {
        return None;
    }
    let mut depth = 0usize;
    let last = tokens.iter().position(|token| {
        depth = depth + usize::from(token.opens()) - usize::from(token.closes());
        depth == 0
    })?;
    Some((&tokens[1..last], &tokens[last + 1..]))
}

/// Returns the parts between each `separator` that no bracket encloses.
pub(crate) fn split<'t, 'a>(tokens: &'t [Token<'a>], separator: &str) -> Vec<&'t [Token<'a>]> {
    let mut depth = 0usize;
    let is_separator = |token: &Token<'_>| {
        depth = (depth + usize::from(token.opens())).saturating_sub(token.closes().into());
        depth == 0 && token.is(separator)
    };
    tokens.split(is_separator).collect()
}
