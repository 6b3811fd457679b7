//! What a form means, for people: a line for each operand and qualifier, the inputs of worked examples, its rules
//! of ordering, the precision of a matrix product's sum, and how far a computed result can be trusted.
//!
//! The words and the hints are in `data/curated/meanings/`. Expansion does not read them, and no database holds them.

pub mod decoding;
pub mod examples;
pub mod lines;
pub mod ordering;
pub mod sums;
pub mod trust;

use ptxgen_isa_model::built_in_file;
use serde::de::DeserializeOwned;

/// Parses the built-in file `meanings/NAME.toml`.
fn read_file<T: DeserializeOwned>(name: &str) -> T {
    built_in_file(&format!("meanings/{name}.toml"))
}

/// The length of `start` if it is the first words of `spelling`.
fn length_as_start(start: &str, spelling: &str) -> Option<usize> {
    let rest = spelling.strip_prefix(start)?;
    (rest.is_empty() || rest.starts_with('.')).then_some(start.len())
}
