//! What a user chooses of a tensor map, for `run` and for a launch with a framework's arrays.

use ptxgen_launch::tensor::{Interleave, Swizzle, TensorBox, TensorElement, TensorFill, TensorMap};

/// As in the driver's functions, every list starts with the innermost dimension.
#[derive(Debug, Clone, PartialEq)]
pub struct MapOptions {
    pub tensor_box: TensorBox,
    /// The default is the array's type.
    pub element: Option<TensorElement>,
    /// The default is the array's shape.
    pub sizes: Option<Vec<u64>>,
    /// The distances in bytes, in each dimension but the innermost. The default is the array's strides, or with `sizes`
    /// no padding.
    pub strides: Option<Vec<u64>>,
    pub element_strides: Option<Vec<u32>>,
    pub interleave: Interleave,
    pub swizzle: Swizzle,
    pub fill: TensorFill,
}

impl MapOptions {
    /// Options that have every default.
    pub fn new(tensor_box: TensorBox) -> Self {
        Self {
            tensor_box,
            element: None,
            sizes: None,
            strides: None,
            element_strides: None,
            interleave: Interleave::default(),
            swizzle: Swizzle::default(),
            fill: TensorFill::default(),
        }
    }

    /// The map of an array at `address`, once its element type is settled. `shape` ends with the innermost dimension.
    pub(crate) fn into_map(self, element: TensorElement, address: u64, shape: &[u64]) -> TensorMap {
        let sizes = self
            .sizes
            .unwrap_or_else(|| shape.iter().rev().copied().collect());
        let dense = TensorMap::dense(element, address, &sizes, self.tensor_box);
        TensorMap {
            strides: self.strides.unwrap_or(dense.strides),
            element_strides: self.element_strides.unwrap_or(dense.element_strides),
            interleave: self.interleave,
            swizzle: self.swizzle,
            fill: self.fill,
            ..dense
        }
    }
}
