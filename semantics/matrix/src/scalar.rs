//! Products that round after every step, as ordinary arithmetic does.

use ptxgen_forms::number::{Format, Rounding, Type};

use crate::operands::Operands;
use crate::unpacked::value_of;

/// The bit that makes an f64's NaN a quiet one.
const QUIET: u64 = 1 << 51;

/// An f64 product, which is one fused multiply-add for each column of A, starting from C.
pub fn chain_from_c(operands: &Operands<'_>) -> Vec<u64> {
    let rounding = operands.form.rounding;
    let element = |(element, &c)| {
        let factors = operands.factors(element);
        factors.fold(c, |sum, (a, b)| multiply_add(a, b, sum, rounding))
    };
    operands.c.iter().enumerate().map(element).collect()
}

/// A NaN input keeps its sign and its payload. Of several, the GPU takes that of B, then C, then A.
fn multiply_add(a: u64, b: u64, c: u64, rounding: Rounding) -> u64 {
    let format = Format::F64;
    if rounding == Rounding::NearestEven {
        let sum = f64::from_bits(a).mul_add(f64::from_bits(b), f64::from_bits(c));
        if !sum.is_nan() {
            return sum.to_bits();
        }
    }
    if let Some(nan) = [b, c, a].into_iter().find(|&bits| format.is_nan(bits)) {
        return nan | QUIET;
    }
    let product = format.value(a).times(format.value(b));
    format.round(product.plus(format.value(c), rounding), rounding)
}

/// A routine that adds f16 products in f32, starting from zero, and adds C last.
pub fn chain_then_c(operands: &Operands<'_>) -> Vec<u64> {
    in_f32(operands, |c, products| {
        c + products.iter().fold(0.0, |sum, product| sum + product)
    })
}

/// A routine that adds f16 products in f32 two by two, and adds each pair's sum to C in turn.
pub fn pairs_to_c(operands: &Operands<'_>) -> Vec<u64> {
    in_f32(operands, |c, products| {
        let (pairs, _) = products.as_chunks();
        pairs
            .iter()
            .fold(c, |sum, [first, second]| sum + (first + second))
    })
}

/// Gives `add` each element of C with its products. An f32 holds a product of two f16 values exactly.
fn in_f32(operands: &Operands<'_>, add: impl Fn(f32, &[f32]) -> f32) -> Vec<u64> {
    let types = operands.form.types;
    let single = |element: Type, bits| value_of(element.value(bits)) as f32;
    let d_format = types.d.format().unwrap_or(Format::F32);
    let mut products = Vec::new();
    let mut d = Vec::with_capacity(operands.c.len());
    for (element, &c) in operands.c.iter().enumerate() {
        products.clear();
        let factors = operands.factors(element);
        products.extend(factors.map(|(a, b)| single(types.a, a) * single(types.b, b)));
        d.push(d_format.nearest(add(single(types.c, c), &products).into()));
    }
    d
}
