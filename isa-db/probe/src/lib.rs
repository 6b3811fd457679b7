//! Whole PTX modules around forms.
//!
//! A checking module has one statement a line, for ptxas's checker. A compiling module has kernels
//! that load each operand from memory and store each result, so that code generation keeps them.

mod checking;
mod compiling;
mod module;
mod operands;
mod setting;

pub use checking::{Function, Line, Outline, checking_module};
pub use compiling::{Kernel, MARK, SLOT_BYTES, SLOTS_START, compiling_module};
pub use module::{FunctionHead, Header, Module, Preamble};
pub use operands::{Change, Variation, usual_statement};
pub use setting::Setting;
