//! The `.cargo/config.toml` files that apply to a kernel crate.

use std::path::{Path, PathBuf};
use std::{env, fs};

use cargo_config2::{Config, ResolveOptions, Walk};
use itertools::Itertools;

use super::compiler::{Compiler, TRIPLE};
use super::words::kernel_list;

/// The variables whose flags are meant for the host, and would hide the files' flags.
const HOST_FLAGS: [&str; 3] = [
    "RUSTFLAGS",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_BUILD_RUSTFLAGS",
];
/// The variable that cargo adds to the files' flags.
const TARGET_FLAGS: &str = "CARGO_TARGET_NVPTX64_NVIDIA_CUDA_RUSTFLAGS";

/// The starts of the flags that change what a program means. The host may share code with the kernels, so the two
/// must agree on these.
const FLAGS_OF_MEANING: [&str; 4] = [
    "--cfg=",
    "--check-cfg=",
    "-Cdebug-assertions",
    "-Coverflow-checks",
];

pub(super) struct Settings {
    pub files: Vec<PathBuf>,
    /// The `rustflags` that plain cargo would use for the GPU. The builder's own take the place of most.
    flags: Vec<String>,
}

impl Settings {
    pub fn read(folder: &Path, compiler: &Compiler) -> Self {
        let variables =
            env::vars_os().filter(|(name, _)| !HOST_FLAGS.iter().any(|host| name == host));
        let options = ResolveOptions::default()
            .env(variables)
            .host_triple(compiler.host());
        // Cargo reads the same files later, and reports any fault in them.
        let flags =
            Config::load_with_options(folder, options).and_then(|config| config.rustflags(TRIPLE));
        let flags = flags
            .ok()
            .flatten()
            .map(|flags| flags.flags)
            .unwrap_or_default();
        Self {
            files: Walk::new(folder).collect(),
            flags: whole_flags(&flags),
        }
    }

    pub fn flags_of_meaning(&self) -> impl Iterator<Item = String> {
        let has_meaning = |flag: &&String| FLAGS_OF_MEANING.iter().any(|it| flag.starts_with(it));
        self.flags.iter().filter(has_meaning).cloned()
    }

    pub fn unused_flags_warning(&self, used: &[String], kernels: &[String]) -> Option<String> {
        let used = whole_flags(used);
        let unused = self
            .flags
            .iter()
            .filter(|flag| !used.contains(flag))
            .collect_vec();
        let first = unused.first()?;
        let has_flags =
            |file: &&PathBuf| fs::read_to_string(file).is_ok_and(|text| text.contains("rustflags"));
        let mut sources = self
            .files
            .iter()
            .filter(has_flags)
            .map(|file| file.display().to_string())
            .collect_vec();
        if env::var_os(TARGET_FLAGS).is_some() {
            sources.push(TARGET_FLAGS.to_owned());
        }
        Some(format!(
            "the `rustflags` of {} were not used for {}: {}. Pass each with `--rustc-flag={first}` or \
             `Builder::rustc_flag`. If they are for the host, move them under `[target.HOST-TRIPLE]`",
            sources.join(" and "),
            kernel_list(kernels),
            unused.iter().join(" "),
        ))
    }
}

/// Joins each option to its value, so that `-C x` equals `-Cx`, and `--cfg x` equals `--cfg=x`.
pub(super) fn whole_flags(words: &[String]) -> Vec<String> {
    let mut flags: Vec<String> = Vec::new();
    for word in words {
        match flags.last_mut() {
            Some(option) if !word.starts_with(['-', '@']) => {
                let joint = if option.starts_with("--") { "=" } else { "" };
                *option = format!("{option}{joint}{word}");
            }
            _ => flags.push(word.clone()),
        }
    }
    flags
}
