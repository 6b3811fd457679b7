//! The arguments of `ptx!`, as its `macro_rules!` hands them over.

use proc_macro::{Span, TokenStream, TokenTree};

use crate::tokens::{Error, Text, bracketed, is_punct};

pub struct Call {
    /// The path of the `ptx` crate.
    pub root: TokenTree,
    pub guard: Option<Vec<TokenTree>>,
    /// The spelling, and any `+word`s.
    pub form: Text,
    /// The selector of the result.
    pub mask: Option<Text>,
    pub operands: Vec<Operand>,
}

pub struct Operand {
    pub tokens: Vec<TokenTree>,
    /// A sign, a selector or both.
    pub selector: Option<Text>,
}

impl Call {
    /// Reads `$crate [[guard]] [[spelling] mask] [[operand] selector]...`.
    pub fn parse(input: TokenStream) -> Result<Self, Error> {
        let tokens: Vec<_> = input.into_iter().collect();
        let [root, guard, form, operands @ ..] = &tokens[..] else {
            return Err(misuse());
        };
        let form = Operand::parse(form)?;
        Ok(Self {
            root: root.clone(),
            guard: bracketed(guard)
                .ok_or_else(misuse)?
                .first()
                .and_then(bracketed),
            form: Text::parse(form.tokens.first().ok_or_else(misuse)?)?,
            mask: form.selector,
            operands: operands
                .iter()
                .map(Operand::parse)
                .collect::<Result<_, _>>()?,
        })
    }

    pub fn spelling(&self) -> &str {
        self.form.text.split('+').next().unwrap_or_default().trim()
    }

    pub fn words(&self) -> Vec<&str> {
        self.form.text.split('+').skip(1).map(str::trim).collect()
    }
}

impl Operand {
    fn parse(token: &TokenTree) -> Result<Self, Error> {
        let parts = bracketed(token).ok_or_else(misuse)?;
        let tokens = parts.first().and_then(bracketed).ok_or_else(misuse)?;
        Ok(Self {
            tokens,
            selector: parts.get(1).map(Text::parse).transpose()?,
        })
    }

    /// Splits `[address + offset]`. The offset keeps its sign, and is empty if there is none.
    pub fn address(&self) -> (Vec<TokenTree>, Vec<TokenTree>) {
        let inner = if let [only] = &self.tokens[..] {
            bracketed(only)
        } else {
            None
        };
        let Some(mut address) = inner else {
            return (self.tokens.clone(), Vec::new());
        };
        let sign = address
            .iter()
            .position(|token| is_punct(token, "+-"))
            .unwrap_or(address.len());
        let offset = address.split_off(sign);
        (address, offset)
    }
}

fn misuse() -> Error {
    Error::new(Span::call_site(), "call this macro through `ptx::ptx!`")
}
