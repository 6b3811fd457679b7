//! `--lineinfo` and `--panic-messages`, and the warnings that name a line.

use std::fs;
use std::process::Command;

use ptxgen_builder::Module;
use regex::Regex;
use tempfile::tempdir;

use crate::support::*;
use crate::{PTXAS, SMALL, body, build, builder, kernel_crate, machine_code, with_dependency};

/// The file and line that nvdisasm gives the first machine instruction of this name.
fn place_in_cubin(cubin: &std::path::Path, instruction: &str) -> String {
    let listing = succeeds(
        Command::new(tool("nvdisasm"))
            .arg("--print-line-info")
            .arg(cubin),
    );
    let (before, _) = listing.split_once(instruction).unwrap();
    let pattern = Regex::new(r#"File "(.*)", line (\d+)"#).unwrap();
    let (_, [file, line]) = pattern.captures_iter(before).last().unwrap().extract();
    format!("{file}:{line}")
}

fn stack_of(module: &Module, kernel: &str) -> u32 {
    let kernels = module.assemble(&PTXAS, module.target).unwrap().kernels;
    kernels.iter().find(|it| it.name == kernel).unwrap().stack
}

#[test]
fn machine_code_has_the_user_s_line_through_wrappers_and_core_in_any_of_the_user_s_crates() {
    // The source of a test's crate starts at line 3.
    let helper = "\n\n\n#[inline] pub unsafe fn grow(x: f32) -> f32 { ptx::math::Float::exp(x) }";
    let source = "kernel fn k(p: ptx::Global<f32>, q: ptx::Global<f32>) {
        let x = q.read();
        p.write(
            traced_helper::grow(x));
    }";
    let helper = kernel_crate("traced_helper", &SMALL, helper);
    let folder = with_dependency(kernel_crate("traced", &SMALL, source), &helper);
    let out = tempdir().unwrap();
    let build = |flags: &[&str]| {
        let mut command = ptxgen_with_tools(out.path());
        command.arg("build").arg(&folder).args(flags);
        command.args([
            "--target=sm_80",
            "--out=k.ptx",
            "--cubin=k.cubin",
            "--target-dir",
        ]);
        succeeds(command.arg(scratch("build-traced")));
        fs::read_to_string(out.path().join("k.ptx")).unwrap()
    };
    let plain = build(&[]);
    assert!(!plain.contains(".loc") && !plain.contains(".file"));
    for flag in ["--lineinfo", "--rustc-flag=-Cdebuginfo=line-tables-only"] {
        build(&[flag]);
        for (instruction, folder, line) in [
            ("LDG", &folder, 4),
            ("STG", &folder, 5),
            ("MUFU.EX2", &helper, 6),
        ] {
            let wanted = format!("{}:{line}", folder.join("src/lib.rs").display());
            assert_eq!(
                place_in_cubin(&out.path().join("k.cubin"), instruction),
                wanted,
                "{flag}"
            );
        }
    }
}

#[test]
fn a_profile_with_debug_gives_lines_from_a_folder_of_any_name() {
    let folder = kernel_crate(
        "debug_profile",
        &SMALL,
        "kernel fn k(p: *mut u32) { *p = 1 }",
    );
    let odd = scratch("crates/naïve \"one\" :2 @[ x");
    fs::create_dir_all(odd.join("src")).unwrap();
    let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
    fs::write(
        odd.join("Cargo.toml"),
        manifest + "[profile.release]\ndebug = true\n",
    )
    .unwrap();
    fs::copy(folder.join("src/lib.rs"), odd.join("src/lib.rs")).unwrap();
    let module = builder(&odd, "80").build().unwrap();
    fs::write(
        odd.join("k.cubin"),
        module.assemble(&PTXAS, module.target).unwrap().cubin,
    )
    .unwrap();
    assert!(place_in_cubin(&odd.join("k.cubin"), "STG").ends_with(":2 @[ x/src/lib.rs:3"));
}

