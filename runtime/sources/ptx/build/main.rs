//! Finds out what the build is for, and tells the crate which forms it lacks.
//!
//! It sets `lacks = "GATE"` for each gate that the build does not pass, and `traps = "GATE"` for each
//! whose forms trap on its target. It writes the errors and warnings for those gates to `gates.rs`.

mod build;
mod gates;
mod isa;

use std::path::PathBuf;
use std::{env, fs};

use build::{Build, HELPER_FLAG};

const NO_CORRECTIONS: &str = "plain cargo lacks the corrections of `ptxgen build`, so ordinary Rust can compute the \
    wrong thing: `core`'s read-modify-write atomics lose their ordering and their scope, `%` on floats is inexact, a \
    choice between a float and zero can give the wrong zero, and a barrier does not order accesses through references. \
    Build with `ptxgen build`, or set PTX_NO_LLVM_WARNING=1 to accept that";

fn main() {
    println!("cargo::rerun-if-changed=build");
    println!("cargo::rustc-check-cfg=cfg(lacks, traps, values(any()))");
    if env::var("CARGO_CFG_TARGET_ARCH").as_deref() != Ok("nvptx64") {
        return;
    }
    if let Err(message) = configure() {
        println!("cargo::error={message}");
    }
}

fn configure() -> Result<(), String> {
    let build = Build::from_environment()?;
    if build::variable("PTX_NO_LLVM_WARNING").is_none() {
        return Err(NO_CORRECTIONS.to_owned());
    }
    if let Some(build) = &build {
        warn_of_weak_protection(build);
    }

    let refusals = gates::refusals(build.as_ref());
    for refusal in &refusals {
        println!("cargo::rustc-cfg=lacks=\"{}\"", refusal.gate);
    }
    for gate in build.iter().flat_map(gates::trapping) {
        println!("cargo::rustc-cfg=traps=\"{gate}\"");
    }
    let path = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?).join("gates.rs");
    fs::write(&path, gates::source(&refusals, build.as_ref()))
        .map_err(|error| format!("cannot write {}: {error}", path.display()))
}

fn warn_of_weak_protection(build: &Build) {
    if let Some(fault) = &build.unprotected {
        println!("cargo::warning=convergent forms cannot be used in this build: {fault}");
    }
    if !build.protects_helpers {
        println!(
            "cargo::warning=LLVM could copy a helper that holds a collective; add `-Cllvm-args={HELPER_FLAG}` to RUSTFLAGS"
        );
    }
}
