//! The products that a tensor core computes, by itself or as part of a routine.

use std::array;
use std::sync::LazyLock;

use ptxgen_forms::number::{Format, Type};

use crate::aligned::{self, Core};
use crate::form::{Form, Types};
use crate::operands::Operands;

/// For each format, the f16 that each byte stands for.
static AS_F16: [LazyLock<[u16; 256]>; 2] = [
    LazyLock::new(|| as_f16(Format::E4m3)),
    LazyLock::new(|| as_f16(Format::E5m2)),
];

fn as_f16(format: Format) -> [u16; 256] {
    array::from_fn(|bits| Format::F16.nearest(format.to_f64(bits as u64)) as u16)
}

/// A product that the tensor core computes by itself, starting from C.
pub fn multiply(core: Core, operands: &Operands<'_>, d: &mut [u64]) {
    #[cfg(target_arch = "x86_64")]
    if crate::vector::multiply(core, operands, d) {
        return;
    }
    d.copy_from_slice(&aligned::multiply(core, operands));
}

/// A routine that converts fp8 factors to f16, and runs two products from zero: one of the even pairs of A's
/// elements, and one of the odd pairs. An ordinary addition then adds C.
pub fn multiply_as_f16(core: Core, operands: &Operands<'_>, d: &mut [u64]) {
    let (form, kept) = (operands.form, operands.form.kept_columns());
    let [a_halves, b_halves] = [form.types.a, form.types.b]
        .map(|it| &*AS_F16[usize::from(it.format() == Some(Format::E5m2))]);
    let (even, odd): (Vec<_>, Vec<_>) = (0..kept).partition(|place| place % 4 < 2);
    let order = [even, odd].concat();
    let (mut a, mut columns) = (
        Vec::with_capacity(operands.a.len()),
        Vec::with_capacity(operands.a.len()),
    );
    for (row, elements) in operands.a.chunks(kept).enumerate() {
        a.extend(
            order
                .iter()
                .map(|&place| u64::from(a_halves[elements[place] as u8 as usize])),
        );
        columns.extend(order.iter().map(|&place| operands.column(row, place)));
    }
    let b = Vec::from_iter(
        operands
            .b
            .iter()
            .map(|&bits| u64::from(b_halves[bits as u8 as usize])),
    );

    let (half, format) = (Type::float(Format::F16), form.sum_format());
    let sum = Type::float(format);
    let types = Types {
        a: half,
        b: half,
        c: sum,
        d: sum,
    };
    let converted = Operands {
        form: &Form { types, ..*form },
        a: &a,
        b: &b,
        c: vec![0; d.len()].into(),
        columns,
        ..*operands
    };
    multiply(core.with_blocks_of_at_most(kept / 2), &converted, d);
    for (bits, &c) in d.iter_mut().zip(operands.c.iter()) {
        *bits = add(format, *bits, form.types.c, c);
    }
}

/// Adds C to a sum, to the nearest.
fn add(format: Format, sum: u64, c_type: Type, c: u64) -> u64 {
    if c_type.format() != Some(Format::F32) {
        // An f64 has so many bits that rounding twice does no harm.
        return format.nearest(format.to_f64(sum) + Format::F16.to_f64(c));
    }
    let total = f32::from_bits(sum as u32) + f32::from_bits(c as u32);
    if total.is_nan() {
        format.nan()
    } else {
        total.to_bits().into()
    }
}
