//! The sign and the fill around a number.

use core::fmt::{Alignment, Error, Formatter, Write};

pub fn sign(f: &Formatter<'_>, is_negative: bool) -> Option<char> {
    match (is_negative, f.sign_plus()) {
        (true, _) => Some('-'),
        (false, true) => Some('+'),
        (false, false) => None,
    }
}

/// Writes what comes before the digits of a number, given its sign and the length of the rest. Returns how much fill
/// must follow the number.
#[inline(never)]
pub fn start(f: &mut Formatter<'_>, sign: Option<char>, length: u32) -> Result<u32, Error> {
    let length = length + u32::from(sign.is_some());
    let spare = (f.width().unwrap_or(0) as u32).saturating_sub(length);
    let (before, zeros) = match f.align() {
        _ if f.sign_aware_zero_pad() => (0, spare),
        Some(Alignment::Left) => (0, 0),
        Some(Alignment::Center) => (spare / 2, 0),
        Some(Alignment::Right) | None => (spare, 0),
    };
    repeat(f, f.fill(), before)?;
    if let Some(sign) = sign {
        f.write_char(sign)?;
    }
    repeat(f, '0', zeros)?;
    Ok(spare - before - zeros)
}

/// Writes the fill that follows a number.
#[inline(never)]
pub fn finish(f: &mut Formatter<'_>, count: u32) -> Result<(), Error> {
    repeat(f, f.fill(), count)
}

#[inline(always)]
pub fn repeat(f: &mut Formatter<'_>, character: char, count: u32) -> Result<(), Error> {
    for _ in 0..count {
        f.write_char(character)?;
    }
    Ok(())
}
