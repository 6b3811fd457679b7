//! How a tensor core adds floating-point products.
//!
//! It works on a block of products at a time. The products are exact, and a product's exponent is the sum of its
//! factors' exponents. The sum so far is one more term. Every term is aligned to the largest exponent, and truncated
//! toward zero. The terms are then added exactly, and the sum is rounded once.
//!
//! The code holds these numbers in f64, where each step is exact. The processor then does the shifts as
//! multiplications, on several columns at once, and infinities and NaNs need no code.

use std::num::NonZeroUsize;

use ptxgen_forms::number::{Format, Rounding, Type, low_bits};
use serde::Deserialize;

use crate::form::{Form, Instruction, Shape};
use crate::operands::Operands;
use crate::unpacked::{Unpacked, power_of_two};

/// The number of columns that are computed together. Every N is a multiple of it.
const LANES: usize = 8;

/// The figures of one kind of tensor core. `data/curated/tensor-cores.toml` explains them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Core {
    pub block: NonZeroUsize,
    pub term_bits: u8,
    pub sum_bits: Option<u8>,
    pub group: Option<NonZeroUsize>,
    least_exponent: LeastExponents,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
struct LeastExponents {
    f32: i16,
    f16: i16,
}

impl Core {
    pub fn with_blocks_of_at_most(self, products: usize) -> Self {
        let block = NonZeroUsize::new(products).map_or(self.block, |most| most.min(self.block));
        Self { block, ..self }
    }

    /// Terms are never aligned to a lower exponent than this.
    pub fn least_exponent(self, sum: Format) -> i16 {
        match sum {
            Format::F16 => self.least_exponent.f16,
            _ => self.least_exponent.f32,
        }
    }

    /// The low bits of an f32 sum that are always zero.
    #[inline(always)]
    pub fn dropped_bits(self) -> u64 {
        let all = Format::F32.fraction_bits();
        low_bits(all.saturating_sub(self.sum_bits.map_or(all, u32::from)))
    }
}

/// Computes D from any values, on any processor.
pub fn multiply(core: Core, operands: &Operands<'_>) -> Vec<u64> {
    let form = operands.form;
    let (types, sum_type) = (form.types, Type::float(form.sum_format()));
    let mut a = Unpacked::new(operands.a, types.a, types.a);
    let mut b = Unpacked::new(operands.b, types.b, types.b);
    if core.group.is_some() {
        a.drop_exponents();
        b.drop_exponents();
    }
    apply_scales(operands, &mut a, &mut b);
    if operands.negates {
        a.negate();
    }
    // A `wmma` with mixed types converts C to f32 before the product, or D from f32 after it.
    let is_wmma = form.instruction == Instruction::Wmma;
    let c = Unpacked::new(
        &operands.c,
        types.c,
        if is_wmma { sum_type } else { types.c },
    );
    let mut d = Factors {
        core,
        operands,
        a,
        b,
    }
    .add_blocks(c);
    if types.d != sum_type {
        for bits in &mut d {
            *bits = Format::F16.round(Format::F32.value(*bits), Rounding::NearestEven);
        }
    }
    if form.saturates {
        saturate(form, &mut d);
    }
    d
}

fn apply_scales(operands: &Operands<'_>, a: &mut Unpacked, b: &mut Unpacked) {
    let form = operands.form;
    let Some(scaling) = form.scaling else { return };
    let (Shape { n, k, .. }, kept) = (form.shape, form.kept_columns());
    let (element, length) = (Type::float(scaling.format), k / scaling.blocks);
    a.scale(&Unpacked::new(operands.scale_a, element, element), |at| {
        at / kept * scaling.blocks + operands.column(at / kept, at % kept) / length
    });
    b.scale(&Unpacked::new(operands.scale_b, element, element), |at| {
        at / n / length * n + at % n
    });
}

/// What `.satfinite` did in the floating-point `wmma` of early PTX versions.
fn saturate(form: &Form, d: &mut [u64]) {
    let Some(format) = form.types.d.format() else {
        return;
    };
    for bits in d {
        if format.is_nan(*bits) {
            *bits = 0;
        } else if format.is_infinite(*bits) {
            *bits = *bits & format.sign_bit() | format.largest();
        }
    }
}

struct Factors<'a> {
    core: Core,
    operands: &'a Operands<'a>,
    a: Unpacked,
    b: Unpacked,
}

