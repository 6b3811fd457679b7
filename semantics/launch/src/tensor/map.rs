//! A tensor map as the host describes it.

use strum::{Display, EnumString, VariantArray};

/// What `cuTensorMapEncodeTiled` or `cuTensorMapEncodeIm2col` takes. Every list starts with the innermost dimension.
///
/// ```
/// use ptxgen_launch::tensor::{Swizzle, TensorElement, TensorMap};
///
/// // A matrix of 512 rows and 256 columns, in tiles of 128 rows and 64 columns.
/// let mut map = TensorMap::tiled(TensorElement::F16, 0x1000, &[256, 512], &[64, 128]);
/// map.swizzle = Swizzle::Bytes128;
/// assert!(map.encode().is_ok());
/// map.swizzle = Swizzle::Bytes64;
/// assert!(map.encode().unwrap_err().to_string().contains("at most 32 elements"));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TensorMap {
    pub element: TensorElement,
    pub address: u64,
    /// The number of elements in each dimension.
    pub sizes: Vec<u64>,
    /// The distance in bytes between neighbours, in each dimension but the innermost.
    pub strides: Vec<u64>,
    pub tensor_box: TensorBox,
    /// A copy takes every so many elements in each dimension. The first counts only in an interleaved tensor.
    pub element_strides: Vec<u32>,
    pub interleave: Interleave,
    pub swizzle: Swizzle,
    pub fill: TensorFill,
}

/// What one copy moves.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum TensorBox {
    /// The number of elements that the box spans in each dimension.
    Tiled(Vec<u32>),
    Im2col {
        /// Where the pixels start in W, H and D, from the start of the image.
        lower_corner: Vec<i32>,
        /// Where the pixels end in W, H and D, from the end of the image.
        upper_corner: Vec<i32>,
        channels: u32,
        pixels: u32,
    },
}

/// The variants are in the order of `tensormap.replace`'s numbers, which is not that of the driver's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum TensorElement {
    U8,
    U16,
    U32,
    S32,
    U64,
    S64,
    F16,
    F32,
    #[strum(serialize = "f32.ftz")]
    F32Ftz,
    F64,
    Bf16,
    /// An f32 that a load rounds to tf32.
    Tf32,
    #[strum(serialize = "tf32.ftz")]
    Tf32Ftz,
}

/// The dimensions of an interleaved tensor are W, H, D, the groups of channels and the images. The innermost one counts
/// whole groups, and a copy takes one group of each pixel.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
pub enum Interleave {
    #[default]
    #[strum(serialize = "none")]
    None,
    #[strum(serialize = "16B")]
    Bytes16,
    #[strum(serialize = "32B")]
    Bytes32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
pub enum Swizzle {
    #[default]
    #[strum(serialize = "none")]
    None,
    #[strum(serialize = "32B")]
    Bytes32,
    #[strum(serialize = "64B")]
    Bytes64,
    #[strum(serialize = "128B")]
    Bytes128,
}

/// What a load gives for an element outside the tensor.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum TensorFill {
    #[default]
    Zero,
    Nan,
}

impl TensorMap {
    /// A tensor with no padding, and with no element strides, interleave or swizzle.
    pub fn dense(
        element: TensorElement,
        address: u64,
        sizes: &[u64],
        tensor_box: TensorBox,
    ) -> Self {
        let mut stride = u64::from(element.bytes());
        let mut strides = Vec::new();
        for &size in &sizes[..sizes.len().saturating_sub(1)] {
            stride = stride.saturating_mul(size);
            strides.push(stride);
        }
        Self {
            element,
            address,
            sizes: sizes.to_vec(),
            strides,
            tensor_box,
            element_strides: vec![1; sizes.len()],
            interleave: Interleave::None,
            swizzle: Swizzle::None,
            fill: TensorFill::Zero,
        }
    }

    /// A [dense](Self::dense) tensor that is copied in tiles.
    pub fn tiled(element: TensorElement, address: u64, sizes: &[u64], tile: &[u32]) -> Self {
        Self::dense(element, address, sizes, TensorBox::Tiled(tile.to_vec()))
    }

    /// The distance from the tensor's first byte to the end of its last element. The driver does not compare this with
    /// any allocation.
    pub fn spanned_bytes(&self) -> u64 {
        let innermost = self.interleave.bytes().unwrap_or(self.element.bytes());
        let strides = [u64::from(innermost)]
            .into_iter()
            .chain(self.strides.clone());
        let mut bytes = u64::from(innermost);
        for (size, stride) in self.sizes.iter().zip(strides) {
            bytes = bytes.saturating_add(size.saturating_sub(1).saturating_mul(stride));
        }
        bytes
    }
}

impl TensorElement {
    pub fn bytes(self) -> u32 {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::U32 | Self::S32 | Self::F32 | Self::F32Ftz | Self::Tf32 | Self::Tf32Ftz => 4,
            Self::U64 | Self::S64 | Self::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        !matches!(
            self,
            Self::U8 | Self::U16 | Self::U32 | Self::S32 | Self::U64 | Self::S64
        )
    }
}

impl Interleave {
    /// Which dimension is W.
    pub fn first_pixel_dimension(self) -> usize {
        usize::from(self == Self::None)
    }

    /// The size of a group of channels.
    pub fn bytes(self) -> Option<u32> {
        match self {
            Self::None => None,
            Self::Bytes16 => Some(16),
            Self::Bytes32 => Some(32),
        }
    }
}

impl Swizzle {
    /// The width within which pieces of 16 bytes change places.
    pub fn bytes(self) -> Option<u32> {
        match self {
            Self::None => None,
            Self::Bytes32 => Some(32),
            Self::Bytes64 => Some(64),
            Self::Bytes128 => Some(128),
        }
    }
}
