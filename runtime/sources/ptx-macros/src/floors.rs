//! Gives the hand-written part of the `ptx` crate the floors of the forms that it uses.

use proc_macro::{Delimiter, Span, TokenStream};

use crate::table;
use crate::tokens::{Error, Text, Tokens, is_punct};

/// The gate of the first form of a spelling, if this ISA has one.
fn gate_of(spelling: &str) -> Option<&'static str> {
    Some(table::find(spelling)?.forms.first()?.gate)
}

pub fn gate(spellings: TokenStream, function: TokenStream) -> Result<TokenStream, Error> {
    let mut requirements = Tokens::default();
    for token in spellings.into_iter().filter(|token| !is_punct(token, ",")) {
        let spelling = Text::parse(&token)?.text;
        // An ISA from before the form has no such function either.
        let Some(gate) = gate_of(&spelling) else {
            return Ok(TokenStream::new());
        };
        requirements = requirements.text(&format!("{gate} {spelling:?}"));
    }
    let function: Vec<_> = function.into_iter().collect();
    let (signature, body) = function.split_at(function.len().saturating_sub(1));
    let arguments = Tokens::default()
        .group(Delimiter::Bracket, requirements)
        .group(Delimiter::Brace, signature);
    Ok(Tokens::new("crate::__private::gate!")
        .group(Delimiter::Brace, arguments.then(body))
        .0)
}

pub fn require(input: TokenStream) -> Result<TokenStream, Error> {
    let tokens: Vec<_> = input.into_iter().collect();
    let [_root, spelling, name] = &tokens[..] else {
        return Err(Error::new(
            Span::call_site(),
            "expected the crate, a spelling and a name",
        ));
    };
    let name = Text::parse(name)?;
    let gate = gate_of(&Text::parse(spelling)?.text);
    let gate = gate.ok_or_else(|| {
        name.error(format!(
            "`{}` is not in the ISA of these wrappers",
            name.text
        ))
    })?;
    Ok(Tokens::from(&tokens[..1])
        .text(&format!(
            "::__private::require! {{ {gate} {:?} }}",
            name.text
        ))
        .0)
}

pub fn choose(input: TokenStream) -> Result<TokenStream, Error> {
    let tokens: Vec<_> = input.into_iter().collect();
    let [spelling, _, otherwise] = &tokens[..] else {
        return Err(Error::new(
            Span::call_site(),
            "expected a spelling and two blocks",
        ));
    };
    let Some(gate) = gate_of(&Text::parse(spelling)?.text) else {
        return Ok(otherwise.clone().into());
    };
    let arguments = Tokens::new(gate).text("pick").then(&tokens[1..]);
    Ok(Tokens::new("crate::__private::look_up!")
        .group(Delimiter::Brace, arguments)
        .0)
}
