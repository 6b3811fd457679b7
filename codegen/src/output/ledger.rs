//! The record of the files that an output has written, with their hashes, so that it replaces or
//! deletes none that someone else has written or edited.

use std::collections::BTreeSet;

use itertools::Itertools;
use ptxgen_isa_model::digest;

use super::files::Files;
use super::marker;
use super::names::{LEDGER_PREFIX, stays_inside};

/// What release 0.1.0 wrote in place of the hash of a file that has a marker.
const NO_HASH: &str = "marked";

/// Paths with hashes. While files are being replaced, a path has both its old hash and its new one.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Ledger(BTreeSet<(String, String)>);

impl Ledger {
    pub fn path(owner: &str) -> String {
        format!("{LEDGER_PREFIX}{owner}")
    }

    pub fn of(files: &Files) -> Self {
        let entries = files
            .contents()
            .map(|(path, file)| (path.to_owned(), digest(&file.bytes)));
        Self(entries.collect())
    }

    pub fn parse(text: &str) -> Self {
        let entries = text
            .lines()
            .skip(1)
            .filter_map(|line| line.split_once("  "));
        let entries = entries.filter(|(_, path)| stays_inside(path));
        Self(
            entries
                .map(|(hash, path)| (path.to_owned(), hash.to_owned()))
                .collect(),
        )
    }

    /// The file's text, or nothing if there is nothing to record.
    pub fn text(&self, output: &str) -> Option<String> {
        let lines = self
            .0
            .iter()
            .map(|(path, hash)| format!("{hash}  {path}\n"))
            .join("");
        if lines.is_empty() {
            return None;
        }
        Some(format!("# {}\n{lines}", marker::text(output)))
    }

    pub fn union(&self, other: &Self) -> Self {
        Self(&self.0 | &other.0)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(path, _)| path.as_str()).dedup()
    }

    pub fn has_hash_of(&self, path: &str) -> bool {
        self.0
            .iter()
            .any(|(listed, hash)| listed == path && hash != NO_HASH)
    }

    pub fn lists(&self, path: &str, bytes: &[u8]) -> bool {
        self.0.contains(&(path.to_owned(), digest(bytes)))
    }
}
