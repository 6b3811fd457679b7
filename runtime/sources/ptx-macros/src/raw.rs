//! Writes `ptx_raw!`: a protected `asm!` on the GPU, and on the host code that uses the same variables.

use proc_macro::{Delimiter, Span, TokenStream, TokenTree};

use crate::tokens::{Error, Tokens, is_punct};

pub fn expand(input: TokenStream) -> Result<TokenStream, Error> {
    let tokens: Vec<_> = input.into_iter().collect();
    let Some((root, arguments)) = tokens.split_first() else {
        return Err(Error::new(
            Span::call_site(),
            "call this macro through `ptx::ptx_raw!`",
        ));
    };
    let private = |item: &str| {
        Tokens::from(std::slice::from_ref(root))
            .text("::__private::")
            .text(item)
    };

    let mut host = private("host_asm();");
    for argument in arguments.split(|token| is_punct(token, ",")) {
        let argument = match argument {
            [TokenTree::Ident(_), equals, rest @ ..] if is_punct(equals, "=") => rest,
            _ => argument,
        };
        let [TokenTree::Ident(keyword), TokenTree::Group(_), places @ ..] = argument else {
            continue;
        };
        let arrow = places
            .windows(2)
            .position(|pair| is_punct(&pair[0], "=") && is_punct(&pair[1], ">"));
        let (read, written) = match (keyword.to_string().as_str(), arrow) {
            ("options", _) => {
                return Err(Error::new(
                    keyword.span(),
                    "`ptx_raw!` takes no options: it assumes the worst",
                ));
            }
            ("in", _) => (places, &[][..]),
            ("out" | "lateout", _) => (&[][..], places),
            ("inout" | "inlateout", Some(arrow)) => (&places[..arrow], &places[arrow + 2..]),
            ("inout" | "inlateout", None) => (places, places),
            _ => continue,
        };
        if !read.is_empty() {
            host = host
                .text("let _ = &")
                .group(Delimiter::Parenthesis, read)
                .text(";");
        }
        if written
            .first()
            .is_some_and(|first| first.to_string() != "_")
        {
            host = host.then(written).text("=").then(private("host();"));
        }
    }

    let text = Tokens::new("\"/* collective ptx_raw! */\",").then(arguments);
    let device = private("require! { protection \"ptx_raw!\" }").then(private("converge();"));
    let device = device
        .then(private("asm!"))
        .group(Delimiter::Parenthesis, text)
        .text(";")
        .then(private("converge();"));
    let both = Tokens::default()
        .group(Delimiter::Brace, device)
        .group(Delimiter::Brace, host);
    Ok(private("either!").group(Delimiter::Brace, both).0)
}
