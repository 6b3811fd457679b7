//! Traits for `mma` and `wgmma`, so that a kernel can be generic over its shape and its types.
//!
//! ```ignore
//! use ptx::matrix::{Fragment, Mma, Shape};
//!
//! unsafe fn product<S: Mma<T, T, f32>, T>(a: &[u32], b: &[u32]) -> S::C {
//!     let (a, b) = (S::A::from_words(|index| a[index]), S::B::from_words(|index| b[index]));
//!     unsafe { S::mma(a, b, S::C::ZERO) }
//! }
//!
//! let sums: [f32; 4] = unsafe { product::<Shape<16, 8, 16>, ptx::Bf16>(&a, &b) };
//! ```
//!
//! A [`Shape`] implements a trait for each dense form that has a named function in this build. So the Cargo feature `mma`
//! or `wgmma` must be on. Sparse, block-scaled, saturating and single-bit products have only their named functions.

use core::ops::{Index, IndexMut};

use crate::__private::if_available;
use crate::value::Transparent;
use crate::{Accumulator, F16, F16x2, Registers};

/// The product of an `M` × `K` matrix and a `K` × `N` one.
#[derive(Debug, Clone, Copy)]
pub struct Shape<const M: usize, const N: usize, const K: usize>;

/// `mma.sync.aligned` with `.row.col`, for elements of the types `A` and `B` and sums of the type `C`.
#[diagnostic::on_unimplemented(
    message = "this build has no `mma` of `{Self}` that multiplies `{A}` by `{B}` into `{C}`",
    note = "`ptxgen query --opcode mma --target TARGET` lists the forms; the Cargo feature `mma` must be on"
)]
pub trait Mma<A, B, C: Sum> {
    /// One thread's part of the left matrix.
    type A: Fragment;
    /// One thread's part of the right matrix.
    type B: Fragment;
    /// One thread's part of the sums.
    type C: Fragment<Register = C::Register>;

    /// `a · b + c`.
    ///
    /// # Safety
    ///
    /// All threads of the warp must make this same call.
    unsafe fn mma(a: Self::A, b: Self::B, c: Self::C) -> Self::C;
}

/// `wgmma.mma_async`, for elements of the types `A` and `B` and sums of the type `D`.
#[diagnostic::on_unimplemented(
    message = "this build has no `wgmma` of `{Self}` that multiplies `{A}` by `{B}` into `{D}`",
    note = "`wgmma` needs sm_90a, and the Cargo feature `wgmma`; `ptxgen query --opcode wgmma` lists the forms"
)]
pub trait Wgmma<A, B, D: Sum> {
    /// One thread's part of the left matrix, when that is in registers.
    type A: Fragment;
    /// One thread's part of the sums.
    type Accumulator: Accumulate<Values: Fragment<Register = D::Register>>;

    /// Starts to add `a · b` to `d`, or without `accumulate` to overwrite it. `a` and `b` are descriptors of matrices
    /// whose elements run along K.
    ///
    /// # Safety
    ///
    /// That of the named function.
    unsafe fn wgmma(d: &mut Self::Accumulator, a: u64, b: u64, accumulate: bool);

    /// Does what [`Self::wgmma`] does, with `a` in registers.
    ///
    /// # Safety
    ///
    /// That of the named function.
    unsafe fn wgmma_areg(d: &mut Self::Accumulator, a: Self::A, b: u64, accumulate: bool);
}

/// The forms of [`Wgmma`] whose matrices can also run along M or N: those of 16-bit types. A constant is 1 for such a
/// matrix, and else 0.
pub trait WgmmaTransposed<A, B, D: Sum>: Wgmma<A, B, D> {
    /// This method works as [`Wgmma::wgmma`].
    ///
    /// # Safety
    ///
    /// That of the named function.
    unsafe fn wgmma_transposed<const TRANS_A: u32, const TRANS_B: u32>(
        d: &mut Self::Accumulator,
        a: u64,
        b: u64,
        accumulate: bool,
    );

    /// This method works as [`Wgmma::wgmma_areg`].
    ///
    /// # Safety
    ///
    /// That of the named function.
    unsafe fn wgmma_areg_transposed<const TRANS_B: u32>(
        d: &mut Self::Accumulator,
        a: Self::A,
        b: u64,
        accumulate: bool,
    );
}

/// A type that products are summed in.
pub trait Sum {
    /// What one register of sums holds.
    type Register: Copy;
}

impl Sum for F16 {
    type Register = F16x2;
}

impl Sum for f32 {
    type Register = Self;
}

impl Sum for f64 {
    type Register = Self;
}

impl Sum for i32 {
    type Register = Self;
}

/// An array of registers: one thread's part of a matrix.
pub trait Fragment: Copy + Index<usize, Output = Self::Register> + IndexMut<usize> {
    /// What one register holds.
    type Register: Copy;
    /// The number of registers.
    const LEN: usize;
    /// All zeros.
    const ZERO: Self;

    /// The fragment with these bits, as `ldmatrix` gives them. An `f64` takes two words, the low one first.
    fn from_words(word: impl FnMut(usize) -> u32) -> Self;
}

impl<T: Transparent + Copy, const N: usize> Fragment for [T; N] {
    type Register = T;
    const LEN: usize = N;
    // SAFETY: any bits are a value of a `Transparent` type.
    const ZERO: Self = unsafe { core::mem::zeroed() };

    #[inline(always)]
    fn from_words(mut word: impl FnMut(usize) -> u32) -> Self {
        let mut fragment = core::mem::MaybeUninit::<Self>::uninit();
        for index in 0..size_of::<Self>().div_ceil(4) {
            crate::bits::place(&mut fragment, 4 * index, word(index));
        }
        // SAFETY: every byte is written, and any bits are a value.
        unsafe { fragment.assume_init() }
    }
}

/// The methods of an [`Accumulator`] whose size a generic kernel does not know.
pub trait Accumulate {
    /// What [`wait`](Self::wait) gives.
    type Values;

    /// This method works as [`Accumulator::new`].
    fn new(values: Self::Values) -> Self;

    /// This method works as [`Accumulator::zeroed`].
    fn zeroed() -> Self;

    /// This method works as [`Accumulator::wait`].
    ///
    /// # Safety
    ///
    /// That of [`Accumulator::wait`].
    unsafe fn wait<const NEWER: u32>(self) -> Self::Values;
}

impl<T: Registers, const N: usize> Accumulate for Accumulator<T, N> {
    type Values = [T; N];

    #[inline(always)]
    fn new(values: [T; N]) -> Self {
        Self::new(values)
    }

    #[inline(always)]
    fn zeroed() -> Self {
        Self::zeroed()
    }

    #[inline(always)]
    unsafe fn wait<const NEWER: u32>(self) -> [T; N] {
        if_available!("wgmma.wait_group.sync.aligned" {
            // SAFETY: the caller's.
            unsafe { Self::wait::<NEWER>(self) }
        } {
            const { panic!("waiting for an `Accumulator` needs `wgmma`, which this build lacks") }
        })
    }
}
