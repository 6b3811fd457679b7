//! The Rust crates: `ptx-intrinsics` with its named functions, and the tables behind `ptx!`.
//!
//! `render` prints a binding as Rust. The other modules gather what the templates put around that.

mod about;
mod calls;
mod crates;
mod functions;
mod gates;
mod layouts;
mod names;
mod products;
mod render;
mod shape_words;
mod table;
mod types;
mod wrapper;

pub use calls::call;
pub use crates::generate;
pub use names::function_path;
pub use render::interface::{Interface, Parameter, Passing};
pub use shape_words::{dead_shape_words, shape_words};

pub use names::function_name;
pub use names::{named_binding, spelling_to_identifier};
pub use render::{names::upper_camel, types::of_operand as operand_type};
pub use types::wrapped_types;

/// The name and the text of each file of `render`.
const RENDER_SOURCES: [(&str, &str); 6] = [
    ("asm.rs", include_str!("render/asm.rs")),
    ("body.rs", include_str!("render/body.rs")),
    ("interface.rs", include_str!("render/interface.rs")),
    ("mod.rs", include_str!("render/mod.rs")),
    ("names.rs", include_str!("render/names.rs")),
    ("types.rs", include_str!("render/types.rs")),
];
