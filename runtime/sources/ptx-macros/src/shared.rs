//! Names the arrays of `shared!`.
//!
//! A name, a line and a column do not tell declarations apart, since a macro can expand one many times. `asm!` cannot
//! take a Rust item's symbol on nvptx64. So a symbol has a hash of its crate and of its number within that crate.

use std::env;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};

use proc_macro::{Delimiter, Literal, Span, TokenStream};

use crate::tokens::{Error, Tokens};

/// No two crates of one build agree in all of these.
const CRATE_VARIABLES: [&str; 4] = [
    "CARGO_PKG_NAME",
    "CARGO_PKG_VERSION",
    "CARGO_CRATE_NAME",
    "CARGO_MANIFEST_DIR",
];

/// One run of rustc expands all the macros of one crate, always in the same order.
static DECLARATIONS: AtomicU64 = AtomicU64::new(0);

pub fn declare(input: TokenStream) -> Result<TokenStream, Error> {
    let tokens: Vec<_> = input.into_iter().collect();
    let [_root, name, ..] = &tokens[..] else {
        return Err(Error::new(
            Span::call_site(),
            "call this macro through `ptx::shared!`",
        ));
    };
    let mut hasher = DefaultHasher::new();
    CRATE_VARIABLES.map(env::var_os).hash(&mut hasher);
    // Without cargo, the file is all that tells two crates apart.
    name.span().file().hash(&mut hasher);
    DECLARATIONS
        .fetch_add(1, Ordering::Relaxed)
        .hash(&mut hasher);

    let name = name
        .to_string()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let symbol = Literal::string(&format!("shared_{name}_{:016x}", hasher.finish()));
    let arguments = Tokens::from(symbol).then(&tokens[1..]);
    Ok(Tokens::from(&tokens[..1])
        .text("::__declare!")
        .group(Delimiter::Brace, arguments)
        .0)
}
