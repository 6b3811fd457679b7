//! The Rust crates: `ptx-intrinsics` with its named functions, and the tables behind `ptx!`.
//!
//! `ptxgen_binding::rust` prints a binding as Rust. These modules gather what the templates put around that.

mod about;
mod calls;
mod crates;
mod functions;
mod gates;
mod layouts;
mod names;
mod products;
mod shape_words;
mod table;
mod types;
mod wrapper;

pub(crate) use calls::CallPattern;
pub use calls::{call, macro_call};
pub use crates::generate;
pub use names::{function_name, function_path, named_binding, spelling_to_identifier};
pub use shape_words::{dead_shape_words, shape_words};
pub use types::wrapped_types;