#[test]
fn a_panic_prints_only_when_asked_to_and_a_handler_of_the_crate_s_own_is_reported() {
    let source = "kernel fn k(p: &mut [u32; 4], i: usize) { p[i] = 1 }";
    let printing = |name, source: &str| {
        let builder = builder(&kernel_crate(name, &SMALL, source), "80");
        builder.panic_messages(true).build().unwrap()
    };
    assert!(!build("printed", "80", source).ptx.contains("vprintf"));
    let module = printing("printed", source);
    assert_has(&machine_code(&module), &["vprintf", "BPT.TRAP"]);
    assert!(module.warnings.is_empty() && stack_of(&module, "k") < 1024);

    let handler = "#[panic_handler] fn stop(_: &core::panic::PanicInfo) -> ! { loop {} }";
    let module = printing("not_printed", &format!("{source} {handler}"));
    assert_has(
        &module.warnings.concat(),
        &["`#[panic_handler]` of its own"],
    );
}

const PAIRS: &str = "kernel fn pairs(a: *mut u32, b: *mut u32, x: u32, y: u32, n: u32) {
    for i in 0..n { for (v, p) in [(x, a), (y, b)] { p.write_volatile(v + i) } }
}";

#[test]
fn an_iterator_leaves_local_memory_if_the_crate_has_no_collective_and_else_gets_a_warning() {
    let module = build("iterated", "80", PAIRS);
    assert_eq!((stack_of(&module, "pairs"), module.warnings.len()), (0, 0));

    let module = build(
        "iterated",
        "80",
        &format!("{PAIRS} kernel fn meet() {{ ptx::bar_sync(0) }}"),
    );
    assert!(stack_of(&module, "pairs") > 0);
    assert_has(
        &module.warnings.concat(),
        &["kernel `pairs`", "local memory", "iterated/src/lib.rs:4:"],
    );
}

#[test]
fn the_cures_that_the_warning_names_leave_no_stack() {
    let source = "kernel fn by_reference(a: *mut u32, b: *mut u32, x: u32, y: u32, n: u32) {
            for i in 0..n { for (v, p) in &[(x, a), (y, b)] { p.write_volatile(v + i) } }
            ptx::bar_sync(0)
        }
        kernel fn unrolled(p: *mut [u32; 8]) { let mut a = *p; ptx::unroll!(8, for i in 0..8 { a[i] += a[7 - i]; }); *p = a }";
    let module = build("cured", "80", source);
    assert_eq!(module.warnings, [""; 0]);
    assert_eq!(
        ["by_reference", "unrolled"].map(|it| stack_of(&module, it)),
        [0, 0]
    );
}

#[test]
fn a_table_in_a_parameter_is_read_in_place_unless_the_kernel_changes_or_mixes_it() {
    let source = "#[repr(C)] pub struct P { scale: f32, table: [f32; 256] }
        kernel fn in_place(p: P, o: *mut f32, i: usize) { *o = p.scale * p.table[i % 256] }
        kernel fn changed(mut p: P, o: *mut f32, i: usize) { p.table[3] = *o; *o = p.table[i % 256] }
        kernel fn permuted(mut p: P, o: *mut f32, i: usize) { p.table.swap(1, 2); *o = p.table[i % 256] }
        kernel fn indexed(mut p: P, o: *mut f32, i: usize) { p.table[i / 256 % 256] = p.scale; *o = p.table[i % 256] }
        kernel fn lent(mut p: P, o: *mut f32, i: usize) { core::hint::black_box(&mut p); *o = p.table[i % 256] }
        kernel fn mixed(p: P, q: P, o: *mut f32, i: usize) { *o = p.table[i % 256] + q.table[i % 256] }";
    let module = build("tables", "80", source);
    for kernel in &module.kernels {
        let copies = body(&module.ptx, kernel).contains(".local");
        assert_eq!(copies, kernel != "in_place", "{kernel}");
        assert_eq!(
            module.warnings.concat().contains(&format!("`{kernel}`")),
            copies,
            "{kernel}"
        );
    }
    // The parameters of sm_80 start at 0x160, and the table 4 bytes on.
    assert!(
        Regex::new(r"LDC R\d+, c\[0x0\]\[R\d+\+0x164\]")
            .unwrap()
            .is_match(&machine_code(&module))
    );
}
