//! Kernel parameters of many layouts.

use core::num::NonZeroU32;

use super::observer::{Observer, observe};

#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub struct Padded {
    pub byte: u8,
    pub wide: u64,
    pub short: i16,
}

/// rustc would pass it to a Rust function as two scalars.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub struct Pair(pub u8, pub f32);

#[derive(Debug, Clone, Copy)]
#[repr(C, packed)]
pub struct Packed(pub u8, pub u32, pub u16);

#[derive(Debug, Clone, Copy)]
#[repr(C, align(16))]
pub struct Aligned(pub [f32; 3]);

#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub struct Nested(pub bool, pub i128, pub [Pair; 2]);

#[derive(Debug, Clone, Copy)]
#[repr(C, u8)]
pub enum Tagged {
    Byte(i8),
    Float(f64),
}

/// Calls a macro with the name and the type of each parameter, and its value for the input `$bits`.
#[macro_export]
macro_rules! with_parameters {
    ($callback:ident, $bits:ident) => {
        $callback! {
            byte: i8 = $bits as i8,
            flag: bool = $bits & 1 == 1,
            three: [u8; 3] = [$bits as u8, 7, ($bits >> 8) as u8],
            short: i16 = $bits as i16,
            padded: Padded = Padded { byte: $bits as u8, wide: ($bits >> 8) as u64, short: ($bits >> 72) as i16 },
            letter: char = char::from($bits as u8),
            huge: u128 = $bits,
            pair: Pair = Pair($bits as u8, $bits as f32),
            packed: Packed = Packed($bits as u8, ($bits >> 8) as u32, ($bits >> 40) as u16),
            double: f64 = $bits as f64,
            aligned: Aligned = Aligned([1.5, $bits as f32, -0.0]),
            optional: Option<core::num::NonZeroU32> = core::num::NonZeroU32::new($bits as u32),
            nested: Nested = Nested($bits & 2 == 2, $bits as i128, [Pair(1, 2.0), Pair($bits as u8, 4.0)]),
            tagged: Tagged = if $bits & 4 == 4 { Tagged::Byte($bits as i8) } else { Tagged::Float($bits as f64) },
            table: [u16; 33] = core::array::from_fn(|i| ($bits >> i) as u16),
        }
    };
}

macro_rules! declare {
    ($($name:ident: $type:ty = $value:expr,)*) => {
        pub struct Parameters {
            $(pub $name: $type,)*
        }
    };
}
with_parameters!(declare, bits);

pub fn show(parameters: Parameters, observer: &mut impl Observer) {
    let Parameters {
        byte,
        flag,
        three,
        short,
        padded,
        letter,
        huge,
        pair,
        packed,
        ..
    } = parameters;
    let Parameters {
        double,
        aligned,
        optional,
        nested,
        tagged,
        table,
        ..
    } = parameters;
    let payload = match tagged {
        Tagged::Byte(value) => f64::from(value) + 0.5,
        Tagged::Float(value) => value,
    };
    observe!(observer:
        byte, flag, three[0], three[1], three[2], short, padded.byte, padded.wide, padded.short, letter, huge,
        pair.0, pair.1, packed.0, packed.1, packed.2, double, aligned.0[1], aligned.0[2], optional.map(NonZeroU32::get),
        nested.0, nested.1, nested.2[1].0, nested.2[1].1, payload, table[32], table[usize::from(three[0] % 33)],
    );
}
