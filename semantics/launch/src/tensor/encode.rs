//! Makes the bytes of a tensor map, as the driver does.

use super::fields::{Field, Fields, MAP_BYTES};
use super::limits::{self, TensorMapError, UNIT};
use super::map::{TensorBox, TensorMap};

/// A swizzle repeats after so many rows.
const ROWS_IN_PATTERN: u32 = 8;

impl TensorMap {
    /// The bytes that a kernel takes as a parameter, or finds in constant or global memory.
    pub fn encode(&self) -> Result<[u8; MAP_BYTES], TensorMapError> {
        self.check()?;
        let (mut fields, rank) = (Fields::default(), self.sizes.len());
        fields.set_address(self.address);
        fields.set_count(Field::RANK, rank as u64);
        fields.set_element(self.element);
        fields.set(Field::INTERLEAVE, self.interleave as u32);
        fields.set(Field::SWIZZLE, self.swizzle as u32);
        fields.set(Field::FILL, self.fill as u32);
        fields.set(Field::BOX_BYTES, limits::counted_box_bytes(self) as u32);
        let pattern_bytes = self
            .swizzle
            .bytes()
            .map_or(UNIT, |width| width * ROWS_IN_PATTERN);
        fields.set(Field::PATTERN_BYTES, pattern_bytes);
        for (place, &stride) in self.strides.iter().enumerate() {
            fields.set_stride(place, stride);
        }
        for (dimension, (&size, &step)) in self.sizes.iter().zip(&self.element_strides).enumerate()
        {
            fields.set_count(Field::size(dimension), size);
            fields.set_count(Field::element_stride(dimension), step.into());
        }
        match &self.tensor_box {
            TensorBox::Tiled(sizes) => {
                for (dimension, &size) in sizes.iter().enumerate() {
                    fields.set_count(Field::box_size(dimension), size.into());
                }
            }
            TensorBox::Im2col {
                lower_corner,
                upper_corner,
                channels,
                pixels,
            } => {
                fields.set(Field::IS_IM2COL, 1);
                fields.set_count(Field::box_size(0), (*channels).into());
                fields.set_count(Field::PIXELS, (*pixels).into());
                for (place, (&lower, &upper)) in lower_corner.iter().zip(upper_corner).enumerate() {
                    let [lower_field, upper_field] = Field::corners(place, rank);
                    fields.set(lower_field, lower as u32);
                    fields.set(upper_field, upper as u32);
                }
            }
        }
        Ok(fields.to_bytes())
    }
}
