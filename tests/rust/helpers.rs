//! The hand-written layer of the `ptx` crate, against ptxas and nvdisasm. The GPU suite runs it.

use std::fs;
use std::process::Command;

use crate::support::*;
use crate::{PTXAS, body, build, build_error, builder, count, kernel_crate, machine_code};

#[test]
fn a_generic_kernel_has_an_entry_and_a_shared_array_for_each_instance() {
    let source = "use ptx::Global;
        #[ptx::kernel(small = <u8, 3>, large = <Option<(f64, u8)>, { 4 * 8 }>,)]
        pub unsafe fn reverse<T: Copy + Into<T>, const N: usize>(mut values: Global<T>, _: u32) where T: Sized {
            let (tile, thread) = (ptx::shared_array!([T; N]), ptx::sreg::tid_x() as usize);
            values = values.add(thread);
            tile.address().add(thread).write(values.read());
            ptx::bar_sync(0);
            values.write(tile.address().add(N - 1 - thread).read());
        }";
    for profile in ["release", "dev"] {
        let folder = kernel_crate("generic", &crate::SMALL, source);
        let module = builder(&folder, "80").profile(profile).build().unwrap();
        let kernels = module.assemble(&PTXAS, module.target).unwrap().kernels;
        let shared = kernels.iter().map(|it| (it.name.as_str(), it.shared));
        assert_eq!(Vec::from_iter(shared), [("large", 32 * 24), ("small", 3)]);
        assert!(profile == "dev" || !machine_code(&module).contains(" CALL"));
    }
}

#[test]
fn a_dependency_can_have_a_kernel_with_no_feature_of_its_own() {
    let kernel = "/// Clears it.\n#[ptx::kernel] pub(crate) unsafe fn clear<'a>(value: &'a mut u32) { *value = 0 }";
    let library = kernel_crate("kernel_library", &crate::SMALL, kernel);
    let user = kernel_crate("kernel_user", &crate::SMALL, "pub use kernel_library;");
    let module = builder(&crate::with_dependency(user, &library), "80")
        .build()
        .unwrap();
    assert_eq!(
        (module.kernels, module.warnings),
        (vec!["clear".to_owned()], vec![])
    );
}

#[test]
fn a_misused_kernel_attribute_says_what_to_write() {
    let source = "#[ptx::kernel] fn safe() {}
        #[ptx::kernel] unsafe fn returns() -> u32 { 0 }
        #[ptx::kernel] unsafe fn generic<T>() {}
        #[ptx::kernel(one = <u8, u8>)] unsafe fn miscounted<T>() {}
        #[ptx::kernel] unsafe fn looped(p: &[u32]) { ptx::unroll!(0, for _ in 0..4 {}); ptx::unroll!(2, for _ in p.iter() {}) }
        #[ptx::kernel] unsafe fn double(p: *mut f64) { *p = ptx::math::Float::exp(*p) }";
    assert_has(
        &build_error("misused", "80", source),
        &[
            "goes on a plain `unsafe fn`",
            "a kernel returns nothing",
            "must name its instances",
            "1 generic argument(s)",
            "a plain number from 1",
            "takes a range",
            "use the `libm` crate",
        ],
    );
}

#[test]
fn a_value_moves_in_accesses_as_wide_as_its_alignment() {
    let source = "use ptx::Global;
        #[derive(Clone, Copy)] #[repr(C, align(16))] pub struct Sixteen([f32; 4]);
        #[derive(Clone, Copy)] #[repr(C, align(32))] pub struct ThirtyTwo(u8, [f64; 3]);
        #[ptx::kernel(a = <Sixteen>, b = <ThirtyTwo>, c = <[f64; 3]>)]
        unsafe fn copy<T: Copy>(from: Global<T>, to: Global<T>) {
            let (tile, thread) = (ptx::shared_array!([T; 32]).address(), ptx::sreg::tid_x() as usize);
            tile.add(thread).write(from.add(thread).read());
            ptx::bar_sync(0);
            to.add(thread).write(tile.add(thread ^ 1).read());
        }";
    let code = machine_code(&build("vectors", "80", source));
    for access in ["LDG.E", "STG.E", "LDS", "STS"] {
        let counts =
            [".128", ".64", ""].map(|width| code.matches(&format!(" {access}{width}")).count());
        assert_eq!(counts, [3, 3, 6], "{access}");
    }
    let module = builder(&kernel_crate("vectors", &crate::SMALL, source), "100");
    let module = module.ptx("8.8".parse().unwrap()).build().unwrap();
    assert_eq!(machine_code(&module).matches(".256").count(), 2);
}

