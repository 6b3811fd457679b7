//! The layouts and the descriptors against CuTe's, as a C++ compiler reads them.

mod atoms;
mod descriptors;
mod layouts;

use std::process::Command;

use crate::support::{cuda_home, cutlass, succeeds};

/// What a C++ program prints.
fn run_cpp(source: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.cpp"), source).unwrap();
    let mut compile = Command::new("g++");
    compile
        .current_dir(&folder)
        .args(["-std=c++17", "-w", "main.cpp", "-o", "main"]);
    for headers in [
        cutlass(),
        cuda_home().join("include"),
        cuda_home().join("include/cccl"),
    ] {
        compile.arg("-I").arg(headers);
    }
    succeeds(&mut compile);
    succeeds(&mut Command::new(folder.path().join("main")))
}
