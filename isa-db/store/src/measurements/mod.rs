//! All that is measured of a form, as one value that can move between expansions of a manual.
//!
//! [`Measurements::of`] names every field of a form, and the merge names every field of
//! [`Measurements`]. So a new kind of measurement does not compile until both handle it.

mod merge;
mod placement;
mod proofs;
mod record;

pub use merge::Arrival;
pub use proofs::set_proof;
pub(crate) use proofs::set_proofs;
pub use record::{LayoutRun, Measurements, Record};
