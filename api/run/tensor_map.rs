//! A tensor map over a buffer.

use anyhow::{Context, Result, anyhow, ensure};
use ptxgen_forms::number::Type;
use ptxgen_launch::tensor::TensorElement;

use super::map_options::MapOptions;
use crate::npy::{self, Dtype};

/// Reads the driver's name for a type, or any that `zeros:` accepts.
pub(crate) fn element_named(name: &str) -> Result<TensorElement> {
    match name.parse() {
        Ok(element) => Ok(element),
        Err(_) => element_for(&Dtype::of(npy::element_named(name)?)),
    }
}

fn element_for(dtype: &Dtype) -> Result<TensorElement> {
    let element = element_of(dtype.element(), dtype.item_bytes());
    element.context("a tensor's elements have 1, 2, 4 or 8 bytes; give type= and shape=")
}

/// A type that the driver lacks, such as fp8, is copied as unsigned integers of its size.
pub(crate) fn element_of(element: Option<Type>, item_bytes: u64) -> Option<TensorElement> {
    let own = |element: Type| element.to_string().parse().ok();
    let unsigned = || format!("u{}", item_bytes.saturating_mul(8)).parse().ok();
    element.and_then(own).or_else(unsigned)
}

/// `dtype` and `shape` are those of the buffer that `address` is in.
pub(super) fn encode(
    options: &MapOptions,
    address: u64,
    dtype: &Dtype,
    shape: &[u64],
) -> Result<Vec<u8>> {
    let element = match options.element {
        Some(element) => element,
        None => element_for(dtype)?,
    };
    ensure!(
        options.sizes.is_some() || u64::from(element.bytes()) == dtype.item_bytes(),
        "{element} has another size than the buffer's elements, so give shape= too"
    );
    let map = options.clone().into_map(element, address, shape);
    let bytes = map.encode().map(Vec::from);
    bytes.map_err(|error| anyhow!("{error} (dimension 0 is the innermost)"))
}
