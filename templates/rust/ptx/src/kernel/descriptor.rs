//! The descriptors of `wgmma` and `tcgen05`.

use crate::Shared;

/// How the 16-byte pieces of a matrix's rows are permuted in shared memory. A tensor map names the same modes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Swizzle {
    /// Not at all.
    None,
    /// Within rows of 32 bytes.
    Bytes32,
    /// Within rows of 64 bytes.
    Bytes64,
    /// Within rows of 128 bytes.
    Bytes128,
}

/// Where a matrix lies in shared memory, and how.
///
/// ```ignore
/// // Rows of 64 bf16 values along K, as a tensor copy with a 128-byte swizzle leaves them.
/// let a: u64 = MatrixDescriptor::new(tile).swizzle(Swizzle::Bytes128).stride(1024).wgmma();
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct MatrixDescriptor {
    start: u32,
    leading: u32,
    stride: u32,
    base_offset: u32,
    swizzle: Swizzle,
}

/// A field of 14 bits, in units of 16 bytes, counts up to here.
const NARROW_FIELD: u32 = 256 << 10;
/// And one of 15 bits up to here.
const WIDE_FIELD: u32 = 512 << 10;
/// From this bit on, a shared address has its block's rank in the cluster.
const RANK: u32 = 1 << 24;

impl MatrixDescriptor {
    /// `start` is a multiple of 16. The offsets start at zero, and there is no swizzle.
    #[inline(always)]
    pub const fn new<T>(start: Shared<T>) -> Self {
        Self {
            start: start.to_bits(),
            leading: 0,
            stride: 0,
            base_offset: 0,
            swizzle: Swizzle::None,
        }
    }

    /// The leading dimension's byte offset, a multiple of 16.
    #[inline(always)]
    pub const fn leading(self, bytes: u32) -> Self {
        Self {
            leading: bytes,
            ..self
        }
    }

    /// The stride dimension's byte offset, a multiple of 16: from one group of eight rows to the next.
    #[inline(always)]
    pub const fn stride(self, bytes: u32) -> Self {
        Self {
            stride: bytes,
            ..self
        }
    }

    /// The swizzle.
    #[inline(always)]
    pub const fn swizzle(self, swizzle: Swizzle) -> Self {
        Self { swizzle, ..self }
    }

    /// For a matrix that does not start where the swizzle's pattern does: bits 7 to 9 of the pattern's start.
    #[inline(always)]
    pub const fn base_offset(self, offset: u32) -> Self {
        Self {
            base_offset: offset & 7,
            ..self
        }
    }

    /// The operand for `wgmma`. Its fields count to 256 KiB, which is more shared memory than sm_90 has.
    #[inline(always)]
    pub const fn wgmma(self) -> u64 {
        self.encode(NARROW_FIELD)
    }

    /// The operand for `tcgen05.mma` and `tcgen05.cp`.
    ///
    /// The start and the leading offset have the 15 bits of PTX 9.4, so that they reach all the shared memory of sm_107.
    /// On a chip with less than 256 KiB the top bit stays clear.
    ///
    /// It panics, at compile time if it can, on a start or a leading offset from 512 KiB or a stride from 256 KiB.
    #[inline(always)]
    pub const fn tcgen05(self) -> u64 {
        assert!(
            self.start % RANK < WIDE_FIELD,
            "a descriptor's start must be below 512 KiB"
        );
        assert!(
            self.leading < WIDE_FIELD,
            "a descriptor's leading offset must be below 512 KiB"
        );
        assert!(
            self.stride < NARROW_FIELD,
            "a descriptor's stride must be below 256 KiB"
        );
        self.encode(WIDE_FIELD) | 1 << 46
    }

    /// `limit` is that of the start and the leading offset.
    #[inline(always)]
    const fn encode(self, limit: u32) -> u64 {
        let mode: u64 = match self.swizzle {
            Swizzle::None => 0,
            Swizzle::Bytes128 => 1,
            Swizzle::Bytes64 => 2,
            Swizzle::Bytes32 => 3,
        };
        let offsets = field(self.leading, limit) << 16 | field(self.stride, NARROW_FIELD) << 32;
        field(self.start, limit) | offsets | (self.base_offset as u64) << 49 | mode << 62
    }
}

#[inline(always)]
const fn field(bytes: u32, limit: u32) -> u64 {
    (bytes as u64 % limit as u64) >> 4
}

