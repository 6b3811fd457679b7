//! `ptx-host`, as a program uses it. `kernels.rs` and `host.rs` are the sources of two crates, and the tests are in the second.

use std::fs;

use crate::support::*;
use crate::{crate_with_features, host_cargo};

#[test]
fn the_host_layer_passes_its_tests() {
    let (generated, host) = (root().join("generated"), scratch("crates/launching-host"));
    let source = include_str!("kernels.rs");
    let kernels = crate_with_features("launching", &generated.join("ptx"), &[], "");
    fs::write(kernels.join("src/lib.rs"), source).unwrap();
    let mut build = ptxgen_with_tools(&host);
    build.arg("build").arg(kernels);
    build.args([
        "--target=sm_90a",
        "--out=kernels.ptx",
        "--host=generated.rs",
        "--lineinfo",
    ]);
    let log = text_of(
        &build
            .arg("--target-dir")
            .arg(scratch("build-90a"))
            .output()
            .unwrap(),
    );
    assert!(
        log.contains("load_box") && !log.contains("warning"),
        "{log}"
    );

    let (tests, layer) = (
        root().join("tests/rust/launching/host.rs"),
        generated.join("ptx-host"),
    );
    let manifest = format!(
        "[package]\nname = \"launching-host\"\nedition = \"2024\"\n[workspace]\n[lib]\npath = {tests:?}\n\
         doctest = false\n[dependencies]\nptx-host.path = {layer:?}\n"
    );
    fs::write(host.join("Cargo.toml"), manifest).unwrap();
    let mut test = host_cargo(&host, &["test"]);
    test.env("KERNELS", host.join("generated.rs"))
        .env("PTXGEN", env!("CARGO_BIN_EXE_ptxgen"));
    // These tests use a GPU if there is one.
    test.env_remove("CUDA_VISIBLE_DEVICES");
    assert_has(&succeeds(&mut test), &["9 passed"]);
}
