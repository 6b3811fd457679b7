//! A collective between two branches on one condition must stay one statement.

use std::fs;
use std::path::Path;

use crate::support::*;
use crate::{SMALL, builder, count, kernel_crate};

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
}";

/// For release, incremental and debug builds: how often each collective stands in the module.
fn copies(name: &str, ptx: &Path, flags: &[&str]) -> [[usize; 3]; 3] {
    let folder = kernel_crate(name, ptx, KERNELS);
    [("release", "0"), ("release", "1"), ("dev", "1")].map(|(profile, incremental)| {
        let builder = builder(&folder, "80")
            .profile(profile)
            .env("CARGO_INCREMENTAL", incremental)
            .target_dir(scratch(&format!("build-{name}")));
        let module = flags.iter().fold(builder, |builder, flag| builder.rustc_flag(*flag)).build().unwrap();
        ["/* collective activemask", "/* collective bar.sync", "/* collective shfl"]
            .map(|mark| module.ptx.matches(mark).count())
    })
}

/// A copy of the small crate, with some text of one file replaced.
fn weakened(name: &str, file: &str, text: &str, replacement: &str) -> std::path::PathBuf {
    let folder = scratch(name);
    for (path, contents) in files_in(SMALL.parent().unwrap()) {
        let contents = String::from_utf8(contents).unwrap();
        assert!(path != file || contents.contains(text));
        fs::create_dir_all(folder.join(&path).parent().unwrap()).unwrap();
        fs::write(folder.join(&path), if path == file { contents.replace(text, replacement) } else { contents })
            .unwrap();
    }
    folder.join("ptx")
}

#[test]
fn no_build_copies_a_collective() {
    assert_eq!(copies("protected", &SMALL, &[]), [[1; 3]; 3]);
}

#[test]
fn without_the_intrinsic_llvm_copies_it() {
    let ptx = weakened("no-intrinsic", "ptx/src/private.rs", "        activemask();", "");
    assert!(copies("unfenced", &ptx, &[])[0][0] > 1);
}

#[test]
fn without_the_flag_rustc_copies_it_and_so_the_crate_refuses() {
    let flag = "-Zmir-enable-passes=+JumpThreading";
    let refused = builder(&kernel_crate("unflagged", &SMALL, KERNELS), "86").rustc_flag(flag).build().unwrap_err();
    assert_has(
        &refused.to_string(),
        &["activemask.b32 is among the convergent forms", "-Zmir-enable-passes=-JumpThreading"],
    );
    let ptx = weakened("no-check", "ptx/build/build.rs", "if flags.threads_jumps()", "if !flags.threads_jumps()");
    assert!(copies("threaded", &ptx, &[flag]).iter().flatten().any(|&copies| copies > 1));
}

#[test]
fn a_collective_in_a_function_that_is_not_inlined_gets_a_warning() {
    let module = builder(&kernel_crate("outlined", &SMALL, &KERNELS.replace("inline(always)", "inline(never)")), "80")
        .build()
        .unwrap();
    assert_has(&module.warnings.concat(), &["`outlined::helper` was not inlined", "bar.sync, shfl.sync.up.b32"]);
    assert_eq!(count(&module, "bar.sync"), 1);
}
