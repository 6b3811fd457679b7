//! Decodes a kernel, and the functions that it reaches, into a program.

mod addresses;
mod body;
mod common;
mod constants;
mod dataflow;
mod decoder;
mod definitions;
mod flow;
mod function;
mod kernel;
mod qualifiers;
mod reach;
mod roles;
mod rows;
mod scopes;
mod signature;
mod waits;
mod written;

pub(crate) use addresses::Address;
pub(crate) use common::{Decoded, unsupported};
pub(crate) use decoder::{B64, Decoder};
pub(crate) use kernel::kernel;
