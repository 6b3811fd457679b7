//! Choosing the families of named functions by Cargo features.

use crate::support::*;
use crate::{SMALL, builder, count, crate_with_features, kernel_crate};

const KERNEL: &str = "kernel fn k(p: *mut u32) {
    *p = ptx::add_u32(ptx::sreg::tid_x(), ptx::lop3_b32::<0x96>(*p, 1, 2));
    *p = ptx::ptx!(\"popc.b32\", *p);
}";

#[test]
fn rustc_names_the_feature_of_a_missing_function_and_the_macro_needs_none() {
    let lacking = crate_with_features("lacking_feature", &SMALL, &["add"], KERNEL);
    let error = builder(&lacking, "80").build().unwrap_err().to_string();
    assert_has(
        &error,
        &["gated behind the `lop3` feature", "1 previous error"],
    );

    let chosen = crate_with_features("chosen_features", &SMALL, &["add", "lop3"], KERNEL);
    let module = builder(&chosen, "80").build().unwrap();
    assert_eq!(
        ["add.u32", "lop3.b32", "popc.b32"].map(|spelling| count(&module, spelling)),
        [1; 3]
    );
}

#[test]
fn a_build_that_sets_ptx_opcodes_has_every_opcode() {
    let folder = kernel_crate("listed_opcodes", &SMALL, KERNEL);
    let module = builder(&folder, "80").env("PTX_OPCODES", "add").build();
    assert_eq!(count(&module.unwrap(), "lop3.b32"), 1);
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
