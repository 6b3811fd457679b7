//! The arguments that `check` and `census` share.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ptxgen::inputs::Input;
use ptxgen_sources::{Define, MAX_BYTES};

/// Makes an input of each path. The path `-` is standard input.
pub fn of_paths(paths: Vec<PathBuf>) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for path in paths {
        if path == Path::new("-") {
            let mut bytes = Vec::new();
            let mut stdin = std::io::stdin().take(MAX_BYTES as u64 + 1);
            stdin
                .read_to_end(&mut bytes)
                .context("cannot read standard input")?;
            inputs.push(Input::in_memory(path, bytes));
        } else {
            inputs.push(Input::Path(path));
        }
    }
    Ok(inputs)
}

/// The flags that decide the macros of C.
#[derive(Debug, clap::Args)]
pub struct Macros {
    /// Define a macro of C
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]")]
    define: Vec<Define>,
    /// Take a macro of C as not defined
    #[arg(short = 'U', long, value_name = "NAME")]
    undefine: Vec<Define>,
}

impl Macros {
    pub fn defines(&self) -> Vec<Define> {
        let undefined = self.undefine.iter().cloned().map(Define::undefined);
        self.define.iter().cloned().chain(undefined).collect()
    }
}
