//! Random values that favour the edges of their types, as bytes and as Rust.

use fastrand::Rng;

use super::types::{Scalar, Type};

/// The zeros, the infinities and NaN decide most of what goes wrong, so they come up most often.
const COMMON_FLOATS: [f64; 6] = [0.0, 0.0, 0.0, f64::INFINITY, f64::NAN, 1.0];
const OTHER_FLOATS: [f64; 14] = [
    0.1,
    0.49999997,
    0.49999999999999994,
    0.5,
    1.5,
    2.0,
    2.5,
    3.0,
    1e10,
    f32::MAX as f64,
    f32::MIN_POSITIVE as f64,
    1e-45,
    f64::MAX,
    5e-324,
];

/// The bits of a scalar. A NaN is always quiet, since Rust leaves `min` and `max` of a signalling one open.
pub fn bits(scalar: Scalar, random: &mut Rng) -> u128 {
    match scalar {
        Scalar::Bool => random.u128(..2),
        Scalar::Float(32) => (float(random) as f32).to_bits().into(),
        Scalar::Float(_) => float(random).to_bits().into(),
        _ => integer(scalar.bits(), random) & (u128::MAX >> (128 - scalar.bits())),
    }
}

fn float(random: &mut Rng) -> f64 {
    let magnitude = match random.u8(..8) {
        0..3 => random.choice(COMMON_FLOATS).unwrap(),
        3 => random.choice(OTHER_FLOATS).unwrap(),
        4 => f64::from(random.u8(..)) / 4.0,
        5 => 2f64.powi(random.i32(..).rem_euclid(66)) + f64::from(random.i8(-2..3)) / 2.0,
        6 => random.f64() * 2f64.powi(random.i32(-150..130)),
        _ => random.f64() * 100.0,
    };
    if random.bool() { magnitude } else { -magnitude }
}

fn integer(width: u32, random: &mut Rng) -> u128 {
    let nudge = random.i128(-1..2);
    match random.u8(..8) {
        0 => nudge as u128,
        1 => (1u128 << (width - 1)).wrapping_add_signed(nudge),
        2 => (1u128 << random.u32(..width)).wrapping_add_signed(nudge),
        3 => random.i128(-9..70) as u128,
        4 => (random.i128(..) >> random.u32(128 - width..128)) as u128,
        // These lie halfway between two floats, or just beside that.
        5 => {
            let precision = random.choice([24, 53]).unwrap();
            let tie = random.u128(1 << precision..2 << precision) | 1;
            (tie << random.u32(..width.saturating_sub(precision).max(1))).wrapping_add_signed(nudge)
        }
        _ => random.u128(..),
    }
}

/// A scalar as a constant expression. Two values have the same text only if they are the same or are both NaN.
pub fn literal(scalar: Scalar, bits: u128) -> String {
    let spare = 128 - scalar.bits();
    let number = match scalar {
        Scalar::Bool if bits < 2 => return (bits == 1).to_string(),
        Scalar::Bool | Scalar::Unsigned(_) => bits.to_string(),
        Scalar::Signed(_) => ((bits << spare) as i128 >> spare).to_string(),
        Scalar::Float(32) => format!("{:?}", f32::from_bits(bits as u32)),
        Scalar::Float(_) => format!("{:?}", f64::from_bits(bits as u64)),
    };
    match number.as_str() {
        "NaN" => format!("{scalar}::NAN"),
        "inf" => format!("{scalar}::INFINITY"),
        "-inf" => format!("{scalar}::NEG_INFINITY"),
        _ if number.starts_with('-') => format!("({number}{scalar})"),
        _ => format!("{number}{scalar}"),
    }
}

/// Writes a random value at the start of `bytes`, and leaves its padding as it is.
pub fn write(of: &Type, bytes: &mut [u8], random: &mut Rng) {
    match of {
        Type::Scalar(scalar) => {
            let size = of.size();
            bytes[..size].copy_from_slice(&bits(*scalar, random).to_le_bytes()[..size]);
        }
        Type::Enum(declared) => {
            let variant = random.usize(..declared.members.len());
            let (offset, field) = of.members()[variant];
            bytes[0] = variant as u8;
            write(field, &mut bytes[offset..], random);
        }
        _ => {
            for (offset, member) in of.members() {
                write(member, &mut bytes[offset..], random);
            }
        }
    }
}

/// The value at the start of `bytes`, in the manner of [`literal`].
pub fn show(of: &Type, bytes: &[u8]) -> String {
    let members = of.members();
    let show_member = |&(offset, member): &(usize, &Type)| show(member, &bytes[offset..]);
    match of {
        Type::Scalar(scalar) => {
            let (mut bits, size) = ([0; 16], of.size());
            bits[..size].copy_from_slice(&bytes[..size]);
            literal(*scalar, u128::from_le_bytes(bits))
        }
        Type::Enum(_) => {
            let field = members.get(usize::from(bytes[0])).map(show_member);
            format!("{of}::V{}({})", bytes[0], field.unwrap_or_default())
        }
        _ => of.construct(members.iter().map(show_member).collect()),
    }
}
