//! Writes out the copies of a loop's body for `unroll!`.

use proc_macro::{Span, TokenStream};

use crate::tokens::{Error, visible};

const MOST_COPIES: usize = 1024;

pub fn expand(input: TokenStream) -> Result<TokenStream, Error> {
    let [count, block] = &visible(input)[..] else {
        return Err(Error::new(
            Span::call_site(),
            "call this macro through `ptx::unroll!`",
        ));
    };
    match count.to_string().parse() {
        Ok(count @ 1..=MOST_COPIES) => Ok(std::iter::repeat_n(block.clone(), count).collect()),
        _ => Err(Error::new(
            count.span(),
            format!("the factor of `unroll!` is a plain number from 1 to {MOST_COPIES}"),
        )),
    }
}
