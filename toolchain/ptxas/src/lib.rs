//! Finds and runs ptxas and nvdisasm.

mod assembler;
mod batch;
mod report;
mod tool;

pub use assembler::{Arch, Ptxas};
pub use batch::Refusal;
pub use report::{Diagnostic, Report};
pub use tool::{Ending, Output, Tool, ToolError};
