//! Compiles the cases of a bundle that calls its forms from C++.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use ptxgen::builtin;
use ptxgen_codegen::suite::{self, Kernel};
use ptxgen_codegen::templates::Templates;
use ptxgen_codegen::{cuda, output};
use ptxgen_isa_model::{Isa, Target};
use ptxgen_ptxas::{Ptxas, Tool};

const PATIENCE: Duration = Duration::from_secs(1200);

pub struct Compiler {
    nvcc: Tool,
    target: Target,
    headers: PathBuf,
}

impl Compiler {
    /// Writes the headers of `isa` under `work`.
    pub fn new(isa: &Isa, target: Target, ptxas: &Ptxas, work: &Path) -> Result<Self> {
        let nvcc = Tool::nvcc(ptxas.path())?;
        output::overwrite(work, &[cuda::generate(isa, &builtin::template_files())?])?;
        Ok(Self {
            nvcc,
            target,
            headers: work.join("cuda/include"),
        })
    }

    /// The PTX of a function for each case.
    pub fn compile(&self, kernels: &[Kernel<'_>], templates: &Templates) -> Result<String> {
        let folder = ptxgen_files::Folder::new()?;
        let (source, ptx) = (
            folder.path().join("cases.cu"),
            folder.path().join("cases.ptx"),
        );
        let calls = kernels.iter().flat_map(|kernel| &kernel.calls);
        fs::write(&source, suite::cuda::source(calls, templates)?)?;
        let architecture = format!("-arch=compute_{}", self.target.short());
        let options = ["-std=c++17", "-ptx", "-rdc=true", &architecture].map(OsStr::new);
        let paths = [
            "-I".as_ref(),
            self.headers.as_os_str(),
            "-o".as_ref(),
            ptx.as_os_str(),
            source.as_os_str(),
        ];
        let run = self.nvcc.run(&[&options[..], &paths].concat(), PATIENCE)?;
        ensure!(
            run.ending.is_success(),
            "nvcc {}:\n{}",
            run.ending,
            run.stderr
        );
        Ok(fs::read_to_string(ptx)?)
    }
}
