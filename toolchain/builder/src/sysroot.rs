//! The libraries under every kernel crate: `core`, prebuilt or built here, the panic handlers, the
//! small formatters and the exact `%`.
//!
//! From Rust 1.99 every crate of a module must have the same `-Ctarget-cpu`. So the libraries are
//! built for each chip, and a prebuilt `core`, which is for the oldest chip, is exempted from the
//! rule.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use ptxgen_files::lock_folder;
use ptxgen_isa_model::{Target, short_digest};

use super::compiler::{Compiler, TRIPLE, output_of};
use super::runtime::{
    ARITHMETIC, COMPILER_BUILTINS, FORMATTERS, PANIC, PANIC_MESSAGES, REMAINDER_SOURCE,
};
use super::{BuildError, formatters};

const PANIC_CRATE: &str = "ptxgen_panic";
const PANIC_MESSAGES_CRATE: &str = "ptxgen_panic_messages";
const ARITHMETIC_CRATE: &str = "ptxgen_arithmetic";
/// The file that tells LLVM to call the small formatters.
const FORMATTERS_MAP: &str = "formatters.yaml";

/// Mixing chips is sound here: `core` has no code that depends on the chip, and LTO compiles all of
/// it for ours.
const MIXED_CHIPS_FLAG: &str = "-Cunsafe-allow-abi-mismatch=target-cpu";
/// An empty file among the libraries, which says that this rustc takes that flag. Releases without
/// the rule refuse it.
const MIXED_CHIPS_MARK: &str = "allows-mixed-chips";

/// The ways down to `library` from a prefix that rust-src was installed in, and from each folder
/// between.
const SOURCE_LEVELS: [&str; 5] = ["lib", "rustlib", "src", "rust", "library"];

pub(super) struct Sysroot {
    folder: PathBuf,
    /// The `library` folder that `core` is built from. `None` if the compiler has a prebuilt one.
    source: Option<PathBuf>,
    chip: Target,
}

impl Sysroot {
    /// Finds the libraries in the cache, after building them if they are missing or damaged.
    ///
    /// A `chosen_source` wins over a prebuilt `core`.
    pub fn prepare(
        compiler: &Compiler,
        target: Target,
        cache: &Path,
        chosen_source: Option<&Path>,
        progress: &dyn Fn(&str),
    ) -> Result<Self, BuildError> {
        let uses_prebuilt = chosen_source.is_none() && libraries_in(&compiler.sysroot).exists();
        let source = if uses_prebuilt {
            None
        } else {
            Some(find_library(compiler, chosen_source)?)
        };
        let runtime = [
            PANIC,
            PANIC_MESSAGES,
            COMPILER_BUILTINS,
            ARITHMETIC,
            REMAINDER_SOURCE,
            &FORMATTERS.map(|(_, text)| text).concat(),
        ]
        .concat();
        let key = short_digest(format!("{}{source:?}{runtime}", compiler.fingerprint()), 8);
        let chip = compiler.nearest_chip(target)?;
        let folder = cache
            .join("sysroots")
            .join(format!("{}-{chip}-{key}", compiler.release()));
        let sysroot = Self {
            folder,
            source,
            chip,
        };
        if !sysroot.is_whole() {
            let _lock = lock_folder(&sysroot.folder).map_err(BuildError::cache(cache))?;
            // Another build may have done it while this one waited.
            if !sysroot.is_whole() {
                if sysroot.source.is_some() {
                    progress(&format!("   Compiling core for {chip}, once for this Rust"));
                }
                sysroot.build(compiler)?;
            }
        }
        Ok(sysroot)
    }

    /// What every crate on these libraries must be compiled with.
    pub fn flags(&self) -> Vec<String> {
        let mut flags = vec![format!("-Ctarget-cpu={}", self.chip)];
        if self.source.is_some() {
            flags.push(format!("--sysroot={}", self.folder.display()));
        }
        if self.library(MIXED_CHIPS_MARK).exists() {
            flags.push(MIXED_CHIPS_FLAG.to_owned());
        }
        let map = self.library(FORMATTERS_MAP);
        if map.exists() {
            flags.extend(formatters::flags(&map));
        }
        flags
    }

