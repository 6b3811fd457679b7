//! Hides a kernel's reference parameters from LLVM.

use proc_macro::{Delimiter, Group, TokenTree};

use crate::signature::{
    angle_bracketed, bound_name, split_at_colon, split_at_commas, split_attributes,
};
use crate::tokens::{Tokens, is_punct, visible};

/// The function, with each reference passed in a `MaybeUninit` and unwrapped at the start of the body.
///
/// LLVM takes the memory behind a `&` parameter to be constant, and reads it with `ld.global.nc`. That is wrong when a
/// launch passes one buffer as both input and output, and no flag of rustc turns it off. rustc itself reuses what was read
/// through a `&` that is assigned in one place, so the unwrapping assigns it in two.
pub fn with_hidden_references(tail: &[TokenTree]) -> Option<Tokens> {
    let (_, after_generics) = angle_bracketed(tail.get(1..)?);
    let [TokenTree::Group(list), bounds @ .., last] = after_generics else {
        return None;
    };
    let [TokenTree::Group(body)] = &visible(last.clone().into())[..] else {
        return None;
    };
    let (mut parameters, mut unwrapping) = (Tokens::default(), Tokens::default());
    let list: Vec<TokenTree> = list.stream().into_iter().collect();
    for (index, parameter) in split_at_commas(&list).into_iter().enumerate() {
        let (pattern, declared) = split_at_colon(parameter)?;
        if !has_reference(declared) {
            parameters = parameters.then(parameter).text(",");
            continue;
        }
        let (attributes, pattern) = split_attributes(pattern, "#");
        let name = format!("ptx_reference_{index}_{}", bound_name(pattern));
        let value = format!("{{ unsafe {{ {name}.assume_init() }} }}");
        parameters = parameters
            .then(attributes)
            .text(&format!("{name}: ::core::mem::MaybeUninit<"))
            .then(declared)
            .text(">,");
        unwrapping = unwrapping
            .then(attributes)
            .text("#[allow(clippy::if_same_then_else)] let")
            .then(pattern)
            .text(&format!(
                "= if ::ptx::__private::unknown() {value} else {value};"
            ));
    }
    if unwrapping.0.is_empty() {
        return None;
    }
    let statements: Vec<TokenTree> = body.stream().into_iter().collect();
    let (attributes, statements) = split_attributes(&statements, "#!");
    let statements = Tokens::from(attributes).then(unwrapping).then(statements);
    let mut new_body = Group::new(Delimiter::Brace, statements.0);
    new_body.set_span(body.span());
    let head = Tokens::from(&tail[..tail.len() - after_generics.len()]);
    Some(
        head.group(Delimiter::Parenthesis, parameters)
            .then(bounds)
            .then(&[new_body.into()][..]),
    )
}

/// Whether a type is a reference or wraps one, as `Option<&T>` does.
fn has_reference(declared: &[TokenTree]) -> bool {
    declared.iter().any(|token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            has_reference(&visible(group.stream()))
        }
        _ => is_punct(token, "&"),
    })
}
