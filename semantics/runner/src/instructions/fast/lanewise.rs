//! Makes a step from what one lane computes.

use crate::context::Context;
use crate::program::Action;
use crate::program::compute::Compute;
use crate::registers::{Input, LANES, Lanes, Registers, joined, truth};
use crate::stop::Outcome;

/// A type that a lane's register is read as.
pub(super) trait Operand: Copy {
    const IS_WIDE: bool;

    fn of(low: u32, high: u32) -> Self;
}

/// A type that a lane computes.
pub(super) trait Value: Copy {
    const IS_WIDE: bool;
    const IS_ALWAYS_RIGHT: bool = true;

    fn bits(self) -> u64;

    /// If this is false in any active lane, the form's own meaning computes the whole warp.
    #[inline(always)]
    fn is_right(self) -> bool {
        true
    }
}

/// A value, and whether it is right.
#[derive(Clone, Copy)]
pub(super) struct Checked<T>(pub T, pub bool);

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Operand for $integer {
            const IS_WIDE: bool = <$integer>::BITS > 32;

            #[inline(always)]
            fn of(low: u32, high: u32) -> Self {
                joined(low, high) as Self
            }
        }

        impl Value for $integer {
            const IS_WIDE: bool = <$integer>::BITS > 32;

            #[inline(always)]
            fn bits(self) -> u64 {
                self as u64
            }
        }
    )*};
}
integers!(u32, i32, u64, i64);

/// The lower and the upper half of 64 bits.
impl Operand for [u32; 2] {
    const IS_WIDE: bool = true;

    #[inline(always)]
    fn of(low: u32, high: u32) -> Self {
        [low, high]
    }
}

impl Value for [u32; 2] {
    const IS_WIDE: bool = true;

    #[inline(always)]
    fn bits(self) -> u64 {
        joined(self[0], self[1])
    }
}

impl Operand for f32 {
    const IS_WIDE: bool = false;

    #[inline(always)]
    fn of(low: u32, _: u32) -> Self {
        Self::from_bits(low)
    }
}

impl Operand for f64 {
    const IS_WIDE: bool = true;

    #[inline(always)]
    fn of(low: u32, high: u32) -> Self {
        Self::from_bits(joined(low, high))
    }
}

/// A GPU has one NaN for every result in f32.
impl Value for f32 {
    const IS_WIDE: bool = false;

    #[inline(always)]
    fn bits(self) -> u64 {
        if self.is_nan() {
            0x7fff_ffff
        } else {
            self.to_bits()
        }
        .into()
    }
}

/// A NaN in f64 has the payload of an input.
impl Value for f64 {
    const IS_WIDE: bool = true;
    const IS_ALWAYS_RIGHT: bool = false;

    #[inline(always)]
    fn bits(self) -> u64 {
        self.to_bits()
    }

    #[inline(always)]
    fn is_right(self) -> bool {
        !self.is_nan()
    }
}

impl<T: Value> Value for Checked<T> {
    const IS_WIDE: bool = T::IS_WIDE;
    const IS_ALWAYS_RIGHT: bool = false;

    #[inline(always)]
    fn bits(self) -> u64 {
        self.0.bits()
    }

    #[inline(always)]
    fn is_right(self) -> bool {
        self.1 & self.0.is_right()
    }
}

/// The rows of one input.
#[derive(Clone, Copy)]
struct Halves<'r>(&'r [u32; LANES], &'r [u32; LANES]);

impl<'r> Halves<'r> {
    #[inline(always)]
    fn new<T: Operand>(registers: &'r Registers<'_>, input: Input) -> Self {
        let low = registers.row(input.low);
        Self(
            low,
            if T::IS_WIDE {
                registers.row(input.high)
            } else {
                low
            },
        )
    }

    #[inline(always)]
    fn get<T: Operand>(self, lane: usize) -> T {
        T::of(self.0[lane], self.1[lane])
    }
}

/// What all lanes computed.
struct Results {
    low: [u32; LANES],
    high: [u32; LANES],
    are_right: [u32; LANES],
}

