//! The functions on the host, against `std` in `f64`. Only a GPU can measure its own approximations.

extern crate std;

use std::vec::Vec;

use super::Float;

unsafe extern "C" {
    safe fn erf(x: f64) -> f64;
}

fn special_values() -> Vec<f32> {
    let magnitudes = [0.0, 1e-45, 0.5, 1.0, 2.0, 2.5, 3.0, 16_777_215.0, 1e30];
    let extremes = [f32::MIN_POSITIVE, f32::MAX, f32::INFINITY, f32::NAN];
    let both_signs = magnitudes.into_iter().chain(extremes).flat_map(|x| [x, -x]);
    both_signs.chain([0.5f32.next_down()]).collect()
}

#[track_caller]
fn assert_within(ulp: u32, got: f32, exact: f64, inputs: &[f32]) {
    let wanted = exact as f32;
    let is_right = if wanted.is_nan() {
        got.is_nan()
    } else {
        !got.is_nan() && got.to_bits().abs_diff(wanted.to_bits()) <= ulp
    };
    assert!(is_right, "{inputs:?} gives {got:e}, and not {wanted:e}");
}

macro_rules! within {
    ($($method:ident: $ulp:literal of $exact:expr,)*) => {
        mod is_within_its_bound {
            use super::*;
            $(
                #[test]
                fn $method() {
                    let spread = (0..=u32::MAX).step_by(4099).map(f32::from_bits);
                    for x in spread.chain(special_values()) {
                        assert_within($ulp, Float::$method(x), $exact(f64::from(x)), &[x]);
                    }
                }
            )*
        }
    };
}

within! {
    round: 0 of f64::round,
    exp: 2 of f64::exp,
    ln: 1 of f64::ln,
    log2: 1 of f64::log2,
    sin: 2 of f64::sin,
    cos: 2 of f64::cos,
    tanh: 2 of f64::tanh,
    erf: 2 of super::erf,
}

#[test]
fn a_power_is_within_its_bound_from_underflow_to_overflow() {
    for x in (1..f32::MAX.to_bits()).step_by(40_009).map(f32::from_bits) {
        for exponent in [-151.0, -140.3, -125.7, -0.3, 9.1, 127.9, 128.1] {
            let y = exponent / x.log2();
            let exact = f64::from(x).powf(y.into());
            assert_within(4, Float::powf(x, y), exact, &[x, y]);
        }
    }
}

#[test]
fn a_power_has_the_special_cases_of_c() {
    for x in special_values() {
        for y in special_values() {
            let exact = f64::from(x).powf(y.into());
            let is_special = [0.0, 1.0, f64::INFINITY].contains(&exact.abs());
            let ulp = if is_special { 0 } else { 4 };
            assert_within(ulp, Float::powf(x, y), exact, &[x, y]);
        }
    }
}

#[cfg(feature = "half")]
#[test]
fn the_half_types_convert_as_the_half_crate_does() {
    use crate::{Bf16, F16};

    for bits in 0..=u16::MAX {
        let exact = half::f16::from_bits(bits).to_f64();
        assert_within(0, F16(bits).to_f32(), exact, &[bits.into()]);
    }
    // Every tie of either type, and its neighbours.
    let ties =
        (0..1u32 << 20).flat_map(|high| [-1, 0, 1].map(|by| (high << 12).wrapping_add_signed(by)));
    for x in ties.map(f32::from_bits) {
        assert_within(
            0,
            F16::from_f32(x).to_f32(),
            half::f16::from_f32(x).to_f64(),
            &[x],
        );
        assert_within(
            0,
            Bf16::from_f32(x).to_f32(),
            half::bf16::from_f32(x).to_f64(),
            &[x],
        );
    }
}

#[test]
fn an_operator_on_a_pair_works_on_each_lane() {
    let (a, b) = (
        crate::F16x2::from_f32([6.0, 1.0]),
        crate::F16x2(0x4400_4000),
    );
    let results = [a + b, a - b, a * b, a / b, -a].map(crate::F16x2::to_f32);
    assert_eq!(
        results,
        [
            [8.0, 5.0],
            [4.0, -3.0],
            [12.0, 4.0],
            [3.0, 0.25],
            [-6.0, -1.0]
        ]
    );
}
