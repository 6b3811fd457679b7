//! NumPy's `.npy` format, with the types that `ml_dtypes` adds.

mod array;
mod dtype;
mod header;

pub use array::Array;
pub use dtype::Dtype;
pub(crate) use dtype::element_named;
pub(crate) use header::{Header, MAGIC};
