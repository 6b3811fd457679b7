//! What a project covers: found in its sources, or stated by the project itself.

mod coverage;
mod dispositions;
mod llvm;
mod sightings;

pub use crate::source::Language;
pub use coverage::{Coverage, Place, SectionCoverage, Unresolved, Usage, coverage, usages};
pub use dispositions::{Dispositions, Entry, Judged, Operation, ptx_operations};
pub use llvm::llvm_operations;
pub use sightings::{Sighting, sightings};