    /// The flag that links a panic handler.
    pub fn panic_handler_flag(&self, prints: bool) -> String {
        let name = if prints {
            PANIC_MESSAGES_CRATE
        } else {
            PANIC_CRATE
        };
        self.link_flag(name)
    }

    /// The flag that links the small formatters, if this Rust can use them.
    pub fn formatters_flag(&self) -> Option<String> {
        let is_used = self.library(FORMATTERS_MAP).exists();
        is_used.then(|| self.link_flag(formatters::CRATE))
    }

    fn link_flag(&self, name: &str) -> String {
        let library = self.library(&format!("lib{name}.rlib"));
        format!("--extern=force:{name}={}", library.display())
    }

    /// The PTX of `runtime/arithmetic.rs`.
    pub fn arithmetic(&self) -> Result<String, BuildError> {
        let path = self.library(&format!("{ARITHMETIC_CRATE}.s"));
        fs::read_to_string(&path).map_err(BuildError::file(&path))
    }

    fn library(&self, name: &str) -> PathBuf {
        libraries_in(&self.folder).join(name)
    }

    fn record(&self) -> PathBuf {
        self.folder.join("contents")
    }

    fn contents(&self) -> Option<String> {
        let entries = fs::read_dir(libraries_in(&self.folder)).ok()?.flatten();
        let sizes =
            entries.filter_map(|entry| Some((entry.file_name(), entry.metadata().ok()?.len())));
        Some(
            sizes
                .sorted()
                .map(|(name, size)| format!("{} {size}\n", name.display()))
                .collect(),
        )
    }

    fn is_whole(&self) -> bool {
        fs::read_to_string(self.record()).is_ok_and(|record| self.contents() == Some(record))
    }

    fn build(&self, compiler: &Compiler) -> Result<(), BuildError> {
        let libraries = libraries_in(&self.folder);
        // Either may be absent, and any other fault shows when they are written.
        let _ = (
            fs::remove_file(self.record()),
            fs::remove_dir_all(&libraries),
        );
        fs::create_dir_all(&libraries).map_err(BuildError::cache(&self.folder))?;
        let panic_handler = self.write_source(PANIC_CRATE, PANIC)?;
        if let Some(source) = &self.source {
            self.compile_standard(compiler, source, "core")?;
            let builtins = self.write_source("compiler_builtins", COMPILER_BUILTINS)?;
            self.compile(compiler, "compiler_builtins", &builtins, &[])?;
            if source.join("alloc").exists() {
                self.compile_standard(compiler, source, "alloc")?;
            }
        } else if self
            .compile(compiler, PANIC_CRATE, &panic_handler, &[MIXED_CHIPS_FLAG])
            .is_ok()
        {
            ptxgen_files::write(&self.library(MIXED_CHIPS_MARK), b"")?;
        }
        // The small formatters rest on unstable parts of `core` and of LLVM. A Rust that lacks one keeps
        // `core`'s formatters, which write the same text.
        let built = self.build_formatters(compiler);
        let tried = built.and_then(|()| self.compile(compiler, PANIC_CRATE, &panic_handler, &[]));
        if tried.is_err() {
            let _ = fs::remove_file(self.library(FORMATTERS_MAP));
            self.compile(compiler, PANIC_CRATE, &panic_handler, &[])?;
        }
        let printing = self.write_source(PANIC_MESSAGES_CRATE, PANIC_MESSAGES)?;
        self.compile(compiler, PANIC_MESSAGES_CRATE, &printing, &[])?;
        self.write_source("remainder", REMAINDER_SOURCE)?;
        let arithmetic = self.write_source(ARITHMETIC_CRATE, ARITHMETIC)?;
        self.compile(
            compiler,
            ARITHMETIC_CRATE,
            &arithmetic,
            &["--emit=asm", "-Ccodegen-units=1"],
        )?;
        let contents = self.contents().unwrap_or_default();
        Ok(ptxgen_files::write(&self.record(), contents.as_bytes())?)
    }

