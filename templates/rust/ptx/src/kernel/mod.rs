//! What a kernel needs besides instructions.
//!
//! See also the macros [`shared!`](crate::shared), [`attributes!`](crate::attributes) and [`println!`](crate::println).

#![cfg_attr(not(target_arch = "nvptx64"), allow(unused_variables))]

mod attributes;
mod descriptor;
mod print;
mod shared;
mod tensor_map;

pub use descriptor::{Element, InstructionDescriptor, MatrixDescriptor, Swizzle};
#[doc(hidden)]
pub use print::print;
pub use shared::{Declaration, SharedArray};
pub use tensor_map::TensorMap;
