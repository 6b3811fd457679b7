//! The Rust crates: `ptx-intrinsics` with its named functions, and the table behind `ptx!`.
//!
//! A form's [`Interface`] is what its caller sees, and its body is the `asm!`. Together they are its binding, whose text
//! goes both into its named function and into the table.

mod about;
mod binding;
mod body;
mod crates;
mod evidence;
mod functions;
mod interface;
mod names;
mod needs;
mod table;
mod value;

pub(crate) use binding::selector_name;
pub use crates::generate;
pub use evidence::{BindingHashes, mark_outdated};
pub use interface::{Interface, Parameter, Passing, Unbindable, call};
pub use names::{function_path, shape_words};
pub(crate) use value::wrapped_types;
