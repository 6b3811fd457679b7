//! The type of an array's elements.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use ptxgen_forms::number::{Element, Format, Type};
use py_literal::Value;

use crate::words::quoted;

/// NumPy's `dtype`. It is parsed from a name such as `f32`, `bf16` or `uint8`, or from a type string such as `<f4`.
#[derive(Debug, Clone, PartialEq)]
pub struct Dtype {
    /// The header's `descr`, which is written back as it came.
    descr: Value,
    item_bytes: u64,
    element: Option<Type>,
    /// The size of the words whose bytes a big-endian file has in reverse.
    reversed_bytes: Option<usize>,
}

impl Dtype {
    /// The type in which `ml_dtypes` or NumPy would save such elements. Those that NumPy lacks are raw bytes.
    pub fn of(element: Type) -> Self {
        let item_bytes = u64::from(element.bits().div_ceil(8));
        let kind = match element.element {
            _ if element.lanes > 1 || item_bytes > 8 => 'V',
            Element::Predicate => 'b',
            Element::Bits | Element::Unsigned => 'u',
            Element::Signed => 'i',
            Element::Float(Format::F16 | Format::F32 | Format::F64) => 'f',
            Element::Float(_) | Element::S2f6 => 'V',
        };
        let order = if item_bytes == 1 { '|' } else { '<' };
        Self {
            descr: Value::String(format!("{order}{kind}{item_bytes}")),
            item_bytes,
            element: Some(element),
            reversed_bytes: None,
        }
    }

    pub fn item_bytes(&self) -> u64 {
        self.item_bytes
    }

    /// PTX's type for an element. Records, strings, complex numbers and most raw bytes have none.
    pub fn element(&self) -> Option<Type> {
        self.element
    }

    /// The size of an array with this shape.
    pub(crate) fn bytes_of(&self, shape: &[u64]) -> u64 {
        let lengths = shape.iter().copied();
        lengths.fold(self.item_bytes, u64::saturating_mul)
    }

    /// Whether the file says only how large an element is.
    pub(crate) fn is_raw(&self) -> bool {
        self.descr.as_string().is_some_and(|it| it.contains('V'))
    }

    pub(super) fn literal(&self) -> String {
        self.descr.to_string()
    }

    /// Turns a file's order of bytes into a GPU's, or back.
    pub(crate) fn swap_bytes(&self, data: &mut [u8]) {
        if let Some(size) = self.reversed_bytes {
            data.chunks_exact_mut(size).for_each(<[u8]>::reverse);
        }
    }

    pub(super) fn of_literal(descr: &Value) -> Result<Self> {
        let fields = match descr {
            Value::String(text) => return Self::of_type_string(text),
            Value::List(fields) => fields,
            _ => bail!("its dtype cannot be read"),
        };
        let mut item_bytes = 0u64;
        for field in fields {
            let (dtype, shape) = match field.as_tuple().map(Vec::as_slice) {
                Some([_name, dtype]) => (dtype, Some(Vec::new())),
                Some([_name, dtype, shape]) => (dtype, lengths_of(shape)),
                _ => bail!("its dtype cannot be read"),
            };
            let dtype = Self::of_literal(dtype)?;
            ensure!(
                dtype.reversed_bytes.is_none(),
                "its records have a big-endian field; save `a.astype(a.dtype.newbyteorder('<'))`"
            );
            let shape = shape.context("its dtype cannot be read")?;
            item_bytes = item_bytes.saturating_add(dtype.bytes_of(&shape));
        }
        Ok(Self {
            descr: descr.clone(),
            item_bytes,
            element: None,
            reversed_bytes: None,
        })
    }

    /// Reads an order of bytes, a kind and a size. A unit of time may follow.
    fn of_type_string(text: &str) -> Result<Self> {
        let unknown = || format!("the dtype `{}` is not known", quoted(text));
        let mut characters = text.chars();
        let (Some(order @ ('<' | '>' | '|' | '=')), Some(kind)) =
            (characters.next(), characters.next())
        else {
            bail!(unknown());
        };
        ensure!(
            kind != 'O',
            "it holds Python objects; save an array of numbers"
        );
        let size = characters.as_str().split('[').next().unwrap_or_default();
        let size = u64::from(size.parse::<u32>().ok().with_context(unknown)?);
        let (item_bytes, word_bytes) = match kind {
            'b' | 'i' | 'u' | 'f' | 'm' | 'M' => (size, size),
            'c' => (size, size / 2),
            'U' => (4 * size, 4),
            'S' | 'V' => (size, 1),
            _ => bail!(unknown()),
        };
        let element = match (kind, size) {
            ('b', 1) => Some(Type::PREDICATE),
            ('i', 1 | 2 | 4 | 8) => Some(Type::scalar(Element::Signed, 8 * size as u32)),
            ('u', 1 | 2 | 4 | 8) => Some(Type::scalar(Element::Unsigned, 8 * size as u32)),
            ('f', 2) => Some(Type::float(Format::F16)),
            ('f', 4) => Some(Type::float(Format::F32)),
            ('f', 8) => Some(Type::float(Format::F64)),
            // Of the formats of `ml_dtypes`, only these two have a type string of their own.
            ('f', 1) => Some(Type::float(Format::E5m2)),
            ('V', 2) if order == '<' => Some(Type::float(Format::Bf16)),
            _ => None,
        };
        Ok(Self {
            descr: Value::String(text.to_owned()),
            item_bytes,
            element,
            reversed_bytes: (order == '>' && word_bytes > 1).then_some(word_bytes as usize),
        })
    }
}

/// Reads a tuple of lengths.
pub(super) fn lengths_of(shape: &Value) -> Option<Vec<u64>> {
    let length = |length: &Value| length.as_integer()?.try_into().ok();
    shape.as_tuple()?.iter().map(length).collect()
}

/// Reads PTX's name for a type of whole bytes, or the name that NumPy, Triton or Rust has for it.
pub(crate) fn element_named(name: &str) -> Result<Type> {
    const PREFIXES: [(&str, &str); 6] = [
        ("float", "f"),
        ("fp", "f"),
        ("bfloat", "bf"),
        ("uint", "u"),
        ("int", "s"),
        ("i", "s"),
    ];
    if name == "bool" {
        return Ok(Type::PREDICATE);
    }
    let mut prefixes = PREFIXES.iter();
    let in_ptx =
        prefixes.find_map(|(other, own)| Some(own.to_string() + name.strip_prefix(other)?));
    let is_plain = |it: &Type| {
        it.lanes == 1 && it.bits().is_multiple_of(8) && it.format() != Some(Format::Tf32)
    };
    let element = Type::named(in_ptx.as_deref().unwrap_or(name)).filter(is_plain);
    element.with_context(|| {
        format!(
            "`{}` is not a type; write one such as u8, s32, u64, f16, bf16, f32, f64, e4m3 or bool",
            quoted(name)
        )
    })
}

impl FromStr for Dtype {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.starts_with(['<', '>', '|', '=']) {
            Self::of_type_string(text)
        } else {
            element_named(text).map(Self::of)
        }
    }
}

/// Writes PTX's name for the elements if there is one, and otherwise NumPy's description.
impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.element, &self.descr) {
            (Some(Type::PREDICATE), _) => f.write_str("bool"),
            (Some(element), _) => write!(f, "{element}"),
            (None, Value::String(text)) => f.write_str(text),
            (None, fields) => write!(f, "{fields}"),
        }
    }
}
