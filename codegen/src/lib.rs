//! Generates Rust crates, tables and fixtures from ptxgen's model.
//!
//! A generator is a function from an ISA and the [`templates`] to [`output::Files`]. Only [`output`] touches the disk.

pub mod coverage;
pub mod cuda;
pub mod export;
pub mod fixtures;
pub mod host;
mod instruction;
pub mod output;
pub mod rust;
pub mod site;
pub mod templates;
pub mod workspace;

/// Why a generator gave no files.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Template(#[from] templates::TemplateError),
    #[error(transparent)]
    Output(#[from] output::OutputError),
    /// The data cannot be put in this output's terms.
    #[error("{0}")]
    Generate(String),
}
