//! What the modules of named functions import.

#[allow(unused_imports, reason = "the host compiles no bodies")]
pub(crate) use core::arch::asm;

pub(crate) use crate::__private::*;
