//! The GPU suite: builds a bundle, takes the results of its run into the database, or runs the cases on the CPU.

mod bundle;
mod emulate;
mod record;
mod records;
mod suite;

pub use bundle::{BundleRequest, WrittenBundle};
pub use emulate::{EmulateRequest, EmulatedRun};
pub use record::RecordedRun;
pub use suite::BundleContents;
