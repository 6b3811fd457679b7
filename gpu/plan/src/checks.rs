//! Compiles a bundle that checks the results of forms, of layouts and of ordinary Rust.

use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use ptxgen_builder::Builder;
use ptxgen_codegen::output::{self, Files};
use ptxgen_codegen::templates::Templates;
use ptxgen_codegen::{cuda, rust};
use ptxgen_gpu_bundle::{Case, LAYOUTS_CUBIN, TILES, Tested, write_compressed, write_json};
use ptxgen_isa_model::{Form, Isa, Target, Version, Vocabulary};
use ptxgen_measure::journal::{Journal, Progress};
use ptxgen_ptxas::Ptxas;

use crate::cases::{self, Module, ORDINARY_CUBIN};
use crate::code::{Code, write_ptx};
use crate::{cpp, crates, layouts, scene};

/// The way from a kernel crate to the wrappers.
const WRAPPERS: &str = "../ptx";

/// What calls the forms.
#[derive(Clone, Copy)]
pub enum Caller<'a> {
    Rust,
    /// Rust calls the forms, and the bundle has the kernels of ordinary Rust too.
    AllOfRust,
    /// C++ calls the forms, and the nvcc beside this ptxas compiles it.
    Cpp(&'a Ptxas),
}

/// What a bundle of checks is built from, and where.
pub struct Checks<'a> {
    /// The whole ISA, whichever forms are checked.
    pub isa: &'a Isa,
    pub vocabulary: &'a Vocabulary,
    /// The templates of the wrappers and the headers.
    pub template_files: &'a [(&'a str, &'a str)],
    pub target: Target,
    /// The `.version` of the modules.
    pub version: Version,
    pub code: Code<'a>,
    pub caller: Caller<'a>,
    /// The folder of the generated crates. Cargo rebuilds only what changed there since the last bundle.
    pub work: &'a Path,
    /// The folder that gets the code and the tiles.
    pub out: &'a Path,
}

impl Checks<'_> {
    pub fn build(&self, forms: &[&Form], progress: Progress<'_>) -> Result<Vec<Case>> {
        let (forms, skipped): (Vec<&Form>, Vec<_>) = forms
            .iter()
            .partition(|form| scene::skip_reason(form).is_none());
        let modules = cases::modules(&forms, self.isa)?;
        // Another bundle for this target would replace the crates while they are compiled.
        let _lock = ptxgen_files::lock_folder(self.work)
            .with_context(|| format!("cannot lock {}", self.work.display()))?;
        let templates = Templates::new(self.template_files.iter().copied())?;
        let wrappers = rust::generate(self.isa, None, self.vocabulary, &templates)?;
        output::overwrite(self.work, &[wrappers])?;
        let nvcc = match self.caller {
            Caller::Cpp(ptxas) => Some(self.prepare_cpp(&forms, ptxas)?),
            Caller::Rust | Caller::AllOfRust => None,
        };
        Journal::new(None, [""], progress).stage("building", &modules, |module| {
            self.build_module(module, nvcc.as_ref())
        })?;

        let mut cases = cases::of_forms(&modules, &skipped, self.isa);
        write_json(&self.out.join(TILES), &layouts::tiles()?)?;
        let planted = layouts::planted(&cases);
        if !planted.is_empty() {
            self.build_plain(
                "layouts",
                crates::of_layouts(&cases, WRAPPERS)?,
                LAYOUTS_CUBIN,
            )?;
            cases.extend(planted);
        }
        match self.caller {
            Caller::Rust => {}
            Caller::AllOfRust => {
                self.build_plain(
                    "ordinary",
                    crates::of_ordinary_rust(WRAPPERS)?,
                    ORDINARY_CUBIN,
                )?;
                cases.extend(cases::of_ordinary_rust());
            }
            Caller::Cpp(_) => {
                for case in &mut cases {
                    case.subject.tested = Tested::Cpp;
                }
            }
        }
        Ok(cases)
    }

    /// Writes the headers of `forms`, and finds their compiler.
    fn prepare_cpp(&self, forms: &[&Form], ptxas: &Ptxas) -> Result<cpp::Compiler> {
        let compiler = cpp::Compiler::new(ptxas, self.target, &self.work.join("cuda/include"))?;
        let called = Isa::new(
            self.isa.manual.clone(),
            forms.iter().copied().cloned().collect(),
        );
        output::overwrite(self.work, &[cuda::generate(&called, self.template_files)?])?;
        Ok(compiler)
    }

    fn build_module(&self, module: &Module<'_>, nvcc: Option<&cpp::Compiler>) -> Result<()> {
        // Only the Rust of a call can exchange its operands.
        let files = if let Some(nvcc) = nvcc
            && !module.kind.is_planted()
        {
            let mut files = crates::of_calls(
                &cpp::delegating(&module.kernels),
                WRAPPERS,
                true,
                self.vocabulary,
            )?;
            files.add("src/cases.ptx", nvcc.compile(&module.kernels)?)?;
            files
        } else {
            crates::of_calls(&module.kernels, WRAPPERS, true, self.vocabulary)?
        };
        let folder = self.work.join(format!("module-{}", module.number));
        let lane = format!("target-{}", rayon::current_thread_index().unwrap_or(0));
        let compiled = self.compile(&folder, files, &lane)?;
        let Code::Cubins(ptxas) = self.code else {
            let cubin = module.cubin_of(&module.kernels[0]);
            return write_ptx(self.out, &cubin, &compiled.ptx);
        };
        let names = module
            .kernels
            .iter()
            .map(|kernel| (module.cubin_of(kernel), kernel.name.clone()));
        for (cubin, kernels) in names.into_group_map() {
            let assembly = compiled
                .assemble_some(ptxas, self.target, &kernels)
                .with_context(|| format!("in {}", folder.display()))?;
            write_compressed(&self.out.join(cubin), &assembly.cubin)?;
        }
        Ok(())
    }

    /// Builds a crate that has no harness into one cubin.
    fn build_plain(&self, name: &str, files: Files, cubin: &str) -> Result<()> {
        let folder = self.work.join(name);
        // The modules are finished by now, and their first lane has the wrappers compiled.
        let compiled = self.compile(&folder, files, "target-0")?;
        let Code::Cubins(ptxas) = self.code else {
            return write_ptx(self.out, cubin, &compiled.ptx);
        };
        let assembly = compiled
            .assemble(ptxas, self.target)
            .with_context(|| format!("in {}", folder.display()))?;
        write_compressed(&self.out.join(cubin), &assembly.cubin)
    }

    /// Writes a crate and compiles it. Builds that run at one time need a `lane` each, as cargo's target folder.
    fn compile(&self, folder: &Path, files: Files, lane: &str) -> Result<ptxgen_builder::Module> {
        output::overwrite(folder, &[files])?;
        let builder = Builder::new(folder, self.target)
            .ptx(self.version)
            .record_types(false)
            .target_dir(self.work.join(lane));
        Ok(builder.quiet(true).build()?)
    }
}
