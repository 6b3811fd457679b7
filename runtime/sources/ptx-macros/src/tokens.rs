//! Reading and writing tokens.

use proc_macro::{Delimiter, Group, Literal, Span, TokenStream, TokenTree};

pub struct Error {
    span: Span,
    message: String,
}

impl Error {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self {
            span,
            message: message.into(),
        }
    }

    pub fn into_tokens(self) -> TokenStream {
        let call = Tokens::new("::core::compile_error!")
            .group(Delimiter::Brace, Literal::string(&self.message));
        let place = |mut token: TokenTree| {
            token.set_span(self.span);
            token
        };
        call.0.into_iter().map(place).collect()
    }
}

/// Output under construction.
#[derive(Clone, Default)]
pub struct Tokens(pub TokenStream);

impl Tokens {
    pub fn new(text: &str) -> Self {
        Self::default().text(text)
    }

    pub fn text(self, text: &str) -> Self {
        self.then(Self(text.parse().expect("the table holds Rust")))
    }

    pub fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.extend([more.into().0]);
        self
    }

    pub fn group(self, delimiter: Delimiter, inner: impl Into<Self>) -> Self {
        self.then(&[Group::new(delimiter, inner.into().0).into()][..])
    }
}

impl From<&[TokenTree]> for Tokens {
    fn from(tokens: &[TokenTree]) -> Self {
        Self(tokens.iter().cloned().collect())
    }
}

impl From<Literal> for Tokens {
    fn from(literal: Literal) -> Self {
        Self(TokenTree::from(literal).into())
    }
}

/// The tokens, without the invisible group that `macro_rules!` puts around a fragment.
pub fn visible(stream: TokenStream) -> Vec<TokenTree> {
    let tokens: Vec<_> = stream.into_iter().collect();
    match &tokens[..] {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::None => {
            visible(group.stream())
        }
        _ => tokens,
    }
}

/// What stands between the brackets, if the token is a pair of them.
pub fn bracketed(token: &TokenTree) -> Option<Vec<TokenTree>> {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket => {
            Some(visible(group.stream()))
        }
        _ => None,
    }
}

pub fn is_punct(token: &TokenTree, characters: &str) -> bool {
    matches!(token, TokenTree::Punct(punct) if characters.contains(punct.as_char()))
}

/// The text of a string literal, and where it stands.
pub struct Text {
    pub text: String,
    pub span: Span,
}

impl Text {
    pub fn parse(token: &TokenTree) -> Result<Self, Error> {
        let token = visible(token.clone().into())
            .pop()
            .unwrap_or_else(|| token.clone());
        let literal = token.to_string();
        let text = literal
            .trim_start_matches('r')
            .trim_matches('#')
            .strip_prefix('"');
        match text.and_then(|text| text.strip_suffix('"')) {
            Some(text) => Ok(Self {
                text: text.trim().to_owned(),
                span: token.span(),
            }),
            None => Err(Error::new(token.span(), "expected a string literal")),
        }
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(self.span, message)
    }
}
