//! Enums, closures, trait objects, slices, statics, text and recursion.

use core::cell::{Cell, RefCell};
use core::fmt::{self, Write};
use core::hint::black_box;
use core::num::NonZeroU16;

use super::observer::{Observer, observe};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    Empty,
    Dot(u8),
    Line { from: i16, to: i64 },
    Flagged(bool, Option<NonZeroU16>),
    Huge(u128),
}

impl Shape {
    #[inline(never)]
    fn from_bits(bits: u128) -> Self {
        match bits % 5 {
            0 => Self::Empty,
            1 => Self::Dot((bits >> 3) as u8),
            2 => Self::Line {
                from: bits as i16,
                to: (bits >> 16) as i64,
            },
            3 => Self::Flagged(bits & 8 == 0, NonZeroU16::new((bits >> 4) as u16)),
            _ => Self::Huge(bits),
        }
    }

    #[inline(never)]
    fn size(self) -> Result<u64, i8> {
        match self {
            Self::Empty => Err(-1),
            Self::Dot(0..=9) => Err(i8::MIN),
            Self::Dot(size) => Ok(size.into()),
            Self::Line { from, to } => Ok(to.abs_diff(from.into())),
            Self::Flagged(flag, count) => count.map(|count| count.get().into()).ok_or(flag.into()),
            Self::Huge(bits) => Ok((bits >> 64) as u64),
        }
    }
}

pub fn enums(left: u128, right: u128, observer: &mut impl Observer) {
    let (a, b) = (Shape::from_bits(left), Shape::from_bits(right));
    let sum = || Ok::<_, i8>(a.size()?.wrapping_add(b.size()?));
    let by_table = match left as u8 % 12 {
        0 => right as u32 / 3,
        1 => black_box(right as u32),
        2 | 3 => (right as u32).reverse_bits(),
        4 => (right >> 64) as u32,
        5 => (right as u32).wrapping_mul(77),
        6 => (right as u32).leading_zeros(),
        7 => (right as f32).to_bits(),
        other => [9, 8, 70, 600][usize::from(other - 8)],
    };
    observe!(observer:
        a == b, a.cmp(&b), a.size().ok(), a.max(b).size().err(), sum().ok(), sum().err(), by_table,
        matches!(a, Shape::Line { from: ..0, .. } | Shape::Flagged(true, None)),
        char::from_u32(left as u32), char::from_digit(left as u32 % 40, 36), char::from(left as u8).is_alphabetic(),
    );
}

trait Step {
    fn apply(&self, value: i64) -> i64;

    fn narrow(&self, value: i8, negate: bool) -> (i8, f32) {
        (
            if negate { value.wrapping_neg() } else { value },
            self.apply(value.into()) as f32,
        )
    }
}

struct Doubling;
struct Adding(i64);
struct Picking([u8; 5]);

impl Step for Doubling {
    fn apply(&self, value: i64) -> i64 {
        value.wrapping_mul(2)
    }
}

impl Step for Adding {
    fn apply(&self, value: i64) -> i64 {
        value.saturating_add(self.0)
    }
}

impl Step for Picking {
    fn apply(&self, value: i64) -> i64 {
        self.0[value.rem_euclid(5) as usize].into()
    }
}

struct CountsDrops<'a>(&'a Cell<u32>, u32);

impl Drop for CountsDrops<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() * 10 + self.1);
    }
}

#[inline(never)]
fn twice(function: &mut dyn FnMut(u16) -> u16, value: u16) -> u16 {
    let once = function(value);
    function(once)
}

