//! The start of a file, which describes its array in a Python literal.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use py_literal::Value;

use super::dtype::{Dtype, lengths_of};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy has the same limit.
const MOST_HEADER_BYTES: u32 = 10_000;
/// The parser's time doubles with each level. A struct within a struct takes two.
const MOST_NESTING: i32 = 9;
/// The data starts at a multiple of this.
const ALIGNMENT: usize = 64;

#[derive(Debug)]
pub(crate) struct Header {
    pub dtype: Dtype,
    pub shape: Vec<u64>,
    pub is_fortran_order: bool,
}

impl Header {
    /// Leaves the reader at the start of the data.
    pub fn read(reader: &mut impl Read) -> Result<Self> {
        let text = read_text(reader)?;
        let mut depth = 0;
        for character in text.chars() {
            depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
            ensure!(
                (0..=MOST_NESTING).contains(&depth),
                "its records are nested too deeply; save the array as bytes, with `a.view('u1')`"
            );
        }
        let unreadable = "its header cannot be read";
        let Ok(Value::Dict(entries)) = text.trim().parse() else {
            bail!(unreadable);
        };
        let entry = |name: &str| {
            let mut entries = entries.iter();
            let found = entries.find(|(key, _)| key.as_string().is_some_and(|key| key == name));
            found.map(|(_, value)| value).context(unreadable)
        };
        Ok(Self {
            dtype: Dtype::of_literal(entry("descr")?)?,
            shape: lengths_of(entry("shape")?).context(unreadable)?,
            is_fortran_order: entry("fortran_order")?.as_boolean().context(unreadable)?,
        })
    }

    /// The header of an array in C order.
    pub fn bytes_for(dtype: &Dtype, shape: &[u64]) -> Vec<u8> {
        let comma = if shape.len() == 1 { "," } else { "" };
        let (descr, shape) = (dtype.literal(), shape.iter().join(", "));
        let text =
            format!("{{'descr': {descr}, 'fortran_order': False, 'shape': ({shape}{comma}), }}");
        let mut bytes = [MAGIC, &[1, 0, 0, 0], text.as_bytes()].concat();
        bytes.resize((bytes.len() + 1).next_multiple_of(ALIGNMENT) - 1, b' ');
        bytes.push(b'\n');
        let text_start = MAGIC.len() + 4;
        let length = (bytes.len() - text_start) as u16;
        bytes[text_start - 2..text_start].copy_from_slice(&length.to_le_bytes());
        bytes
    }
}

fn read_text(reader: &mut impl Read) -> Result<String> {
    let mut next = |count: usize| {
        let mut bytes = Vec::new();
        reader.take(count as u64).read_to_end(&mut bytes)?;
        ensure!(bytes.len() == count, "it is cut short");
        Ok(bytes)
    };
    ensure!(
        next(MAGIC.len())? == MAGIC,
        "it is not a .npy file; write one with `numpy.save`"
    );
    let version = next(2)?[0];
    let length = match version {
        1 => next(2)?,
        2 | 3 => next(4)?,
        _ => bail!("it has version {version} of the .npy format, and the newest known is 3"),
    };
    let length = length
        .iter()
        .rfold(0, |high, &low| high << 8 | u32::from(low));
    ensure!(
        length <= MOST_HEADER_BYTES,
        "its header has more than {MOST_HEADER_BYTES} bytes"
    );
    let bytes = next(length as usize)?;
    // The earlier versions are in Latin-1.
    Ok(match version {
        3 => String::from_utf8_lossy(&bytes).into_owned(),
        _ => bytes.into_iter().map(char::from).collect(),
    })
}
