//! Reads the JSON messages of a cargo run.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use cargo_metadata::{Artifact, ArtifactDebuginfo, Message};
use itertools::Itertools;

use super::compiler::TRIPLE;
use super::inputs::Inputs;

/// What one run of cargo gave.
#[derive(Default)]
pub(super) struct Run {
    pub succeeded: bool,
    /// Whether cargo accepted the manifests, and went on to compile.
    pub has_compiled: bool,
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<String>,
    /// Cargo's standard error, less its progress.
    pub log: String,
    pub inputs: Inputs,
    /// The folders where cargo keeps what rustc and build scripts said that they read.
    pub records: BTreeSet<PathBuf>,
    pub library: Library,
    /// The folders of the wrappers and of downloaded crates.
    pub library_folders: Vec<PathBuf>,
    /// Every crate of the build. The kernel crate is the last.
    pub crates: Vec<Crate>,
}

pub(super) struct Crate {
    pub name: String,
    pub package_id: String,
    pub files: Vec<PathBuf>,
}

impl Crate {
    /// The file that rustc needs in order to use this crate, unless the crate was built for the host.
    pub fn metadata_for_gpu(&self) -> Option<&PathBuf> {
        let is_for_gpu = |file: &Path| file.iter().any(|folder| folder == TRIPLE);
        let mut files = self.files.iter();
        files.find(|file| file.extension() == Some("rmeta".as_ref()) && is_for_gpu(file))
    }
}

/// The static library of the kernel crate.
#[derive(Default)]
pub(super) struct Library {
    pub package_id: String,
    pub path: PathBuf,
    /// Whether cargo had the library from an earlier build, and so did not run rustc.
    pub is_reused: bool,
    /// Whether the profile asks for debug information.
    pub has_debug_profile: bool,
}

impl Run {
    /// Reads what cargo printed for the crate in `folder`.
    pub fn read_messages(&mut self, output: &str, folder: &Path) {
        for message in Message::parse_stream(output.as_bytes()).flatten() {
            match message {
                Message::CompilerMessage(found) => self.add_diagnostic(found.message),
                Message::CompilerArtifact(artifact) => self.add_artifact(artifact, folder),
                Message::BuildScriptExecuted(script) => {
                    self.records
                        .extend(script.out_dir.parent().map(PathBuf::from));
                }
                Message::BuildFinished(_) => self.has_compiled = true,
                _ => {}
            }
        }
    }

    fn add_diagnostic(&mut self, diagnostic: Diagnostic) {
        // rustc warns of the builder's flag for the PTX version.
        let is_of_our_flag = ["`-Ctarget-feature`", "`ptx"]
            .iter()
            .all(|name| diagnostic.message.contains(name));
        match diagnostic.level {
            DiagnosticLevel::Error | DiagnosticLevel::Ice => self.errors.push(diagnostic),
            DiagnosticLevel::Warning if !is_of_our_flag => {
                let text = rendered(&diagnostic).trim_start_matches("warning: ");
                self.warnings.push(text.trim_end().to_owned());
            }
            _ => {}
        }
    }

    fn add_artifact(&mut self, artifact: Artifact, folder: &Path) {
        let manifest = artifact.manifest_path.into_std_path_buf();
        let package_folder = manifest.with_file_name("");
        let is_local = artifact.package_id.repr.starts_with("path+");
        if artifact.target.name == "ptx" || !is_local {
            self.library_folders.push(package_folder.clone());
        }
        if is_local {
            self.inputs.packages.insert(package_folder);
        }
        self.crates.push(Crate {
            name: artifact.target.name,
            package_id: artifact.package_id.repr.clone(),
            files: artifact.filenames.iter().map(PathBuf::from).collect(),
        });
        for file in artifact.filenames {
            if let Some(parent) = file.parent() {
                self.records
                    .extend([parent.into(), parent.join("deps").into()]);
            }
            if manifest.parent() == Some(folder)
                && let Ok(list) = fs::read_to_string(file.with_extension("d"))
            {
                self.inputs.files.extend(prerequisites(&list));
            }
            // The kernel crate is built last.
            if file.extension() == Some("a") {
                self.library = Library {
                    package_id: artifact.package_id.repr.clone(),
                    path: file.into(),
                    is_reused: artifact.fresh,
                    has_debug_profile: artifact.profile.debuginfo != ArtifactDebuginfo::None,
                };
            }
        }
        self.inputs.files.insert(manifest);
    }

    pub fn diagnostics(&self) -> String {
        let errors = self.errors.iter().map(rendered);
        // When rustc dies, cargo repeats its whole command line, which buries the cause.
        let log = self
            .log
            .lines()
            .filter(|line| !line.contains("--crate-name"))
            .join("\n");
        errors.collect::<String>() + log.trim_end().trim_end_matches("Caused by:").trim_end()
    }
}

fn rendered(diagnostic: &Diagnostic) -> &str {
    diagnostic.rendered.as_ref().unwrap_or(&diagnostic.message)
}

/// Whether an error has this code, and names this item of the language. Its wording can change.
pub(super) fn is_error(error: &Diagnostic, code: &str, name: &str) -> bool {
    error.code.as_ref().is_some_and(|found| found.code == code) && error.message.contains(name)
}

/// Whether an error has neither a code nor a place in the source.
pub(super) fn is_bare(error: &Diagnostic) -> bool {
    error.code.is_none() && error.spans.is_empty()
}

/// The sources in one of cargo's dep-info files, where a backslash keeps a space within a path.
fn prerequisites(list: &str) -> Vec<PathBuf> {
    let sources = list
        .lines()
        .next()
        .and_then(|rule| rule.split_once(": "))
        .map_or("", |(_, sources)| sources);
    sources
        .replace("\\ ", "\0")
        .split_whitespace()
        .map(|path| path.replace('\0', " ").into())
        .collect()
}
