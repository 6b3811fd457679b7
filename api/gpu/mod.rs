//! The GPU suite: builds a bundle, and takes the results of its run into the database.

mod bundle;
mod record;
mod records;

pub use bundle::{BundleContents, BundleRequest, WrittenBundle};
pub use record::RecordedRun;
