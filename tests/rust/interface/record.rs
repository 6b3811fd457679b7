//! What the comments at the end of a module say of its kernels.

use std::fs;

use ptxgen_builder::Builder;
use ptxgen_interface::{DynamicShared, Interface};

use super::workspace;
use crate::support::*;
use crate::{PTXAS, SMALL, build, build_error, builder, kernel_crate, second_rust};

/// A kernel's parameters as `name: type`.
fn signature(interface: &Interface, kernel: &str) -> String {
    let parameters = interface.kernel(kernel).unwrap().parameters.iter();
    let declared = parameters
        .flatten()
        .map(|it| format!("{}: {}", it.name, interface[it.type_id].name));
    Vec::from_iter(declared).join(", ")
}

#[test]
fn a_second_rust_with_a_prebuilt_core_records_the_user_s_names_and_types() {
    let folder = workspace("recorded").join("kernels");
    let builder = Builder::new(&folder, "90a".parse().unwrap())
        .rustc(second_rust().join("bin/rustc"))
        .cache(scratch("cache"))
        .target_dir(scratch("build-programs"))
        .for_generated_host(true)
        .quiet(true);
    let module = builder.build().unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(module.warnings, [""; 0]);
    let interface = Interface::read(&module.ptx).unwrap().unwrap();
    assert_eq!(interface, module.interface);
    assert!(module.ptx.is_ascii() && !module.ptx.contains(root().to_str().unwrap()));

    assert_eq!(
        signature(&interface, "scale_u8"),
        "out: &mut [u64], scale: u8, other: &u8"
    );
    assert_has(
        &signature(&interface, "values"),
        &[
            "parameter_1: (), array: [u16; 3], parameter_3: (u8, u32)",
            "row: shared::r#mod::Row<shared::Renamed, 2, true>",
            "own: kernels::Own",
        ],
    );
    let pointers = interface.kernel("pointers").unwrap().parameters.iter();
    let targets = pointers.flatten().map(|parameter| {
        let target = interface[parameter.type_id].kind.target().unwrap();
        interface.without_cells(target).name.as_str()
    });
    assert_eq!(
        Vec::from_iter(targets).join(" "),
        "u64 u32 u32 [u32; 2] u32 u32 u32 u32 core::ffi::c_void u32 bool shared::Renamed ptx::F16"
    );
    assert_has(
        &signature(&interface, "pointers"),
        &["counter: &core::sync::atomic::AtomicU32"],
    );

    let kernel = |name| interface.kernel(name).unwrap();
    assert_eq!(
        kernel("scale_u32").dynamic_shared,
        DynamicShared::Bytes(65536)
    );
    assert_eq!(kernel("load").dynamic_shared, DynamicShared::ChosenAtLaunch);
    assert_eq!(kernel("load").most_threads, Some(32));
    assert_eq!(kernel("type").dynamic_shared, DynamicShared::Unused);
    assert_eq!(kernel("type").block, Some([8, 2, 1]));
    assert_eq!(kernel("type").cluster, Some([2, 1, 1]));
    assert_eq!(kernel("by_hand").stack_bytes, 2048);
    assert_eq!(kernel("values").stack_bytes, 0);
}

