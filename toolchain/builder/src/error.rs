use std::io;
use std::path::{Path, PathBuf};

use ptxgen_files::WriteError;
use ptxgen_isa_model::{Target, Version};
use ptxgen_ptxas::ToolError;

/// Why a kernel crate gave no module.
#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error("{} has no Cargo.toml: name the folder of the kernel crate", .0.display())]
    NoCrate(PathBuf),
    #[error("cannot run {program}: install Rust from https://rustup.rs")]
    Start { program: String, source: io::Error },
    #[error("{program} failed:\n{output}")]
    Tool { program: String, output: String },
    #[error(
        "this Rust has no `core` for nvptx64. Run `rustup target add nvptx64-nvidia-cuda` or \
         `rustup component add rust-src`, or set PTXGEN_RUST_SRC to the rust-src of Rust {release}"
    )]
    NoCore { release: String },
    #[error(
        "{} holds no library/core/src/lib.rs: \
         set PTXGEN_RUST_SRC to the rust-src of Rust {release}",
        path.display()
    )]
    NotRustSource { path: PathBuf, release: String },
    #[error(
        "cannot compile {}, which must be from Rust {release} exactly:\n{output}",
        path.display()
    )]
    Core {
        path: PathBuf,
        release: String,
        output: String,
    },
    #[error(
        "Rust {release} cannot compile for a chip as old as {target}: \
         choose a later target, or an earlier Rust (1.96 is the last one for chips before sm_70)"
    )]
    DroppedChip { target: Target, release: String },
    #[error("there is no cache folder: set PTXGEN_CACHE to a folder that can be written")]
    NoCache,
    #[error("cannot write in {}: set PTXGEN_CACHE to a folder that can be written", path.display())]
    Cache { path: PathBuf, source: io::Error },
    #[error(
        "rustc cannot write a module to {}: choose a target folder with no comma in its path",
        .0.display()
    )]
    Comma(PathBuf),
    #[error("cannot use {}", path.display())]
    File { path: PathBuf, source: io::Error },
    /// All that cargo and rustc said against the crate.
    #[error("the kernel crate does not compile\n\n{diagnostics}")]
    Cargo { diagnostics: String },
    #[error(
        "nothing defines {}: a GPU has no C library, \
         so define each in Rust with #[unsafe(no_mangle)]",
        .0.join(", ")
    )]
    Unresolved(Vec<String>),
    /// Each fault names its kernel or function, its cause and its cure.
    #[error("{}", .0.join("\n\n"))]
    Faults(Vec<String>),
    #[error("cannot learn the types of the kernels' parameters, which the host's file needs: {0}")]
    NoTypes(Box<Self>),
    #[error("OUT_DIR is not set: call `build_in_script` from a build.rs, and `build` elsewhere")]
    NoScript,
    #[error(transparent)]
    Ptxas(#[from] ToolError),
    #[error("ptxas {release} is too old for PTX {version}")]
    PtxasTooOld { release: String, version: Version },
    #[error("ptxas refuses the module:\n{0}")]
    Refused(String),
}

impl From<WriteError> for BuildError {
    fn from(WriteError { path, source }: WriteError) -> Self {
        Self::File { path, source }
    }
}

impl BuildError {
    pub(super) fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File {
            path: path.to_owned(),
            source,
        }
    }

    pub(super) fn cache(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Cache {
            path: path.to_owned(),
            source,
        }
    }
}
