//! Arithmetic, shifts, casts and atomics, on integers of every width.

#![allow(clippy::unnecessary_cast, reason = "one macro casts from every type")]

use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::{
    AtomicI8, AtomicI16, AtomicI32, AtomicI64, AtomicU8, AtomicU16, AtomicU32, AtomicU64,
};

use super::observer::{Observer, observe};

macro_rules! integer_group {
    ($($name:ident: $type:ident),*) => {$(
        pub fn $name(left: u128, right: u128, observer: &mut impl Observer) {
            let (a, b, count) = (left as $type, right as $type, right as u32);
            observe!(observer:
                a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_neg(), !a, a & b, a | b, a ^ b,
                a.checked_add(b), a.checked_sub(b), a.checked_mul(b), a.checked_neg(),
                a.overflowing_add(b), a.overflowing_sub(b), a.overflowing_mul(b),
                a.saturating_add(b), a.saturating_sub(b), a.saturating_mul(b),
                a.checked_div(b), a.checked_rem(b), a.checked_div_euclid(b), a.checked_rem_euclid(b),
                a / 3, a % 7, a / 8, a % 16, a / 100,
                a.wrapping_pow(count % 70), a.checked_pow(count % 70), a.saturating_pow(count % 70),
                a.checked_ilog2(), a.checked_ilog10(), a.max(0).isqrt(),
                a.wrapping_shl(count), a.wrapping_shr(count), a.checked_shl(count), a.checked_shr(count),
                a.unbounded_shl(count), a.unbounded_shr(count), a.rotate_left(count), a.rotate_right(count),
                a << 3, a >> 5, a >> ($type::BITS - 1), a.rotate_left(3), (a >> 2) & 0x1f, a << 4 >> 6,
                a.count_ones(), a.leading_zeros(), a.trailing_zeros(), a.leading_ones(), a.trailing_ones(),
                a.swap_bytes(), a.reverse_bits(),
                a.cmp(&b), a < b, a >= b, a == b, a.min(b), a.max(b), a.clamp(5, 100), a.abs_diff(b), a.midpoint(b),
                a as u8, a as i8, a as u16, a as i16, a as u32, a as i32, a as u64, a as i64, a as u128, a as i128,
                a as f32, a as f64, u8::try_from(a).ok(), i16::try_from(a).ok(), u64::try_from(a).ok(),
                (a as i128).wrapping_mul(b as i128) >> ($type::BITS % 128),
            );
        }
    )*};
}
integer_group!(integer_u8: u8, integer_u16: u16, integer_u32: u32, integer_u64: u64, integer_u128: u128);
integer_group!(integer_i8: i8, integer_i16: i16, integer_i32: i32, integer_i64: i64, integer_i128: i128);

/// What only the signed or only the unsigned types have.
pub fn signs(left: u128, right: u128, observer: &mut impl Observer) {
    macro_rules! each_width {
        ($($signed:ident $unsigned:ident),*) => {$(
            let (a, b, c, d) = (left as $signed, right as $signed, left as $unsigned, right as $unsigned);
            observe!(observer:
                a.wrapping_abs(), a.checked_abs(), a.saturating_abs(), a.unsigned_abs(), a.signum(), a.saturating_neg(),
                a.saturating_add_unsigned(d), a.checked_sub_unsigned(d), c.saturating_add_signed(b),
                c.checked_next_power_of_two(), c.is_power_of_two(), c.div_ceil(d.max(1)), c.carrying_add(d, a < 0),
                c.borrowing_sub(d, b < 0), c.carrying_mul(d, 7),
            );
        )*};
    }
    each_width!(i8 u8, i16 u16, i32 u32, i64 u64, i128 u128);
}

/// Loops over small arrays, which LLVM may turn into operations on packed registers.
pub fn packed_lanes(left: u128, right: u128, observer: &mut impl Observer) {
    macro_rules! each_lane_type {
        ($($lane:ident $count:literal),*) => {$(
            let lanes = |bits: u128| -> [$lane; $count] { core::array::from_fn(|i| (bits >> (i as u32 * $lane::BITS)) as $lane) };
            let (a, b) = (lanes(left), lanes(right));
            let zipped = |operation: fn($lane, $lane) -> $lane| {
                let results: [$lane; $count] = core::array::from_fn(|i| operation(a[i], b[i]));
                results.iter().fold(0u128, |bits, &lane| bits.rotate_left($lane::BITS) ^ lane as u128)
            };
            observe!(observer:
                zipped($lane::wrapping_add), zipped($lane::wrapping_mul), zipped($lane::saturating_sub),
                zipped($lane::min), zipped(|a, b| a.wrapping_shr(b as u32)), zipped(|a, b| if a > b { a >> 1 } else { !b }),
                a.iter().zip(b).map(|(&a, b)| i64::from(a).wrapping_mul(b.into())).fold(0, i64::wrapping_add),
                a.into_iter().max(), a.cmp(&b),
            );
        )*};
    }
    each_lane_type!(u8 4, i8 4, i8 16, u16 2, i16 2, i16 8, i32 4);
}

/// What each atomic operation returns, and what it leaves in its place and beside it.
pub fn atomic_values(left: u128, right: u128, observer: &mut impl Observer) {
    let cell = observer.cell();
    macro_rules! each_type {
        ($($atomic:ident $type:ident),*) => {$(
            // SAFETY: the cell is this thread's own, and holds two values of any of these types.
            let (atomic, b) = unsafe {
                cell.write_volatile(left);
                ($atomic::from_ptr(cell.cast::<$type>().add(1)), right as $type)
            };
            observe!(observer:
                atomic.fetch_max(b, Relaxed), atomic.fetch_add(b, Acquire), atomic.fetch_min(b, Release),
                atomic.fetch_sub(b >> 1, AcqRel), atomic.fetch_xor(b, SeqCst), atomic.fetch_or(b >> 2, Release),
                atomic.fetch_nand(b, Acquire), atomic.fetch_and(b, Relaxed), atomic.swap(left as $type, SeqCst),
                atomic.compare_exchange(b, 1, AcqRel, Acquire).ok(), atomic.load(SeqCst),
            );
            // SAFETY: as above.
            observe!(observer: unsafe { cell.read_volatile() });
        )*};
    }
    each_type!(AtomicU8 u8, AtomicI8 i8, AtomicU16 u16, AtomicI16 i16);
    each_type!(AtomicU32 u32, AtomicI32 i32, AtomicU64 u64, AtomicI64 i64);
}
