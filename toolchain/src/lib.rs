//! Finds and runs ptxas, nvdisasm and cargo for ptxgen.

pub mod build;
pub mod journal;
pub mod lower;
pub mod ptxas;
pub mod verify;
