//! Reads PTX, in modules and in other sources, and compares it with ptxgen's model.

pub mod census;
pub mod check;
pub mod reader;
pub mod snippets;
