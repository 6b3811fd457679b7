//! The ISA for other people's generators: as JSON, and as the context of their templates.
//!
//! `docs/export.md` documents every field. Adding one keeps [`SCHEMA`]; any other change raises it.

mod bindings;
mod folder;
mod json;
mod layouts;
mod meanings;
mod orderings;
mod slots;
mod tables;

pub use folder::{SourceFile, render_folder};
pub use json::json;
pub use meanings::Examples;
pub use tables::SCHEMA;
pub(crate) use tables::{Entry, Export, Group, SignatureEntry};
