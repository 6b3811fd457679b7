//! The way from an array's elements to registers, and from registers to an array.

use anyhow::{Context, Result};
use ptxgen_forms::number::{Element, Format, Rounding, Type};

use super::answer::Lane;
use super::number::Number;
use crate::npy::{Array, Dtype};

/// The type of the arrays that hold results.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ResultType {
    /// An element is a lane of the result's type. A float that neither NumPy nor `ml_dtypes` has is widened to f32.
    #[default]
    Own,
    /// An element is a lane too, but the floats that only `ml_dtypes` has are widened too.
    Standard,
    /// An element is the bits of a whole register.
    Bits,
}

/// An array of numbers. One whose type is `b8` to `b128` holds raw bits.
#[derive(Clone, Copy)]
pub(super) struct Elements<'a> {
    bytes: &'a [u8],
    size: usize,
    pub stored: Type,
}

impl<'a> Elements<'a> {
    pub fn of(array: &'a Array) -> Result<Self> {
        array.check()?;
        let dtype = &array.dtype;
        let stored = dtype.element().filter(|it| it.lanes == 1);
        Ok(Self {
            bytes: &array.bytes,
            size: dtype.item_bytes() as usize,
            stored: stored.with_context(|| format!("its elements are {dtype}, and not numbers"))?,
        })
    }

    pub fn count(&self) -> usize {
        self.bytes.len() / self.size
    }

    fn bits(&self, index: usize) -> u128 {
        let bytes = self.bytes[index * self.size..][..self.size].iter();
        bytes.rfold(0, |high, &low| high << 8 | u128::from(low))
    }

    pub fn number(&self, index: usize) -> Number {
        Number::of_bits(self.stored, self.bits(index))
    }

    /// Whether the elements already have the bits of one lane of `wanted`.
    fn are(&self, wanted: Type) -> bool {
        let is_whole = wanted.lane_bits as usize == 8 * self.size;
        let is_untyped = self.stored.element == Element::Bits || wanted.element == Element::Bits;
        is_whole && (is_untyped || self.stored.element == wanted.element)
    }

    /// The bits of an element as one lane of `wanted`.
    pub fn lane(&self, index: usize, wanted: Type) -> Result<u128> {
        if self.are(wanted) {
            return Ok(self.bits(index));
        }
        self.number(index).lane_of(wanted)
    }

    /// Does what [`Self::lane`] does for many elements, many times more quickly. Gives `None` unless the conversion is
    /// a usual one, and every element is well within the range of `wanted`.
    pub fn usual_lanes(&self, indices: &[usize], wanted: Type) -> Option<Vec<u64>> {
        let mut words = match self.size {
            1 => gather::<1>(self.bytes, indices),
            2 => gather::<2>(self.bytes, indices),
            4 => gather::<4>(self.bytes, indices),
            8 => gather::<8>(self.bytes, indices),
            _ => return None,
        };
        match (self.stored.element, wanted.element) {
            _ if self.are(wanted) => {}
            (
                Element::Predicate | Element::Unsigned | Element::Signed,
                Element::Predicate | Element::Unsigned | Element::Signed | Element::Bits,
            ) if wanted.lane_bits <= 64 => {
                let (from, to) = (self.stored.integer(), wanted.integer());
                for word in &mut words {
                    let value = from.value(*word);
                    *word = value as u64 & wanted.lane_mask();
                    if to.value(*word) != value {
                        return None;
                    }
                }
            }
            (
                Element::Float(from),
                Element::Float(to @ (Format::F16 | Format::Bf16 | Format::F32 | Format::F64)),
            ) => {
                for word in &mut words {
                    *word = to.round(from.value(*word), Rounding::NearestEven);
                    if *word & !to.sign_bit() > to.largest() {
                        return None;
                    }
                }
            }
            _ => return None,
        }
        Some(words)
    }
}

/// The elements of `SIZE` bytes at some indices.
fn gather<const SIZE: usize>(bytes: &[u8], indices: &[usize]) -> Vec<u64> {
    let (elements, _) = bytes.as_chunks::<SIZE>();
    let mut words = vec![0; indices.len()];
    for place in 0..indices.len() {
        let mut word = [0; 8];
        if let Some(low) = word.first_chunk_mut() {
            *low = elements[indices[place]];
        }
        words[place] = u64::from_le_bytes(word);
    }
    words
}