#[test]
fn the_types_follow_an_edit_that_changes_no_code_and_an_unchanged_crate_is_not_read_again() {
    let source =
        |field| format!("#[repr(C)] pub struct S {{ pub a: {field} }} kernel fn k(_s: S) {{}}");
    let folder = kernel_crate("retyped", &SMALL, &source("u32"));
    let builder = builder(&folder, "80").record_types(true);
    let first = builder.build().unwrap();
    assert_eq!(first.interface.types[0].name, "u32");

    // This cargo fails if it is asked for the types, unless a variable allows that.
    let (cargo, out) = (folder.join("cargo"), tempfile::tempdir().unwrap());
    let real = env!("CARGO");
    script(
        &cargo,
        &format!(
            "case \"$*\" in *rlib\\ --message*) test \"$ALLOWED\" || exit 1;; esac; exec {real} \"$@\""
        ),
    );
    let command = |host: &[&str]| {
        let mut command = ptxgen_with_tools(out.path());
        command.arg("build").arg(&folder).args(host);
        command.args([
            "--target=sm_80",
            "--out=k.ptx",
            "--no-ptxas",
            "--target-dir",
        ]);
        command.arg(scratch("build-80")).env("CARGO", &cargo);
        command
    };
    let written = || Interface::read(&fs::read_to_string(out.path().join("k.ptx")).unwrap());
    succeeds(command(&[]).env("ALLOWED", "1"));
    succeeds(&mut command(&["--host=k.rs"]));
    assert_eq!(written(), Ok(Some(first.interface)));

    kernel_crate("retyped", &SMALL, &source("i32"));
    succeeds(&mut command(&[]));
    assert_eq!(written().unwrap().unwrap().kernels[0].parameters, None);
    let error = fails(&mut command(&["--host=k.rs"]));
    assert_has(&error, &["cannot learn the types"]);
    assert_eq!(builder.build().unwrap().interface.types[0].name, "i32");
}

#[test]
fn a_stack_that_the_driver_cannot_size_gets_a_limit_above_what_ptxas_measures() {
    let source = "use core::hint::black_box;
        #[inline(never)] fn sum(n: u32, x: [f64; 8]) -> f64 {
            let y = black_box(x);
            if n == 0 { y[0] } else { y.iter().fold(sum(n - 1, y), |a, b| a * b) }
        }
        kernel fn recursive(p: *mut f64, n: u32) { *p = sum(n, [*p; 8]) }
        kernel fn stated(p: *mut f64, n: u32) { ptx::attributes!(stack = 3000); *p = sum(n, [*p; 8]) }
        kernel fn too_small(p: *mut f64, n: u32) {
            ptx::attributes!(stack = 16);
            *p = black_box(&mut [sum(n, [*p; 8]); 64])[0] + big()
        }
        #[inline(never)] fn big() -> f64 { black_box(&mut [0.0; 300])[0] }
        kernel fn sorted(p: *mut [u32; 256]) { let mut a = *p; a.sort_unstable(); *p = a }";
    let module = build("stacks", "80", source);
    let assembly = module.assemble(&PTXAS, module.target).unwrap();
    let limit = |name| module.interface.kernel(name).unwrap().stack_bytes;
    let measured = |name| {
        assembly
            .kernels
            .iter()
            .find(|it| it.name == name)
            .unwrap()
            .stack
    };
    assert!(
        limit("recursive") >= 32 * measured("recursive"),
        "{:?}",
        assembly.kernels
    );
    assert!(limit("sorted") > measured("sorted") && limit("sorted") < 32 << 10);
    assert_eq!(limit("stated"), 3000);
    let warnings = module.warnings.join("\n");
    let asked = format!("a limit of {} bytes", limit("recursive"));
    assert_has(
        &warnings,
        &[
            "`recursive` is unbounded",
            &asked,
            "`too_small` needs a stack of",
        ],
    );
    assert!(!warnings.contains("`stated`"), "{warnings}");
}

#[test]
fn a_size_that_cannot_be_right_is_an_error() {
    let source = "kernel fn negative() { ptx::attributes!(dynamic_shared = -1); }
        kernel fn huge() { ptx::attributes!(stack = 1 << 20); }
        kernel fn twice() { ptx::attributes!(dynamic_shared = 16, dynamic_shared = 32); }";
    assert_has(
        &build_error("sizes", "80", source),
        &[
            "`dynamic_shared` is -1",
            "`stack` is 1048576: give a number of bytes from 0 to 524288",
            "`dynamic_shared 16` and `dynamic_shared 32` conflict",
        ],
    );
}
