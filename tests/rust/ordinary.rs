//! What docs/ordinary-rust.md says of the PTX that plain Rust becomes. The GPU suite runs such kernels.

use itertools::Itertools;
use ptxgen_builder::Module;
use ptxgen_ptxas::Arch;

use crate::support::*;
use crate::{
    PTXAS, SMALL, body, build, build_error, builder, kernel_crate, machine_code, with_dependency,
};

const ATOMICS: &str = "use core::sync::atomic::{*, Ordering::*};";

/// The spelling of each atomic and fence in a function.
fn atomics_in<'a>(module: &'a Module, function: &str) -> Vec<&'a str> {
    let words = body(&module.ptx, function).split([' ', '\t', '\n', ';']);
    words
        .filter(|word| {
            ["atom.", "fence.", "membar."]
                .iter()
                .any(|opcode| word.starts_with(opcode))
        })
        .collect()
}

#[test]
fn every_atomic_operation_of_every_width_keeps_its_ordering() {
    let types = [
        "U8", "I8", "U16", "I16", "U32", "I32", "U64", "I64", "Usize",
    ];
    let operations = ["add", "sub", "and", "nand", "or", "xor", "max", "min"]
        .map(|name| format!("fetch_{name}"));
    let operations = operations.iter().map(String::as_str).chain(["swap"]);
    let orderings = ["Acquire", "Release", "AcqRel", "SeqCst"];
    let cases = itertools::iproduct!(types, operations, orderings).collect_vec();
    let kernels = cases.iter().map(|(width, operation, ordering)| {
        let name = format!("k_{width}_{operation}_{ordering}");
        format!(
            "kernel fn {name}(a: &Atomic{width}, b: u64) {{ a.{operation}(b as _, {ordering}); }}"
        )
    });
    let module = build(
        "orderings",
        "80",
        &format!(
            "#![allow(non_snake_case)] {ATOMICS} {}",
            kernels.format("\n")
        ),
    );
    assert_eq!(module.warnings, [""; 0]);
    module.assemble(&PTXAS, module.target).unwrap();
    for (width, operation, ordering) in cases {
        let found = atomics_in(&module, &format!(" k_{width}_{operation}_{ordering}")).join(" ");
        let wanted: &[&str] = match ordering {
            "Acquire" => &["atom.acquire.sys."],
            "Release" => &["atom.release.sys."],
            "AcqRel" => &["atom.acq_rel.sys."],
            _ => &[
                "fence.sc.sys atom.acq_rel.sys.",
                "fence.sc.sys atom.acquire.sys.",
            ],
        };
        assert!(
            wanted.iter().any(|start| found.starts_with(start)),
            "{width} {operation} {ordering}: {found}"
        );
    }
}

#[test]
fn an_ordering_survives_in_a_dependency_and_a_call_and_leaves_other_atomics_alone() {
    let helper = format!(
        "{ATOMICS} #[inline(never)] pub fn unlock(lock: &AtomicU32) {{ lock.fetch_and(0, Release); }}"
    );
    let helper = kernel_crate("lock_helper", &SMALL, &helper);
    let source = format!(
        "{ATOMICS} kernel fn k(lock: &AtomicU32, count: &AtomicU32, wide: &AtomicU64) {{
            lock.swap(1, Acquire);
            count.fetch_add(1, Relaxed);
            wide.swap(1, Relaxed);
            ptx::ptx!(\"atom.exch.b32\", count.as_ptr(), 1);
            lock.swap(0, Release);
            lock_helper::unlock(lock);
        }}"
    );
    let module = builder(
        &with_dependency(kernel_crate("lock", &SMALL, &source), &helper),
        "80",
    )
    .build()
    .unwrap();
    assert_eq!(
        atomics_in(&module, " k").join(" "),
        "atom.acquire.sys.global.exch.b32 atom.relaxed.sys.global.add.u32 atom.relaxed.sys.global.exch.b64 atom.exch.b32 \
         atom.release.sys.global.exch.b32"
    );
    assert_eq!(
        atomics_in(&module, "6unlock"),
        ["atom.release.sys.exch.b32"]
    );
}

