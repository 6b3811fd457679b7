//! A file's bytes as text. No other place in ptxgen decodes a file.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

#[derive(Debug)]
pub struct Decoded<'a> {
    /// The text has no byte-order mark, and has U+FFFD in place of each malformed sequence.
    pub text: Cow<'a, str>,
    pub has_byte_order_mark: bool,
    pub is_malformed: bool,
}

/// Decodes UTF-8, or the UTF-16 that a byte-order mark announces.
pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    Decoded {
        text,
        has_byte_order_mark: Encoding::for_bom(bytes).is_some(),
        is_malformed,
    }
}
