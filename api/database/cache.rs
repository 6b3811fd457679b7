//! What the library makes for itself, and keeps for later questions.
//!
//! Expanding a whole manual takes a few seconds, so such a database is also kept in the cache folder. A file there
//! appears whole and never changes, so reading it takes no lock. Commands that start together each make the database.

use std::collections::BTreeMap;
use std::fs::{self, DirEntry};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use itertools::Itertools;
use ptxgen_files::cache_folder;
use ptxgen_isa_model::Version;
use ptxgen_isa_store::snapshot::PartialReader;
use ptxgen_isa_store::store::{OnWait, Store, StoreError, fingerprint};

use super::fresh;
use crate::builtin;
use crate::notices::Notices;

const PREFIX: &str = "snapshot-";
/// How many files stay, so that several versions, databases and builds of the program can share the folder.
const KEPT: usize = 8;

type Reader = Arc<PartialReader<'static>>;

#[derive(Default)]
pub struct Cache {
    readers: Mutex<BTreeMap<Version, Reader>>,
    /// The open databases, by file name.
    stores: Mutex<BTreeMap<String, Store>>,
}

impl Cache {
    /// The reader of a built-in version, as [`fresh::built_in_reader`] gives it.
    pub fn reader(&self, version: Version) -> Result<Option<Reader>> {
        if let Some(reader) = locked(&self.readers).get(&version) {
            return Ok(Some(reader.clone()));
        }
        let Some(reader) = fresh::built_in_reader(version)?.map(Arc::new) else {
            return Ok(None);
        };
        locked(&self.readers).insert(version, reader.clone());
        Ok(Some(reader))
    }

    /// Runs `work` on the database that `make` builds in memory, and again on a fresh one if the cached
    /// one proves damaged. `subject` says what it is made from.
    pub fn read<T>(
        &self,
        subject: &str,
        notices: &Notices,
        mut make: impl FnMut() -> Result<Store>,
        mut work: impl FnMut(&mut Store) -> Result<T>,
    ) -> Result<T> {
        let name = file_name(subject);
        let path = cache_folder().map(|folder| folder.join(&name));
        let mut make_and_keep = || {
            let mut store = make()?;
            if let Some(path) = &path {
                keep(&mut store, path, notices);
            }
            anyhow::Ok(store)
        };
        // The store is out of the map while it works, so that no other call has to wait for this one.
        let idle = locked(&self.stores).remove(&name);
        let mut store = match idle.or_else(|| open_cached(path.as_deref()?)) {
            Some(store) => store,
            None => make_and_keep()?,
        };
        let mut result = work(&mut store);
        if let Err(error) = &result
            && matches!(error.downcast_ref(), Some(StoreError::Damaged(_)))
        {
            store = make_and_keep()?;
            result = work(&mut store);
        }
        locked(&self.stores).insert(name, store);
        result
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn open_cached(path: &Path) -> Option<Store> {
    let mut store = Store::open_immutable(path, &builtin::schema().ok()?).ok()?;
    let has_versions = !store.versions().ok()?.is_empty();
    has_versions.then_some(store)
}

/// Leaves a copy at `path`, if that can be done.
fn keep(store: &mut Store, path: &Path, notices: &Notices) {
    let Some(folder) = path.parent() else { return };
    let sentence = format!(
        "Waiting for the cache folder {}; PTXGEN_CACHE can name another.",
        folder.display()
    );
    let notices = notices.clone();
    OnWait::new(move || notices.status(&sentence)).during(|| {
        let _ = fs::remove_file(path);
        if fs::create_dir_all(folder).is_ok() && store.copy_to(path).is_ok() {
            remove_old();
        }
    });
}

/// The name changes with the subject, and with the program that expands it.
fn file_name(subject: &str) -> String {
    let program = std::env::current_exe().and_then(fs::metadata).ok();
    let program = program.map(|file| (file.len(), file.modified().ok()));
    let hash = fingerprint(&[subject, builtin::RULES, &format!("{program:?}")]);
    format!("{PREFIX}{hash:016x}.db")
}

/// Removes the copies that an earlier release made of databases with a secret in an address.
pub fn remove_private_copies() {
    for entry in cached_files() {
        let store = open_cached(&entry.path());
        if store.is_some_and(|mut it| it.has_private_origin().unwrap_or(false)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn cached_files() -> impl Iterator<Item = DirEntry> {
    let entries = cache_folder()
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
    entries.filter(move |entry| entry.file_name().to_str().is_some_and(is_cached))
}

fn remove_old() {
    let by_age = cached_files()
        .sorted_by_cached_key(|entry| entry.metadata().and_then(|file| file.modified()).ok())
        .rev();
    for entry in by_age.skip(KEPT) {
        let _ = fs::remove_file(entry.path());
    }
}
