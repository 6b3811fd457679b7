//! `new`: writes a workspace in which `cargo run` builds a kernel and runs it.

use std::path::PathBuf;

use anyhow::{bail, ensure};
use ptxgen_codegen::output::{self, OutputError};
use ptxgen_codegen::templates::Templates;
use ptxgen_codegen::{rust, workspace};
use ptxgen_isa_model::{Target, Version};
use serde::Serialize;

use crate::filters::Filters;
use crate::{Answer, Error, Ptxgen, builtin, target_names};

#[derive(Debug, Clone)]
pub struct NewRequest {
    /// The folder to write into, which must be new or empty.
    pub folder: PathBuf,
    /// The target or GPU to compile the kernels for.
    pub target: String,
    /// The `ptxgen` program that the workspace's build script will run.
    pub program: PathBuf,
}

#[derive(Debug, Serialize)]
pub struct NewResult {
    pub target: Target,
    /// The ISA version of the vendored wrappers.
    pub isa: Version,
}

impl Ptxgen {
    /// Writes a workspace with a kernel, a host program and the wrappers.
    pub fn new_workspace(&self, request: &NewRequest) -> Result<Answer<NewResult>, Error> {
        self.answer(|database| {
            let folder = &request.folder;
            ensure!(
                output::workspace::is_vacant(folder)?,
                "{} is not empty, so nothing was written: name a new folder, \
                 or add the wrappers alone with `ptxgen emit rust --out DIR`",
                folder.display()
            );
            let isa = database.load(&Filters::default())?;
            let target = target_names::resolve(&request.target, &isa.manual, &database.notices)?;
            let templates = Templates::new(builtin::template_files())?;
            let wrappers = rust::generate(&isa, None, &builtin::vocabulary()?, &templates)?;
            let files = workspace::generate(target, &templates)?;
            match output::workspace::write(folder, wrappers, files, &request.program) {
                Err(error @ OutputError::InTheWay(_)) => {
                    bail!("{error}\nMove these away, or name a new folder")
                }
                result => result?,
            }
            Ok(NewResult {
                target,
                isa: isa.manual.version,
            })
        })
    }
}