#[test]
fn every_atomic_operation_assembles_with_its_scope_and_its_ordering() {
    let source = "use ptx::atomic::{Ordering::{self, *}, Scope};
        macro_rules! every { ($p:ident $scope:ident $order:ident: $($integer:ty),*; $($float:ty),*) => {
            $(let cell = $p.cast::<$integer>().atomic($scope);
              cell.store(cell.swap(cell.load($order), $order), $order);
              cell.fetch_add(1, $order); cell.fetch_sub(1, $order); cell.fetch_min(1, $order); cell.fetch_max(1, $order);
              cell.fetch_and(1, $order); cell.fetch_or(1, $order); cell.fetch_xor(1, $order);
              let _ = cell.compare_exchange(1, 2, $order);)*
            $(let cell = $p.cast::<$float>().atomic($scope);
              cell.store(cell.swap(cell.fetch_add(cell.load($order), $order), $order), $order);)*
        } }
        kernel fn any(global: ptx::Global, shared: ptx::Shared, scope: &Scope, order: &Ordering) {
            let (scope, order) = (*scope, *order);
            every!(global scope order: u32, i32, u64, i64; f32, f64);
            every!(shared scope order: u32, i32, u64, i64; f32, f64);
        }
        kernel fn fixed(p: ptx::Global<i32>) {
            p.atomic(Scope::Block).fetch_min(1, Acquire);
            p.atomic(Scope::Cluster).fetch_or(1, Release);
            p.atomic(Scope::Device).fetch_add(1, Relaxed);
            p.atomic(Scope::System).swap(1, SeqCst);
        }";
    for (target, cluster) in [("80", "cta"), ("90a", "cluster")] {
        let module = build("scoped", target, source);
        module.assemble(&PTXAS, module.target).unwrap();
        let words = body(&module.ptx, "fixed").split_whitespace();
        let spellings = words.filter(|word| word.starts_with("atom") || word.starts_with("fence"));
        assert_eq!(
            Vec::from_iter(spellings),
            [
                "atom.acquire.cta.global.min.s32",
                &format!("atom.release.{cluster}.global.or.b32"),
                "atom.relaxed.gpu.global.add.s32",
                "fence.sc.sys;",
                "atom.acq_rel.sys.global.exch.b32"
            ]
        );
    }
}

#[test]
fn a_shuffle_takes_one_instruction_for_every_four_bytes() {
    let source = "kernel fn k(p: *mut (f64, u8), q: *mut [u8; 3]) {
        *p = ptx::warp::shuffle_down(*p, 1, ptx::warp::ALL);
        *q = ptx::warp::shuffle_xor(*q, 2, ptx::warp::ALL);
    }";
    let module = build("shuffles", "80", source);
    let counts = ["shfl.sync.down", "shfl.sync.bfly"].map(|it| count(&module, it));
    assert_eq!(counts, [4, 1]);
    assert_eq!(
        module.assemble(&PTXAS, module.target).unwrap().kernels[0].stack,
        0
    );
}

#[test]
fn a_constant_is_visible_to_the_host_and_its_reads_are_not_folded() {
    let source = "ptx::constant! { static COEFFICIENTS: [f32; 4]; pub static SCALE: f64; }
        kernel fn k(p: *mut f64, i: usize) { *p = COEFFICIENTS.at(i % 4).read() as f64 * SCALE.address().read() }";
    let module = build("constants", "80", source);
    assert_has(
        &module.ptx,
        &[
            ".visible .const .align 4 .b8 COEFFICIENTS[16];",
            ".align 8 .b8 SCALE[8];",
        ],
    );
    assert_has(&machine_code(&module), &["LDC", "c[0x3]"]);
}

#[test]
fn half_operators_use_the_instructions_that_the_target_has() {
    let source = "kernel fn k(p: *mut ptx::Bf16x2, q: *mut ptx::F16) { *p *= *p.add(1); *q -= ptx::F16::from_f32((*p).to_f32()[1]) }";
    for (target, has_bf16) in [("75", 0), ("90a", 1)] {
        let module = build("halves", target, source);
        module.assemble(&PTXAS, module.target).unwrap();
        assert_eq!(
            ["mul.rn.bf16x2", "sub.rn.f16"].map(|it| count(&module, it)),
            [has_bf16, 1]
        );
    }
}

#[test]
fn a_loop_has_as_many_copies_in_the_machine_code_as_unroll_asks_for() {
    // A loop with no fixed end has one more copy, for the iterations that are left.
    for (factor, range, copies) in [
        ("1", "0..64", 1),
        ("4", "0..64", 4),
        ("3", "0..n", 4),
        ("2 * 4", "(1..n).step_by(3)", 9),
        ("1", "0..n", 1),
    ] {
        let source = format!(
            "kernel fn k(p: *mut f32, n: usize) {{ ptx::unroll!({factor}, for i in {range} {{ *p.add(i) = ptx::ptx!(\"ex2.approx.ftz.f32\", *p.add(i)); }}) }}"
        );
        let code = machine_code(&build("unrolled", "80", &source));
        assert_eq!(
            code.matches("MUFU.EX2").count(),
            copies,
            "{factor}, {range}"
        );
    }
}

