//! A collective between two branches on one condition must stay one statement, and one in each arm must stay two.

use std::path::Path;

use crate::support::*;
use crate::{SMALL, builder, count, edited_crate, kernel_crate};

const KERNELS: &str = "
#[inline(always)]
unsafe fn helper(value: u32) -> u32 { ptx::bar_sync(0); ptx::ptx!(\"shfl.sync.up.b32\", value, 1, 0, !0) }

kernel fn direct(p: *mut u32, t: u32) {
    let (low, mut v) = (t < 16, 0);
    if low { v = p.read_volatile(); }
    let mask = ptx::activemask_b32();
    if low { p.add(1).write_volatile(v); }
    p.add(2).write_volatile(mask);
}

kernel fn inlined(p: *mut u32, t: u32) {
    let low = if t < 16 { p.write_volatile(7); true } else { false };
    let got = helper(t);
    if low { p.add(1).write_volatile(got); }
}

#[inline(always)]
unsafe fn count(step: u32) -> u32 { ptx::bar_warp_sync(!0); ptx::redux_sync_add_u32(step, !0) + ptx::bar_red_popc_u32(1, true) }

kernel fn split(p: *mut u32, t: u32) {
    let step = if t < 16 { p.write_volatile(7); 1 } else { p.add(1).read_volatile(); 2 };
    let total = count(step);
    p.add(2).write_volatile(total);
}

kernel fn apart(p: *mut u32, t: u32) {
    if t < 16 { *p = ptx::shfl_sync_down_b32(t, 1, 31, 0xffff) + 1 } else { p.write_volatile(ptx::shfl_sync_down_b32(t, 1, 31, 0xffff)) }
}";

/// For release, incremental and debug builds: how often each collective stands in the module.
fn copies(name: &str, ptx: &Path, flags: &[&str]) -> [[usize; 4]; 3] {
    let folder = kernel_crate(name, ptx, KERNELS);
    [("release", "0"), ("release", "1"), ("dev", "1")].map(|(profile, incremental)| {
        let builder = builder(&folder, "80")
            .profile(profile)
            .env("CARGO_INCREMENTAL", incremental)
            .target_dir(scratch(&format!("build-{name}")));
        let module = flags
            .iter()
            .fold(builder, |builder, flag| builder.rustc_flag(*flag))
            .build()
            .unwrap();
        [
            "/* collective activemask",
            "/* collective bar.sync",
            "/* collective redux",
            "/* collective shfl.sync.down",
        ]
        .map(|mark| module.ptx.matches(mark).count())
    })
}

#[test]
fn no_build_copies_or_merges_a_collective() {
    assert_eq!(copies("protected", &SMALL, &[]), [[1, 1, 1, 2]; 3]);
}

#[test]
fn without_the_intrinsic_llvm_merges_two() {
    let ptx = edited_crate(
        "no-intrinsic",
        "ptx/src/private.rs",
        "        activemask();",
        "",
    );
    assert_eq!(copies("unfenced", &ptx, &[])[0][3], 1);
}

#[test]
fn without_the_llvm_flag_it_copies_a_helper() {
    let flags = [
        "-Ctarget-cpu=sm_80",
        "-Zmir-enable-passes=-JumpThreading",
        "-Zinline-mir=no",
        &crate::sysroot_flag(),
    ];
    let builder =
        builder(&kernel_crate("early", &SMALL, KERNELS), "80").target_dir(scratch("build-early"));
    let module = builder
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .build()
        .unwrap();
    assert_eq!(
        [count(&module, "bar.sync"), count(&module, "redux.sync")],
        [2, 2]
    );
}

#[test]
fn without_the_flag_rustc_copies_it_and_so_the_crate_refuses() {
    let flag = "-Zmir-enable-passes=+JumpThreading";
    let unflagged = builder(&kernel_crate("unflagged", &SMALL, KERNELS), "80")
        .target_dir(scratch("build-unflagged"));
    let refused = unflagged.rustc_flag(flag).build().unwrap_err();
    assert_has(
        &refused.to_string(),
        &[
            "\"activemask.b32\" is among the convergent forms",
            "-Zmir-enable-passes=-JumpThreading",
        ],
    );
    let ptx = edited_crate(
        "no-check",
        "ptx/build/build.rs",
        "if flags.threads_jumps()",
        "if !flags.threads_jumps()",
    );
    assert!(
        copies("threaded", &ptx, &[flag])
            .iter()
            .any(|copies| copies[..3] != [1; 3])
    );
}

#[test]
fn a_collective_in_a_function_that_is_not_inlined_gets_a_warning() {
    let module = builder(
        &kernel_crate(
            "outlined",
            &SMALL,
            &KERNELS.replace("inline(always)", "inline(never)"),
        ),
        "80",
    )
    .build()
    .unwrap();
    assert_has(
        &module.warnings.concat(),
        &[
            "`outlined::helper` was not inlined",
            "bar.sync, shfl.sync.up.b32",
        ],
    );
    assert_eq!(
        [count(&module, "bar.sync"), count(&module, "call.uni")],
        [1, 2]
    );
}

#[test]
fn a_collective_behind_a_function_pointer_is_an_error() {
    let source = "#[inline(never)] unsafe fn meet() { ptx::bar_sync(0) }
        unsafe fn step(p: *mut u32) { *p += 1; meet(); *p += 1 }
        kernel fn k(p: *mut u32) { core::hint::black_box(step as unsafe fn(*mut u32))(p) }";
    assert_has(
        &crate::build_error("pointed_to", "80", source),
        &[
            "`pointed_to::meet` holds the collective bar.sync",
            "function pointer",
        ],
    );
}

#[test]
fn every_named_collective_stands_between_two_fences_and_is_not_pure() {
    let mut collectives = 0;
    for source in files_in(&root().join("generated/ptx/src/opcodes")).into_values() {
        let source = String::from_utf8(source).unwrap();
        let lines: Vec<&str> = source.lines().map(str::trim).collect();
        for around in lines.windows(3) {
            if around[1].contains("/* collective ") {
                assert_eq!([around[0], around[2]], ["converge();"; 2], "{around:?}");
                assert!(!around[1].contains("pure"), "{around:?}");
                collectives += 1;
            }
        }
    }
    assert!(collectives > 1000, "{collectives}");
}
