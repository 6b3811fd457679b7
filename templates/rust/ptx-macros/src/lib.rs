//! The procedural half of the macros of `ptx-intrinsics`, which is the crate to depend on.
//!
//! It has no dependencies, so that a kernel's first build is short.

mod binding;
mod call;
mod diagnose;
mod expand;
mod raw;
mod table;
mod tables;
mod tokens;

use proc_macro::TokenStream;

use tokens::Error;

/// Expands `ptx!`.
#[doc(hidden)]
#[proc_macro]
pub fn form(input: TokenStream) -> TokenStream {
    call::Call::parse(input).and_then(expand::expand).unwrap_or_else(Error::into_tokens)
}

/// Expands `ptx_raw!`.
#[doc(hidden)]
#[proc_macro]
pub fn raw(input: TokenStream) -> TokenStream {
    raw::expand(input).unwrap_or_else(Error::into_tokens)
}
