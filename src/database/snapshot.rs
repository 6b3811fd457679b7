//! The built-in snapshot as a database. Expanding it takes a few seconds, so the result is kept in the cache folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use itertools::Itertools;
use ptxgen::builtin;
use ptxgen_isa_db::Version;
use ptxgen_isa_db::store::{Store, StoreError, fingerprint};
use ptxgen_toolchain::build::cache_folder;

const PREFIX: &str = "snapshot-";
/// How many cached snapshots stay, so that several builds of the program can share the folder.
const KEPT: usize = 4;

/// Open for the whole run, since without a cache it would be expanded for every question.
static OPENED: Mutex<Option<(Store, Version)>> = Mutex::new(None);

/// Runs `work` on the snapshot, and again on a fresh one if the cached one proves damaged.
pub fn read<T>(mut work: impl FnMut(&mut Store, Version) -> Result<T>) -> Result<T> {
    let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    let (store, version) = match &mut *opened {
        Some(opened) => opened,
        none => none.insert(open()?),
    };
    match work(store, *version) {
        Err(error) if matches!(error.downcast_ref(), Some(StoreError::Damaged(_))) => {
            let (store, version) = opened.insert(build(cache_file().as_deref())?);
            work(store, *version)
        }
        result => result,
    }
}

fn open() -> Result<(Store, Version)> {
    let Some(path) = cache_file() else {
        return build(None);
    };
    if let Some(cached) = open_cached(&path) {
        return Ok(cached);
    }
    // Commands that start together wait for one of them. Without the lock each builds its own, which is only slower.
    let _lock = lock(&path);
    open_cached(&path).map_or_else(|| build(Some(&path)), Ok)
}

fn open_cached(path: &Path) -> Option<(Store, Version)> {
    let mut store = Store::open(path, &super::schema().ok()?).ok()?;
    store.trust_as_own_work();
    let version = store.versions().ok()?.into_iter().exactly_one().ok()?;
    Some((store, version))
}

fn lock(path: &Path) -> Option<File> {
    fs::create_dir_all(path.parent()?).ok()?;
    let file = File::options()
        .create(true)
        .append(true)
        .open(path.with_file_name("snapshot.lock"))
        .ok()?;
    file.lock().ok().map(|()| file)
}

/// Expands the snapshot in memory, and leaves a copy at `path` if that can be done.
fn build(path: Option<&Path>) -> Result<(Store, Version)> {
    let isa = ptxgen_isa_db::snapshot::load(builtin::snapshot_files(), &builtin::curated()?)
        .context("cannot read the built-in snapshot")?;
    let mut store = Store::in_memory(&super::schema()?)?;
    store.save(&isa)?;
    store.trust_as_own_work();
    if let Some(path) = path {
        let _ = fs::remove_file(path);
        if store.copy_to(path).is_ok() {
            remove_old(path);
        }
    }
    let version = isa.manual.version;
    ptxgen_isa_db::drop_in_background(isa);
    Ok((store, version))
}

/// The file's name changes with the data, and with the program that expands it.
fn cache_file() -> Option<PathBuf> {
    let program = std::env::current_exe()
        .and_then(fs::metadata)
        .ok()
        .map(|file| (file.len(), file.modified().ok()));
    let program = format!("{} {program:?}", env!("CARGO_PKG_VERSION"));
    let files = [
        builtin::snapshot_files(),
        builtin::curated_files(),
        builtin::migration_files(),
    ]
    .concat();
    let texts = files
        .iter()
        .map(|&(_, text)| text)
        .chain([program.as_str()])
        .collect_vec();
    Some(cache_folder()?.join(format!("{PREFIX}{:016x}.db", fingerprint(&texts))))
}

fn remove_old(newest: &Path) {
    let entries = newest
        .parent()
        .and_then(|folder| folder.read_dir().ok())
        .into_iter()
        .flatten()
        .flatten();
    let is_cached = |name: &str| {
        let hash = name
            .strip_prefix(PREFIX)
            .and_then(|rest| rest.strip_suffix(".db"));
        hash.is_some_and(|hash| {
            hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
        })
    };
    let cached = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_cached));
    let by_age = cached
        .sorted_by_cached_key(|entry| entry.metadata().and_then(|file| file.modified()).ok())
        .rev();
    for entry in by_age.skip(KEPT) {
        let _ = fs::remove_file(entry.path());
    }
}
