//! The headers that some files include, as far as they can be found without include paths.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use itertools::Itertools;
use rayon::prelude::*;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::unit::{Macro, Unit, is_asm_keyword};
use crate::file::{File, MAX_BYTES, text_of};
use crate::language::Language;

static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"include[ \t]*["<]([^">\n]+)[">]"#).expect("the pattern is valid")
});

#[derive(Debug, Default)]
pub(crate) struct Headers {
    /// The folder and the text of each header.
    files: Vec<(PathBuf, String)>,
    by_path: FxHashMap<PathBuf, usize>,
    /// The place of each header, by the including file's folder and the name in its `#include`.
    by_name: FxHashMap<PathBuf, FxHashMap<String, Option<usize>>>,
}

/// Returns the real path of a file, and its folder.
pub(super) fn located(path: &Path) -> (PathBuf, PathBuf) {
    let path = path.canonicalize().unwrap_or_default();
    let folder = path.parent().unwrap_or(&path).to_owned();
    (path, folder)
}

/// Returns the nearest file of that name in `folder`, in a folder above it, or in the `include` of either.
fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut candidates = folder
        .ancestors()
        .flat_map(|above| [above.join(name), above.join("include").join(name)]);
    candidates.find(|path| path.is_file())?.canonicalize().ok()
}

fn read(path: &Path) -> Option<String> {
    if path.metadata().ok()?.len() > MAX_BYTES as u64 {
        return None;
    }
    Some(text_of(&std::fs::read(path).ok()?).ok()?.text.into_owned())
}

fn includes(folder: &Path, text: &str) -> Vec<(PathBuf, String)> {
    let names = INCLUDE.captures_iter(text);
    names
        .map(|found| (folder.to_owned(), found[1].to_owned()))
        .collect()
}

impl Headers {
    /// A header that cannot be read leaves its macros unknown, which `check` reports where it matters.
    pub fn load(files: &[File]) -> Self {
        let mut headers = Self::default();
        let sources = files.par_iter().filter(|file| file.language == Language::C);
        let mut wanted: Vec<_> = sources
            .flat_map(|file| includes(&located(&file.path).1, &file.text))
            .collect();
        while !wanted.is_empty() {
            wanted.retain(|(folder, name)| {
                let names = headers.by_name.entry(folder.clone()).or_default();
                !names.contains_key(name) && names.insert(name.clone(), None).is_none()
            });
            let paths: Vec<_> = wanted
                .par_iter()
                .map(|(folder, name)| find(folder, name))
                .collect();
            let new = paths
                .iter()
                .flatten()
                .filter(|path| !headers.by_path.contains_key(*path));
            let read = |path: &&PathBuf| Some((PathBuf::clone(path), read(path)?));
            let new: Vec<_> = new
                .unique()
                .collect_vec()
                .par_iter()
                .filter_map(read)
                .collect();
            let first_new = headers.files.len();
            for (path, text) in new {
                headers.files.push((located(&path).1, text));
                headers.by_path.insert(path, headers.files.len() - 1);
            }
            for ((folder, name), path) in wanted.into_iter().zip(paths) {
                let place = path.and_then(|path| headers.by_path.get(&path).copied());
                headers
                    .by_name
                    .entry(folder)
                    .or_default()
                    .insert(name, place);
            }
            let new = headers.files[first_new..].par_iter();
            wanted = new
                .flat_map(|(folder, text)| includes(folder, text))
                .collect();
        }
        headers
    }
}

/// The directives of all the headers.
#[derive(Debug, Default)]
pub(crate) struct Project<'a> {
    headers: Option<&'a Headers>,
    units: Vec<Unit<'a>>,
    /// The names of the macros that can expand to an `asm` statement.
    asm_macros: FxHashSet<String>,
}

impl<'a> Project<'a> {
    pub fn new(headers: &'a Headers) -> Self {
        let texts = headers.files.par_iter();
        let units: Vec<_> = texts
            .map(|(_, text)| Unit::parse_directives(text))
            .collect();
        Self {
            headers: Some(headers),
            asm_macros: macros_that_reach(units.iter().flat_map(Unit::macros), is_asm_keyword),
            units,
        }
    }

    pub(super) fn is_asm_macro(&self, name: &str) -> bool {
        self.asm_macros.contains(name)
    }

    /// Returns the place of a file among the headers.
    pub(super) fn place(&self, path: &Path) -> Option<usize> {
        self.headers?.by_path.get(path).copied()
    }

    /// Returns the header that a file in `folder` includes by `name`: its place, its folder and its directives.
    pub(super) fn include(
        &self,
        folder: &Path,
        name: &str,
    ) -> Option<(usize, &'a Path, &Unit<'a>)> {
        let headers = self.headers?;
        let place = (*headers.by_name.get(folder)?.get(name)?)?;
        Some((place, &headers.files[place].0, &self.units[place]))
    }
}

/// Returns the names of the macros whose bodies have a word that `is_goal`, directly or through other macros.
pub(super) fn macros_that_reach<'m, 'a: 'm>(
    macros: impl Iterator<Item = &'m Macro<'a>>,
    is_goal: impl Fn(&str) -> bool,
) -> FxHashSet<String> {
    let mut users = FxHashMap::<&str, Vec<&str>>::default();
    for definition in macros {
        for word in definition.body.iter().filter(|token| token.is_word()) {
            users.entry(&word.text).or_default().push(&definition.name);
        }
    }
    let mut pending = users
        .keys()
        .copied()
        .filter(|word| is_goal(word))
        .collect_vec();
    let mut found = FxHashSet::default();
    while let Some(word) = pending.pop() {
        for &user in users.get(word).into_iter().flatten() {
            if found.insert(user.to_owned()) {
                pending.push(user);
            }
        }
    }
    found
}
