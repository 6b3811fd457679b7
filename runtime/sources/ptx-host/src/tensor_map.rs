//! Tensor maps, built from a shape, a box and a swizzle.

use std::marker::PhantomData;

use ptxgen_launch::tensor::{self, Interleave, Swizzle, TensorBox, TensorElement, TensorFill};

use crate::driver::{self, L2Promotion};
use crate::error::{Error, Result};
use crate::memory::{Memory, Region};

/// A type that a tensor can have. One that the driver lacks, such as fp8, is copied as unsigned integers of its size.
#[diagnostic::on_unimplemented(note = "`TensorMap::builder_as` takes elements of any type")]
pub trait Element {
    const TYPE: TensorElement;
}

macro_rules! elements {
    ($($variant:ident: $($type:ty),+;)*) => {$($(
        impl Element for $type {
            const TYPE: TensorElement = TensorElement::$variant;
        }
    )+)*};
}

elements! { U8: u8, i8; U16: u16, i16; U32: u32; S32: i32; U64: u64; S64: i64; F32: f32; F64: f64; }
#[cfg(feature = "intrinsics")]
elements! { U8: ptx::E4m3, ptx::E5m2; F16: ptx::F16; Bf16: ptx::Bf16; Tf32: ptx::Tf32; }
#[cfg(feature = "half")]
elements! { F16: half::f16; Bf16: half::bf16; }

/// What a kernel's `TensorMap` parameter is given. It borrows the tensor's memory.
///
/// ```ignore
/// let map = TensorMap::builder(&matrix, [rows, columns], [128, 64]).swizzle(Swizzle::Bytes128).build()?;
/// ```
pub struct TensorMap<'a> {
    pub(crate) bytes: [u8; 128],
    pub(crate) region: Region,
    memory: PhantomData<&'a ()>,
}

/// A tensor map that has not been checked yet. Every list ends with the innermost dimension, as a Rust array's indices
/// do. That is the reverse of the driver's order, and of the coordinates of a copy.
#[must_use]
pub struct TensorMapBuilder<'a> {
    map: tensor::TensorMap,
    promotion: L2Promotion,
    region: Region,
    memory_bytes: u64,
    memory: PhantomData<&'a ()>,
}

impl<'a> TensorMap<'a> {
    /// Starts the map of a tensor with no padding, of which each copy moves a box of the size `tile`.
    pub fn builder<T: Element, const RANK: usize>(
        memory: &'a dyn Memory<T>,
        shape: [usize; RANK],
        tile: [u32; RANK],
    ) -> TensorMapBuilder<'a> {
        Self::builder_as(T::TYPE, memory, shape, tile)
    }

    /// Starts a map as [`builder`](Self::builder) does. The shape and the box count elements of the type `element`.
    pub fn builder_as<T, const RANK: usize>(
        element: TensorElement,
        memory: &'a dyn Memory<T>,
        shape: [usize; RANK],
        tile: [u32; RANK],
    ) -> TensorMapBuilder<'a> {
        let (region, sizes) = (memory.region(), reversed(&shape.map(|it| it as u64)));
        TensorMapBuilder {
            map: tensor::TensorMap::tiled(element, region.address, &sizes, &reversed(&tile)),
            promotion: L2Promotion::default(),
            memory_bytes: (region.length * size_of::<T>()) as u64,
            region,
            memory: PhantomData,
        }
    }

    /// The map as a kernel's type, for a struct's field. The tensor must outlive the launches that use it.
    #[cfg(feature = "intrinsics")]
    pub fn to_parameter(&self) -> ptx::kernel::TensorMap {
        // SAFETY: that type is 128 plain bytes.
        unsafe { std::mem::transmute(self.bytes) }
    }

    /// The map's bytes, to put it in global or constant memory, at a multiple of 64 bytes.
    pub fn to_bytes(&self) -> [u8; 128] {
        self.bytes
    }
}

impl<'a> TensorMapBuilder<'a> {
    pub fn swizzle(mut self, swizzle: Swizzle) -> Self {
        self.map.swizzle = swizzle;
        self
    }

    /// The distance in bytes between neighbours, for each dimension but the innermost.
    pub fn strides(mut self, bytes: &[usize]) -> Self {
        self.map.strides = bytes.iter().rev().map(|&it| it as u64).collect();
        self
    }

    /// Has a copy take every so many elements in each dimension.
    pub fn element_strides(mut self, steps: &[u32]) -> Self {
        self.map.element_strides = reversed(steps);
        self
    }

    pub fn interleave(mut self, interleave: Interleave) -> Self {
        self.map.interleave = interleave;
        self
    }

    /// What a load gives for an element outside the tensor. The default is zero.
    pub fn fill(mut self, fill: TensorFill) -> Self {
        self.map.fill = fill;
        self
    }

    pub fn l2_promotion(mut self, promotion: L2Promotion) -> Self {
        self.promotion = promotion;
        self
    }

    /// Replaces the box by that of an im2col copy. The corners have a coordinate for each dimension of an image.
    pub fn im2col(mut self, lower: &[i32], upper: &[i32], pixels: u32, channels: u32) -> Self {
        self.map.tensor_box = TensorBox::Im2col {
            lower_corner: reversed(lower),
            upper_corner: reversed(upper),
            channels,
            pixels,
        };
        self
    }

    /// Makes the map. The error names every limit that it breaks.
    pub fn build(self) -> Result<TensorMap<'a>> {
        let refused = |error| Error::Refused(format!("{error} (dimension 0 is the innermost)"));
        let mut bytes = self.map.encode().map_err(refused)?;
        let (spanned, available) = (self.map.spanned_bytes(), self.memory_bytes);
        if spanned > available {
            return Err(Error::Refused(format!(
                "the tensor spans {spanned} bytes, and its memory has {available}; check the shape and the strides"
            )));
        }
        if let Some(stream) = self.region.home.as_ref().and_then(|it| it.stream()) {
            bytes = driver::encode_tensor_map(stream.context(), &self.map, self.promotion)?;
        }
        Ok(TensorMap {
            bytes,
            region: self.region,
            memory: PhantomData,
        })
    }
}

fn reversed<T: Copy>(list: &[T]) -> Vec<T> {
    list.iter().rev().copied().collect()
}
