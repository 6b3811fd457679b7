//! Guesses which opcodes' named functions a crate calls. Compiling only those takes a tenth of the time.
//!
//! A wrong guess shows as a name that rustc cannot find, and the build is then run again with all of them.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use walkdir::WalkDir;

static PATH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bptx::(\{[^}]*\}|\*|\w+)").expect("the pattern is valid"));

/// The first word of each name after `ptx::` under `src/`, with commas between; `None` if any name could be in use.
pub(super) fn guess(folder: &Path) -> Option<String> {
    let files = WalkDir::new(folder.join("src")).into_iter().flatten();
    let mut words = BTreeSet::from(["sreg".to_owned()]);
    for source in files.filter_map(|file| std::fs::read_to_string(file.path()).ok()) {
        for (_, [names]) in PATH.captures_iter(&source).map(|path| path.extract()) {
            if names.contains('*') {
                return None;
            }
            let names = names.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            let functions = names.filter(|name| name.starts_with(|c: char| c.is_ascii_lowercase()));
            words.extend(
                functions
                    .filter_map(|name| name.split('_').next())
                    .map(str::to_owned),
            );
        }
    }
    Some(words.iter().join(","))
}
