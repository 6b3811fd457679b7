//! Any `Copy` value as the integers that instructions move.

#![cfg_attr(not(target_arch = "nvptx64"), allow(unused_variables))]

use core::mem::MaybeUninit;

use crate::__private::device;

/// The four bytes of a value from `offset` on, with zeros past its end. Padding gives arbitrary bits.
#[inline(always)]
pub fn word<T: Copy>(value: &T, offset: usize) -> u32 {
    let mut bytes = MaybeUninit::<u32>::zeroed();
    let count = size_of::<T>().saturating_sub(offset).min(4);
    let first = (&raw const *value).cast::<u8>().wrapping_add(offset);
    // SAFETY: `count` bytes are within both.
    unsafe { first.copy_to_nonoverlapping(bytes.as_mut_ptr().cast(), count) };
    device! {
        let word: u32;
        // SAFETY: it copies a register. Rust may not read padding as an integer, but assembly may.
        unsafe { core::arch::asm!("mov.b32 {}, {};", out(reg32) word, in(reg32) bytes, options(pure, nomem, nostack)) };
        word
    }
}

/// Copies `piece` into a value from `offset` on, as far as it fits.
#[inline(always)]
pub fn place<T, P: Copy>(value: &mut MaybeUninit<T>, offset: usize, piece: P) {
    let count = size_of::<T>().saturating_sub(offset).min(size_of::<P>());
    let first = value.as_mut_ptr().cast::<u8>().wrapping_add(offset);
    // SAFETY: `count` bytes are within both.
    unsafe { first.copy_from_nonoverlapping((&raw const piece).cast(), count) };
}

/// The same value, made again from its words, which costs no machine instruction.
///
/// If a float is both shuffled and computed with, LLVM otherwise repeats each choice that leads to it: once for its
/// bits and once for the number.
#[allow(dead_code, reason = "a build without shuffles has no bodies")]
#[inline(always)]
pub fn through_words<T: Copy>(value: T) -> T {
    let mut copy = MaybeUninit::<T>::uninit();
    for index in 0..size_of::<T>().div_ceil(4) {
        place(&mut copy, 4 * index, word(&value, 4 * index));
    }
    // SAFETY: it has all the bytes of `value`.
    unsafe { copy.assume_init() }
}
