//! Measures forms with ptxas and nvdisasm: their floors and their lowerings.

pub mod journal;
pub mod lower;
pub mod verify;
