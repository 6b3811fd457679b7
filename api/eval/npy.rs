//! Matrices in NumPy's `.npy` format.

use anyhow::{Result, bail, ensure};
use ptxgen_forms::number::{Element, Format, Type};

use super::number::Number;
use super::request::Matrix;
use crate::npy::{Array, Dtype, Header};
use crate::words::quoted;

/// Reads a matrix whose elements will get the type `wanted`. Also says whether unsigned integers were taken as bits.
pub(super) fn read(mut file: &[u8], wanted: Type) -> Result<(Matrix, bool)> {
    let header = Header::read(&mut file)?;
    let (rows, columns) = match *header.shape {
        [rows, columns] => (rows as usize, columns as usize),
        [columns] => (1, columns as usize),
        ref shape => bail!("it has {} dimensions, and not 2", shape.len()),
    };
    let (dtype, is_fortran_order) = (&header.dtype, header.is_fortran_order);
    let size = dtype.item_bytes() as usize;
    let has_width = size == wanted.bits().div_ceil(8) as usize;
    let is_unsigned = dtype
        .element()
        .is_some_and(|it| it.element == Element::Unsigned);
    let is_view = is_unsigned && has_width && wanted.format().is_some();
    let is_bits = is_view || dtype.is_raw() && has_width && Dtype::of(wanted).is_raw();
    let stored = match dtype.element() {
        _ if is_bits => Type::scalar(Element::Bits, 64),
        Some(stored) if stored.format() == Some(Format::E5m2) => {
            ensure!(stored == wanted, "it holds e5m2, and not {wanted}");
            stored
        }
        Some(stored) if !dtype.is_raw() => stored,
        _ => bail!(
            "its elements have the type `{}`, which cannot be read as {wanted}",
            quoted(&dtype.to_string())
        ),
    };
    let data = Array::read(header, file)?.bytes;

    let element = |index: usize| {
        let place = match is_fortran_order {
            true => index % columns * rows + index / columns,
            false => index,
        };
        let mut word = [0; 8];
        word[..size].copy_from_slice(&data[place * size..][..size]);
        Number::of_bits(stored, u64::from_le_bytes(word).into())
    };
    let elements = (0..rows * columns).map(element).collect();
    Ok((Matrix { columns, elements }, is_view))
}

/// The file for a matrix of element bits, row by row.
pub(super) fn write(elements: &[u128], columns: usize, element_type: Type) -> Vec<u8> {
    let mut bytes = Vec::new();
    for element in elements {
        bytes.extend(&element.to_le_bytes()[..element_type.bits() as usize / 8]);
    }
    let array = Array {
        dtype: Dtype::of(element_type),
        shape: vec![(elements.len() / columns) as u64, columns as u64],
        bytes,
    };
    array.to_npy()
}
