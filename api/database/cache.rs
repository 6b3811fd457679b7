//! Databases that the program makes for itself. Expanding a manual takes a few seconds, so each is
//! kept in the cache folder.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::{self, DirEntry, File};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use itertools::Itertools;
use ptxgen_files::cache_folder;
use ptxgen_isa_store::store::{Store, StoreError, fingerprint};

use crate::builtin;

const PREFIX: &str = "snapshot-";
/// How many stay, so that several versions, databases and builds of the program can share the folder.
const KEPT: usize = 8;

/// The open databases, by file name. Without a cache folder each would otherwise be made for every question.
#[derive(Default)]
pub struct Cache(Mutex<BTreeMap<String, Store>>);

impl Cache {
    /// Runs `work` on the database that `make` builds in memory, and again on a fresh one if the cached
    /// one proves damaged. `subject` says what it is made from.
    pub fn read<T>(
        &self,
        subject: &str,
        mut make: impl FnMut() -> Result<Store>,
        mut work: impl FnMut(&mut Store) -> Result<T>,
    ) -> Result<T> {
        let name = file_name(subject);
        let path = cache_folder().map(|folder| folder.join(&name));
        let mut opened = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let store = match opened.entry(name) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(open(path.as_deref(), &mut make)?),
        };
        match work(store) {
            Err(error) if matches!(error.downcast_ref(), Some(StoreError::Damaged(_))) => {
                *store = keep(make()?, path.as_deref());
                work(store)
            }
            result => result,
        }
    }
}

fn open(path: Option<&Path>, mut make: impl FnMut() -> Result<Store>) -> Result<Store> {
    if let Some(cached) = path.and_then(open_cached) {
        return Ok(cached);
    }
    // Commands that start together wait for one of them. Without the lock each builds its own, which is only slower.
    let _lock = path.and_then(lock);
    match path.and_then(open_cached) {
        Some(cached) => Ok(cached),
        None => Ok(keep(make()?, path)),
    }
}

fn open_cached(path: &Path) -> Option<Store> {
    let mut store = Store::open(path, &super::schema().ok()?).ok()?;
    (!store.versions().ok()?.is_empty()).then_some(store)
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

/// Leaves a copy at `path`, if that can be done.
fn keep(mut store: Store, path: Option<&Path>) -> Store {
    if let Some(path) = path {
        let _ = fs::remove_file(path);
        if store.copy_to(path).is_ok() {
            remove_old();
        }
    }
    store
}

/// It changes with the subject, and with the program that expands it.
fn file_name(subject: &str) -> String {
    let program = std::env::current_exe().and_then(fs::metadata).ok();
    let program = program.map(|file| (file.len(), file.modified().ok()));
    let hash = fingerprint(&[subject, builtin::RULES, &format!("{program:?}")]);
    format!("{PREFIX}{hash:016x}.db")
}

/// Removes the copies that an earlier release made of databases with a secret in an address.
pub fn remove_private_copies() {
    for entry in cached_files() {
        let store = super::schema().and_then(|schema| Store::open(&entry.path(), &schema));
        if store
            .and_then(|mut it| it.has_private_origin())
            .unwrap_or(false)
        {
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
