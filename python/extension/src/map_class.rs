//! What a `ptxgen.TensorMap` holds. A launch reads it, and `tensor_map.rs` makes it.

use std::sync::Arc;

use ptxgen::launch::{self, View};
use pyo3::prelude::*;

/// A tensor map over an array or a tensor, which it keeps alive.
///
/// Lists end with the innermost dimension, as a shape does. The error for a map that the driver would refuse names each
/// limit that it breaks.
#[pyclass(frozen, module = "ptxgen")]
pub struct TensorMap {
    #[pyo3(get)]
    pub tensor: Py<PyAny>,
    pub view: View,
    pub map: Arc<launch::TensorMap>,
}
