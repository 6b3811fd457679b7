//! Turns a named function that the build lacks into one that is an error to call.

use proc_macro::{Delimiter, Literal, Span, TokenStream, TokenTree};

use crate::tokens::{Error, Tokens, bracketed};

/// Keeps the function's declaration, and gives it a bound on the trait that the build script wrote
/// for `gate`. That trait has the message.
pub fn stub(gate: TokenStream, function: TokenStream) -> Result<TokenStream, Error> {
    let tokens: Vec<TokenTree> = function.into_iter().collect();
    let misuse = || Error::new(Span::call_site(), "expected a public function");
    let start = position_of("pub", &tokens).ok_or_else(misuse)?;
    let (attributes, declaration) = (&tokens[..start], &tokens[start..tokens.len() - 1]);
    let name = position_of("fn", declaration).and_then(|place| declaration.get(place + 1));
    let name = name.ok_or_else(misuse)?;
    // A function has no alias where its name is the spelling.
    let spelling = match attributes.iter().rev().find_map(alias) {
        Some(alias) => alias,
        None => Literal::string(&name.to_string()).into(),
    };
    // Nothing implements the bound. Its lifetime keeps rustc from seeing that until the function is
    // called.
    let rest = format!("where for<'a> &'a Build: gates::{gate}<{spelling}> {{ loop {{}} }}");
    Ok(Tokens::new("#[inline]").then(declaration).text(&rest).0)
}

fn position_of(keyword: &str, tokens: &[TokenTree]) -> Option<usize> {
    tokens
        .iter()
        .position(|token| matches!(token, TokenTree::Ident(word) if word.to_string() == keyword))
}

/// The literal of `[doc(alias = "…")]`.
fn alias(attribute: &TokenTree) -> Option<TokenTree> {
    let [TokenTree::Ident(name), TokenTree::Group(list)] = &bracketed(attribute)?[..] else {
        return None;
    };
    if name.to_string() != "doc" || list.delimiter() != Delimiter::Parenthesis {
        return None;
    }
    list.stream().into_iter().last()
}