/// The type of a matrix's elements in an [`InstructionDescriptor`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Element {
    F16,
    Bf16,
    Tf32,
    F32,
    E4m3,
    E5m2,
    E2m3,
    E3m2,
    E2m1,
    U8,
    S8,
    S32,
}

/// The `idesc` of a `tcgen05.mma` of the kinds `f16`, `tf32`, `f8f6f4` and `i8`.
///
/// ```ignore
/// const PRODUCT: u32 = InstructionDescriptor::new(128, 256, Element::F32, Element::Bf16, Element::Bf16).to_bits();
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct InstructionDescriptor(u32);

impl InstructionDescriptor {
    /// A dense product with an `m` by `n` result `d`, of `a` and `b` that both run along K.
    ///
    /// It panics, at compile time if it can, on a size or a type that the descriptor cannot hold.
    #[inline(always)]
    pub const fn new(m: u32, n: u32, d: Element, a: Element, b: Element) -> Self {
        assert!(
            matches!(m, 32 | 64 | 128 | 256) && matches!(n, 8..=256) && n.is_multiple_of(8),
            "no such shape"
        );
        let d = match d {
            Element::F16 => 0,
            Element::F32 => 1,
            Element::S32 => 2,
            _ => panic!("the result is F16, F32 or S32"),
        };
        Self(d << 4 | Self::input(a) << 7 | Self::input(b) << 10 | (n >> 3) << 17 | (m >> 4) << 24)
    }

    /// For `tcgen05.mma.sp`, with the sparsity selector.
    #[inline(always)]
    pub const fn sparse(self, selector: u32) -> Self {
        Self(self.0 & !3 | selector & 3 | 1 << 2)
    }

    /// Integer sums saturate.
    #[inline(always)]
    pub const fn saturate(self) -> Self {
        Self(self.0 | 1 << 3)
    }

    /// Negates either input.
    #[inline(always)]
    pub const fn negate(self, a: bool, b: bool) -> Self {
        Self(self.0 & !(3 << 13) | (a as u32) << 13 | (b as u32) << 14)
    }

    /// Either input runs along M or N, and not along K.
    #[inline(always)]
    pub const fn transpose(self, a: bool, b: bool) -> Self {
        Self(self.0 & !(3 << 15) | (a as u32) << 15 | (b as u32) << 16)
    }

    /// The operand.
    #[inline(always)]
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    #[inline(always)]
    const fn input(element: Element) -> u32 {
        match element {
            Element::F16 | Element::E4m3 | Element::U8 => 0,
            Element::Bf16 | Element::E5m2 | Element::S8 => 1,
            Element::Tf32 => 2,
            Element::E2m3 => 3,
            Element::E3m2 => 4,
            Element::E2m1 => 5,
            Element::F32 | Element::S32 => panic!("an input is neither F32 nor S32"),
        }
    }
}

/// The values are by the manual's table of fields: start from bit 0, leading offset from 16, stride
/// from 32, and for `tcgen05` a 1 at 46.
#[cfg(test)]
mod tests {
    use super::*;

    fn at(start: u32) -> MatrixDescriptor {
        MatrixDescriptor::new(Shared::<u8>::from_bits(start))
    }

    #[test]
    fn a_tcgen05_descriptor_holds_an_address_past_256_kib() {
        let descriptor = at(0x4_0400).leading(0x5_0000).stride(1024);
        assert_eq!(descriptor.tcgen05(), 0x0000_4040_5000_4040);
    }

    #[test]
    fn the_rank_of_a_block_in_its_cluster_is_left_out() {
        let descriptor = at(0x0100_0400).swizzle(Swizzle::Bytes128);
        assert_eq!(descriptor.tcgen05(), 0x4000_4000_0000_0040);
        let descriptor = at(0x0103_0400).leading(16).base_offset(2);
        assert_eq!(descriptor.wgmma(), 0x0004_0000_0001_3040);
    }

    #[test]
    #[should_panic = "start"]
    fn a_start_that_does_not_fit_is_refused() {
        at(512 << 10).tcgen05();
    }

    #[test]
    #[should_panic = "leading"]
    fn a_leading_offset_that_does_not_fit_is_refused() {
        at(0).leading(512 << 10).tcgen05();
    }

    #[test]
    #[should_panic = "stride"]
    fn a_stride_that_does_not_fit_is_refused() {
        at(0).stride(256 << 10).tcgen05();
    }
}