    fn build_formatters(&self, compiler: &Compiler) -> Result<(), BuildError> {
        let mut paths = Vec::new();
        for (name, text) in FORMATTERS {
            paths.push(self.write_source(name, text)?);
        }
        // At this level LLVM unrolls none of their loops, not even under LTO.
        let flags = ["-Copt-level=s", "-Ccodegen-units=1", "--emit=link,llvm-ir"];
        self.compile(compiler, formatters::CRATE, &paths[0], &flags)?;
        let path = self.library(&format!("{}.ll", formatters::CRATE));
        let ir = fs::read_to_string(&path).map_err(BuildError::file(&path))?;
        let map = formatters::map(&ir);
        Ok(ptxgen_files::write(
            &self.library(FORMATTERS_MAP),
            map.as_bytes(),
        )?)
    }

    fn write_source(&self, name: &str, text: &str) -> Result<PathBuf, BuildError> {
        let path = self.folder.join(format!("{name}.rs"));
        fs::write(&path, text).map_err(BuildError::cache(&self.folder))?;
        Ok(path)
    }

    fn compile(
        &self,
        compiler: &Compiler,
        name: &str,
        root: &Path,
        flags: &[&str],
    ) -> Result<(), BuildError> {
        let mut rustc = compiler.programs.rustc();
        rustc.args([
            "--target",
            TRIPLE,
            "--crate-type=rlib",
            "--edition=2024",
            "--cap-lints=allow",
        ]);
        rustc
            .args(["-Copt-level=3", "--crate-name", name])
            .args(self.flags())
            .args(flags);
        output_of(
            rustc
                .arg("--out-dir")
                .arg(libraries_in(&self.folder))
                .arg(root),
        )
        .map(drop)
    }

    fn compile_standard(
        &self,
        compiler: &Compiler,
        source: &Path,
        name: &str,
    ) -> Result<(), BuildError> {
        let path = source.join(name).join("src/lib.rs");
        self.compile(compiler, name, &path, &["-Zforce-unstable-if-unmarked"])
            .map_err(|error| match error {
                BuildError::Tool { output, .. } => {
                    let output = output.lines().take(20).join("\n");
                    BuildError::Core {
                        path,
                        release: compiler.release(),
                        output,
                    }
                }
                other => other,
            })
    }
}

fn libraries_in(sysroot: &Path) -> PathBuf {
    sysroot.join("lib/rustlib").join(TRIPLE).join("lib")
}

fn find_library(compiler: &Compiler, source: Option<&Path>) -> Result<PathBuf, BuildError> {
    let release = compiler.release();
    match source {
        Some(path) => library_near(path).ok_or_else(|| BuildError::NotRustSource {
            path: path.to_owned(),
            release,
        }),
        None => library_near(&compiler.sysroot).ok_or(BuildError::NoCore { release }),
    }
}

/// rust-src's `library` folder, given any folder on the way to the source of `core`.
fn library_near(path: &Path) -> Option<PathBuf> {
    let path = path.canonicalize().ok()?;
    let below = (0..SOURCE_LEVELS.len()).map(|level| path.join(SOURCE_LEVELS[level..].join("/")));
    let above = path.ancestors().take(3).map(Path::to_owned);
    below
        .chain(above)
        .find(|library| library.join("core/src/lib.rs").is_file())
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
        for level in deepest
            .ancestors()
            .take_while(|level| level.starts_with(&prefix))
        {
            assert_eq!(
                library_near(level).as_ref(),
                Some(&library),
                "{}",
                level.display()
            );
        }
    }
}
