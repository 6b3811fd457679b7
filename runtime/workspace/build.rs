//! Gives the host program an empty module to include, where a real workspace runs `ptxgen build`.

use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    Ok(fs::write(env::var("OUT_DIR")? + "/kernels.ptx", "")?)
}
