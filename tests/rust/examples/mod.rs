//! Every example but `tcgen05` runs on the CPU at a small size.

mod attention;
pub mod example;
mod math;

use std::process::Command;

use crate::support::*;
use crate::{EXAMPLES, host_cargo};

#[test]
fn each_host_program_passes_clippy_and_finds_its_results_right() {
    let (host, kernels) = (root().join("examples/host"), scratch("example-kernels"));
    let has_program = |name: &&str| {
        let mut paths = [".rs", "/main.rs"]
            .map(|end| format!("src/bin/{name}{end}"))
            .into_iter();
        paths.any(|path| host.join(path).exists())
    };
    let names = Vec::from_iter(
        EXAMPLES
            .map(|(name, _)| name)
            .into_iter()
            .filter(has_program),
    );
    for &name in &names {
        let mut build = example::build_command(&root().join("examples").join(name), &kernels);
        build.args([format!("--out={name}.ptx"), format!("--host={name}.rs")]);
        if name == "faults" {
            build.args(["--lineinfo", "--panic-messages"]);
        }
        succeeds(&mut build);
    }
    let mut build = host_cargo(&host, &["build", "--bins"]);
    build
        .env("KERNELS", &kernels)
        .env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver");
    let output = build.output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && !log.contains("warning"), "{log}");

    let run = |name: &str| {
        let mut program = Command::new(scratch("workspace").join("debug").join(name));
        program
            .env("PTXGEN", env!("CARGO_BIN_EXE_ptxgen"))
            .env("CUDA_VISIBLE_DEVICES", "");
        program
    };
    for name in names {
        match name {
            "math" => assert_has(&fails(&mut run(name)), &["there is no GPU"]),
            "faults" => assert_has(
                &succeeds(&mut run(name)),
                &[
                    "[out-of-bounds]",
                    "`values`",
                    "panicked",
                    "from `core::panicking::",
                ],
            ),
            "reduction" => assert_has(
                &succeeds(&mut run(name)),
                &["3 blocks of 256 threads share 5011 values", "right"],
            ),
            _ => assert_has(&succeeds(&mut run(name)), &["device: CPU", "right"]),
        }
    }
}
