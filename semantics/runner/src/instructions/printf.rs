//! `vprintf`, whose arguments lie in a buffer, each aligned to its size.

use fish_printf::{Arg, printf_c_locale};

use crate::context::Context;
use crate::fault::FaultKind;
use crate::memory::space::Space;
use crate::registers::word_of;
use crate::stop::{Outcome, Stop};

/// The most bytes that a launch may print, and so the widest field and the longest string.
const MOST_OUTPUT_BYTES: usize = 64 << 20;

/// Reads a C string, or its first bytes.
fn string_bytes(
    context: &mut Context<'_>,
    lane: usize,
    address: u64,
    most: usize,
) -> Outcome<Vec<u8>> {
    if address == 0 {
        return Ok(b"(null)".to_vec());
    }
    let (mut bytes, mut byte) = (Vec::new(), [0]);
    while bytes.len() < most {
        context.memory.read(
            Space::Generic,
            address.wrapping_add(bytes.len() as u64),
            lane,
            &mut byte,
        )?;
        if byte == [0] {
            break;
        }
        bytes.extend(byte);
    }
    context.charge(bytes.len() as u64);
    Ok(bytes)
}

pub(super) fn string(context: &mut Context<'_>, lane: usize, address: u64) -> Outcome<String> {
    let bytes = string_bytes(context, lane, address, usize::MAX)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The buffer of one thread's arguments.
struct Arguments<'c, 'a> {
    context: &'c mut Context<'a>,
    lane: usize,
    start: u64,
    offset: u64,
    count: u64,
}

/// Prints, and gives the number of arguments as CUDA does.
pub(super) fn print(
    context: &mut Context<'_>,
    lane: usize,
    format: u64,
    start: u64,
) -> Outcome<u64> {
    if format == 0 {
        return Ok(u64::MAX);
    }
    let format = string(context, lane, format)?;
    let mut arguments = Arguments {
        context,
        lane,
        start,
        offset: 0,
        count: 0,
    };
    // A character can come in pieces, so the bytes become text only at the end.
    let (mut rest, mut printed) = (format.as_str(), Vec::new());
    while let Some((text, conversion)) = rest.split_once('%') {
        let modifiers = conversion.trim_start_matches(|it| "-+ #0123456789.*hlLzjt".contains(it));
        let length =
            conversion.len() - modifiers.len() + modifiers.chars().next().map_or(0, char::len_utf8);
        printed.extend(text.bytes());
        printed.extend(arguments.convert(&conversion[..length])?);
        if printed.len() > MOST_OUTPUT_BYTES {
            return Err(too_much());
        }
        rest = &conversion[length..];
    }
    printed.extend(rest.bytes());
    add(arguments.context, &String::from_utf8_lossy(&printed))?;
    Ok(arguments.count)
}

fn too_much() -> Stop {
    let message = format!(
        "the kernel has printed more than {} MiB",
        MOST_OUTPUT_BYTES >> 20
    );
    Stop::fault(FaultKind::OutputLimit, message)
}

fn add(context: &mut Context<'_>, text: &str) -> Outcome {
    let output = &mut context.memory.turn()?.output;
    output.push_str(text);
    if output.len() > MOST_OUTPUT_BYTES {
        return Err(too_much());
    }
    Ok(())
}

/// C counts a field's width in bytes. A negative width puts the text on the left.
fn padded(text: &[u8], width: i64) -> Vec<u8> {
    let spaces = vec![b' '; (width.unsigned_abs() as usize).saturating_sub(text.len())];
    if width < 0 {
        [text, &spaces].concat()
    } else {
        [&spaces, text].concat()
    }
}

impl Arguments<'_, '_> {
    fn next(&mut self, size: usize) -> Outcome<u64> {
        self.offset = self.offset.next_multiple_of(size as u64);
        let (address, bytes) = (self.start.wrapping_add(self.offset), &mut [0; 8][..size]);
        self.context
            .memory
            .read(Space::Generic, address, self.lane, bytes)?;
        self.offset += size as u64;
        self.count += 1;
        Ok(word_of(bytes))
    }

    /// A width or a precision, which `*` takes from the arguments.
    fn number(&mut self, text: &str) -> Outcome<i64> {
        let number = match text {
            "*" => (self.next(4)? as i32).into(),
            "" => 0,
            digits => digits.parse().unwrap_or(i64::MAX),
        };
        if number.unsigned_abs() > MOST_OUTPUT_BYTES as u64 {
            return Err(too_much());
        }
        Ok(number)
    }

    /// The next argument as bytes, for the conversions that only pad their text.
    fn text(&mut self, letter: &str, precision: i64) -> Outcome<Option<Vec<u8>>> {
        Ok(Some(match letter {
            "c" => vec![self.next(4)? as u8],
            "s" => {
                let (address, most) = (self.next(8)?, precision.try_into().unwrap_or(usize::MAX));
                string_bytes(self.context, self.lane, address, most)?
            }
            "p" => match self.next(8)? {
                0 => b"(nil)".to_vec(),
                address => format!("{address:#x}").into_bytes(),
            },
            _ => return Ok(None),
        }))
    }

    /// The text for what follows a `%`. One that is no conversion is printed as it stands.
    fn convert(&mut self, conversion: &str) -> Outcome<Vec<u8>> {
        let Some(body) = conversion.strip_suffix(|it| "diuoxXcspeEfFgGaA".contains(it)) else {
            return Ok(if conversion == "%" {
                b"%".to_vec()
            } else {
                format!("%{conversion}").into_bytes()
            });
        };
        let letter = &conversion[body.len()..];
        let (body, size) = body.split_at(body.trim_end_matches(char::is_alphabetic).len());
        let numbers = body.trim_start_matches(|it| "-+ #0".contains(it));
        let (width, precision) = match numbers.split_once('.') {
            Some((width, precision)) => (self.number(width)?, self.number(precision)?),
            None => (self.number(numbers)?, -1),
        };
        let flags = &body[..body.len() - numbers.len()];
        if let Some(text) = self.text(letter, precision)? {
            let width = if flags.contains('-') {
                -width.abs()
            } else {
                width
            };
            return Ok(padded(&text, width));
        }
        let mut format = format!("%{flags}");
        if width != 0 {
            format += &width.to_string();
        }
        if precision >= 0 {
            format += &format!(".{precision}");
        }
        let bits: u32 = match size {
            "hh" => 8,
            "h" => 16,
            "" => 32,
            _ => 64,
        };
        let (unused, size) = (64 - bits, bits.max(32) as usize / 8);
        let argument = match letter {
            "d" | "i" => Arg::SInt((self.next(size)? << unused) as i64 >> unused, 64),
            "u" | "o" | "x" | "X" => Arg::UInt(self.next(size)? << unused >> unused),
            _ => Arg::Float(f64::from_bits(self.next(8)?)),
        };
        let mut text = String::new();
        match printf_c_locale(&mut text, (format + letter).as_str(), &mut [argument]) {
            Ok(_) => Ok(text.into_bytes()),
            Err(_) => Err(Stop::illegal(format!(
                "`printf` has no format `%{conversion}`"
            ))),
        }
    }
}
