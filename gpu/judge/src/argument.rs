//! The bytes of a kernel's arguments.

use std::mem::offset_of;
use std::num::NonZeroU32;

use ptxgen_gpu_kernels::shared::parameters::{Aligned, Nested, Packed, Padded, Pair, Tagged};

pub struct Argument {
    /// The value as it lies in memory, with zeros for its padding.
    pub bytes: Vec<u8>,
}

impl Argument {
    pub(crate) fn of<T: Encode>(value: &T) -> Self {
        let mut bytes = vec![0; size_of::<T>()];
        value.encode(&mut bytes);
        Self { bytes }
    }
}

/// Rust cannot read a value that has padding as bytes, so each type writes its fields.
pub(crate) trait Encode {
    /// Writes the value at the start of `bytes`.
    fn encode(&self, bytes: &mut [u8]);
}

macro_rules! encode_plain {
    ($($type:ty),*) => {$(
        impl Encode for $type {
            fn encode(&self, bytes: &mut [u8]) {
                bytes[..size_of::<Self>()].copy_from_slice(bytemuck::bytes_of(self));
            }
        }
    )*};
}
encode_plain!(u8, u16, u32, u64, u128, i8, i16, i128, f32, f64);
encode_plain!(bool, char, Option<NonZeroU32>);

macro_rules! encode_fields {
    ($($type:ty: [$($field:tt)*];)*) => {$(
        impl Encode for $type {
            fn encode(&self, bytes: &mut [u8]) {
                $(
                    // The copy of a packed field is aligned.
                    let field = self.$field;
                    field.encode(&mut bytes[offset_of!(Self, $field)..]);
                )*
            }
        }
    )*};
}
encode_fields! {
    Padded: [byte wide short];
    Pair: [0 1];
    Packed: [0 1 2];
    Aligned: [0];
    Nested: [0 1 2];
}

impl<T: Encode, const N: usize> Encode for [T; N] {
    fn encode(&self, bytes: &mut [u8]) {
        for (element, bytes) in self.iter().zip(bytes.chunks_mut(size_of::<T>())) {
            element.encode(bytes);
        }
    }
}

/// With `repr(C, u8)`, the variant's number comes first, and then a union of the fields.
impl Encode for Tagged {
    fn encode(&self, bytes: &mut [u8]) {
        let (tag, payload) = bytes.split_at_mut(align_of::<Self>());
        match self {
            Self::Byte(value) => value.encode(payload),
            Self::Float(value) => {
                tag[0] = 1;
                value.encode(payload);
            }
        }
    }
}
