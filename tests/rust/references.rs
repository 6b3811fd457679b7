//! Memory that threads share through references. The GPU suite runs such kernels.

use crate::support::*;
use crate::{SMALL, body, build, builder, kernel_crate};

const KERNELS: &str = "
    #[ptx::kernel] unsafe fn exclusive(words: &mut [u32; 2]) { words[0] = 1; ptx::bar_sync(0); words[0] = words[1]; }
    #[ptx::kernel] unsafe fn leaving(status: &mut u32, n: u32) { *status = 1; if n == 0 { ptx::ptx!(\"exit\"); } *status = 2; }
    #[ptx::kernel] unsafe fn shared(word: &u32, out: *mut u32) { let first = *word; ptx::bar_sync(0); *out = first ^ *word; }
    #[inline(always)] unsafe fn in_a_loop(word: &u32) -> u32 { let mut sum = 0; for _ in 0..2 { ptx::bar_sync(0); sum ^= *word; } sum }
    #[ptx::kernel] unsafe fn helped(word: *mut u32) { *word = in_a_loop(&*word) }";

fn accesses(ptx: &str) -> [usize; 4] {
    [
        ("exclusive", "st.global"),
        ("leaving", "st.global"),
        ("shared", "ld.global.b32"),
        ("helped", "ld.global.b32"),
    ]
    .map(|(kernel, access)| body(ptx, &format!(" {kernel}")).matches(access).count())
}

#[test]
fn no_access_through_a_reference_is_dropped_across_a_barrier_or_an_exit() {
    assert_eq!(accesses(&build("references", "80", KERNELS).ptx), [2; 4]);
}

#[test]
fn each_protection_is_needed() {
    let folder = kernel_crate("unprotected_references", &SMALL, KERNELS);
    let with = |flag: &str| {
        let builder = builder(&folder, "80").target_dir(scratch("build-unprotected"));
        accesses(&builder.rustc_flag(flag).build().unwrap().ptx)
    };
    assert!(with("-Cllvm-args=-enable-noalias-to-md-conversion=true")[3] < 2);

    let by_hand = "kernel fn exclusive(words: &mut [u32; 2]) { words[0] = 1; ptx::bar_sync(0); words[0] = words[1]; }
        kernel fn shared(word: &u32, out: *mut u32) { let first = *word; ptx::bar_sync(0); *out = first.pow(*word) }";
    let folder = kernel_crate("unprotected_parameters", &SMALL, by_hand);
    let stores = |flag: &str| {
        let builder = builder(&folder, "80").target_dir(scratch("build-unprotected"));
        let ptx = builder.rustc_flag(flag).build().unwrap().ptx;
        let shared = body(&ptx, " shared");
        assert_eq!(
            ["ld.global", "ld.global.nc"].map(|it| shared.matches(it).count()),
            [1, 1]
        );
        body(&ptx, " exclusive").matches("st.global").count()
    };
    assert_eq!(["--cfg=same", "-Zmutable-noalias=yes"].map(stores), [2, 1]);
}

#[test]
fn a_reference_parameter_can_be_written_in_any_way() {
    let source = "#[repr(C)] pub struct Pair(u32, u32);
        macro_rules! typed { ($type:ty) => { #[ptx::kernel] unsafe fn in_a_macro(a: $type, out: *mut u32) { *out = *a } } }
        typed!(&u32);
        #[ptx::kernel] unsafe fn ways<'a>(&Pair(a, _): &'a Pair, &self::Pair(_, b):&Pair, #[cfg(false)] gone: &u8,
                mut c: Option<&u32>, _: &u8, out: &mut u32,) where 'a: 'a {
            #![allow(unused_variables)]
            let unused = 0;
            *out = a + b + c.take().copied().unwrap_or(0);
        }
        #[ptx::kernel(instance = <u32>)] unsafe fn generic<T: Copy>(from: &T, to: &mut T) { *to = *from }";
    let module = build("reference_parameters", "80", source);
    assert_eq!(module.warnings, [""; 0]);
    assert_eq!(module.kernels, ["in_a_macro", "instance", "ways"]);
    assert!(!module.ptx.contains(".nc."), "{}", module.ptx);
    assert_eq!(body(&module.ptx, " ways").matches(".param .u64").count(), 5);
}