#[test]
fn relaxed_atomics_cover_the_system_and_get_no_fence_unless_their_function_has_an_ordered_one_of_their_kind()
 {
    let relaxed =
        "kernel fn k(a: &AtomicU32, b: u32) { a.fetch_add(b, Relaxed); a.fetch_max(b, Relaxed); }";
    let module = build("relaxed", "80", &format!("{ATOMICS} {relaxed}"));
    assert_eq!(
        atomics_in(&module, " k"),
        [
            "atom.relaxed.sys.global.add.u32",
            "atom.relaxed.sys.global.max.u32"
        ]
    );
    assert!(!machine_code(&module).contains("MEMBAR"));

    let mixed = "kernel fn k(a: &AtomicU32, b: &AtomicU32) { a.fetch_add(1, Relaxed); b.fetch_add(1, Release); }";
    let module = build("mixed", "80", &format!("{ATOMICS} {mixed}"));
    assert_eq!(
        atomics_in(&module, " k"),
        ["atom.release.sys.global.add.u32"; 2]
    );
    assert!(machine_code(&module).contains("MEMBAR"));
}

#[test]
fn before_sm_70_an_ordering_is_a_membar() {
    let source = format!(
        "{ATOMICS} kernel fn k(a: &AtomicU32) {{ a.swap(1, Acquire); a.fetch_or(2, Release); }}"
    );
    let module = build("membar", "20", &source);
    assert_eq!(
        atomics_in(&module, " k"),
        [
            "atom.global.exch.b32",
            "membar.sys",
            "membar.sys",
            "atom.global.or.b32"
        ]
    );
    assert!(
        PTXAS
            .run(&module.ptx, Arch::Virtual("75".parse().unwrap()), &[])
            .unwrap()
            .is_success()
    );
}

#[test]
fn a_remainder_of_floats_calls_the_exact_function_unless_its_divisor_is_a_power_of_two_from_one() {
    let called = [
        "a % b",
        "-a % -b",
        "a % 3.0",
        "a % 0.5",
        "a % -0.25",
        "1.0 % b",
        "a % 0.0",
        "a.abs() % b.abs()",
    ];
    let direct = ["a % 1.0", "a % 2.0", "a % -1024.0"];
    let cases = itertools::iproduct!(["f32", "f64"], called.iter().chain(&direct))
        .enumerate()
        .collect_vec();
    let kernels = cases.iter().map(|(index, (float, expression))| {
        format!(
            "kernel fn k{index}(p: *mut {float}, a: {float}, b: {float}) {{ *p = {expression}; }}"
        )
    });
    let folder = kernel_crate(
        "remainders",
        &SMALL,
        &format!("#![allow(unused)] {}", kernels.format("\n")),
    );
    for profile in ["release", "dev"] {
        let module = builder(&folder, "80").profile(profile).build().unwrap();
        assert_eq!(module.warnings, [""; 0]);
        assert!(
            PTXAS
                .run(&module.ptx, Arch::Virtual(module.target), &[])
                .unwrap()
                .is_success()
        );
        for (index, (float, expression)) in &cases {
            let body = body(&module.ptx, &format!(" k{index}"));
            let is_called = body.contains(&format!("ptxgen_remainder_{float}"));
            assert_eq!(is_called, called.contains(expression), "{body}");
            assert!(!body.contains("selp"), "{body}");
            assert!(!is_called || !body.contains("fma"), "{body}");
        }
    }
    assert!(
        !build("no_remainder", "80", "kernel fn k() {}")
            .ptx
            .contains("ptxgen_remainder")
    );
}

#[test]
fn a_remainder_that_cannot_be_replaced_is_an_error_with_a_replacement_that_builds() {
    let kernel = |expression: &str| format!("kernel fn wrap(p: *mut f32) {{ *p = {expression}; }}");
    let error = build_error("infinite_divisor", "80", &kernel("*p % f32::INFINITY"));
    assert_has(
        &error,
        &[
            "in `wrap`: `%` on floats would be inexact",
            "`ptx::math::remainder_f32`",
        ],
    );
    let module = build(
        "replacement",
        "80",
        &kernel("ptx::math::remainder_f32(*p, *p.add(1))"),
    );
    assert!(module.warnings.is_empty() && module.ptx.contains("rem.u64"));
}

#[test]
fn a_remainder_builds_when_its_quotient_is_used_again_or_its_result_is_not_used() {
    let source = "#![feature(core_float_math)]
        kernel fn quotient(p: *mut f32, y: f32) { *p = core::f32::math::div_euclid(*p, y) }
        kernel fn unused(x: f32, y: f32) { let _remainder = x % y; }";
    let folder = kernel_crate("shared_quotient", &SMALL, source);
    for profile in ["release", "dev"] {
        let module = builder(&folder, "80").profile(profile).build().unwrap();
        assert_eq!(module.ptx.matches("), ptxgen_remainder_f32,").count(), 1);
    }
}

