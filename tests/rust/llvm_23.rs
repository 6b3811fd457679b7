//! The builder's corrections, errors and warnings on the PTX of LLVM 23, which Rust 1.100 has.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::tempdir;

use crate::support::*;
use crate::{SMALL, body, kernel_crate};

fn build_command(folder: &Path, out: &Path) -> Command {
    let triton = root().join(".tools/triton");
    assert!(triton.exists(), "no Triton: run scripts/fetch-tools --all");
    let mut command = ptxgen_with_tools(out);
    command.arg("build").arg(folder);
    command.args(["--out=k.ptx", "--target=sm_90a"]);
    command.arg("--target-dir").arg(scratch("build-llvm-23"));
    command
        .env("CARGO", root().join("tests/rust/llvm-23-cargo.py"))
        .env("REAL_CARGO", env!("CARGO"))
        .env("TRITON_FOLDER", triton);
    command
}

/// The module, which ptxas has accepted, and the warnings.
#[track_caller]
fn build(folder: &Path) -> (String, String) {
    let out = tempdir().unwrap();
    let output = build_command(folder, out.path()).output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{log}");
    (fs::read_to_string(out.path().join("k.ptx")).unwrap(), log)
}

#[test]
fn floats_are_corrected_and_atomics_are_not_corrected_twice() {
    let source = "use core::sync::atomic::{AtomicU32, Ordering::*};
        kernel fn counted(a: &AtomicU32) { a.fetch_add(1, Relaxed); a.swap(1, Acquire); a.fetch_or(2, SeqCst); }
        kernel fn exact(p: *mut f32, q: *mut f64) { *p %= 4294967296.0; *q %= 1152921504606846976.0; }
        kernel fn inexact(p: *mut f32, y: f32) { *p = *p % 0.1 % y; }
        kernel fn guarded(p: *mut f32, y: f32) { *p = if y.is_infinite() { *p } else { *p % y }; }
        kernel fn zero(p: *mut f32) { *p = if *p < 0.0 { *p } else { 0.0 }; }";
    let (ptx, log) = build(&kernel_crate("floats_23", &SMALL, source));
    assert!(!log.contains("warning"), "{log}");
    let count = |kernel: &str, text: &str| body(&ptx, &format!(" {kernel}")).matches(text).count();
    assert_has(
        body(&ptx, " counted"),
        &[
            "atom.relaxed.sys.global.add",
            "atom.acquire.sys.global.exch",
        ],
    );
    assert_eq!(count("counted", "fence.sc.sys"), 1);
    let kernels = ["exact", "inexact", "guarded"];
    assert_eq!(kernels.map(|it| count(it, "ptxgen_remainder")), [0, 2, 1]);
    assert_eq!(kernels.map(|it| count(it, "selp")), [0, 0, 1]);
    assert_eq!(
        ["min.f32", "setp.lt.f32"].map(|it| count("zero", it)),
        [0, 1]
    );
}

#[test]
fn the_kernels_of_ordinary_rust_and_the_gemm_assemble() {
    let folder = kernel_crate("ordinary_23", &SMALL, "mod ordinary; mod shared;");
    for module in ["src/ordinary", "src/shared"] {
        fs::create_dir_all(folder.join(module)).unwrap();
    }
    // Triton cannot pass LLVM the flag that the groups of integers need, to cast 128 bits to a float.
    let groups = "group_kernels! { float_f32: F32; float_f64: F64; choices_f32: F32; choices_f64: F64; atomic_values: Integers; }";
    for (path, text) in ptxgen_gpu_kernels::ORDINARY {
        let text = text.replace("with_groups!(group_kernels);", groups);
        fs::write(folder.join("src").join(path), text).unwrap();
    }
    let out = tempdir().unwrap();
    succeeds(build_command(&folder, out.path()).arg("--no-ptxas"));
    let ptx = fs::read_to_string(out.path().join("k.ptx")).unwrap();
    assert!(ptx.contains("ld.param::func") && ptx.contains("ld.param::entry"));
    let only_parse = ptxgen_ptxas::Arch::Virtual("90a".parse().unwrap());
    let report = crate::PTXAS.run(&ptx, only_parse, &[]).unwrap();
    assert!(report.is_success(), "{}", report.log);
    assert!(!body(&ptx, " helpers_table").contains(".local"));

    let (ptx, log) = build(&root().join("examples/gemm"));
    assert!(
        ptx.contains("cvta.param") && !log.contains("warning"),
        "{log}"
    );
}

#[test]
fn addresses_on_the_stack_are_followed_through_calls_and_recursion_is_found() {
    let source = "use core::{fmt, sync::atomic::{AtomicU32, Ordering}};
        #[inline(never)] fn count(counter: &AtomicU32) -> u32 { counter.fetch_add(1, Ordering::Relaxed) }
        kernel fn on_the_stack(p: *mut u32) { *p = count(&AtomicU32::new(*p)) + count(&*p.add(1).cast()) }
        trait Tree { fn depth(&self) -> u32; }
        impl Tree for u32 { fn depth(&self) -> u32 { *self } }
        impl Tree for &dyn Tree { fn depth(&self) -> u32 { (**self).depth().pow(3) } }
        kernel fn by_pointer(p: *mut u32) { let leaf: &dyn Tree = &*p; *p = core::hint::black_box(&leaf as &dyn Tree).depth() }
        struct Down(u32);
        impl fmt::Display for Down {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { if self.0 == 0 { Ok(()) } else { write!(f, \"({})\", Down(self.0 - 1)) } }
        }
        kernel fn nested(n: u32) { ptx::println!(\"{}\", Down(n)) }";
    let (_, log) = build(&kernel_crate("stack_23", &SMALL, source));
    assert_has(
        &log,
        &[
            "`on_the_stack` may use `atom",
            "`by_pointer` is unbounded",
            "`nested` is unbounded",
        ],
    );

    let source = "use ptx::kernel::TensorMap;
        #[inline(never)] unsafe fn fetch(map: *const TensorMap) { ptx::ptx!(\"prefetch.tensormap\", map) }
        kernel fn called(map: TensorMap) { fetch(&map) }";
    let (folder, out) = (kernel_crate("map_23", &SMALL, source), tempdir().unwrap());
    assert_has(
        &fails(&mut build_command(&folder, out.path())),
        &["`called`", "pass `map.address()`"],
    );
}
