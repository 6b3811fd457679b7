//! Reads PTX modules and compares them with ptxgen's model.

pub mod census;
pub mod check;
pub mod diff;
pub mod reader;
