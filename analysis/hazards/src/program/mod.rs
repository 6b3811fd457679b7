//! Reads a kernel, with the functions that it calls, into the steps that can bear on a hazard.

mod blocks;
mod calls;
mod effect;
mod form;
mod input;
mod outline;
mod reader;
mod scopes;
mod shape;
mod shared;
mod slice;
mod step;

pub(crate) use blocks::{Block, Loop, blocks_of};
pub(crate) use effect::{Effect, Extent, Space};
pub(crate) use form::{Comparison, Computation, Half, Operation};
pub(crate) use input::{Input, Source, Special};
pub(crate) use outline::{Outline, may_be_asynchronous};
pub(crate) use reader::Reader;
pub(crate) use shared::SharedVariable;
pub(crate) use step::{Action, Program, Step};
