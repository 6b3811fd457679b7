//! Databases in which an earlier release stored an address with its password or token.

use std::path::Path;

use ptxgen_isa_store::store::{Store, StoreError};

use super::cache;
use crate::notices::Notices;

/// Strips such an address from the file at `path`, if that can be written, and from the cache.
/// A file that keeps one is only read through a stripped copy.
pub fn strip(store: &mut Store, path: &Path, notices: &Notices) -> Result<(), StoreError> {
    if !store.has_private_origin()? {
        return Ok(());
    }
    // Root could write a read-only file, but its owner has asked that nobody does.
    let is_stripped = !path.metadata()?.permissions().readonly() && store.strip_origins().is_ok();
    cache::remove_private_copies();
    let state = if is_stripped {
        "That part is now removed from the file"
    } else {
        "No output shows that part, but it stays in the file until ptxgen can write to it"
    };
    notices.warn(format!(
            "{} had a page's address with a password or a query. {state}. \
             What an earlier ptxgen emitted may hold it, so emit that again with --force, and change the password or token",
            path.display()
        ));
    Ok(())
}
