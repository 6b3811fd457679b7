//! Compiles a crate of Rust kernels into a module, which ptxas then checks.

use std::path::{self, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ptxgen_builder::{Assembly, BuildError, Builder, Inputs, Module, default_version};
use ptxgen_codegen::host;
use ptxgen_codegen::templates::Templates;
use ptxgen_interface::Interface;
use ptxgen_isa_model::{Manual, Target, Version};
use ptxgen_isa_store::snapshot;
use ptxgen_ptxas::{Ptxas, Resources, ToolError};
use serde::Serialize;

use crate::database::Database;
use crate::notices::Notices;
use crate::{Answer, Error, Ptxgen, builtin, target_names};

#[derive(Debug, Clone)]
pub struct BuildRequest {
    /// The folder of the kernel crate.
    pub folder: PathBuf,
    /// The name of a target or of a GPU.
    pub target: String,
    /// The module's version. The default is 8.7, or the target's first if that is later.
    pub ptx: Option<Version>,
    /// Where the module is written.
    pub out: PathBuf,
    /// Where the machine code is written, if it is wanted.
    pub cubin: Option<PathBuf>,
    /// Where the Rust for the host is written, if it is wanted. It has a typed function for each kernel.
    pub host: Option<PathBuf>,
    pub runs_ptxas: bool,
    /// The ptxas to run, in place of the first that is found.
    pub ptxas: Option<PathBuf>,
    pub lineinfo: bool,
    pub panic_messages: bool,
    pub features: Vec<String>,
    pub default_features: bool,
    pub profile: String,
    /// Where cargo works. The default is a folder in the cache.
    pub target_dir: Option<PathBuf>,
    pub rustc_flags: Vec<String>,
}

impl BuildRequest {
    /// A request with the defaults of `ptxgen build`.
    pub fn new(
        folder: impl Into<PathBuf>,
        target: impl Into<String>,
        out: impl Into<PathBuf>,
    ) -> Self {
        Self {
            folder: folder.into(),
            target: target.into(),
            ptx: None,
            out: out.into(),
            cubin: None,
            host: None,
            runs_ptxas: true,
            ptxas: None,
            lineinfo: false,
            panic_messages: false,
            features: Vec::new(),
            default_features: true,
            profile: "release".into(),
            target_dir: None,
            rustc_flags: Vec::new(),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct BuildResult {
    pub target: Target,
    pub version: Version,
    /// The first CUDA release whose driver loads that version.
    pub first_cuda: Option<Version>,
    /// The names of the kernels.
    pub kernels: Vec<String>,
    /// What each kernel uses, if ptxas has assembled the module.
    pub resources: Option<Vec<Resources>>,
    /// The parameters and the limits of each kernel.
    pub interface: Interface,
    pub inputs: Inputs,
}

impl Ptxgen {
    /// Builds the module and writes it. If ptxas refuses the module, no file is written.
    pub fn build(&self, request: &BuildRequest) -> Result<Answer<BuildResult>, Error> {
        self.answer(|database| build(request, database))
    }
}

fn build(request: &BuildRequest, database: &Database) -> Result<BuildResult> {
    let notices = &database.notices;
    check_outputs(request)?;
    let manual = manual(request, database)?;
    let target = target_names::resolve(&request.target, &manual, notices)?;
    let first = manual.targets.get(target).map(|info| info.since);
    let usual = first.into_iter().fold(default_version(target), Ord::max);
    let version = request.ptx.unwrap_or(usual);
    check_version(&manual, target, version)?;
    let assembler = assembler(request, &manual, target)?;

    let module = builder(request, target, notices.clone())
        .ptx(version)
        .build()?;
    for warning in &module.warnings {
        notices.warn(warning);
    }
    let assembly = match assembler {
        Assembler::Found(ptxas, chip) => assemble(request, &module, &ptxas, chip, notices)?,
        // A build script skips the lines of progress up to the first warning, so this one has to follow them.
        Assembler::Missing(why) => {
            notices.warn(format!("the module will not be checked: {why}"));
            None
        }
        Assembler::Unwanted => None,
    };
    let host_text = match request.host {
        Some(_) => Some(host_text(request, &module, notices)?),
        None => None,
    };
    let mut outputs = vec![(request.out.as_path(), module.ptx.as_bytes())];
    if let (Some(path), Some(assembly)) = (&request.cubin, &assembly) {
        outputs.push((path.as_path(), assembly.cubin.as_slice()));
    }
    if let (Some(path), Some(text)) = (&request.host, &host_text) {
        outputs.push((path.as_path(), text.as_bytes()));
    }
    ptxgen_files::write_together(&outputs).map_err(BuildError::from)?;
    Ok(BuildResult {
        target,
        version,
        first_cuda: manual.first_cuda(version),
        kernels: module.kernels,
        resources: assembly.map(|assembly| assembly.kernels),
        interface: module.interface,
        inputs: module.inputs,
    })
}

fn check_outputs(request: &BuildRequest) -> Result<()> {
    let Some(host) = &request.host else {
        return Ok(());
    };
    for other in request.cubin.iter().chain([&request.out]) {
        ensure!(
            path::absolute(host)? != path::absolute(other)?,
            "{} is named for two outputs: give --host a file of its own, such as kernels.rs",
            host.display()
        );
    }
    Ok(())
}

fn host_text(request: &BuildRequest, module: &Module, notices: &Notices) -> Result<String> {
    let files = builtin::template_files().into_iter();
    let templates = Templates::new(files.filter(|(path, _)| path.starts_with(host::TEMPLATES)))?;
    let name = request
        .out
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let file = host::generate(&name, &module.ptx, &module.interface, &templates)?;
    for warning in &file.warnings {
        notices.warn(warning);
    }
    Ok(file.text)
}

/// The built-in manual, so that a database in the folder does not change what a build makes. The
/// database's stands in only if it alone knows the target and the version.
fn manual(request: &BuildRequest, database: &Database) -> Result<Manual> {
    let has_target = |manual: &Manual| manual.targets.resolve(&request.target).is_ok();
    let has_version = |manual: &Manual| {
        request
            .ptx
            .is_none_or(|asked| manual.versions().any(|it| it == asked))
    };
    let built_in = snapshot::Snapshot::new(builtin::snapshot_files()).manual()?;
    if has_target(&built_in) && has_version(&built_in) {
        return Ok(built_in);
    }
    for version in database.stored_versions()?.into_iter().rev() {
        let stored = database.at(version).manual()?;
        if has_target(&stored) && (has_version(&stored) || !has_target(&built_in)) {
            return Ok(stored);
        }
    }
    Ok(built_in)
}

fn builder(request: &BuildRequest, target: Target, notices: Notices) -> Builder {
    let mut builder = Builder::new(&request.folder, target)
        .progress(move |line| notices.status(line))
        .profile(&request.profile)
        .features(&request.features)
        .for_generated_host(request.host.is_some())
        .lineinfo(request.lineinfo)
        .panic_messages(request.panic_messages)
        .default_features(request.default_features);
    for flag in &request.rustc_flags {
        builder = builder.rustc_flag(flag);
    }
    if let Some(folder) = &request.target_dir {
        builder = builder.target_dir(folder);
    }
    builder
}

fn check_version(manual: &Manual, target: Target, version: Version) -> Result<()> {
    let info = manual
        .targets
        .get(target)
        .with_context(|| format!("{target} is not a target"))?;
    let newest = manual.versions().max().unwrap_or(version);
    // A version after the manual's is for ptxas to judge.
    ensure!(
        version > newest || manual.versions().any(|known| known == version),
        "there is no PTX {version}"
    );
    ensure!(
        version >= info.since,
        "{target} needs PTX {0} or later: pass --ptx {0}, or leave --ptx out",
        info.since
    );
    if let Some(rename) = info.renamed.filter(|rename| version >= rename.since) {
        bail!(
            "from PTX {} on, {target} is called {1}: pass --target {1}",
            rename.since,
            rename.to
        );
    }
    Ok(())
}

enum Assembler {
    /// This has the ptxas to run, and the chip to give it.
    Found(Ptxas, Target),
    /// This has the reason.
    Missing(String),
    Unwanted,
}

fn assembler(request: &BuildRequest, manual: &Manual, target: Target) -> Result<Assembler> {
    if !request.runs_ptxas {
        ensure!(
            request.cubin.is_none(),
            "cannot make a cubin without running ptxas"
        );
        return Ok(Assembler::Unwanted);
    }
    let lack = match Ptxas::find(request.ptxas.as_deref()) {
        Ok(ptxas) => match ptxas.architecture(target, &manual.targets) {
            Some(architecture) => return Ok(Assembler::Found(ptxas, architecture)),
            None => format!("ptxas {} does not know {target}", ptxas.release()),
        },
        Err(error @ ToolError::NotFound { .. }) => error.to_string(),
        Err(error) => return Err(error.into()),
    };
    ensure!(request.cubin.is_none(), "cannot make a cubin: {lack}");
    Ok(Assembler::Missing(lack))
}

fn assemble(
    request: &BuildRequest,
    module: &Module,
    ptxas: &Ptxas,
    architecture: Target,
    notices: &Notices,
) -> Result<Option<Assembly>> {
    let assembly = match module.assemble(ptxas, architecture) {
        Ok(assembly) => assembly,
        Err(error @ BuildError::PtxasTooOld { .. }) if request.cubin.is_none() => {
            notices.warn(format!("the module was not checked: {error} (see --ptx)"));
            return Ok(None);
        }
        Err(error) => {
            let out = request.out.display();
            let context = format!(
                "the module does not assemble, so {out} was not written (--no-ptxas writes it anyway)"
            );
            return Err(error).context(context);
        }
    };
    for warning in &assembly.warnings {
        notices.warn(format!("ptxas: {warning}"));
    }
    Ok(Some(assembly))
}
