//! What the reader of each language needs.

use super::c::Compiler;
use super::lexicon::Lexicon;
use super::snippet::Extraction;

#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    pub lexicon: &'a Lexicon<'a>,
    pub compiler: &'a Compiler<'a>,
    /// Reads a string that holds CUDA source. The strings within such a string are not read so.
    pub read_embedded: Option<fn(&str, &Reading<'_>) -> Extraction>,
}
