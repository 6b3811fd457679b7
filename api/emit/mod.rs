//! `emit`: runs generators, and writes or checks their files.

mod generate;
mod request;
mod user_templates;

use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use ptxgen_codegen::output::{self, Difference, Files, OutputError, State};
use ptxgen_isa_model::Version;
use serde::Serialize;

pub use request::{EmitMode, EmitRequest, Output};

use crate::{Answer, Error, Ptxgen};

#[derive(Debug, Serialize)]
pub struct EmitResult {
    pub isa: Version,
    pub outputs: Vec<EmittedOutput>,
    /// How the folder differed from the outputs before the call.
    pub differences: Vec<Difference>,
}

#[derive(Debug, Serialize)]
pub struct EmittedOutput {
    /// The word after `ptxgen emit`.
    pub name: &'static str,
    /// The folders that the output's files are in.
    pub folders: Vec<PathBuf>,
    pub files: usize,
    /// How many of the files were written, or would be.
    pub written: usize,
    /// How many old files were deleted, or would be.
    pub deleted: usize,
}

impl Ptxgen {
    /// Generates outputs, and writes them into a folder or compares them with it.
    pub fn emit(&self, request: &EmitRequest) -> Result<Answer<EmitResult>, Error> {
        self.answer(|database| {
            let isa = database.load(&request.filters)?;
            ensure!(
                !isa.forms.is_empty() || !isa.registers.is_empty(),
                "no form matches the filters, so nothing was written; try them with `ptxgen query`"
            );
            let mut outputs = Vec::new();
            for output in &request.outputs {
                outputs.push(generate::generate(output, request, &isa, database)?);
            }
            let folder = &request.folder;
            let differences = match request.mode {
                EmitMode::Write => output::write(folder, &outputs),
                EmitMode::Overwrite => output::overwrite(folder, &outputs),
                EmitMode::Check => output::check(folder, &outputs),
            };
            let differences = differences.map_err(with_cure)?;
            let summary = |files| EmittedOutput::new(files, folder, &differences);
            Ok(EmitResult {
                isa: isa.manual.version,
                outputs: outputs.iter().map(summary).collect(),
                differences,
            })
        })
    }
}

impl EmittedOutput {
    fn new(files: &Files, folder: &Path, differences: &[Difference]) -> Self {
        let (mut written, mut deleted) = (0, 0);
        for found in differences {
            if found.output != files.output() || found.is_ledger() {
                continue;
            }
            if files.contains(&found.path) {
                written += 1;
            } else {
                deleted += 1;
            }
        }
        Self {
            name: files.output(),
            folders: top_folders(folder, files),
            files: files.iter().len(),
            written,
            deleted,
        }
    }
}

/// The subfolders of `folder` that hold an output's files, or `folder` itself if a file lies directly in it.
fn top_folders(folder: &Path, files: &Files) -> Vec<PathBuf> {
    let mut tops = Vec::new();
    for (path, _) in files.iter() {
        match path.split_once('/') {
            Some((top, _)) => tops.push(folder.join(top)),
            None => return vec![folder.to_owned()],
        }
    }
    if tops.is_empty() {
        tops.push(folder.to_owned());
    }
    tops.dedup();
    tops
}

/// Adds to a refusal what the user can do about it.
fn with_cure(error: OutputError) -> anyhow::Error {
    let OutputError::InTheWay(paths) = &error else {
        return error.into();
    };
    let has = |wanted| paths.iter().any(|&(_, state)| state == wanted);
    let cure = if has(State::Obstacle) {
        "Move these away, or choose another folder with --out"
    } else if has(State::PerhapsEdited) {
        "The ptxgen that wrote a file which is \"changed or edited\" left no record of its contents. \
         Move away any that you have edited, and then replace the rest with --force"
    } else {
        "Move these away, choose another folder with --out, or discard them with --force"
    };
    anyhow!("{error}\n{cure}")
}
