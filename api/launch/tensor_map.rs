//! A tensor map over a caller's array.

use anyhow::{Context, Result, anyhow, ensure};
use ptxgen_launch::tensor::fields::MAP_BYTES;
use ptxgen_launch::tensor::{self, TensorElement, TensorMapError};

use super::view::{View, ViewLayout};
use crate::Error;
use crate::run::MapOptions;
use crate::run::tensor_map::{element_named, element_of};

/// A stride that is a multiple of this suits every map.
const SAFE_STRIDE: u64 = 32;

/// A map that keeps all of the driver's limits, and lies within its array.
#[derive(Debug, Clone)]
pub struct TensorMap {
    /// For an array on the host, the address has only the right alignment.
    pub description: tensor::TensorMap,
    /// What the driver made of the description. The runner needs none.
    pub from_driver: Option<[u8; MAP_BYTES]>,
}

impl TensorMap {
    /// Reads the name of a type, as `ptxgen run` does for a map's `type`.
    pub fn element_named(name: &str) -> Result<TensorElement, Error> {
        Ok(element_named(name)?)
    }

    /// The error names each limit that the map breaks.
    pub fn new(view: &View, options: MapOptions) -> Result<Self, Error> {
        Ok(Self {
            description: describe(view, options)?,
            from_driver: None,
        })
    }

    /// The map's bytes, for a kernel that finds the array at `address`.
    pub(super) fn bytes_at(&self, address: u64) -> Result<[u8; MAP_BYTES]> {
        if let Some(bytes) = self.from_driver {
            return Ok(bytes);
        }
        let moved = tensor::TensorMap {
            address,
            ..self.description.clone()
        };
        moved.encode().map_err(explained)
    }
}

fn explained(error: TensorMapError) -> anyhow::Error {
    anyhow!("{error} (dimension 0 is the innermost, which is the array's last)")
}

fn describe(view: &View, mut options: MapOptions) -> Result<tensor::TensorMap> {
    let layout = view.layout.as_ref().context("the array has no shape")?;
    let element = match options.element {
        Some(element) => element,
        None => element_of(view.number(), view.item_bytes)
            .context("a tensor's elements have 1, 2, 4 or 8 bytes; give a type and a shape")?,
    };
    if options.sizes.is_none() {
        ensure!(
            u64::from(element.bytes()) == view.item_bytes,
            "{element} has another size than the array's elements, so give a shape too"
        );
        let of_view = strides_of(layout, view.item_bytes)?;
        options.strides.get_or_insert(of_view);
    } else if options.strides.is_none() {
        ensure!(
            layout.is_contiguous(view.item_bytes),
            "the array is not contiguous, so give the strides with the shape"
        );
    }
    let map = options.into_map(element, view.alignment_witness(), &layout.shape);
    map.check().map_err(explained)?;
    let (spanned, available) = (map.spanned_bytes(), view.span().end - view.address);
    ensure!(
        spanned <= available,
        "the tensor spans {spanned} bytes, and the array has {available}; check the shape and the strides"
    );
    Ok(map)
}

/// The array's strides as a map has them: from the innermost dimension on, and without that one.
fn strides_of(layout: &ViewLayout, item_bytes: u64) -> Result<Vec<u64>> {
    let mut strides = Vec::new();
    let dimensions = layout.shape.iter().zip(&layout.strides).rev();
    for (dimension, (&size, &stride)) in dimensions.enumerate() {
        if dimension == 0 {
            ensure!(
                size <= 1 || stride as u64 == item_bytes || layout.count() == 0,
                "the elements of the array's last dimension must be neighbours, and they are {stride} bytes apart; \
                 transpose the array, or give a contiguous copy"
            );
        } else if size <= 1 {
            // A framework gives a dimension with one element any stride.
            strides.push(stride.unsigned_abs().next_multiple_of(SAFE_STRIDE));
        } else {
            let stride = u64::try_from(stride).ok();
            strides
                .push(stride.context("the array has a negative stride; give a contiguous copy")?);
        }
    }
    Ok(strides)
}
