//! The form in which a suite holds its kernels.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use ptxgen_gpu_bundle::ptx_file;
use ptxgen_ptxas::Ptxas;

#[derive(Clone, Copy)]
pub enum Code<'a> {
    /// This ptxas makes machine code, for a GPU.
    Cubins(&'a Ptxas),
    /// The modules stay PTX, for the runner.
    Ptx,
}

/// Writes a module into the folder `out`, in place of the cubin of that name.
pub(crate) fn write_ptx(out: &Path, cubin: &str, ptx: &str) -> Result<()> {
    let path = out.join(ptx_file(cubin));
    fs::write(&path, ptx).with_context(|| format!("cannot write {}", path.display()))
}
