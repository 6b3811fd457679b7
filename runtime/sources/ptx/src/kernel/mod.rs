//! What a kernel needs besides instructions.
//!
//! See also the macros [`shared!`](crate::shared), [`shared_array!`](crate::shared_array), [`constant!`](crate::constant),
//! [`attributes!`](crate::attributes), [`unroll!`](crate::unroll) and [`println!`](crate::println).

#![cfg_attr(not(target_arch = "nvptx64"), allow(unused_variables))]

mod attributes;
mod constant;
#[rustfmt::skip]
mod descriptor;
#[cfg(test)]
mod descriptor_tests;
mod entry;
mod print;
mod shared;
mod tensor_map;
#[doc(hidden)]
pub mod unrolling;

pub use constant::{Constant, ConstantDeclaration};
pub use descriptor::{
    BlockScaledDescriptor, Element, InstructionDescriptor, MatrixDescriptor, Swizzle,
};
#[doc(hidden)]
pub use print::print;
pub(crate) use print::vprintf;
pub use shared::{Declaration, InFunction, SharedArray};
pub use tensor_map::TensorMap;