/// Appends the low `SIZE` bytes of each word.
fn scatter<const SIZE: usize>(words: &[u64], bytes: &mut Vec<u8>) {
    let start = bytes.len();
    bytes.resize(start + SIZE * words.len(), 0);
    let (elements, _) = bytes[start..].as_chunks_mut::<SIZE>();
    for place in 0..words.len() {
        if let Some(low) = words[place].to_le_bytes().first_chunk() {
            elements[place] = *low;
        }
    }
}

/// Collects the registers of one result.
pub(super) struct Collector {
    /// How a register is split into elements.
    split: Type,
    element: Type,
    is_converted: bool,
    bytes: Vec<u8>,
}

impl Collector {
    /// Makes room for so many registers of `value_type`.
    pub fn new(value_type: Type, registers: usize, result_type: ResultType) -> Result<Self> {
        let split = match result_type {
            ResultType::Bits => Type::scalar(Element::Bits, value_type.bits()),
            _ => value_type,
        };
        let element = element_for(split, result_type);
        let is_narrow_and_signed = split.element == Element::Signed && split.lane_bits < 8;
        let mut collector = Self {
            split,
            element,
            is_converted: element.element != split.element || is_narrow_and_signed,
            bytes: Vec::new(),
        };
        let size = registers.saturating_mul(collector.lanes() * collector.item_bytes());
        let reserved = collector.bytes.try_reserve_exact(size).ok();
        reserved.with_context(|| format!("there is no memory for a result of {size} bytes"))?;
        Ok(collector)
    }

    /// The number of elements that a register gives.
    pub fn lanes(&self) -> usize {
        self.split.lanes as usize
    }

    fn item_bytes(&self) -> usize {
        self.element.bits().div_ceil(8) as usize
    }

    /// Adds a register for each word.
    pub fn extend(&mut self, words: &[u64]) {
        let is_as_stored =
            !self.is_converted && self.split.lane_bits as usize == 8 * self.item_bytes();
        match self.split.bits() {
            8 if is_as_stored => scatter::<1>(words, &mut self.bytes),
            16 if is_as_stored => scatter::<2>(words, &mut self.bytes),
            32 if is_as_stored => scatter::<4>(words, &mut self.bytes),
            64 if is_as_stored => scatter::<8>(words, &mut self.bytes),
            _ => words.iter().for_each(|&word| self.push(word.into())),
        }
    }

    pub fn push(&mut self, register: u128) {
        for lane in 0..self.split.lanes {
            let mut bits = match self.split.lanes {
                1 => register,
                _ => self.split.lane(register as u64, lane).into(),
            };
            if self.is_converted {
                bits = match Lane::new(self.split, bits) {
                    Lane::Unsigned(value) => value,
                    Lane::Signed(value) => value as u128,
                    Lane::Float(value) => (value as f32).to_bits().into(),
                };
            }
            let size = self.item_bytes();
            self.bytes.extend_from_slice(&bits.to_le_bytes()[..size]);
        }
    }

    pub fn into_array(self, shape: Vec<u64>) -> Array {
        Array {
            dtype: Dtype::of(self.element),
            shape,
            bytes: self.bytes,
        }
    }
}

fn element_for(value_type: Type, result_type: ResultType) -> Type {
    let whole_bytes = value_type.lane_bits.next_power_of_two().max(8);
    match value_type.element {
        Element::Predicate => Type::PREDICATE,
        Element::Bits | Element::Unsigned | Element::Signed => {
            Type::scalar(value_type.element, whole_bytes)
        }
        Element::Float(format @ (Format::F16 | Format::F32 | Format::F64)) => Type::float(format),
        Element::Float(Format::Tf32 | Format::Ue5m3 | Format::Ue4m3) | Element::S2f6 => {
            Type::float(Format::F32)
        }
        Element::Float(_) if result_type == ResultType::Standard => Type::float(Format::F32),
        Element::Float(format) => Type::float(format),
    }
}
