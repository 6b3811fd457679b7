//! Reads NVIDIA's PTX ISA manual into ptxgen's model.
//!
//! The pipeline is bytes ([`download`], [`text`]) → sections ([`page`]) → rules ([`syntax`]) and
//! clauses ([`notes`]) → a [`ptxgen_isa_model::Manual`] ([`read_manual`]).

pub mod address;
pub mod download;
mod error;
mod history;
pub mod limits;
mod manual;
pub mod notes;
pub mod page;
pub mod prose;
mod registers;
pub mod syntax;
pub mod text;

pub use error::PageError;
pub use manual::read_manual;
