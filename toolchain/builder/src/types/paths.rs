//! Gives types the paths by which another crate can name them.
//!
//! Debug information has the path of a type's definition, which is private after `mod a; pub use a::T;`.
//! rustc's errors name a type of another crate by its public path, so this module provokes some.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use itertools::Itertools;
use ptxgen_interface::Type;
use regex::{Captures, Regex};

use super::layouts::{GLOBAL, TENSOR_MAP};
use crate::BuildError;
use crate::cargo::Cargo;
use crate::compiler::{TRIPLE, cannot_start};
use crate::messages::Crate;

/// Most kernels use no other types than these, and so need no run of rustc.
const KNOWN: [(&str, &str); 2] = [
    (GLOBAL, "ptx::Global"),
    (TENSOR_MAP, "ptx::kernel::TensorMap"),
];

/// A path, in which `{impl#0}` stands for a scope without a name. A constant that is no number or
/// `bool` is written in that way too.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:r#)?\w+(?:::(?:(?:r#)?\w+|\{[^}]*\}))+|\{[^}]*\}")
        .expect("the pattern is valid")
});

/// The generic atomic of Rust 1.96, which stable code can name only by its aliases.
static ATOMIC: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(core::sync::atomic::Atomic)<(?:(\w)(\w*)>|\*mut )").expect("the pattern is valid")
});

/// Rewrites the name of each type, and notes a path within it that is private.
pub(super) fn make_public(
    types: &mut [Type],
    cargo: &Cargo<'_>,
    crates: &[Crate],
) -> Result<(), BuildError> {
    let mut public = BTreeMap::from(KNOWN.map(|(path, public)| (path.into(), public.into())));
    let mut unknown: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for Type { name, .. } in types.iter_mut() {
        *name = with_aliases_of_atomics(name);
        for path in PATH.find_iter(name).map(|found| found.as_str()) {
            let is_nameable = !path.split("::").any(|it| it == "_" || it.starts_with('{'));
            if is_nameable
                && !public.contains_key(path)
                && let Some((root, _)) = path.split_once("::")
            {
                unknown.entry(root.into()).or_default().insert(path.into());
            }
        }
    }
    // Each crate is asked about alone, or rustc might prefer another crate's re-export.
    for (name, paths) in unknown {
        let probe = Probe {
            cargo,
            crates,
            name: &name,
        };
        public.extend(probe.public_paths(Vec::from_iter(paths))?);
    }
    for found in types {
        let name = PATH.replace_all(&found.name, |path: &Captures<'_>| {
            public.get(&path[0]).cloned().unwrap_or_else(|| {
                found.private_path = Some(path[0].to_owned());
                path[0].to_owned()
            })
        });
        found.name = name.into_owned();
    }
    Ok(())
}

fn with_aliases_of_atomics(name: &str) -> String {
    let alias = |found: &Captures<'_>| match found.get(2) {
        Some(first) => [&found[1], &first.as_str().to_uppercase(), &found[3]].concat(),
        None => format!("{}Ptr<", &found[1]),
    };
    ATOMIC.replace_all(name, alias).into_owned()
}

/// Compiles small crates that depend on the crate of this name.
struct Probe<'a> {
    cargo: &'a Cargo<'a>,
    crates: &'a [Crate],
    name: &'a str,
}

impl Probe<'_> {
    /// Each of the paths that has a public one, with that.
    fn public_paths(&self, paths: Vec<String>) -> Result<Vec<(String, String)>, BuildError> {
        let misuses = paths
            .iter()
            .map(|path| format!("const _: () = {}::no_such_item;", raw(path)));
        let mut suggested = paths.clone();
        for (index, error) in self.errors_in(misuses)? {
            let is_of_missing_item = error.code.is_some_and(|it| it.code == "E0599");
            if is_of_missing_item
                && let Some(path) = PATH.find(&error.message)
                && let Some(slot) = suggested.get_mut(index)
            {
                *slot = path.as_str().to_owned();
            }
        }
        // Where there is no public path, rustc's message has the private one.
        let imports = suggested
            .iter()
            .map(|path| format!("use {} as _;", raw(path)));
        let errors = self.errors_in(imports)?;
        let refused = BTreeSet::from_iter(errors.iter().map(|(index, _)| *index));
        let pairs = paths.into_iter().zip(suggested).enumerate();
        Ok(pairs
            .filter(|(index, _)| !refused.contains(index))
            .map(|(_, pair)| pair)
            .collect())
    }

    /// The errors in a crate of these lines, each with the index of its line.
    fn errors_in(
        &self,
        mut lines: impl Iterator<Item = String>,
    ) -> Result<Vec<(usize, Diagnostic)>, BuildError> {
        let source = self.cargo.work_dir.join("ptxgen_probe.rs");
        let heading = format!("#![no_std] extern crate r#{};", self.name);
        let text = format!("{heading}\n{}\n", lines.join("\n"));
        ptxgen_files::write(&source, text.as_bytes())?;

        let mut rustc = self.cargo.compiler.programs.rustc();
        rustc.arg(&source).args(["--target", TRIPLE]);
        rustc.arg("--out-dir").arg(&self.cargo.work_dir).args([
            "--crate-type=rlib",
            "--edition=2024",
            "--emit=metadata",
            "--error-format=json",
            "--cap-lints=allow",
            "-Ztrim-diagnostic-paths=no",
        ]);
        rustc.args(self.cargo.rustc_flags());
        let files = self.crates.iter().flat_map(|it| &it.files);
        for folder in files.filter_map(|file| file.parent()).unique() {
            rustc.arg(format!("-Ldependency={}", folder.display()));
        }
        let named = self.crates.iter().filter(|it| it.name == self.name);
        if let Some(file) = named.filter_map(Crate::metadata_for_gpu).next_back() {
            rustc.arg(format!("--extern={}={}", self.name, file.display()));
        }
        let output = rustc.output().map_err(|it| cannot_start(&rustc, it))?;

        let log = String::from_utf8_lossy(&output.stderr);
        let diagnostics = log.lines().flat_map(serde_json::from_str::<Diagnostic>);
        let mut errors = Vec::new();
        for error in diagnostics.filter(|it| it.level == DiagnosticLevel::Error) {
            // Only the last error, which counts the others, has no place.
            let Some(span) = error.spans.iter().find(|span| span.is_primary) else {
                continue;
            };
            match span.line_start.checked_sub(2) {
                Some(index) => errors.push((index, error)),
                None => return Err(failure(&error.message)),
            }
        }
        if errors.is_empty() && !output.status.success() {
            return Err(failure(&log));
        }
        Ok(errors)
    }
}

fn failure(output: &str) -> BuildError {
    BuildError::Tool {
        program: "rustc".into(),
        output: output.into(),
    }
}

/// The path with every name as a raw identifier, since any may be a keyword.
fn raw(path: &str) -> String {
    let names = path.split("::").map(|name| name.trim_start_matches("r#"));
    names.map(|name| format!("r#{name}")).join("::")
}
