//! Reads the JSON messages of a cargo run.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;

use super::inputs::OtherInputs;

#[derive(Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
pub(super) enum CargoEvent {
    CompilerMessage {
        message: Diagnostic,
    },
    CompilerArtifact {
        package_id: String,
        manifest_path: PathBuf,
        filenames: Vec<PathBuf>,
        fresh: bool,
        target: CrateTarget,
        profile: Profile,
    },
    BuildScriptExecuted {
        out_dir: PathBuf,
    },
}

#[derive(Deserialize)]
pub(super) struct CrateTarget {
    name: String,
}

#[derive(Deserialize)]
pub(super) struct Profile {
    /// A level or a name.
    debuginfo: serde_json::Value,
}

#[derive(Deserialize)]
pub(super) struct Diagnostic {
    level: String,
    pub message: String,
    rendered: Option<String>,
}

/// What one run of cargo gave.
#[derive(Default)]
pub(super) struct Run {
    pub succeeded: bool,
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<String>,
    /// Cargo's standard error, less its progress.
    pub log: String,
    pub inputs: Vec<PathBuf>,
    pub other_inputs: OtherInputs,
    pub library: Library,
    /// Those of the wrappers and of downloaded crates.
    pub library_folders: Vec<PathBuf>,
}

/// The static library of the kernel crate.
#[derive(Default)]
pub(super) struct Library {
    pub package_id: String,
    pub path: PathBuf,
    /// Whether cargo had it from an earlier build, and so did not run rustc.
    pub is_reused: bool,
    /// Whether its profile asks for debug information.
    pub has_debug_profile: bool,
}

impl Run {
    pub fn take(&mut self, message: CargoEvent, folder: &Path) {
        match message {
            CargoEvent::CompilerMessage { message } if message.level.starts_with("error") => {
                self.errors.push(message)
            }
            // The warning about the PTX version's feature is about the builder's own flag.
            CargoEvent::CompilerMessage { message }
                if message.message.contains("`-Ctarget-feature`: `ptx") => {}
            CargoEvent::CompilerMessage { message } if message.level == "warning" => {
                let text = message.rendered.unwrap_or(message.message);
                self.warnings
                    .push(text.trim_start_matches("warning: ").trim_end().to_owned());
            }
            CargoEvent::CompilerMessage { .. } => {}
            CargoEvent::BuildScriptExecuted { out_dir } => {
                let records = &mut self.other_inputs.records;
                records.extend(out_dir.parent().map(PathBuf::from));
            }
            CargoEvent::CompilerArtifact {
                package_id,
                manifest_path,
                filenames,
                fresh,
                target,
                profile,
            } => {
                let is_local = package_id.starts_with("path+");
                let package_folder = manifest_path.with_file_name("");
                if target.name == "ptx" || !is_local {
                    self.library_folders.push(package_folder.clone());
                }
                if is_local {
                    self.other_inputs.packages.insert(package_folder);
                }
                for folder in filenames.iter().filter_map(|file| file.parent()) {
                    let records = [folder.to_owned(), folder.join("deps")];
                    self.other_inputs.records.extend(records);
                }
                // The kernel crate is built last.
                if let Some(path) = filenames
                    .iter()
                    .find(|file| file.extension() == Some("a".as_ref()))
                {
                    self.library = Library {
                        package_id,
                        path: path.clone(),
                        is_reused: fresh,
                        has_debug_profile: !profile.debuginfo.is_null() && profile.debuginfo != 0,
                    };
                }
                if manifest_path.parent() == Some(folder) {
                    let lists = filenames
                        .iter()
                        .filter_map(|file| fs::read_to_string(file.with_extension("d")).ok());
                    self.inputs
                        .extend(lists.flat_map(|list| prerequisites(&list)));
                }
                self.inputs.push(manifest_path);
            }
        }
    }

    pub fn into_diagnostics(self) -> String {
        let errors = self
            .errors
            .into_iter()
            .map(|error| error.rendered.unwrap_or(error.message));
        // When rustc dies, cargo repeats its whole command line, which buries the cause.
        let log = self
            .log
            .lines()
            .filter(|line| !line.contains("--crate-name"))
            .join("\n");
        errors.collect::<String>() + log.trim_end().trim_end_matches("Caused by:").trim_end()
    }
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
