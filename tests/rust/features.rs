//! Choosing the families of named functions, by Cargo features and by `PTX_OPCODES`.

use std::fs;
use std::path::PathBuf;

use crate::support::*;
use crate::{SMALL, builder, count, kernel_crate};

const KERNEL: &str = "kernel fn k(p: *mut u32) {
    *p = ptx::add_u32(ptx::sreg::tid_x(), ptx::lop3_b32::<0x96>(*p, 1, 2));
    *p = ptx::ptx!(\"popc.b32\", *p);
}";

fn crate_with_features(name: &str, features: &[&str], source: &str) -> PathBuf {
    let folder = kernel_crate(name, &SMALL, source);
    let manifest = format!(
        "[package]\nname = \"{name}\"\nedition = \"2024\"\n[workspace]\n\
         [dependencies.ptx-intrinsics]\npath = {:?}\ndefault-features = false\nfeatures = {features:?}\n",
        *SMALL
    );
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    folder
}

#[test]
fn rustc_names_the_feature_of_a_missing_function_and_the_macro_needs_none() {
    let lacking = crate_with_features("lacking_feature", &["add"], KERNEL);
    let error = builder(&lacking, "80").build().unwrap_err().to_string();
    assert_has(
        &error,
        &["gated behind the `lop3` feature", "1 previous error"],
    );

    let chosen = crate_with_features("chosen_features", &["add", "lop3"], KERNEL);
    let module = builder(&chosen, "80").build().unwrap();
    assert_eq!(
        ["add.u32", "lop3.b32", "popc.b32"].map(|spelling| count(&module, spelling)),
        [1; 3]
    );
}

#[test]
fn ptx_opcodes_leaves_out_the_opcodes_that_it_does_not_list() {
    let folder = kernel_crate("listed_opcodes", &SMALL, KERNEL);
    let build = |list: &str| {
        let builder = builder(&folder, "80").target_dir(scratch("build-listed"));
        builder.env("PTX_OPCODES", list).build()
    };
    let error = build("add").unwrap_err().to_string();
    assert_has(&error, &["`lop3_b32`", "1 previous error"]);
    assert_eq!(count(&build("add, lop3").unwrap(), "lop3.b32"), 1);
}

#[test]
fn a_misspelt_function_costs_one_run_of_rustc_on_the_kernel_alone() {
    let out = tempfile::tempdir().unwrap();
    let build = |source: &str| {
        let mut command = ptxgen_with_tools(out.path());
        command
            .arg("build")
            .arg(kernel_crate("misspelt", &SMALL, source));
        command.args(["--target=sm_80", "--out=k.ptx", "--target-dir=target"]);
        command
    };
    succeeds(&mut build(KERNEL));
    let log = fails(&mut build(&KERNEL.replace("add_u32", "adx_u32")));
    assert_has(&log, &["cannot find function `adx_u32`"]);
    assert_eq!(log.matches("Compiling").count(), 1, "{log}");
}
