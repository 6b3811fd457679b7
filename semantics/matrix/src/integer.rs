//! Products of integers and of single bits. Their sum is exact, and only the result wraps or saturates.

use std::array;

use ptxgen_forms::number::{Element, Type};

use crate::operands::Operands;

/// The number of columns that are computed together. Every N is a multiple of it.
const LANES: usize = 8;

pub fn multiply(operands: &Operands<'_>, d: &mut [u64]) {
    let form = operands.form;
    let (strips, kept) = (form.shape.n / LANES, form.kept_columns());
    let (a, b) = (
        values(form.types.a, operands.a),
        values(form.types.b, operands.b),
    );
    let (b, c) = (b.as_chunks::<LANES>().0, operands.c.as_chunks::<LANES>().0);
    for (index, (d, c)) in d.as_chunks_mut::<LANES>().0.iter_mut().zip(c).enumerate() {
        let (row, strip) = (index / strips, index % strips);
        // At most 256 products of bytes cannot overflow 32 bits.
        let mut sums = [0i32; LANES];
        for (place, &a) in a[row * kept..][..kept].iter().enumerate() {
            let b = b[operands.column(row, place) * strips + strip];
            if form.is_xor {
                sums = array::from_fn(|lane| sums[lane] + i32::from(a ^ b[lane]));
            } else {
                sums = array::from_fn(|lane| sums[lane] + i32::from(a) * i32::from(b[lane]));
            }
        }
        for ((d, &c), sum) in d.iter_mut().zip(c).zip(sums) {
            let total = if form.saturates {
                sum.saturating_add(c as i32)
            } else {
                sum.wrapping_add(c as i32)
            };
            *d = u64::from(total as u32);
        }
    }
}

fn values(element: Type, words: &[u64]) -> Vec<i16> {
    let mask = element.lane_mask() as i16;
    let sign = if element.element == Element::Signed {
        mask / 2 + 1
    } else {
        0
    };
    words
        .iter()
        .map(|&word| (word as i16 & mask ^ sign) - sign)
        .collect()
}
