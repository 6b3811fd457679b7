//! What a project covers: found in its sources, or stated by the project itself.

mod coverage;
mod dispositions;
mod llvm;
mod sightings;

pub use coverage::{Coverage, Place, SectionCoverage, Unresolved, Usage, usages};
pub use dispositions::{Dispositions, Entry, Judged, Operation, ptx_operations};
pub use llvm::llvm_operations;
