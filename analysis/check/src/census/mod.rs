//! What a project covers: found in its sources, or stated by the project itself.

mod coverage;
mod dispositions;
mod llvm;
mod occurrences;
mod usage;

pub use coverage::{Coverage, SectionCoverage, Unresolved};
pub use dispositions::{Disposition, Dispositions, Judged, Operation, ptx_operations};
pub use llvm::llvm_operations;
pub use usage::{Place, Usage};