pub fn closures_and_trait_objects(left: u128, right: u128, observer: &mut impl Observer) {
    let steps: [&dyn Step; 3] = [
        &Doubling,
        &Adding(right as i64),
        &Picking([1, 2, right as u8, 4, 5]),
    ];
    let step = black_box(steps)[(left % 3) as usize];
    let pointers: [fn(u128, u8) -> u128; 3] = [
        |a, b| a >> (b % 128),
        |a, b| a ^ u128::from(b),
        |a, _| a.swap_bytes(),
    ];
    let mut calls = 0u16;
    let mut counting = |value: u16| {
        calls += 1;
        value.wrapping_mul(right as u16).wrapping_add(calls)
    };
    let (order, shared) = (Cell::new(0), RefCell::new(left as u32));
    {
        let first = CountsDrops(&order, 1);
        let _second = black_box(CountsDrops(&order, 2));
        if left & 1 == 0 {
            drop(first);
        }
    }
    let borrowed = (right & 1 == 0).then(|| shared.borrow());
    observe!(observer:
        step.apply(left as i64), step.narrow(right as i8, left & 4 == 0), size_of_val(step),
        steps.iter().fold(left as i64, |value, step| step.apply(value)),
        black_box(pointers)[(right % 3) as usize](left, right as u8), twice(&mut counting, left as u16), calls,
        order.get(), shared.try_borrow_mut().is_ok(), borrowed.map(|value| *value),
    );
}

pub fn slices(left: u128, right: u128, observer: &mut impl Observer) {
    let (a, b) = (left.to_le_bytes(), right.to_be_bytes());
    let (start, length) = (usize::from(a[0] % 8), usize::from(b[15] % 9));
    let (part, other) = (&a[start..start + length], &b[16 - length..]);
    let edited = |edit: &dyn Fn(&mut [u8])| {
        let mut bytes = a;
        edit(&mut bytes);
        u128::from_le_bytes(bytes)
    };
    let words: [u32; 40] =
        core::array::from_fn(|i| (left >> i) as u32 ^ (right as u32).rotate_left(i as u32));
    let mut moved = black_box(words);
    moved.copy_within(start..start + 3 * length, length);
    observe!(observer:
        part == other, part.cmp(other), part.starts_with(&other[..length / 2]), part.contains(&b[15]),
        a.get(usize::from(b[15])).copied(), part.iter().position(|&byte| byte > 127), part.last().copied(),
        a.windows(3).filter(|three| three[0] <= three[2]).count(), a.chunks(length + 1).map(|chunk| chunk[0]).max(),
        a.iter().rev().step_by(start + 1).zip(b).map(|(&a, b)| u32::from(a) * u32::from(b)).sum::<u32>(),
        a.split(|&byte| byte == 0).map(<[u8]>::len).max(), a.is_ascii(), core::str::from_utf8(part).is_ok(),
        core::ffi::CStr::from_bytes_until_nul(&a).ok().map(|text| text.count_bytes()),
        edited(&|bytes| bytes[start..].reverse()), edited(&|bytes| bytes.rotate_left(length)),
        edited(&|bytes| bytes[start..start + length].fill(b[15])), edited(&|bytes| bytes.swap(start, length)),
        edited(&|bytes| bytes.copy_within(start..start + length, 4)),
        edited(&|bytes| bytes[..length].copy_from_slice(other)), edited(&|bytes| bytes.make_ascii_uppercase()),
        moved.iter().fold(0u32, |hash, &word| hash.rotate_left(5) ^ word), moved == words,
    );
}

#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Packed {
    tag: u8,
    wide: u64,
    name: &'static str,
    short: i16,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Aligned(u8);

union Bits {
    halves: [u16; 4],
    float: f64,
}

static PRIMES: [u16; 8] = [2, 3, 5, 7, 11, 13, 17, 19];
static VIEWS: [&[u16]; 3] = [&PRIMES, PRIMES.split_at(3).1, &[]];
static RECORDS: [Packed; 2] = [
    Packed {
        tag: 1,
        wide: u64::MAX - 1,
        name: "first",
        short: -2,
    },
    Packed {
        tag: 2,
        wide: 1 << 40,
        name: "second one",
        short: 300,
    },
];
static HUGE: [(bool, i128, f32); 2] = [
    (true, i128::MIN + 5, -0.0),
    (false, 1 << 100, f32::MIN_POSITIVE / 4.0),
];

