//! The settings of a build.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use ptxgen_files::{cache_folder, path_in};
use ptxgen_isa_model::{Target, Version};

use super::default_version;

/// The settings for compiling one kernel crate. Nothing is written in the crate's folder.
#[derive(Clone)]
pub struct Builder {
    pub(super) folder: PathBuf,
    pub(super) target: Target,
    pub(super) version: Version,
    pub(super) profile: String,
    pub(super) features: Vec<String>,
    pub(super) default_features: bool,
    pub(super) rustc_flags: Vec<String>,
    pub(super) variables: Vec<(OsString, OsString)>,
    pub(super) panic_messages: bool,
    lineinfo: bool,
    pub(super) records_types: bool,
    pub(super) has_generated_host: bool,
    pub(super) target_dir: Option<PathBuf>,
    pub(super) cache: Option<PathBuf>,
    pub(super) rustc: Option<PathBuf>,
    pub(super) rust_src: Option<PathBuf>,
    pub(super) progress: Arc<dyn Fn(&str) + Send + Sync>,
}

impl Builder {
    /// Starts the settings for the crate in `folder`, with [`default_version`] and cargo's `release` profile.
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
            records_types: true,
            has_generated_host: false,
            target_dir: None,
            cache: cache_folder(),
            rustc: None,
            rust_src: None,
            // Nobody listening is no reason to stop.
            progress: Arc::new(|line| drop(writeln!(io::stderr(), "{line}"))),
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

    /// Whether the module's record has the types of parameters and constants, as it does at first.
    /// Learning them compiles the crate's own code a second time, without optimisation.
    pub fn record_types(mut self, on: bool) -> Self {
        self.records_types = on;
        self
    }

    /// Whether a host's code will be generated from the record. Then it is an error if the types
    /// cannot be learnt, and a stack that the host's code can size gets no warning.
    pub fn for_generated_host(mut self, on: bool) -> Self {
        self.has_generated_host = on;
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

    /// The compiler, in place of the one that cargo would use in the crate's folder. Give an absolute path.
    ///
    /// A source of `core` fits only one release, so `PTXGEN_RUST_SRC` does not apply to this compiler.
    pub fn rustc(mut self, program: impl Into<PathBuf>) -> Self {
        self.rustc = Some(program.into());
        self
    }

    /// The source to build `core` from, in place of `PTXGEN_RUST_SRC`. Either wins over a prebuilt `core`.
    pub fn rust_src(mut self, folder: impl Into<PathBuf>) -> Self {
        self.rust_src = Some(folder.into());
        self
    }

    /// Gives `listener` each line of progress, in place of standard error.
    pub fn progress(mut self, listener: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.progress = Arc::new(listener);
        self
    }

    /// Whether to drop the lines of progress.
    pub fn quiet(self, quiet: bool) -> Self {
        if quiet { self.progress(|_| ()) } else { self }
    }

    pub(super) fn chosen_source(&self) -> Option<PathBuf> {
        if self.rust_src.is_some() || self.rustc.is_some() {
            return self.rust_src.clone();
        }
        path_in("PTXGEN_RUST_SRC")
    }

    pub(super) fn asks_for_lines(&self) -> bool {
        let level = self.rustc_flags.iter().rfind(|flag| sets_debug_level(flag));
        self.lineinfo || level.is_some_and(|flag| !flag.ends_with("=0") && !flag.ends_with("=none"))
    }
}

pub(super) fn sets_debug_level(flag: &str) -> bool {
    flag.contains("debuginfo=") || flag == "-g"
}