#[inline(always)]
fn results<R: Value>(of_lane: impl Fn(usize) -> R) -> Results {
    let mut results = Results {
        low: [0; LANES],
        high: [0; LANES],
        are_right: [0; LANES],
    };
    for lane in 0..LANES {
        let value = of_lane(lane);
        results.low[lane] = value.bits() as u32;
        results.high[lane] = (value.bits() >> 32) as u32;
        results.are_right[lane] = truth(value.is_right());
    }
    results
}

/// Gives `None` unless the form has one result, in a register that is as wide as `R`.
fn step<R: Value>(
    compute: &Compute,
    of_warp: impl Fn(&Registers<'_>) -> Results + Send + Sync + 'static,
) -> Option<Action> {
    let [(output, _)] = compute.results[..] else {
        return None;
    };
    if output.is_wide != R::IS_WIDE {
        return None;
    }
    let exact = (!R::IS_ALWAYS_RIGHT).then(|| Box::new(compute.clone()));
    vectorised(
        #[inline(always)]
        move |context| {
            let results = of_warp(&context.registers);
            if !R::IS_ALWAYS_RIGHT
                && !Lanes::of(&results.are_right).covers(context.active())
                && let Some(exact) = &exact
            {
                return exact.run(context);
            }
            context.registers.write_row(output.row, &results.low);
            if R::IS_WIDE {
                context.registers.write_row(output.row + 1, &results.high);
            }
            Ok(())
        },
    )
}

pub(super) fn unary<A: Operand, R: Value>(
    compute: &Compute,
    of: impl Fn(A) -> R + Send + Sync + 'static,
) -> Option<Action> {
    let [a] = compute.inputs[..] else {
        return None;
    };
    step::<R>(
        compute,
        #[inline(always)]
        move |registers| {
            let a = Halves::new::<A>(registers, a);
            results(
                #[inline(always)]
                |lane| of(a.get(lane)),
            )
        },
    )
}

pub(super) fn binary<A: Operand, B: Operand, R: Value>(
    compute: &Compute,
    of: impl Fn(A, B) -> R + Send + Sync + 'static,
) -> Option<Action> {
    let [a, b] = compute.inputs[..] else {
        return None;
    };
    step::<R>(
        compute,
        #[inline(always)]
        move |registers| {
            let (a, b) = (
                Halves::new::<A>(registers, a),
                Halves::new::<B>(registers, b),
            );
            results(
                #[inline(always)]
                |lane| of(a.get(lane), b.get(lane)),
            )
        },
    )
}

pub(super) fn ternary<A: Operand, B: Operand, C: Operand, R: Value>(
    compute: &Compute,
    of: impl Fn(A, B, C) -> R + Send + Sync + 'static,
) -> Option<Action> {
    let [a, b, c] = compute.inputs[..] else {
        return None;
    };
    step::<R>(
        compute,
        #[inline(always)]
        move |registers| {
            let (a, b) = (
                Halves::new::<A>(registers, a),
                Halves::new::<B>(registers, b),
            );
            let c = Halves::new::<C>(registers, c);
            results(
                #[inline(always)]
                |lane| of(a.get(lane), b.get(lane), c.get(lane)),
            )
        },
    )
}

/// Compiles an action for AVX2 and FMA, which x86-64 does not promise. Gives `None` on a processor without them.
#[cfg(target_arch = "x86_64")]
pub(super) fn vectorised(
    action: impl Fn(&mut Context<'_>) -> Outcome + Send + Sync + 'static,
) -> Option<Action> {
    // A closure has the features of the function that makes it.
    #[target_feature(enable = "avx2,fma")]
    fn with_features(
        action: impl Fn(&mut Context<'_>) -> Outcome + Send + Sync + 'static,
    ) -> Action {
        Box::new(move |context| action(context))
    }

    if !(is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")) {
        return None;
    }
    // SAFETY: The processor has both features.
    #[expect(unsafe_code)]
    Some(unsafe { with_features(action) })
}

#[cfg(not(target_arch = "x86_64"))]
pub(super) fn vectorised(
    action: impl Fn(&mut Context<'_>) -> Outcome + Send + Sync + 'static,
) -> Option<Action> {
    Some(Box::new(action))
}
