//! Reads PTX as compilers and people write it.
//!
//! [`Reader`] cuts text, be it a module or a fragment, into
//! [`Item`]s. [`Module`] follows the declarations, and gathers the distinct ways in which the text
//! uses instructions, special registers and directives.

mod binding;
mod call;
mod constant;
mod cursor;
mod debug;
mod function;
mod initializer;
mod items;
mod lexer;
mod module;
mod names;
mod operands;
mod problem;
mod shape;
mod statement;
mod survey;
mod text;
mod traits;
mod types;
mod variable;

pub use items::{Item, Reader};
pub use lexer::{Kind, Token};
pub use module::{Fault, Module, Use};
pub use shape::{Element, Shape};
pub use statement::statement;
pub use text::{Lines, NotPtx, Position};

pub(crate) use binding::{Binding, HOLE, Holds};
pub(crate) use constant::{Constant, OPERATORS, apply};
pub(crate) use function::Function;
pub(crate) use module::{Level, Writing};
pub(crate) use operands::{Arguments, INDEXED, Term, Value, component};
pub(crate) use problem::{Flaw, Problem};
pub(crate) use types::{Class, Type};
pub(crate) use variable::{Handle, Role, SPACES};

#[cfg(test)]
mod tests;
