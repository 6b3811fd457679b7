//! Arithmetic, comparisons and casts of floats.

#![allow(clippy::unnecessary_cast, reason = "one macro casts from both types")]
#![allow(
    clippy::neg_cmp_op_on_partial_ord,
    reason = "the answer for a NaN is the point"
)]

use core::hint::black_box;

use super::observer::{Observer, observe};

macro_rules! float_group {
    ($name:ident: $float:ident, $other:ident) => {
        pub fn $name(left: u128, right: u128, observer: &mut impl Observer) {
            let (a, b) = ($float::from_bits(left as _), $float::from_bits(right as _));
            // Rust lets `min` and `max` give either zero, and lets a signalling NaN win or lose.
            let quiet = |value: $float| if value.is_nan() { $float::NAN } else { value };
            let unsigned_zero = |value: $float| if value == 0.0 { 0.0 } else { value };
            observe!(observer:
                a + b, a - b, a * b, a / b, a * b + a, a * b - b * b, a / 3.0, a * 0.5, 1.0 / a, a.recip(), a + 0.0, a * 0.0,
                a % b, -a % b, a % -b, -(b % a), a.abs() % b.abs(), (a * b) % (a + b), (a % b) % (b % 7.0),
                a % 3.0, a % 0.1, a % -1e30, a % 1.0, a % 2.0, a % -4.0, a % 0.5, a % -0.5, a % 0.25,
                a % (1u128 << 127) as $float,
                a % 0.0, a % $float::MIN_POSITIVE, 1.0 % b, -1.0 % b, 0.0 % b, 1e10 % b,
                a % (1u32 << (right as u32 % 32)) as $float, (a as i32 as $float) % (b as u16 as $float),
                remainder_in_a_loop(a, b, left as u32 % 4), unless_smaller(a, b),
                (-a).to_bits(), a.abs().to_bits(), (-b.abs()).to_bits(), a.copysign(b).to_bits(), -a, a.abs(), a.copysign(quiet(b)), a.signum(),
                a.to_bits(), black_box(a).to_bits(), a.is_sign_negative(), a.classify() as u8,
                a.is_nan(), a.is_finite(), a.is_infinite(), a.is_normal(), a.is_subnormal(),
                a < b, a <= b, a == b, a != b, !(a > b), a.partial_cmp(&b), a.total_cmp(&b),
                if a < b { a } else { b }, if a > b { a } else { b }, if a >= 0.0 { a } else { -a },
                unsigned_zero(quiet(a).min(quiet(b))), unsigned_zero(quiet(a).max(quiet(b))),
                unsigned_zero(quiet(a).max(0.0).min(1.0)), a.clamp(-1.0, 1.0), a.clamp(0.0, 1.0),
                a.midpoint(b), a.next_up(), a.next_down(), a.to_degrees(), a.to_radians(),
                a as u8, a as i8, a as u16, a as i16, a as u32, a as i32, a as u64, a as i64, a as usize,
                a as $other, a as $other as $float, a as i32 as $float, a as i64 as $float, (a + 0.5) as u64 as $float,
                (a as $other * b as $other) as $float,
                [a, b, a, 1.0].iter().sum::<$float>(), [a, b, 3.0].iter().product::<$float>(),
            );

            /// LLVM joins this choice to the one in its own remainder.
            #[inline(never)]
            fn unless_smaller(a: $float, b: $float) -> $float {
                let remainder = a % b;
                if a < b { a } else { remainder }
            }

            #[inline(never)]
            fn remainder_in_a_loop(mut value: $float, divisor: $float, rounds: u32) -> $float {
                for _ in 0..rounds {
                    value = value * 1000.0 % divisor;
                }
                value
            }
        }
    };
}
float_group!(float_f32: f32, f64);
float_group!(float_f64: f64, f32);

/// Each choice has a function of its own, so that LLVM shares no comparison among them.
#[inline(never)]
fn alone<T>(x: T, y: T, choice: impl Fn(T, T) -> (T, T)) -> (T, T) {
    choice(x, y)
}

/// Choices that LLVM's back end merges with others, or turns into other instructions.
macro_rules! choice_group {
    ($name:ident: $float:ident) => {
        pub fn $name(left: u128, right: u128, observer: &mut impl Observer) {
            let (a, b) = ($float::from_bits(left as _), $float::from_bits(right as _));
            observe!(observer:
                alone(a, b, |x, y| (if x < 0.0 { x } else { 0.0 }, if y > 0.0 { y } else { 0.0 })),
                alone(a, b, |x, y| (if x <= 0.0 { x } else { 0.0 }, if y >= 0.0 { y } else { 0.0 })),
                alone(a, b, |x, y| (if x < 0.0 { 0.0 } else { x }, if y > 0.0 { 0.0 } else { y })),
                alone(a, b, |x, y| (if x < 0.0 { x } else { -0.0 }, if y > 0.0 { y } else { -0.0 })),
                alone(a, b, |x, y| (if x <= 0.0 { x } else { -0.0 }, if y >= 0.0 { y } else { -0.0 })),
                alone(a, b, |x, y| (if 0.0 > x { x } else { 0.0 }, -(if y < 0.0 { y } else { 0.0 }))),
                alone(a, b, |x, y| { let kept = x >= 0.0; (if kept { x } else { 0.0 }, if kept { y } else { 2.0 }) }),
                alone(a, b, |x, y| { let kept = x <= 0.0; (if kept { x } else { 0.0 }, if kept { y } else { 2.0 }) }),
                alone(a, b, |x, y| {
                    let (kept, positive) = (x >= 0.0, if y > 0.0 { y } else { 0.0 });
                    (if kept { x } else { 0.0 }, if kept { positive } else { 2.0 })
                }),
                alone(a, b, |x, y| ((if x < 0.0 { x } else { 0.0 }).min(if y > 0.0 { y } else { 1.0 }), y)),
                alone(a, b, |x, y| (if y.is_infinite() { x } else { x % y }, y)),
                alone(a, b, |x, y| (if y.is_infinite() { x } else { x % y }, y % x)),
                alone(a, b, |x, y| (if y.is_infinite() { x } else { x % y }, x % y)),
                alone(a, b, |x, y| (if y.is_finite() { x % y } else { x }, y)),
                alone(a, b, |x, y| (if y == $float::INFINITY { x } else { x % y }, y)),
                alone(a, b, |x, y| (if (x > 1.0) | y.is_infinite() { x } else { x % y }, y)),
                alone(a, b, |x, y| (if y.is_infinite() | (x < 1.0) { x } else { x % y }, y)),
                alone(a, b, |x, y| (if x.is_infinite() { x } else { x % y }, y)),
                alone(a, b, |x, y| {
                    let wrapped = x.abs() % (1u32 << (y.to_bits() % 8)) as $float;
                    (wrapped, if y.is_infinite() { x.abs() } else { wrapped })
                }),
            );
        }
    };
}
choice_group!(choices_f32: f32);
choice_group!(choices_f64: f64);