#[test]
fn an_unrolled_body_declares_each_of_its_arrays_once_and_is_still_copied() {
    let arrays = [
        "ptx::shared_array!([f32; 8]).address()",
        "hidden!()",
        "{ ptx::shared! { static TILE: [f32; 8]; } TILE.address() }",
        "array_for(|| ())",
        "array_for(move || ())",
    ];
    let kernels = arrays.iter().enumerate().map(|(index, array)| {
        format!(
            "kernel fn k{index}(p: *mut f32, n: usize) {{ ptx::unroll!(4, for i in 0..n {{
                let slot = {array}.add(i % 8);
                slot.write(ptx::ptx!(\"ex2.approx.ftz.f32\", slot.read()));
                *p.add(i) = slot.read();
            }}) }}"
        )
    });
    let source = format!(
        "macro_rules! hidden {{ () => {{ ptx::shared_array!([f32; 8]).address() }} }}
        fn array_for(_: impl Fn()) -> ptx::Shared<f32> {{ hidden!() }} {}",
        String::from_iter(kernels)
    );
    let module = build("unrolled_arrays", "80", &source);
    for kernel in module.assemble(&PTXAS, module.target).unwrap().kernels {
        let copies = body(&module.ptx, &kernel.name).matches("ex2").count();
        assert_eq!((kernel.shared, copies), (32, 5), "{}", kernel.name);
    }
}

#[test]
fn a_product_can_be_generic_over_its_shape_and_its_types() {
    let source = "use ptx::matrix::*; use ptx::{Bf16, E4m3, F16, Tf32};
        #[ptx::kernel(a = <Shape<16, 8, 16>, Bf16, f32>, b = <Shape<16, 8, 32>, i8, i32>, c = <Shape<8, 8, 4>, f64, f64>)]
        unsafe fn warp<S: Mma<T, T, C>, T, C: Sum>(words: &[u32; 8], out: *mut u8) {
            let (a, b) = (S::A::from_words(|i| words[i]), S::B::from_words(|i| words[7 - i]));
            *out.cast() = S::mma(a, b, S::C::ZERO);
        }
        #[ptx::kernel(d = <Shape<64, 24, 32>, E4m3, F16>, e = <Shape<64, 8, 8>, Tf32, f32>)]
        unsafe fn group<S: Wgmma<T, T, D>, T, D: Sum>(a: u64, out: *mut u8) {
            let mut sums = S::Accumulator::zeroed();
            ptx::wgmma_fence_sync_aligned();
            S::wgmma(&mut sums, a, a, false);
            S::wgmma_areg(&mut sums, S::A::ZERO, a, true);
            ptx::wgmma_commit_group_sync_aligned();
            *out.cast() = sums.wait::<0>();
        }
        kernel fn f(a: u64) { <Shape<64, 16, 16> as WgmmaTransposed<F16, F16, f32>>::wgmma_transposed::<0, 1>(&mut Accumulate::zeroed(), a, a, true) }";
    let folder = crate::crate_with_features(
        "products",
        &root().join("generated/ptx"),
        &["mma", "wgmma"],
        source,
    );
    let for_target = |target| {
        builder(&folder, target)
            .target_dir(scratch("build-products"))
            .build()
    };
    let module = for_target("90a").unwrap();
    assert_has(
        &machine_code(&module),
        &[
            "HMMA.16816.F32.BF16",
            "IMMA.16832.S8.S8",
            "DMMA.8x8x4",
            "QGMMA.64x24x32.F16.E4M3.E4M3",
            "HGMMA.64x8x8.F32.TF32",
        ],
    );
    assert_has(
        body(&module.ptx, " f"),
        &["m64n16k16.f32.f16.f16", "1, 1, 0, 1;"],
    );
    let error = for_target("75").unwrap_err().to_string();
    assert_has(
        &error,
        &["this build has no `mma` of `ptx::matrix::Shape<16, 8, 16>`"],
    );
}

#[test]
fn the_coefficients_are_those_that_the_fitting_script_gives() {
    let fitted = succeeds(Command::new("python3").arg(root().join("scripts/fit-math.py")));
    let committed = fs::read_to_string(root().join("runtime/sources/ptx/src/math/constants.rs"));
    assert_eq!(fitted, committed.unwrap());
}