#[inline(never)]
fn passed_by_value(record: Packed, bytes: [u8; 3], aligned: Aligned) -> ([u16; 3], Packed) {
    (
        bytes.map(|byte| u16::from(byte) + u16::from(aligned.0)),
        Packed {
            wide: !record.wide,
            ..record
        },
    )
}

pub fn statics_and_layouts(left: u128, right: u128, observer: &mut impl Observer) {
    let (bytes, index) = (left.to_le_bytes(), right as usize);
    let (record, huge) = (RECORDS[index % 2], HUGE[index % 2]);
    let aligned = Aligned(bytes[3]);
    let (sums, returned) = passed_by_value(record, [bytes[0], bytes[1], bytes[2]], aligned);
    // SAFETY: the bytes go on for 8 after any of these offsets, and any bits are a value of either field.
    let (unaligned, halves) = unsafe {
        (
            bytes.as_ptr().add(index % 8).cast::<u64>().read_unaligned(),
            Bits { float: left as f64 }.halves,
        )
    };
    observe!(observer:
        VIEWS[index % 3].get(left as usize % 8).copied(), PRIMES.binary_search(&(left as u16)).ok(),
        record.tag, record.wide, { record.name }.as_bytes()[index % 5], record.short, huge.0, huge.1, huge.2,
        sums[index % 3], returned.wide, returned.short, { returned.name }.len(), unaligned, halves[index % 4],
        (&raw const *black_box(&aligned)).addr() % 64, size_of::<(u8, u128)>(), align_of::<u128>(), size_of::<Shape>(),
    );
}

struct Line {
    bytes: [u8; 96],
    length: usize,
}

impl Line {
    fn of(arguments: fmt::Arguments<'_>) -> Self {
        let mut line = Self {
            bytes: [0; 96],
            length: 0,
        };
        // A long line is cut short, at the same place on both sides.
        let _ = line.write_fmt(arguments);
        line
    }

    fn text(&self) -> &str {
        core::str::from_utf8(&self.bytes[..self.length]).unwrap_or_default()
    }

    fn hash(&self) -> u64 {
        self.text().bytes().fold(0, |hash: u64, byte| {
            hash.wrapping_mul(131).wrapping_add(byte.into())
        })
    }
}

impl Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let room = self
            .bytes
            .get_mut(self.length..self.length + text.len())
            .ok_or(fmt::Error)?;
        room.copy_from_slice(text.as_bytes());
        self.length += text.len();
        Ok(())
    }
}

/// Formatting and parsing.
pub fn text(left: u128, right: u128, observer: &mut impl Observer) {
    let (float, integer) = (f64::from_bits(left as u64), right as i64);
    observe!(observer:
        Line::of(format_args!("{integer} {:#x} {:>12} {left}", integer as u16, integer as i8)).hash(),
        Line::of(format_args!("{float:e} {:?} {:.3}", float as f32, float.clamp(-1e9, 1e9))).hash(),
        Line::of(format_args!("{:?} {:?}", Shape::from_bits(right), "é\n")).hash(),
        Line::of(format_args!("{float:e}")).text().parse::<f64>().ok(),
        Line::of(format_args!("{integer}")).text().parse::<i32>().ok(),
        Line::of(format_args!(" {integer},é ")).text().trim().chars().rev().nth(2),
    );
}

#[inline(never)]
fn fibonacci(n: u32) -> u32 {
    if n < 2 {
        n
    } else {
        fibonacci(n - 1) + fibonacci(n - 2)
    }
}

pub fn recursion(left: u128, right: u128, observer: &mut impl Observer) {
    let mut words: [u32; 64] =
        core::array::from_fn(|i| (left >> i) as u32 ^ (right as u32).rotate_left(i as u32));
    words.sort_unstable();
    observe!(observer: fibonacci(left as u32 % 12), words.iter().fold(0u32, |hash, &word| hash.rotate_left(5) ^ word));
}
