//! The methods of `f32` and `f64`.

use super::{exponential, instructions, logarithm, power, trigonometry};

/// The methods that `std` gives `f32` and `f64`, and two more.
///
/// ```ignore
/// use ptx::math::Float;
///
/// fn gelu(x: f32) -> f32 {
///     0.5 * x * (1.0 + (x * core::f32::consts::FRAC_1_SQRT_2).erf())
/// }
/// ```
///
/// An error is the most steps (ulp) between a result and the correctly rounded one, as CUDA counts them. It was measured
/// on a GPU for every `f32`, or for a seeded sample where there are more arguments or bits. Subnormal numbers,
/// infinities, NaNs and the signs of zeros are treated as in C.
///
/// `f64` has the methods that PTX does in one instruction. For the rest, use the `libm` crate.
///
/// In a unit test on the host, `std`'s methods of the same names win. Write `Float::exp(x)` to get these.
pub trait Float: Copy {
    /// The square root, correctly rounded.
    fn sqrt(self) -> Self;

    /// 1 over the square root, within 2 ulp, or 1 ulp for `f64`.
    fn rsqrt(self) -> Self;

    /// `self * a + b`, correctly rounded.
    fn mul_add(self, a: Self, b: Self) -> Self;

    /// The next integer down. It is exact.
    fn floor(self) -> Self;

    /// The next integer up. It is exact.
    fn ceil(self) -> Self;

    /// The next integer towards zero. It is exact.
    fn trunc(self) -> Self;

    /// The nearest integer, with halves rounded away from zero. It is exact.
    #[inline(always)]
    fn round(self) -> Self
    where
        Self: Single,
    {
        let x = self.into();
        let above = instructions::add_down(instructions::abs(x), 0.5);
        instructions::trunc(above).copysign(x).into()
    }

    /// e to this power, within 2 ulp.
    #[inline(always)]
    fn exp(self) -> Self
    where
        Self: Single,
    {
        exponential::exp(self.into()).into()
    }

    /// 2 to this power, within 2 ulp.
    #[inline(always)]
    fn exp2(self) -> Self
    where
        Self: Single,
    {
        instructions::exp2(self.into()).into()
    }

    /// The natural logarithm, within 1 ulp.
    #[inline(always)]
    fn ln(self) -> Self
    where
        Self: Single,
    {
        logarithm::ln(self.into()).into()
    }

    /// The logarithm to base 2, within 1 ulp.
    #[inline(always)]
    fn log2(self) -> Self
    where
        Self: Single,
    {
        logarithm::log2(self.into()).into()
    }

    /// This number to the power `n`, within 4 ulp.
    #[inline(always)]
    fn powf(self, n: Self) -> Self
    where
        Self: Single,
    {
        power::powf(self.into(), n.into()).into()
    }

    /// The sine of an angle in radians, within 2 ulp. It is slower from 2^17 on.
    #[inline(always)]
    fn sin(self) -> Self
    where
        Self: Single,
    {
        trigonometry::sin(self.into()).into()
    }

    /// The cosine of an angle in radians, within 2 ulp. It is slower from 2^17 on.
    #[inline(always)]
    fn cos(self) -> Self
    where
        Self: Single,
    {
        trigonometry::cos(self.into()).into()
    }

    /// The hyperbolic tangent, within 2 ulp.
    #[inline(always)]
    fn tanh(self) -> Self
    where
        Self: Single,
    {
        exponential::tanh(self.into()).into()
    }

    /// The error function, within 2 ulp.
    #[inline(always)]
    fn erf(self) -> Self
    where
        Self: Single,
    {
        exponential::erf(self.into()).into()
    }
}

/// `f32`, which alone has all the methods of [`Float`].
#[diagnostic::on_unimplemented(
    message = "`ptx::math::Float` has this method only for `f32`",
    note = "for `f64`, use the `libm` crate"
)]
pub trait Single: From<f32> + Into<f32> {}

impl Single for f32 {}

macro_rules! forward {
    ($type:ty: $($method:ident($($input:ident),*) = $instruction:ident),*) => {
        impl Float for $type {$(
            #[inline(always)]
            fn $method(self $(, $input: Self)*) -> Self {
                instructions::$instruction(self $(, $input)*)
            }
        )*}
    };
}

forward! {
    f32: sqrt() = sqrt, rsqrt() = rsqrt, mul_add(a, b) = fma, floor() = floor, ceil() = ceil, trunc() = trunc
}
forward! {
    f64: sqrt() = sqrt_f64, rsqrt() = rsqrt_f64, mul_add(a, b) = fma_f64,
    floor() = floor_f64, ceil() = ceil_f64, trunc() = trunc_f64
}
