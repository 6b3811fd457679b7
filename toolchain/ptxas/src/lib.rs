//! Finds and runs ptxas and nvdisasm.

mod assembler;
mod batch;
mod cause;
mod report;
mod resources;
mod tool;

pub use assembler::{Arch, Ptxas};
pub use batch::Refusal;
pub use cause::Cause;
pub use report::{Diagnostic, Report, Warning};
pub use resources::Resources;
pub use tool::{Ending, Output, Tool, ToolError};
