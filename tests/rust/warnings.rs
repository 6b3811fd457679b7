//! Kernels that would misbehave, and their twins that must build without a word.

use std::fs;

use crate::support::*;
use crate::{PTXAS, SMALL, build, build_error, builder, kernel_crate};

/// Each warning must hold the parts at its place, and there must be no other warning.
/// These kernels have arrays on the stack on purpose, and `lines.rs` tests the warning of those.
#[track_caller]
fn assert_warnings(warnings: &[String], wanted: &[&[&str]]) {
    let warnings = Vec::from_iter(warnings.iter().filter(|it| !it.starts_with("an array of")));
    assert_eq!(warnings.len(), wanted.len(), "{warnings:#?}");
    warnings
        .iter()
        .zip(wanted)
        .for_each(|(warning, parts)| assert_has(warning, parts));
}

#[test]
fn a_tensor_map_that_is_passed_by_reference_is_followed_through_calls_and_memory() {
    let source = "use ptx::kernel::TensorMap;
        #[inline(never)] unsafe fn fetch(map: *const TensorMap) { ptx::ptx!(\"prefetch.tensormap\", map) }
        kernel fn a_direct(map: TensorMap) { ptx::ptx!(\"cp.async.bulk.prefetch.tensor.2d.L2.global\", &map, [0, 0]) }
        kernel fn b_called(map: TensorMap) { fetch(&map) }
        kernel fn c_stored(a: TensorMap, b: TensorMap, i: usize) { fetch(core::hint::black_box([&a, &b])[i % 2]) }";
    let error = build_error("maps", "90a", source);
    assert_has(
        &error,
        &[
            "kernel `a_direct`",
            "tensor map on its stack",
            "pass `map.address()`",
            "`b_called`",
            "`c_stored`",
        ],
    );
    let source = "use ptx::kernel::TensorMap;
        #[inline(never)] unsafe fn fetch(map: *const TensorMap) { ptx::ptx!(\"prefetch.tensormap\", map) }
        kernel fn by_address(map: TensorMap) { core::hint::black_box(&mut [0u32; 64]); fetch(map.address()) }
        kernel fn in_global_memory(map: &TensorMap) { core::hint::black_box(&mut [0u32; 64]); fetch(map) }";
    assert_warnings(&build("right_maps", "90a", source).warnings, &[]);
}

#[test]
fn an_atomic_on_the_stack_gets_a_warning() {
    let source = "use core::sync::atomic::{AtomicU32, Ordering};
        #[inline(never)] fn count(counter: &AtomicU32) -> u32 { counter.fetch_add(1, Ordering::Relaxed) }
        kernel fn on_the_stack(p: *mut u32) { *p = count(&AtomicU32::new(*p)) }
        kernel fn in_global_memory(counters: &[AtomicU32; 4]) {
            for &index in core::hint::black_box(&[1, 2, 3]) { count(&counters[index]); }
        }";
    assert_warnings(
        &build("stack_atomic", "80", source).warnings,
        &[&["kernel `on_the_stack`", "atomics on local memory"]],
    );
}

#[test]
fn recursion_gets_a_warning_and_its_frames_are_counted() {
    let source = "fn fib(n: u32) -> u32 { if n < 2 { n } else { fib(n - 1) + fib(n - 2) } }
        trait Tree { fn depth(&self) -> u32; }
        impl Tree for u32 { fn depth(&self) -> u32 { *self } }
        impl Tree for &dyn Tree { fn depth(&self) -> u32 { (**self).depth().pow(3) } }
        kernel fn a_direct(p: *mut u32) { *p = fib(*p) }
        kernel fn b_by_pointer(p: *mut u32) {
            let leaf: &dyn Tree = &*p;
            *p = core::hint::black_box(&leaf as &dyn Tree).depth()
        }
        kernel fn c_sorted(p: *mut [u32; 256]) { let mut a = *p; a.sort_unstable(); *p = a }
        kernel fn in_a_panic_only(text: &&str, p: *mut usize) { *p = text[*p..].len() }";
    let module = builder(
        &kernel_crate(
            "recursive",
            &SMALL,
            &format!("#![allow(warnings)] {source}"),
        ),
        "80",
    )
    .build()
    .unwrap();
    let direct: &[&str] = &[
        "kernel `a_direct` is unbounded",
        "`recursive::fib`",
        "CU_LIMIT_STACK_SIZE",
    ];
    assert_warnings(
        &module.warnings,
        &[
            direct,
            &["`b_by_pointer` is unbounded"],
            &["`c_sorted` is unbounded"],
        ],
    );
    let assembly = module.assemble(&PTXAS, module.target).unwrap();
    assert_warnings(&assembly.warnings, &[]);
    let stack = |name: &str| {
        assembly
            .kernels
            .iter()
            .find(|kernel| kernel.name == name)
            .unwrap()
            .stack
    };
    assert!(
        stack("a_direct") > 0 && stack("c_sorted") > 1024,
        "{:?}",
        assembly.kernels
    );
}

#[test]
fn callees_that_pass_the_default_limit_unseen_by_the_driver_get_one_warning() {
    // A value's `fmt` is called by pointer and calls by pointer, so ptxas sees a cycle and counts no callee.
    let source = "use core::{fmt, hint::black_box};
        #[inline(never)] fn with_array<const N: usize>(i: usize) -> u32 { black_box(&mut [0u32; N])[i % N] }
        struct Shown<const N: usize>(usize);
        impl<const N: usize> fmt::Display for Shown<N> {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { write!(f, \"{}.\", with_array::<N>(self.0)) }
        }
        kernel fn a_large(i: usize) { ptx::print!(\"{}\", Shown::<600>(i)) }
        kernel fn b_just_over(i: usize) { ptx::print!(\"{}\", Shown::<160>(i)) }
        kernel fn direct(p: *mut u32) { *p = with_array::<601>(*p as usize) }";
    let module = build("callees", "80", source);
    let assembly = module.assemble(&PTXAS, module.target).unwrap();
    let large: &[&str] = &[
        "callees of the kernel `a_large` enlarge its stack to 2",
        "with_array::<600>",
        "LIMIT",
    ];
    assert_warnings(&module.warnings, &[large]);
    // Only the registers that ptxas saves take this one past the limit.
    assert_warnings(&assembly.warnings, &[&["`b_just_over`"]]);
    let stack = |name: &str| {
        assembly
            .kernels
            .iter()
            .find(|kernel| kernel.name == name)
            .unwrap()
            .stack
    };
    assert!(
        stack("a_large") >= 2400 && stack("direct") >= 2404,
        "{:?}",
        assembly.kernels
    );
}

#[test]
fn a_large_callee_that_ptxas_counts_is_in_the_report_and_gets_no_warning() {
    let source = "use core::hint::black_box;
        fn with_array(i: usize) -> u32 { black_box(&mut [0u32; 600])[i % 600] }
        kernel fn k(p: *mut u32) { *p = black_box(with_array as fn(usize) -> u32)(*p as usize) }";
    let module = build("counted", "80", source);
    let assembly = module.assemble(&PTXAS, module.target).unwrap();
    assert_warnings(&[module.warnings, assembly.warnings].concat(), &[]);
    assert!(
        (2400..2500).contains(&assembly.kernels[0].stack),
        "{:?}",
        assembly.kernels
    );
}

#[test]
fn a_link_section_of_a_variable_is_an_error_even_if_every_read_was_folded() {
    let source =
        "#[unsafe(no_mangle)] #[unsafe(link_section = \".const\")] pub static COEFFICIENTS: [f32; 4] = [0.0; 4];
        #[unsafe(link_section = \".shared\")] static mut TILE: [f32; 4] = [0.0; 4];
        kernel fn reader(p: *mut f32, i: usize) { *p = COEFFICIENTS[i % 4] }
        kernel fn writer(p: *mut f32, i: usize) { TILE[i % 4] = *p; *p = TILE[1] }";
    assert_has(
        &build_error("sections", "80", source),
        &[
            "`link_section = \".const\"` on `COEFFICIENTS` would be ignored",
            "kernel parameter",
            "on `sections::TILE`",
            "of the kernel `writer`.",
            "`ptx::shared!`",
        ],
    );
    let source = "#[inline(never)] #[unsafe(link_section = \".text.hot\")] fn hot(x: u32) -> u32 { x.pow(x) }
        kernel fn k(p: *mut u32) { *p = hot(*p) }";
    assert_warnings(&build("function_section", "80", source).warnings, &[]);
}

#[test]
fn two_dynamic_shared_arrays_are_an_error_only_in_one_kernel() {
    let apart = "ptx::shared! { static KEYS: [u32]; static VALUES: [f32]; }
        kernel fn keys() { KEYS.at(0).write(1) }
        kernel fn values() { VALUES.at(0).write(2.0) }";
    assert_warnings(&build("dynamic_apart", "80", apart).warnings, &[]);
    let both =
        format!("{apart} kernel fn both() {{ KEYS.at(0).write(1); VALUES.at(0).write(2.0) }}");
    assert_has(
        &build_error("dynamic", "80", &both),
        &["kernel `both`", "same address: `KEYS`, `VALUES`"],
    );
}

#[test]
fn formatting_gets_the_warning_of_recursion_only_if_a_value_can_format_its_own_kind() {
    let source = "#![allow(dead_code)] use core::fmt::{self, Display, Formatter};
        struct Down(u32);
        impl Display for Down {
            fn fmt(&self, f: &mut Formatter) -> fmt::Result { if self.0 == 0 { Ok(()) } else { write!(f, \"({})\", Down(self.0 - 1)) } }
        }
        #[derive(Debug)] pub struct List<'a>(u32, Option<&'a List<'a>>);
        struct Wrapped<'a>(&'a dyn Display);
        impl Display for Wrapped<'_> { fn fmt(&self, f: &mut Formatter) -> fmt::Result { write!(f, \"[{}]\", self.0) } }
        #[derive(Debug)] pub struct Point { x: u32, y: Option<i8> }
        #[derive(Debug)] pub struct Wide { a: u8, b: u16, c: u32, d: u64, e: bool, f: i8, g: Point }
        kernel fn a_counted(n: u32) { ptx::println!(\"{}\", Down(n)) }
        kernel fn b_linked(list: &List) { ptx::println!(\"{list:?}\") }
        kernel fn c_wrapped(n: u32) { ptx::println!(\"{}\", Wrapped(core::hint::black_box(&Wrapped(&n)))) }
        kernel fn flat(point: &Point, wide: &Wide) { ptx::println!(\"{point:#?} {wide:?}\"); assert_eq!(point.x, 1) }";
    let mut warnings = build("nested_formatting", "80", source).warnings;
    warnings.retain(|warning| warning.contains("is unbounded"));
    assert_warnings(
        &warnings,
        &[
            &["`a_counted`", "Down as core::fmt::Display>::fmt"],
            &["`b_linked`"],
            &["`c_wrapped`"],
        ],
    );
}

#[test]
fn rustflags_in_a_cargo_config_get_a_warning_unless_they_are_used_or_for_the_host() {
    let source = "#![allow(unexpected_cfgs)] kernel fn k() {} #[cfg(fast)] kernel fn quick() {}";
    let folder = kernel_crate("configured", &SMALL, source);
    fs::create_dir_all(folder.join(".cargo")).unwrap();
    let build = |config: &str, flags: &[&str]| {
        fs::write(folder.join(".cargo/config.toml"), config).unwrap();
        flags
            .iter()
            .fold(builder(&folder, "80"), |builder, flag| {
                builder.rustc_flag(*flag)
            })
            .build()
            .unwrap()
    };
    let tables = [
        "build",
        "target.nvptx64-nvidia-cuda",
        "target.'cfg(target_arch = \"nvptx64\")'",
    ];
    for table in tables {
        let module = build(
            &format!(
                "[{table}]\nrustflags = [\"--cfg\", \"fast\", \"-C\", \"target-cpu=sm_80\", \"-C\", \"no-vectorize-slp\"]"
            ),
            &[],
        );
        let parts = [
            "configured/.cargo/config.toml",
            "the kernels `k`, `quick`: -Cno-vectorize-slp.",
            "`--rustc-flag=-Cno-vectorize-slp`",
        ];
        assert_warnings(&module.warnings, &[&parts]);
        assert!(
            module
                .inputs
                .files
                .contains(&folder.join(".cargo/config.toml"))
        );
    }
    assert_warnings(
        &build(
            "[build]\nrustflags = \"-C no-vectorize-slp\"",
            &["-Cno-vectorize-slp"],
        )
        .warnings,
        &[],
    );
    assert_warnings(
        &build(
            "[target.'cfg(unix)']\nrustflags = \"-C target-cpu=native\"",
            &[],
        )
        .warnings,
        &[],
    );
}

#[test]
fn a_form_that_traps_on_the_target_gets_a_warning_by_either_route() {
    let spelling = "fabric.try_get.async.shared::cta.mbarrier::complete_tx::bytes.mbarrier::report::fabric.relaxed.sys.b128";
    let function = spelling.replace("::", "_").replace('.', "_");
    let source = format!(
        "#![deny(deprecated)]
        kernel fn k(to: ptx::Shared<u8>, barrier: ptx::Shared<u64>) {{
            ptx::{function}(to, 0, 0, 16, barrier);
            ptx::ptx!({spelling:?}, to, 0, 0, 16, barrier);
        }}"
    );
    let folder = scratch("traps");
    succeeds(ptxgen(&folder).args(["emit", "rust", "--out=.", "--opcode=fabric.try_get"]));
    let kernels = kernel_crate("traps", &folder.join("ptx"), &source);
    let build = |target| builder(&kernels, target).ptx(ISA.manual.version).build();
    build("100").unwrap_or_else(|error| panic!("{error}"));
    assert_has(
        &build("120").unwrap_err().to_string(),
        &["it traps on this target", &format!("`{spelling}` traps")],
    );
}

#[test]
fn a_missing_proxy_fence_gets_a_warning_with_both_lines_unless_a_comment_allows_it() {
    let kernel = |name: &str, between: &str| {
        format!(
            "kernel fn {name}(out: *mut u32) {{
                TILE.address().add(ptx::sreg::tid_x() as usize).write(7);
                {between}
                core::arch::asm!(\"cp.async.bulk.global.shared::cta.bulk_group [{{}}], [{{}}], 128;\", in(reg64) out, in(reg32) TILE.address().to_bits());
            }}\n"
        )
    };
    let source =
        "#![feature(asm_experimental_arch)] ptx::shared! { static TILE: [u32; 32], align = 128; }\n"
            .to_owned()
            + &kernel("faulty", "")
            + &kernel("fenced", "core::arch::asm!(\"fence.proxy.async;\");")
            + &kernel("allowed", "// ptxgen: allow(proxy)");
    assert_warnings(
        &build("proxy_fence", "90", &source).warnings,
        &[&[
            "src/lib.rs:7:",
            "src/lib.rs:5:",
            "`fence.proxy.async`",
            "[proxy]",
        ]],
    );
}

#[test]
fn too_much_static_shared_memory_is_named_with_its_cure_where_ptxas_refuses_it() {
    let source = "ptx::shared! { static FULL: [u32; 12288]; }
        kernel fn fits(at: usize) { FULL.at(at).write(1) }
        kernel fn over(at: usize) { FULL.at(at).write(1); ptx::shared_array!([u32; 2]).at(at).write(2) }";
    let module = build("static-shared", "80", source);
    assert_warnings(
        &module.warnings,
        &[&["`over`", "49160 bytes", "dynamic_shared"]],
    );
    assert!(module.assemble(&PTXAS, module.target).is_err());
    module
        .assemble_some(&PTXAS, module.target, &["fits".into()])
        .unwrap();
}
