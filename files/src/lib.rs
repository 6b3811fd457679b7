//! Plumbing for files: writing one whole or not at all, temporary ones, and the cache's place.

mod places;
mod temporary;
mod whole;

pub use places::{cache_folder, path_in};
pub use temporary::Folder;
pub use whole::{Staged, WriteError, write, write_together};
