//! What `emit` can be asked for.

use std::path::PathBuf;

use crate::filters::Filters;

#[derive(Debug, Clone)]
pub struct EmitRequest {
    /// The outputs are written together, or not at all.
    pub outputs: Vec<Output>,
    /// The folder to write into.
    pub folder: PathBuf,
    pub mode: EmitMode,
    pub filters: Filters,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Output {
    /// The Rust crates. The filters choose the named functions, and `ptx!` keeps every form.
    Rust,
    /// CUDA C++ headers.
    Cuda,
    /// Markdown tables.
    Coverage,
    /// PTX files that must assemble or be refused.
    Fixtures {
        /// Whether every form gets a fixture, and not only enough forms to cover every rule and qualifier.
        every_form: bool,
    },
    /// The export, as one file.
    Json,
    /// A folder of the user's templates, rendered with the export.
    Custom { templates: PathBuf },
    /// The explorer.
    Site,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EmitMode {
    /// Brings the folder up to date, unless a file that someone else wrote or edited is in the way.
    Write,
    /// Brings the folder up to date, and also replaces or deletes such files.
    Overwrite,
    /// Writes nothing, and only finds the differences.
    Check,
}
