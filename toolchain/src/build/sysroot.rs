//! The libraries under every kernel crate: `core`, from rustup or built here, and a panic handler.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::compiler::{Compiler, TRIPLE, output_of};
use super::{BuildError, files};

const PANIC: &str = include_str!("runtime/panic.rs");
const BUILTINS: &str = include_str!("runtime/compiler_builtins.rs");
pub(super) const PANIC_CRATE: &str = "ptxgen_panic";

/// The ways down to `library` from a prefix that rust-src was installed in, and from each folder between.
const SOURCE_LEVELS: [&str; 5] = ["lib", "rustlib", "src", "rust", "library"];

pub(super) struct Sysroot {
    folder: PathBuf,
    /// Whether `core` is in the folder, and not in the compiler's own sysroot.
    has_core: bool,
}

impl Sysroot {
    /// Finds the libraries in the cache, after building them if they are missing or damaged.
    pub fn prepare(
        compiler: &Compiler,
        cache: &Path,
        source: Option<&Path>,
        progress: &dyn Fn(&str),
    ) -> Result<Self, BuildError> {
        let has_core = !libraries_in(&compiler.sysroot).exists();
        let key = files::digest(&format!("{}{has_core}{PANIC}{BUILTINS}", compiler.identity));
        let sysroot = Self { folder: cache.join("sysroots").join(format!("{}-{key}", compiler.release())), has_core };
        if !sysroot.is_whole() {
            let library = has_core.then(|| find_library(compiler, source)).transpose()?;
            let _lock = files::lock(&sysroot.folder).map_err(BuildError::cache(cache))?;
            // Another build may have done it while this one waited.
            if !sysroot.is_whole() {
                sysroot.build(compiler, library.as_deref(), progress)?;
            }
        }
        Ok(sysroot)
    }

    pub fn flag(&self) -> Option<String> {
        self.has_core.then(|| format!("--sysroot={}", self.folder.display()))
    }

    pub fn panic_handler(&self) -> PathBuf {
        libraries_in(&self.folder).join(format!("lib{PANIC_CRATE}.rlib"))
    }

    fn record(&self) -> PathBuf {
        self.folder.join("contents")
    }

    fn contents(&self) -> Option<String> {
        let entries = fs::read_dir(libraries_in(&self.folder)).ok()?.flatten();
        let sizes = entries.filter_map(|entry| Some((entry.file_name(), entry.metadata().ok()?.len())));
        Some(sizes.sorted().map(|(name, size)| format!("{} {size}\n", name.display())).collect())
    }

    fn is_whole(&self) -> bool {
        fs::read_to_string(self.record()).is_ok_and(|record| self.contents() == Some(record))
    }

    fn build(&self, compiler: &Compiler, library: Option<&Path>, progress: &dyn Fn(&str)) -> Result<(), BuildError> {
        let libraries = libraries_in(&self.folder);
        // Either may be absent, and any other fault shows when they are written.
        let _ = (fs::remove_file(self.record()), fs::remove_dir_all(&libraries));
        fs::create_dir_all(&libraries).map_err(BuildError::cache(&self.folder))?;
        let compile = |name: &str, path: &Path, flags: &[&str]| {
            let mut rustc = compiler.rustc();
            rustc.args(["--target", TRIPLE, "--crate-type=rlib", "--edition=2024", "--cap-lints=allow"]);
            rustc.args(["-Copt-level=3", "--crate-name", name]).args(self.flag()).args(flags);
            output_of(rustc.arg("--out-dir").arg(&libraries).arg(path)).map(drop)
        };
        let compile_text = |name: &str, text: &str| {
            let path = self.folder.join(format!("{name}.rs"));
            fs::write(&path, text).map_err(BuildError::cache(&self.folder))?;
            compile(name, &path, &[])
        };
        if let Some(library) = library {
            let compile_standard = |name: &str| {
                let path = library.join(name).join("src/lib.rs");
                compile(name, &path, &["-Zforce-unstable-if-unmarked"]).map_err(|error| match error {
                    BuildError::Tool { output, .. } => {
                        let output = output.lines().take(20).join("\n");
                        BuildError::Core { path, release: compiler.release(), output }
                    }
                    other => other,
                })
            };
            progress(&format!("   Compiling core for {TRIPLE}, once for this Rust"));
            compile_standard("core")?;
            compile_text("compiler_builtins", BUILTINS)?;
            if library.join("alloc").exists() {
                compile_standard("alloc")?;
            }
        }
        compile_text(PANIC_CRATE, PANIC)?;
        files::write_whole(&self.record(), self.contents().unwrap_or_default().as_bytes())
    }
}

fn libraries_in(sysroot: &Path) -> PathBuf {
    sysroot.join("lib/rustlib").join(TRIPLE).join("lib")
}

fn find_library(compiler: &Compiler, source: Option<&Path>) -> Result<PathBuf, BuildError> {
    let release = compiler.release();
    match source {
        Some(path) => library_near(path).ok_or_else(|| BuildError::NotRustSource { path: path.to_owned(), release }),
        None => library_near(&compiler.sysroot).ok_or(BuildError::NoCore { release }),
    }
}

/// rust-src's `library` folder, given any folder on the way to the source of `core`.
fn library_near(path: &Path) -> Option<PathBuf> {
    let path = path.canonicalize().ok()?;
    let below = (0..SOURCE_LEVELS.len()).map(|level| path.join(SOURCE_LEVELS[level..].join("/")));
    let above = path.ancestors().take(3).map(Path::to_owned);
    below.chain(above).find(|library| library.join("core/src/lib.rs").is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_level_of_rust_src_leads_to_its_library() {
        let prefix = tempfile::tempdir().unwrap();
        let prefix = prefix.path().canonicalize().unwrap();
        let library = prefix.join("lib/rustlib/src/rust/library");
        let deepest = library.join("core/src");
        fs::create_dir_all(&deepest).unwrap();
        assert_eq!(library_near(&prefix), None);
        fs::write(deepest.join("lib.rs"), "").unwrap();
        for level in deepest.ancestors().take_while(|level| level.starts_with(&prefix)) {
            assert_eq!(library_near(level).as_ref(), Some(&library), "{}", level.display());
        }
    }
}
