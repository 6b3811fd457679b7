//! Launches with a framework's arrays, as the Python module makes them.
//!
//! A [`Module`] gives the [`Signature`] of each kernel, which checks [`Argument`]s and packs their bytes. The module runs
//! a launch whose arrays are in the host's memory. The caller gives one whose arrays are on a GPU to the driver.

mod argument;
mod encode;
mod mirror;
mod module;
mod pointer;
mod record;
mod signature;
mod slot;
mod tensor_map;
mod view;

pub use argument::{Argument, RecordField};
pub use encode::Addresses;
pub use mirror::HostMemory;
pub use module::{Module, RunSettings, Variable};
pub use signature::{Packed, Parameter, Signature};
pub use tensor_map::TensorMap;
pub use view::{Place, View, ViewLayout};
