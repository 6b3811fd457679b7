//! The files that a module was compiled from.
//!
//! LLVM's PTX names a file from its own crate's folder, so two crates both have a `src/lib.rs`.
//! The debug information in the IR has the folders.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::ir::{Metadata, Position, field, unescaped};

const STANDARD_LIBRARIES: [&str; 2] = ["library/core/src", "library/alloc/src"];

static FILE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"!DIFile\(filename: "([^"]*)", directory: "([^"]*)""#)
        .expect("the pattern is valid")
});

#[derive(Debug, Default)]
pub(crate) struct Sources {
    /// The files of each name that have code at a line and a column.
    files: HashMap<(String, u32, u32), BTreeSet<PathBuf>>,
    /// The folders of the wrappers and of downloaded crates.
    libraries: Vec<PathBuf>,
}

impl Sources {
    pub fn read(metadata: &Metadata<'_>, libraries: Vec<PathBuf>) -> Self {
        let nodes = &metadata.0;
        let mut names: HashMap<&str, (String, PathBuf)> = HashMap::new();
        for (number, node) in nodes {
            if let Some((_, [name, folder])) = FILE.captures(node).map(|found| found.extract()) {
                let name = unescaped(name);
                names.insert(
                    number,
                    (name.clone(), Path::new(&unescaped(folder)).join(name)),
                );
            }
        }
        let file_of = |scope: &str| names.get(field(scope, "file: !")?);
        let mut files: HashMap<_, BTreeSet<PathBuf>> = HashMap::new();
        for node in nodes.values() {
            let scope = match metadata.referred_to(node, "scope: !") {
                Some(scope) if node.contains("!DILocation(") => scope,
                _ => node,
            };
            let Some((name, path)) = file_of(scope) else {
                continue;
            };
            let Position { line, column } = Position::of(node);
            // The second is for code that LLVM merges from several lines.
            for (line, column) in [(line, column), (0, 0)] {
                let key = (name.clone(), line, column);
                files.entry(key).or_default().insert(path.clone());
            }
        }
        Self { files, libraries }
    }

    /// The path of the file that LLVM calls `name`, unless that could be either of two.
    pub fn path(&self, name: &str, line: u32, column: u32) -> Option<&Path> {
        let find = |line, column| self.files.get(&(name.to_owned(), line, column));
        let paths = find(line, column).or_else(|| find(0, 0))?;
        paths.iter().exactly_one().ok().map(PathBuf::as_path)
    }

    pub fn is_users(&self, file: &Path) -> bool {
        let in_folder = |name: &&str| file.ancestors().any(|folder| folder.ends_with(name));
        !STANDARD_LIBRARIES.iter().any(in_folder)
            && !self.libraries.iter().any(|folder| file.starts_with(folder))
    }
}
