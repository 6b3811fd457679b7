//! Two kernels for each function of `ptx::math`: one for its error, and one for its speed.
//!
//! `examples/host/src/bin/math.cu` has the same functions in CUDA C++.

#![no_std]

use core::f32::consts::FRAC_1_SQRT_2;

use ptx::math::Float;
use ptx::{Global, sreg};

/// A function of up to three arguments.
trait Function<T> {
    fn of(x: T, y: T, z: T) -> T;
}

#[inline(always)]
fn thread_index() -> usize {
    sreg::ctaid_x() as usize * sreg::ntid_x() as usize + sreg::tid_x() as usize
}

/// Each thread takes one set of arguments, and writes one result.
#[inline(always)]
unsafe fn apply<F: Function<T>, T: Copy>(arguments: Global<[T; 3]>, results: Global<T>) {
    let index = thread_index();
    unsafe {
        let [x, y, z] = arguments.add(index).read();
        results.add(index).write(F::of(x, y, z));
    }
}

/// Each thread computes the function `count` times, and writes one word that depends on every result.
#[inline(always)]
unsafe fn repeat<F: Function<f32>>(digests: Global<u32>, count: u32, step: f32) {
    let (mut x, mut digest) = (0.25 + sreg::tid_x() as f32 * step, 0);
    ptx::unroll!(
        16,
        for _ in 0..count {
            digest ^= F::of(x, x, step).to_bits();
            x += step;
        }
    );
    unsafe { digests.add(thread_index()).write(digest) };
}

macro_rules! functions {
    ($type:ty: $($apply:ident $(, $repeat:ident)? = |$x:ident, $y:pat_param, $z:pat_param| $value:expr;)*) => {$(
        const _: () = {
            struct This;

            impl Function<$type> for This {
                #[inline(always)]
                fn of($x: $type, $y: $type, $z: $type) -> $type {
                    $value
                }
            }

            #[ptx::kernel]
            unsafe fn $apply(arguments: Global<[$type; 3]>, results: Global<$type>) {
                unsafe { apply::<This, $type>(arguments, results) }
            }
            $(
                #[ptx::kernel]
                unsafe fn $repeat(digests: Global<u32>, count: u32, step: f32) {
                    unsafe { repeat::<This>(digests, count, step) }
                }
            )?
        };
    )*};
}

functions! {
    f32:
    apply_sqrt, repeat_sqrt = |x, _, _| x.sqrt();
    apply_rsqrt, repeat_rsqrt = |x, _, _| x.rsqrt();
    apply_mul_add, repeat_mul_add = |x, y, z| x.mul_add(y, z);
    apply_floor, repeat_floor = |x, _, _| x.floor();
    apply_ceil, repeat_ceil = |x, _, _| x.ceil();
    apply_trunc, repeat_trunc = |x, _, _| x.trunc();
    apply_round, repeat_round = |x, _, _| x.round();
    apply_exp, repeat_exp = |x, _, _| x.exp();
    apply_exp2, repeat_exp2 = |x, _, _| x.exp2();
    apply_ln, repeat_ln = |x, _, _| x.ln();
    apply_log2, repeat_log2 = |x, _, _| x.log2();
    apply_powf, repeat_powf = |x, y, _| x.powf(y);
    apply_sin, repeat_sin = |x, _, _| x.sin();
    apply_cos, repeat_cos = |x, _, _| x.cos();
    apply_tanh, repeat_tanh = |x, _, _| x.tanh();
    apply_erf, repeat_erf = |x, _, _| x.erf();
    apply_gelu, repeat_gelu = |x, _, _| 0.5 * x * (1.0 + (x * FRAC_1_SQRT_2).erf());
}

functions! {
    f64:
    apply_sqrt_f64 = |x, _, _| x.sqrt();
    apply_rsqrt_f64 = |x, _, _| x.rsqrt();
    apply_mul_add_f64 = |x, y, z| x.mul_add(y, z);
    apply_floor_f64 = |x, _, _| x.floor();
    apply_ceil_f64 = |x, _, _| x.ceil();
    apply_trunc_f64 = |x, _, _| x.trunc();
}
