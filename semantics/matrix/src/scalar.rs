//! Products that round after every step, as ordinary arithmetic does.

use ptxgen_forms::number::{Format, Rounding};

use crate::operands::Operands;
use crate::unpacked::Unpacked;

/// The bit that makes an f64's NaN a quiet one.
const QUIET: u64 = 1 << 51;

/// An f64 product, which is one fused multiply-add for each column of A, starting from C.
pub fn chain_from_c(operands: &Operands<'_>, d: &mut [u64]) {
    let rounding = operands.form.rounding;
    for (element, (d, &c)) in d.iter_mut().zip(operands.c.iter()).enumerate() {
        let factors = operands.factors(element);
        *d = factors.fold(c, |sum, (a, b)| multiply_add(a, b, sum, rounding));
    }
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
pub fn chain_then_c(operands: &Operands<'_>, d: &mut [u64]) {
    in_f32(operands, d, |c, products| {
        c + products.iter().fold(0.0, |sum, product| sum + product)
    })
}

/// A routine that adds f16 products in f32 two by two, and adds each pair's sum to C in turn.
pub fn pairs_to_c(operands: &Operands<'_>, d: &mut [u64]) {
    in_f32(operands, d, |c, products| {
        let (pairs, _) = products.as_chunks();
        pairs
            .iter()
            .fold(c, |sum, [first, second]| sum + (first + second))
    })
}

/// Gives `add` each element of C with its products. An f32 holds a product of two f16 values exactly.
fn in_f32(operands: &Operands<'_>, d: &mut [u64], add: impl Fn(f32, &[f32]) -> f32) {
    let (types, n, kept) = (
        operands.form.types,
        operands.form.shape.n,
        operands.form.kept_columns(),
    );
    let values = |words, element| Unpacked::new(words, element, element).values;
    let (a, b, c) = (
        values(operands.a, types.a),
        values(operands.b, types.b),
        values(&operands.c, types.c),
    );
    let d_format = types.d.format().unwrap_or(Format::F32);
    let mut products = Vec::new();
    for (element, (d, c)) in d.iter_mut().zip(c).enumerate() {
        let (row, column) = (element / n, element % n);
        products.clear();
        let elements = &a[row * kept..][..kept];
        let product =
            |(place, a): (usize, &f64)| (a * b[operands.column(row, place) * n + column]) as f32;
        products.extend(elements.iter().enumerate().map(product));
        *d = d_format.nearest(add(c as f32, &products).into());
    }
}
