//! What a project covers: found in its sources, or stated by the project itself.

mod coverage;
mod dispositions;
mod literals;
mod llvm;
mod sightings;

pub use coverage::{Coverage, SectionCoverage, Unresolved, coverage};
pub use dispositions::{Dispositions, Entry, Judged, Operation, ptx_operations};
pub use literals::Language;
pub use llvm::llvm_operations;
pub use sightings::{Sighting, sightings};
