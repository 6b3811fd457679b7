//! Finds out what the build is for, and so which forms it can use.

mod build;
mod functions;
mod isa;
mod needs;

use std::path::PathBuf;
use std::{env, fs};

use build::{Build, HELPER_FLAG};

fn main() {
    println!("cargo::rerun-if-changed=build");
    println!("cargo::rerun-if-changed=src");
    if env::var("CARGO_CFG_TARGET_ARCH").as_deref() != Ok("nvptx64") {
        return;
    }
    if let Err(message) = configure() {
        println!("cargo::error={message}");
    }
}

fn configure() -> Result<(), String> {
    let build = Build::from_environment()?;
    if let Some(fault) = build.as_ref().and_then(|build| build.unprotected.as_ref()) {
        println!("cargo::warning=convergent forms cannot be used in this build: {fault}");
    }
    if build.as_ref().is_some_and(|build| !build.protects_helpers) {
        println!(
            "cargo::warning=LLVM could copy a helper that holds a collective; add `-Cllvm-args={HELPER_FLAG}` to RUSTFLAGS"
        );
    }
    if build::variable("PTX_NO_LLVM_WARNING").is_none() {
        println!(
            "cargo::warning=with plain cargo, LLVM 22 makes `core`'s read-modify-write atomics relaxed and `%` on floats \
             inexact; build with `ptxgen build`, or use `ptx::atom_*` and `ptx::math` and set PTX_NO_LLVM_WARNING=1"
        );
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let only = build::variable("PTX_OPCODES");
    let write = || {
        fs::write(folder.join("needs.rs"), needs::source(build.as_ref()))?;
        fs::write(
            folder.join("functions.rs"),
            functions::source(&needs::available(build.as_ref()), only.as_deref())?,
        )
    };
    write().map_err(|error| {
        format!(
            "cannot write the functions in {}: {error}",
            folder.display()
        )
    })
}
