//! The database as a file.

use std::fs::File;
use std::hash::BuildHasher;
use std::io::{self, Read};
use std::path::Path;

use rustc_hash::FxBuildHasher;

use super::error::StoreError;

const MAGIC: &[u8] = b"SQLite format 3\0";
const HEADER_SIZE: usize = 100;
/// The header's bytes that `PRAGMA application_id` sets, and their value.
const APPLICATION: (std::ops::Range<usize>, &[u8]) = (68..72, b"ptxg");

/// A quick hash of some texts, to name a cached database after what it was made from.
pub fn fingerprint(texts: &[&str]) -> u64 {
    FxBuildHasher.hash_one(texts)
}

/// Passes an empty file, and one that is marked as ptxgen's.
pub(super) fn check_header(path: &Path) -> Result<(), StoreError> {
    if !path.metadata()?.is_file() {
        return Err(StoreError::NotSqlite);
    }
    let mut header = Vec::new();
    File::open(path)?
        .take(HEADER_SIZE as u64)
        .read_to_end(&mut header)?;
    let is_marked = header.get(APPLICATION.0) == Some(APPLICATION.1);
    match (header.starts_with(MAGIC), is_marked) {
        (true, true) => Ok(()),
        (false, false) if header.is_empty() => Ok(()),
        (false, false) => Err(StoreError::NotSqlite),
        (true, false) if header.len() == HEADER_SIZE => Err(StoreError::Foreign),
        _ => Err(StoreError::Damaged("its header is broken".to_owned())),
    }
}

/// Makes a file that appears whole or not at all. Returns false if the name is taken.
pub(super) fn create(path: &Path, bytes: &[u8]) -> io::Result<bool> {
    ptxgen_files::Staged::new(path, bytes)?.create()
}
