use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use ptxgen_files::{cache_folder, path_in};
use ptxgen_isa_model::{Target, Version};

use super::cargo::Cargo;
use super::compiler::Compiler;
use super::settings::Settings;
use super::sysroot::Sysroot;
use super::{BuildError, Module, default_version, files};

/// The settings for compiling one kernel crate. Nothing is written in the crate's folder.
#[derive(Debug, Clone)]
pub struct Builder {
    folder: PathBuf,
    pub(super) target: Target,
    pub(super) version: Version,
    pub(super) profile: String,
    pub(super) features: Vec<String>,
    pub(super) default_features: bool,
    pub(super) rustc_flags: Vec<String>,
    pub(super) variables: Vec<(OsString, OsString)>,
    pub(super) panic_messages: bool,
    lineinfo: bool,
    target_dir: Option<PathBuf>,
    cache: Option<PathBuf>,
    rust_src: Option<PathBuf>,
    quiet: bool,
}

impl Builder {
    /// For the crate in `folder`, with [`default_version`] and cargo's `release` profile.
    pub fn new(folder: impl Into<PathBuf>, target: Target) -> Self {
        Self {
            folder: folder.into(),
            target,
            version: default_version(target),
            profile: "release".into(),
            features: Vec::new(),
            default_features: true,
            rustc_flags: Vec::new(),
            variables: Vec::new(),
            panic_messages: false,
            lineinfo: false,
            target_dir: None,
            cache: cache_folder(),
            rust_src: path_in("PTXGEN_RUST_SRC"),
            quiet: false,
        }
    }

    /// The module's `.version`. Forms with a higher floor do not compile, and older drivers do not load it.
    pub fn ptx(mut self, version: Version) -> Self {
        self.version = version;
        self
    }

    /// The cargo profile. Its `lto`, `codegen-units` and `panic` are overridden, and any `debug` means
    /// [`lineinfo`](Self::lineinfo).
    pub fn profile(mut self, name: impl Into<String>) -> Self {
        self.profile = name.into();
        self
    }

    /// Turns on features of the crate.
    pub fn features(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.features.extend(names.into_iter().map(Into::into));
        self
    }

    /// Whether the crate's default features are on, as they are at first.
    pub fn default_features(mut self, on: bool) -> Self {
        self.default_features = on;
        self
    }

    /// Adds a flag for the crate and its dependencies, after the builder's own. `RUSTFLAGS` is left to the host.
    pub fn rustc_flag(mut self, flag: impl Into<String>) -> Self {
        self.rustc_flags.push(flag.into());
        self
    }

    /// Whether the module maps its statements to lines of the crate, for profilers and compute-sanitizer.
    pub fn lineinfo(mut self, on: bool) -> Self {
        self.lineinfo = on;
        self
    }

    /// Whether a panic prints its place and text before it traps. That makes a kernel that can panic larger and slower.
    pub fn panic_messages(mut self, on: bool) -> Self {
        self.panic_messages = on;
        self
    }

    /// Sets an environment variable for cargo.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Where cargo works, in place of a folder of the crate's own in the cache.
    pub fn target_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.target_dir = Some(folder.into());
        self
    }

    /// The cache folder, in place of `PTXGEN_CACHE` or the user's.
    pub fn cache(mut self, folder: impl Into<PathBuf>) -> Self {
        self.cache = Some(folder.into());
        self
    }

    /// The source to build `core` from, in place of `PTXGEN_RUST_SRC`. Either wins over a prebuilt `core`.
    pub fn rust_src(mut self, folder: impl Into<PathBuf>) -> Self {
        self.rust_src = Some(folder.into());
        self
    }

    /// Whether to keep progress off standard error.
    pub fn quiet(mut self, quiet: bool) -> Self {
        self.quiet = quiet;
        self
    }

    /// Compiles the crate, with its dependencies, into one module.
    pub fn build(&self) -> Result<Module, BuildError> {
        let folder = self.crate_folder()?;
        let cache = absolute(self.cache.as_deref().ok_or(BuildError::NoCache)?)?;
        let compiler = Compiler::find(&folder)?;
        let source = self.rust_src.as_deref();
        let sysroot = Sysroot::prepare(&compiler, self.target, &cache, source, &|line| {
            self.progress(line)
        })?;

        // Cargo cannot tell two crates of one name apart in a target folder, so by default each has its own.
        let key = files::digest(&folder.to_string_lossy());
        let (target_dir, _lock) = match &self.target_dir {
            Some(chosen) => (
                absolute(chosen)?,
                files::lock(chosen).map_err(BuildError::file(chosen))?,
            ),
            None => {
                let work_dir = cache.join("builds").join(&key);
                let lock = files::lock(&work_dir).map_err(BuildError::cache(&cache))?;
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
        let compile = |cargo: &Cargo<'_>| {
            Module::finish(cargo.compile()?, &arithmetic, self.target, self.version)
        };
        let mut module = compile(&cargo)?;
        // LLVM needs rustc's jump threading to unroll some iterators. If the crate so much as names
        // a collective, the wrappers refuse to compile that way, and the first module stands.
        if module.slow_places > 0 && !module.has_collectives() {
            let threading = Cargo {
                folder: cargo.folder.clone(),
                target_dir: cargo.target_dir.clone(),
                work_dir: cargo.work_dir.join("threaded"),
                threads_jumps: true,
                ..cargo
            };
            let other = compile(&threading).ok();
            let is_better =
                |other: &Module| other.slow_places < module.slow_places && !other.has_collectives();
            module = other.filter(is_better).unwrap_or(module);
        }
        module
            .warnings
            .extend(settings.unused_flags_warning(&cargo.rustc_flags(), &module.kernels));
        Ok(module)
    }

    /// For a `build.rs`: writes the module as `name` in `OUT_DIR`, and tells cargo its inputs and warnings.
    pub fn build_in_script(&self, name: &str) -> Result<Module, BuildError> {
        let out = path_in("OUT_DIR").ok_or(BuildError::NoScript)?;
        let mut builder = self.clone();
        // The outer cargo holds the lock on its own target folder.
        builder
            .target_dir
            .get_or_insert_with(|| out.join("ptxgen").join(name));
        let module = builder.build()?;
        ptxgen_files::write(&out.join(name), module.ptx.as_bytes())?;
        let mut directives = module.cargo_directives();
        for line in module.warnings.iter().flat_map(|warning| warning.lines()) {
            directives += &format!("cargo::warning={line}\n");
        }
        io::stdout()
            .write_all(directives.as_bytes())
            .map_err(BuildError::file(Path::new("standard output")))?;
        Ok(module)
    }

    pub(super) fn asks_for_lines(&self) -> bool {
        let mut flags = self.rustc_flags.iter();
        let level = flags.rfind(|flag| flag.contains("debuginfo=") || *flag == "-g");
        self.lineinfo || level.is_some_and(|flag| !flag.ends_with("=0") && !flag.ends_with("=none"))
    }

    pub(super) fn progress(&self, line: &str) {
        if !self.quiet {
            // Nobody listening is no reason to stop.
            let _ = writeln!(io::stderr(), "{line}");
        }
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