impl Factors<'_> {
    /// Adds blocks of products to `sums`, one after another. A block lists places in a row of A.
    fn add_blocks(&self, mut sums: Unpacked) -> Vec<u64> {
        let places = Vec::from_iter(0..self.operands.form.kept_columns());
        let format = self.operands.form.sum_format();
        let mut rounded = Vec::new();
        for block in places.chunks(self.core.block.get()) {
            if !rounded.is_empty() {
                sums = Unpacked::new(&rounded, Type::float(format), Type::float(format));
            }
            self.add_block(&mut sums, block);
            rounded = match format {
                Format::F16 => sums.values.iter().map(|&sum| to_f16(sum)).collect(),
                _ => sums
                    .values
                    .iter()
                    .map(|&sum| to_f32(sum, self.core))
                    .collect(),
            };
        }
        rounded
    }

    /// Replaces each value of `sums` by the exact sum of its aligned terms.
    fn add_block(&self, sums: &mut Unpacked, block: &[usize]) {
        let form = self.operands.form;
        let (chunks, kept) = (form.shape.n / LANES, form.kept_columns());
        let least = self.core.least_exponent(form.sum_format());
        let (b_values, _) = self.b.values.as_chunks::<LANES>();
        let (b_exponents, _) = self.b.exponents.as_chunks::<LANES>();
        let (values, _) = sums.values.as_chunks_mut::<LANES>();
        let (exponents, _) = sums.exponents.as_chunks::<LANES>();
        for (index, (values, exponents)) in values.iter_mut().zip(exponents).enumerate() {
            let (row, chunk) = (index / chunks, index % chunks);
            // These are the indices of an element of A, and of the lanes of B that it multiplies.
            let factors = |place: usize| {
                (
                    row * kept + place,
                    self.operands.column(row, place) * chunks + chunk,
                )
            };

            let mut largest = lanes(|lane| exponents[lane].max(least));
            for &place in block {
                let (a, b) = factors(place);
                let (a, b) = (self.a.exponents[a], b_exponents[b]);
                largest = lanes(|lane| largest[lane].max(a.wrapping_add(b[lane])));
            }
            let shifts = lanes(|lane| i32::from(self.core.term_bits) - i32::from(largest[lane]));
            let scales = lanes(|lane| power_of_two(shifts[lane]));

            let mut total = lanes(|lane| truncate(values[lane] * scales[lane]));
            let mut add = |term: [f64; LANES]| {
                total = lanes(|lane| total[lane] + truncate(term[lane] * scales[lane]));
            };
            let products = |place: usize| {
                let (a, b) = factors(place);
                let (a, b) = (self.a.values[a], &b_values[b]);
                lanes(|lane| a * b[lane])
            };
            if let Some(group) = self.core.group {
                for group in block.chunks(group.get()) {
                    let products = group.iter().map(|&place| products(place));
                    add(products.fold([0.0; LANES], |sum, next| {
                        lanes(|lane| sum[lane] + next[lane])
                    }));
                }
            } else {
                for &place in block {
                    add(products(place));
                }
            }
            *values = lanes(|lane| total[lane] * power_of_two(-shifts[lane]));
        }
    }
}

#[inline(always)]
fn lanes<T>(lane: impl FnMut(usize) -> T) -> [T; LANES] {
    std::array::from_fn(lane)
}

/// Drops the fraction of a number below 2^52. On baseline x86-64, `f64::trunc` would be a call for each lane.
#[inline(always)]
fn truncate(value: f64) -> f64 {
    const FIRST_WITHOUT_FRACTION: f64 = (1u64 << 52) as f64;
    let magnitude = value.abs();
    let nearest = magnitude + FIRST_WITHOUT_FRACTION - FIRST_WITHOUT_FRACTION;
    let excess = if nearest > magnitude { 1.0 } else { 0.0 };
    (nearest - excess).copysign(value)
}

/// An f16 sum is rounded to the nearest.
#[inline(always)]
fn to_f16(sum: f64) -> u64 {
    without_negative_zero(Format::F16, Format::F16.nearest(sum))
}

/// An f32 sum is truncated, but overflows to an infinity.
#[inline(always)]
fn to_f32(sum: f64, core: Core) -> u64 {
    let format = Format::F32;
    if sum.is_nan() {
        return format.nan();
    }
    let nearest = sum as f32;
    let went_up = f64::from(nearest.abs()) > sum.abs() && sum.abs() < power_of_two(128);
    let truncated = u64::from(nearest.to_bits() - u32::from(went_up));
    without_negative_zero(format, truncated & !core.dropped_bits())
}

#[inline(always)]
fn without_negative_zero(format: Format, bits: u64) -> u64 {
    if bits == format.sign_bit() { 0 } else { bits }
}