#[test]
fn the_selections_that_stay_beside_a_remainder_are_the_program_s_own() {
    let cases = [
        (
            "let wrapped = x.abs() % (1u32 << n) as f32; *q = wrapped; if y.is_infinite() { x.abs() } else { wrapped }",
            1,
        ),
        ("if y.is_infinite() { x } else { x % y }", 1),
        ("*q = y % x; if y.is_infinite() { x } else { x % y }", 1),
        ("*q = x % y; if y.is_infinite() { x } else { x % y }", 1),
        ("if x.is_infinite() { x } else { x % y }", 1),
        ("*q = y.is_infinite() as u8 as f32 * 3.0; x % y", 1),
    ];
    let kernels = cases.iter().enumerate().map(|(index, (code, _))| {
        format!("kernel fn k{index}(p: *mut f32, q: *mut f32, x: f32, y: f32, n: u32) {{ *p = {{ {code} }}; }}")
    });
    let source = format!("#![allow(unused)] {}", kernels.format("\n"));
    let module = build("selections", "80", &source);
    for (index, (_, selections)) in cases.iter().enumerate() {
        let body = body(&module.ptx, &format!(" k{index}"));
        assert_eq!(body.matches("selp").count(), *selections, "{body}");
    }
}

#[test]
fn a_choice_between_a_float_and_zero_is_min_or_max_only_where_that_gives_the_same_zero() {
    let source = "kernel fn below(p: *mut f32, q: *mut f64) { *p = if *p < 0.0 { *p } else { 0.0 }; *q = if *q < 0.0 { *q } else { 0.0 } }
        kernel fn above(p: *mut f32) { *p = if *p > 0.0 { *p } else { 0.0 } }
        kernel fn joined(p: *mut f32, y: f32) { *p = (if *p < 0.0 { *p } else { 0.0 }).min(y) }
        kernel fn method(p: *mut f32) { *p = (*p).min(0.0) }
        kernel fn both(p: &mut [f32; 3], x: f32, y: f32, z: f32) {
            let is_kept = x >= 0.0;
            p[0] = if is_kept { x } else { 0.0 };
            p[1] = if is_kept { y } else { 2.0 };
            p[2] = if z > 0.0 { z } else { 0.0 };
        }";
    // From this target and version on, LLVM joins two `min`s in one instruction.
    let builder = builder(&kernel_crate("zeros", &SMALL, source), "100");
    let module = builder.ptx("8.8".parse().unwrap()).build().unwrap();
    module.assemble(&PTXAS, module.target).unwrap();
    let below = body(&module.ptx, " below");
    assert!(!below.contains("min."), "{below}");
    assert_has(below, &["setp.lt.f32", "setp.lt.f64"]);
    assert_has(body(&module.ptx, " above"), &["max.f32"]);
    assert_has(body(&module.ptx, " method"), &["min.f32"]);
    assert_has(
        body(&module.ptx, " joined"),
        &["min.f32 ptxgen_x", "setp.lt.f32"],
    );
    let both = body(&module.ptx, " both");
    assert_has(both, &["setp.ge.f32 ptxgen_p"]);
    assert_eq!(both.matches("max.f32").count(), 1, "{both}");
}

#[test]
fn a_change_of_sign_keeps_the_other_bits_and_costs_nothing_in_arithmetic() {
    let source =
        "kernel fn stored(p: *mut f32, q: *mut u64) { *p = -(*p).abs(); *q = (-f64::from_bits(*q)).to_bits(); }
        kernel fn summed(p: *mut f32) { *p = (*p).abs() + *p.add(1); }";
    let module = build("signs", "80", source);
    let stored = body(&module.ptx, " stored");
    assert!(
        !stored.contains("neg.f") && !stored.contains("abs.f"),
        "{stored}"
    );
    assert_has(stored, &["and.b32", "0x7fffffff", "xor.b32", "0x80000000"]);
    let code = machine_code(&module);
    assert!(
        code.lines()
            .any(|line| line.contains("FADD") && line.contains("|R")),
        "{code}"
    );
}

