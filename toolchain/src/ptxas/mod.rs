//! Finds and runs ptxas and nvdisasm.

mod assembler;
mod report;
mod tool;

pub use assembler::{Arch, Ptxas};
pub use report::{Diagnostic, Report};
pub use tool::{Ending, Output, Tool, ToolError};
