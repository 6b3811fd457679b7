//! `#[kernel]`: one kernel from a plain function, or several from a generic one.

use proc_macro::{Delimiter, Span, TokenStream, TokenTree};

use crate::references::with_hidden_references;
use crate::signature::{angle_bracketed, bound_name, split_at_colon, split_at_commas};
use crate::tokens::{Error, Tokens, is_punct, visible};

const EXAMPLE: &str = "`#[ptx::kernel(scale_f32 = <f32>, scale_f64 = <f64>)]`";

/// The parts of `prefix unsafe fn name<generics>(parameters) rest`.
struct Function<'a> {
    /// The function's attributes and visibility.
    prefix: &'a [TokenTree],
    name: &'a TokenTree,
    /// The generic parameters, without the lifetimes.
    generics: Vec<&'a [TokenTree]>,
    parameters: Vec<TokenTree>,
    /// All from its name on.
    tail: &'a [TokenTree],
}

pub fn expand(instances: TokenStream, item: TokenStream) -> Result<TokenStream, Error> {
    let (instances, item) = (visible(instances), visible(item));
    let function = Function::parse(&item)?;
    if function.generics.is_empty() && instances.is_empty() {
        return Ok(entry(function.prefix.into(), function.tail).0);
    }
    if instances.is_empty() {
        let message = format!("a generic kernel must name its instances, as in {EXAMPLE}");
        return Err(Error::new(function.name.span(), message));
    }
    let mut output = Tokens::new(
        "#[inline(always)] #[allow(clippy::missing_safety_doc, clippy::too_many_arguments)]",
    )
    .then(&item[..]);
    for instance in split_at_commas(&instances) {
        output = output.then(function.instance(instance)?);
    }
    Ok(output.0)
}

/// `tail` is the function from its name on.
fn entry(prefix: Tokens, tail: &[TokenTree]) -> Tokens {
    let for_the_gpu = with_hidden_references(tail).unwrap_or_else(|| tail.into());
    let parts = Tokens::default()
        .group(Delimiter::Bracket, prefix)
        .group(Delimiter::Bracket, for_the_gpu)
        .group(Delimiter::Bracket, tail);
    Tokens::new("::ptx::__entry!").group(Delimiter::Brace, parts)
}

impl<'a> Function<'a> {
    fn parse(item: &'a [TokenTree]) -> Result<Self, Error> {
        let misuse = || {
            let message = "`#[ptx::kernel]` goes on a plain `unsafe fn`, with no `extern`, `const` or `async`";
            Error::new(Span::call_site(), message)
        };
        let start = item
            .windows(2)
            .position(|pair| is_word(&pair[0], "unsafe") && is_word(&pair[1], "fn"))
            .ok_or_else(misuse)?;
        let (prefix, tail) = (&item[..start], &item[start + 2..]);
        let (name, after_name) = tail.split_first().ok_or_else(misuse)?;
        let (generics, after_generics) = angle_bracketed(after_name);
        let [TokenTree::Group(parameters), next, ..] = after_generics else {
            return Err(misuse());
        };
        if is_punct(next, "-") {
            let message = "a kernel returns nothing: write its results through a parameter";
            return Err(Error::new(next.span(), message));
        }
        let mut generics = split_at_commas(generics);
        generics.retain(|parameter| !is_punct(&parameter[0], "'"));
        Ok(Self {
            prefix,
            name,
            generics,
            parameters: parameters.stream().into_iter().collect(),
            tail,
        })
    }

    /// The kernel for `name = <arguments>`. It stands in a scope where each generic parameter names its argument, so
    /// the types of the function's parameters can be copied as they are.
    fn instance(&self, instance: &[TokenTree]) -> Result<Tokens, Error> {
        let misuse = || {
            let count = self.generics.len();
            let message = format!(
                "an instance is a name and the function's {count} generic argument(s), as in {EXAMPLE}"
            );
            Error::new(instance[0].span(), message)
        };
        let [name, equals, list @ ..] = instance else {
            return Err(misuse());
        };
        let (arguments, rest) = angle_bracketed(list);
        let arguments = split_at_commas(arguments);
        if !is_punct(equals, "=") || !rest.is_empty() || arguments.len() != self.generics.len() {
            return Err(misuse());
        }

        let (mut scope, mut generics) = (Tokens::default(), Tokens::default());
        for (parameter, argument) in self.generics.iter().zip(arguments) {
            let (declaration, alias) = if is_word(&parameter[0], "const") {
                (Tokens::from(*parameter), &parameter[1..2])
            } else {
                (Tokens::new("type").then(&parameter[..1]), &parameter[..1])
            };
            scope = scope.then(declaration).text("=").then(argument).text(";");
            generics = generics.then(alias).text(",");
        }

        let (mut parameters, mut values) = (Tokens::default(), Tokens::default());
        for (index, parameter) in split_at_commas(&self.parameters).into_iter().enumerate() {
            let (pattern, declared) = split_at_colon(parameter).ok_or_else(misuse)?;
            let value = format!("ptx_parameter_{index}_{}", bound_name(pattern));
            parameters = parameters.text(&value).text(":").then(declared).text(",");
            values = values.text(&value).text(",");
        }
        let call = Tokens::from(std::slice::from_ref(self.name))
            .text("::<")
            .then(generics)
            .text(">")
            .group(Delimiter::Parenthesis, values);
        let tail = Tokens::from(std::slice::from_ref(name))
            .group(Delimiter::Parenthesis, parameters)
            .group(
                Delimiter::Brace,
                Tokens::new("unsafe").group(Delimiter::Brace, call),
            );
        let tail: Vec<TokenTree> = tail.0.into_iter().collect();
        let scope = scope.then(entry(Tokens::default(), &tail));
        Ok(Tokens::new("#[allow(unused_braces)] const _: () =")
            .group(Delimiter::Brace, scope)
            .text(";"))
    }
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident.to_string() == word)
}
