//! The database as a file.

use std::fs::File;
use std::hash::BuildHasher;
use std::io::{self, Read, Write};
use std::path::Path;

use rustc_hash::FxBuildHasher;

use super::StoreError;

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
        _ if header.is_empty() => Ok(()),
        (true, true) => Ok(()),
        (false, false) => Err(StoreError::NotSqlite),
        (true, false) if header.len() == HEADER_SIZE => Err(StoreError::Foreign),
        _ => Err(StoreError::Damaged("its header is broken".to_owned())),
    }
}

/// Makes a file that appears whole or not at all. Returns false if the name is taken.
pub(super) fn create(path: &Path, bytes: &[u8]) -> io::Result<bool> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    match create_unnamed(folder, &path, bytes).or_else(|_| create_renamed(folder, &path, bytes)) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(error),
    }
}

/// The file has no name until it is whole, so even a killed process leaves nothing behind.
#[cfg(target_os = "linux")]
fn create_unnamed(folder: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let mut file = File::from(open(folder, flags, Mode::from_raw_mode(0o666))?);
    file.write_all(bytes)?;
    file.sync_all()?;
    Ok(linkat(
        CWD,
        format!("/proc/self/fd/{}", file.as_raw_fd()),
        CWD,
        path,
        AtFlags::SYMLINK_FOLLOW,
    )?)
}

#[cfg(not(target_os = "linux"))]
fn create_unnamed(_: &Path, _: &Path, _: &[u8]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

fn create_renamed(folder: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Made as any file is, where a plain temporary one would be private to its owner.
    let mut file = tempfile::Builder::new()
        .prefix(".ptxgen-")
        .make_in(folder, |name| File::create_new(name))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path)
        .map(drop)
        .map_err(|failure| failure.error)
}
