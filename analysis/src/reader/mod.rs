//! Reads PTX as compilers write it.
//!
//! [`decode`] turns a file into text. [`Reader`] cuts text, be it a module or a fragment, into
//! [`Item`]s. [`Module`] follows the declarations, and gathers the distinct ways in which the text
//! uses instructions, special registers and directives.

mod directives;
mod items;
mod lexer;
mod module;
mod names;
mod operands;
mod statement;
mod text;

pub use items::{Item, Reader};
pub use lexer::{Kind, Token};
pub use module::{Fault, Module, Use};
pub use operands::{Element, Shape};
pub use statement::statement;
pub use text::{Lines, MAX_BYTES, NotPtx, Position, decode};

#[cfg(test)]
mod tests;