#[test]
fn every_shared_array_has_a_symbol_of_its_own_across_modules_macros_and_crates() {
    let arrays = "macro_rules! arrays { ($($module:ident)*) => {$(
            pub mod $module { ptx::shared! { pub static TILE: [u32; 32]; } }
        )*} }
        arrays!(a b);";
    let helper = kernel_crate("tile_helper", &SMALL, arrays);
    let source = format!(
        "{arrays} kernel fn k(out: *mut [u32; 6]) {{
            let in_a_block = {{ ptx::shared! {{ static TILE: [u32; 32]; }} TILE.address() }};
            let not_ascii = {{ ptx::shared! {{ static FLÄCHE: [u32; 32]; }} FLÄCHE.address() }};
            let all = [a::TILE.address(), b::TILE.address(), tile_helper::a::TILE.address(),
                       tile_helper::b::TILE.address(), in_a_block, not_ascii];
            all.iter().for_each(|array| array.write(1));
            *out = all.map(|array| array.read());
        }}"
    );
    let module = builder(
        &with_dependency(kernel_crate("tiles", &SMALL, &source), &helper),
        "80",
    )
    .build()
    .unwrap();
    assert_eq!(
        module.assemble(&PTXAS, module.target).unwrap().kernels[0].shared,
        6 * 128
    );
}

#[test]
fn what_is_slow_has_the_code_that_the_page_names() {
    let source = "kernel fn product(p: *mut f32) { *p = *p * *p.add(1) + *p.add(2); }
        kernel fn wide(p: *mut u128) { *p /= *p.add(1) | 1; }
        kernel fn narrow(a: &core::sync::atomic::AtomicU8) { a.fetch_add(1, core::sync::atomic::Ordering::Relaxed); }
        kernel fn indexed(p: *mut [u32; 256], i: usize) { let mut a = *p; a[i % 256] += 1; (*p)[0] = a[i / 256 % 256]; }";
    let module = build("slow", "80", source);
    assert_has(body(&module.ptx, " product"), &["mul.rn.f32", "add.rn.f32"]);
    assert_has(body(&module.ptx, " wide"), &["bra"]);
    assert_has(body(&module.ptx, " narrow"), &["cas.b32", "bra"]);
    let kernels = module.assemble(&PTXAS, module.target).unwrap().kernels;
    assert_eq!(
        kernels
            .iter()
            .find(|kernel| kernel.name == "indexed")
            .unwrap()
            .stack,
        1024
    );
}

#[test]
fn a_slice_is_one_parameter_a_unit_is_none_and_an_exported_static_mut_is_read() {
    let source = "#[unsafe(no_mangle)] pub static mut SCALE: f32 = 0.0;
        kernel fn k(values: &mut [f32], _: ()) { values[0] = SCALE; }";
    let module = build("parameters", "80", source);
    assert_has(
        body(&module.ptx, " k"),
        &[".param .align 8 .b8 k_param_0[16] )", "[SCALE]"],
    );
    assert_has(
        &module.warnings.concat(),
        &[
            "`[f32]`, which is not FFI-safe",
            "`()`, which is not FFI-safe",
        ],
    );
}

#[test]
fn what_llvm_or_rustc_has_no_code_for_is_named_with_its_cure() {
    let source = "#![feature(core_intrinsics)]
        kernel fn grow(p: *mut f32) { *p = core::intrinsics::expf32(*p) }
        #[inline(never)] fn turn(x: f64) -> f64 { core::intrinsics::sinf64(x) }
        kernel fn wave(p: *mut f64) { *p = turn(*p) }
        kernel fn widen(p: *mut u128, x: f32) { *p = x as u128 }
        kernel fn order() { core::sync::atomic::compiler_fence(core::sync::atomic::Ordering::SeqCst) }";
    // The second build finds what the first left.
    for _ in 0..2 {
        assert_has(
            &build_error("unselectable", "80", source),
            &[
                "`grow` computes `exp` of an f32",
                "use the `libm` crate",
                "`unselectable::turn` computes `sin` of an f64",
                "`widen` casts an f32 to a 128-bit integer",
                "`order` calls `compiler_fence`",
            ],
        );
    }
    let source = "#[repr(C, align(32))] pub struct Row([u32; 8]); kernel fn k(row: Row, p: *mut u32) { *p = row.0[1] }";
    assert_has(
        &build_error("overaligned", "80", source),
        &["aligned to more than 16 bytes"],
    );
    assert_has(
        &build_error(
            "no_math",
            "80",
            "kernel fn k(p: *mut f32) { *p = (*p).exp() }",
        ),
        &["no method named `exp`"],
    );
}
