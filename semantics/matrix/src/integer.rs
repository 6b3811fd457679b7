//! Products of integers and of single bits. Their sum is exact, and only the result wraps or saturates.

use ptxgen_forms::number::{Element, Type};

use crate::form::Shape;
use crate::operands::Operands;

pub fn multiply(operands: &Operands<'_>, d: &mut [u64]) {
    let form = operands.form;
    let (Shape { n, k, .. }, kept) = (form.shape, form.kept_columns());
    let (a_value, b_value) = (reader(form.types.a), reader(form.types.b));
    // With each column of B in one piece, the processor can add several products at once.
    let mut columns = vec![0; n * k];
    for (place, column) in columns.chunks_mut(k).enumerate() {
        for (row, value) in column.iter_mut().enumerate() {
            *value = b_value(operands.b[row * n + place]);
        }
    }

    let mut whole_row = vec![0; k];
    for (row, (d, c)) in d.chunks_mut(n).zip(operands.c.chunks(n)).enumerate() {
        whole_row.fill(0);
        for (place, &bits) in operands.a[row * kept..][..kept].iter().enumerate() {
            whole_row[operands.column(row, place)] = a_value(bits);
        }
        for ((d, &c), column) in d.iter_mut().zip(c).zip(columns.chunks(k)) {
            // At most 256 products of bytes cannot overflow 32 bits.
            let factors = whole_row.iter().zip(column);
            let sum: i32 = if form.is_xor {
                factors.map(|(&a, &b)| i32::from(a ^ b)).sum()
            } else {
                factors.map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
            };
            let total = if form.saturates {
                sum.saturating_add(c as i32)
            } else {
                sum.wrapping_add(c as i32)
            };
            *d = u64::from(total as u32);
        }
    }
}

/// Gives the value of an element of at most 8 bits.
fn reader(element: Type) -> impl Fn(u64) -> i16 {
    let mask = element.lane_mask() as i16;
    let sign = match element.element {
        Element::Signed => mask / 2 + 1,
        _ => 0,
    };
    move |bits| (bits as i16 & mask ^ sign) - sign
}
