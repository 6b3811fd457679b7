//! The model of the PTX ISA that ptxgen works on, and its SQLite store.
//!
//! A [`Manual`] holds the facts of one page. [`expand`] joins them with the [`Curated`] rules into
//! the forms of an [`Isa`].

pub mod curated;
pub mod describe;
mod digest;
pub mod expand;
pub mod expr;
pub mod lookup;
pub mod manifest;
mod model;
pub mod probe;
pub mod snapshot;
pub mod store;

pub use curated::{Curated, Vocabulary};
pub use digest::{digest, short_digest};
pub use model::*;

/// Frees a value of very many allocations, such as a whole ISA, without making the caller wait.
pub fn drop_in_background(value: impl Send + 'static) {
    rayon::spawn(|| drop(value));
}
