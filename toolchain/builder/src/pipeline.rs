//! The steps of a build: the toolchain, `core`, cargo, the corrections, and the record of kernels.

use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use ptxgen_files::{lock_folder, path_in};
use ptxgen_isa_model::short_digest;

use super::cargo::Cargo;
use super::compiler::Compiler;
use super::settings::Settings;
use super::sysroot::Sysroot;
use super::types::Declarations;
use super::{BuildError, Builder, Module};

impl Builder {
    /// Compiles the crate, with its dependencies, into one module.
    pub fn build(&self) -> Result<Module, BuildError> {
        let folder = self.crate_folder()?;
        let cache = absolute(self.cache.as_deref().ok_or(BuildError::NoCache)?)?;
        let compiler = Compiler::find(&folder, self.rustc.as_deref())?;
        let source = self.chosen_source();
        let source = source.as_deref();
        let sysroot = Sysroot::prepare(&compiler, self.target, &cache, source, &*self.progress)?;

        // Cargo cannot tell two crates of one name apart in a target folder, so by default each has its own.
        let key = short_digest(&*folder.to_string_lossy(), 8);
        let (target_dir, _lock) = match &self.target_dir {
            Some(chosen) => (
                absolute(chosen)?,
                lock_folder(chosen).map_err(BuildError::file(chosen))?,
            ),
            None => {
                let work_dir = cache.join("builds").join(&key);
                let lock = lock_folder(&work_dir).map_err(BuildError::cache(&cache))?;
                (work_dir, lock)
            }
        };
        let work_dir = target_dir.join("ptxgen").join(key);
        let settings = Settings::read(&folder, &compiler);
        let cargo = Cargo {
            builder: self,
            compiler: &compiler,
            sysroot: &sysroot,
            settings: &settings,
            folder,
            target_dir,
            work_dir,
            threads_jumps: false,
        };
        let arithmetic = sysroot.arithmetic()?;
        let compile = |cargo: &Cargo<'_>| Module::finish(cargo.compile()?, &arithmetic, self);
        let mut module = compile(&cargo)?;
        // LLVM needs rustc's jump threading to unroll some iterators. If the crate so much as names
        // a collective, the wrappers refuse to compile that way, and the first module stands.
        if module.slow_places > 0 && !module.has_collectives {
            let threading = Cargo {
                folder: cargo.folder.clone(),
                target_dir: cargo.target_dir.clone(),
                work_dir: cargo.work_dir.join("threaded"),
                threads_jumps: true,
                ..cargo
            };
            if let Ok(other) = compile(&threading)
                && other.slow_places < module.slow_places
                && !other.has_collectives
            {
                module = other;
            }
        }
        module
            .warnings
            .extend(settings.unused_flags_warning(&cargo.rustc_flags(), &module.kernels));
        if self.records_types || self.has_generated_host {
            let declared = Declarations::of(&cargo);
            match declared.and_then(|it| it.added_to(&module.interface, &module.sizes)) {
                Ok(interface) => module.interface = interface,
                Err(cause) if self.has_generated_host => {
                    return Err(BuildError::NoTypes(Box::new(cause)));
                }
                // The module is as good without them.
                Err(_) => {}
            }
        }
        module.ptx += &module.interface.to_comments();
        Ok(module)
    }

    /// Builds from a `build.rs`: writes the module as `name` in `OUT_DIR`, and tells cargo its inputs and warnings.
    pub fn build_in_script(&self, name: &str) -> Result<Module, BuildError> {
        let out = path_in("OUT_DIR").ok_or(BuildError::NoScript)?;
        let mut builder = self.clone();
        // The outer cargo holds the lock on its own target folder.
        builder
            .target_dir
            .get_or_insert_with(|| out.join("ptxgen").join(name));
        let module = builder.build()?;
        ptxgen_files::write(&out.join(name), module.ptx.as_bytes())?;
        let mut directives = module.inputs.cargo_directives();
        for line in module.warnings.iter().flat_map(|warning| warning.lines()) {
            directives += &format!("cargo::warning={line}\n");
        }
        io::stdout()
            .write_all(directives.as_bytes())
            .map_err(BuildError::file(Path::new("standard output")))?;
        Ok(module)
    }

    fn crate_folder(&self) -> Result<PathBuf, BuildError> {
        let mut folder = self
            .folder
            .canonicalize()
            .unwrap_or_else(|_| self.folder.clone());
        if folder.ends_with("Cargo.toml") {
            folder.pop();
        }
        if folder.join("Cargo.toml").is_file() {
            Ok(folder)
        } else {
            Err(BuildError::NoCrate(self.folder.clone()))
        }
    }
}

/// Cargo runs in the crate's folder, where a relative path would mean something else.
fn absolute(path: &Path) -> Result<PathBuf, BuildError> {
    path::absolute(path).map_err(BuildError::file(path))
}
