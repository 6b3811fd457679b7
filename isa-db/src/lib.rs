//! The SQLite [`store`] of the PTX ISA, and its [`snapshot`] as text.
//!
//! It re-exports the model and the rules, which are crates of their own for users that need no database.

pub mod snapshot;
pub mod store;

pub use ptxgen_isa_model::*;
pub use ptxgen_isa_rules::{Curated, curated, expand, review};

/// Frees a value of very many allocations, such as a whole ISA, without making the caller wait.
pub fn drop_in_background(value: impl Send + 'static) {
    rayon::spawn(|| drop(value));
}
