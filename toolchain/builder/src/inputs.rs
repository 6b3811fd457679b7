//! Everything that a module depends on, as a build script tells cargo.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::Serialize;

/// The variables that change the build, besides those that the crates read.
const VARIABLES: [&str; 2] = ["PTXGEN_RUST_SRC", "RUSTC_WRAPPER"];

/// The settings of a profile that change a module, and that the builder leaves to the user.
const PROFILE_SETTINGS: [&str; 4] = ["OPT_LEVEL", "DEBUG", "DEBUG_ASSERTIONS", "OVERFLOW_CHECKS"];

/// The starts of the lines in which rustc and build scripts name a variable that they read.
const VARIABLE_MARKS: [&str; 3] = [
    "# env-dep:",
    "cargo:rerun-if-env-changed=",
    "cargo::rerun-if-env-changed=",
];

/// What a module was made from.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Inputs {
    pub files: BTreeSet<PathBuf>,
    /// The folders of the local packages. A new file there, such as a `build.rs`, changes the build.
    pub packages: BTreeSet<PathBuf>,
    /// The names of environment variables.
    pub variables: BTreeSet<String>,
}

impl Inputs {
    /// The lines that make cargo run a build script again when any input changes.
    pub fn cargo_directives(&self) -> String {
        let out = env::var_os("OUT_DIR").map(PathBuf::from);
        // A folder that holds the build's output would never be up to date.
        let holds_output = |folder: &Path| out.as_ref().is_some_and(|out| out.starts_with(folder));
        let packages = self.packages.iter().filter(|folder| !holds_output(folder));
        let mut directives = String::new();
        for path in self.files.iter().chain(packages) {
            directives += &format!("cargo::rerun-if-changed={}\n", path.display());
        }
        for name in &self.variables {
            directives += &format!("cargo::rerun-if-env-changed={name}\n");
        }
        directives
    }
}

/// The variables that change a build. Cargo keeps what rustc and build scripts said that they read
/// in the folders of `records`.
pub(super) fn variables(profile: &str, records: &BTreeSet<PathBuf>) -> BTreeSet<String> {
    let mut names = BTreeSet::from(VARIABLES.map(String::from));
    let profile = profile.to_uppercase().replace('-', "_");
    names.extend(PROFILE_SETTINGS.map(|it| format!("CARGO_PROFILE_{profile}_{it}")));
    let folders = records.iter().filter_map(|it| fs::read_dir(it).ok());
    for path in folders.flatten().flatten().map(|entry| entry.path()) {
        if path.ends_with("output") || path.extension() == Some("d".as_ref()) {
            let record = fs::read(&path).unwrap_or_default();
            let record = String::from_utf8_lossy(&record);
            names.extend(record.lines().filter_map(variable_in).map(String::from));
        }
    }
    names
}

fn variable_in(line: &str) -> Option<&str> {
    let mut marks = VARIABLE_MARKS.iter();
    let assignment = marks.find_map(|mark| line.strip_prefix(mark))?;
    assignment.split('=').next()
}
