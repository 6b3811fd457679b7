//! The procedural half of the macros of `ptx-intrinsics`, which is the crate to depend on.
//!
//! It has no dependencies, so that a kernel's first build is short.

mod call;
mod choice;
mod diagnose;
mod expand;
mod floors;
mod modifiers;
#[allow(dead_code, reason = "ptxgen shares these files, and uses the rest")]
mod portable;
mod raw;
#[allow(dead_code, reason = "ptxgen shares these files, and uses the rest")]
mod render;
mod shared;
mod table;
mod tables;
mod tokens;
mod unavailable;

use proc_macro::TokenStream;

use tokens::Error;

/// Expands `ptx!`.
#[doc(hidden)]
#[proc_macro]
pub fn form(input: TokenStream) -> TokenStream {
    call::Call::parse(input)
        .and_then(expand::expand)
        .unwrap_or_else(Error::into_tokens)
}

/// Expands `ptx_raw!`.
#[doc(hidden)]
#[proc_macro]
pub fn raw(input: TokenStream) -> TokenStream {
    raw::expand(input).unwrap_or_else(Error::into_tokens)
}

/// `#[requires("spelling", …)]` makes a function of the `ptx` crate an error to call in a build that lacks a form.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn requires(spellings: TokenStream, function: TokenStream) -> TokenStream {
    floors::gate(spellings, function).unwrap_or_else(Error::into_tokens)
}

/// `#[unavailable(GATE)]` makes a named function an error to call, in a build that lacks its gate.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn unavailable(gate: TokenStream, function: TokenStream) -> TokenStream {
    unavailable::stub(gate, function).unwrap_or_else(Error::into_tokens)
}

/// `require_floors_of! { $crate "spelling" "name" }` is an error about `name` in a build that lacks the form.
#[doc(hidden)]
#[proc_macro]
pub fn require_floors_of(input: TokenStream) -> TokenStream {
    floors::require(input).unwrap_or_else(Error::into_tokens)
}

/// Hands an array of `shared!` on to `__declare!`, after a symbol of its own.
#[doc(hidden)]
#[proc_macro]
pub fn with_shared_symbol(input: TokenStream) -> TokenStream {
    shared::declare(input).unwrap_or_else(Error::into_tokens)
}
