//! The output of ptxgen's `scripts/fit-math.py`. Lowest powers come first.

#![allow(clippy::approx_constant)]

pub const TANH_NEAR: f32 = 0.75;
pub const ERF_NEAR: f32 = 1.0;
pub const ERF_FLAT: f32 = 4.0;

/// log2(e), as a sum.
#[rustfmt::skip]
pub const LOG2_E: [f32; 2] = [
    1.442695e+00,
    1.9259629e-08,
];

/// π/2, as a sum.
#[rustfmt::skip]
pub const QUARTER_TURN: [f32; 3] = [
    1.5707963e+00,
    7.5497894e-08,
    5.3903025e-15,
];

/// 2/π in base 2^32, from the digit before the point.
#[rustfmt::skip]
pub const QUARTER_TURNS_PER_RADIAN: [u32; 8] = [
    0x00000000,
    0xa2f9836e,
    0x4e441529,
    0xfc2757d1,
    0xf534ddc0,
    0xdb629599,
    0x3c439041,
    0xfe5163ab,
];

/// `ln(1 + t) = t + t² P(t)`, to 28 bits.
#[rustfmt::skip]
pub const LN: [f32; 9] = [
    -4.9999988e-01,
    3.3333325e-01,
    -2.50016e-01,
    2.0002e-01,
    -1.6608763e-01,
    1.4181219e-01,
    -1.3244689e-01,
    1.2908499e-01,
    -7.622862e-02,
];

/// `log2(1 + t) = LOG2_E[0] t + t² P(t)`, to 26 bits.
#[rustfmt::skip]
pub const LOG2: [f32; 9] = [
    -7.213475e-01,
    4.8090369e-01,
    -3.606826e-01,
    2.8830937e-01,
    -2.3979235e-01,
    2.0878252e-01,
    -1.932085e-01,
    1.639024e-01,
    -8.0586426e-02,
];

/// `log2((1 + x) / (1 - x)) = 2 log2(e) x + x³ P(x²)`, to 36 bits.
#[rustfmt::skip]
pub const LOG2_OF_RATIO: [f32; 4] = [
    9.617967e-01,
    5.770788e-01,
    4.1192734e-01,
    3.3648726e-01,
];

/// `2^t = 1 + t P(t)`, to 28 bits.
#[rustfmt::skip]
pub const EXP2: [f32; 6] = [
    6.931472e-01,
    2.4022648e-01,
    5.5503596e-02,
    9.618499e-03,
    1.339097e-03,
    1.532931e-04,
];

/// `sin(x) = x + x³ P(x²)`, to 28 bits.
#[rustfmt::skip]
pub const SIN: [f32; 3] = [
    -1.6666654e-01,
    8.332104e-03,
    -1.9507448e-04,
];

/// `cos(x) = 1 + x² P(x²)`, to 33 bits.
#[rustfmt::skip]
pub const COS: [f32; 4] = [
    -5e-01,
    4.1666646e-02,
    -1.3887294e-03,
    2.4429415e-05,
];

/// `tanh(x) = x + x³ P(x²), below TANH_NEAR`, to 25 bits.
#[rustfmt::skip]
pub const TANH: [f32; 5] = [
    -3.333307e-01,
    1.3326532e-01,
    -5.3390767e-02,
    1.9665916e-02,
    -4.7701825e-03,
];

/// `erf(x) = x + x P(x²), below ERF_NEAR`, to 29 bits.
#[rustfmt::skip]
pub const ERF: [f32; 7] = [
    1.2837917e-01,
    -3.7612626e-01,
    1.1283579e-01,
    -2.6853347e-02,
    5.187162e-03,
    -7.997853e-04,
    7.806903e-05,
];

/// `erf(t) = 1 - 2^P(t), from ERF_NEAR to ERF_FLAT`, to 30 bits.
#[rustfmt::skip]
pub const LOG2_OF_ERFC: [f32; 7] = [
    -4.9269805e-04,
    -1.6260461e+00,
    -9.206482e-01,
    -1.4875181e-01,
    3.150581e-02,
    -4.2526214e-03,
    2.6889503e-04,
];
