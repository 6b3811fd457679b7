//! What `mma`, `mma.sp`, `wmma.mma` and `wgmma.mma_async` compute, bit for bit.
//!
//! A [`Product`] is decoded once from a spelling, for one chip. It then computes D from plain row-major matrices of
//! element bits, and knows nothing of fragments. `data/curated/tensor-cores.toml` says how each chip adds.
//!
//! ```
//! use ptxgen_matrix::{Inputs, Product};
//!
//! // An fp8 `wgmma` keeps too few bits to add 32 ones to 2^20.
//! let product = Product::decode("wgmma.mma_async.sync.aligned.m64n8k32.f32.e4m3.e4m3", "sm_90a")?;
//! let (one, large) = (0x38, u64::from(1048576f32.to_bits()));
//! let d = product.compute(&Inputs {
//!     a: &[one; 64 * 32],
//!     b: &[one; 32 * 8],
//!     c: Some(&[large; 64 * 8]),
//!     ..Inputs::default()
//! })?;
//! assert_eq!(d, [large; 64 * 8]);
//! # Ok::<(), ptxgen_matrix::Error>(())
//! ```

mod aligned;
mod error;
mod form;
mod integer;
mod operands;
mod parameters;
mod precision;
mod product;
mod scalar;
mod sparse;
mod tensor_core;
#[cfg(test)]
mod tests;
mod unpacked;
#[cfg(target_arch = "x86_64")]
mod vector;

pub use error::Error;
pub use form::{Form, Instruction, Scaling, Shape, Types};
pub use operands::Inputs;
pub use parameters::Evidence;
pub use product::Product;
pub use sparse::{Compressed, Sparsity};
