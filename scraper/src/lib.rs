//! Reads NVIDIA's PTX ISA manual into ptxgen's model.

pub mod notes;
pub mod prose;
