//! Tensor maps and tensor copies.

mod kernels;
mod recorded;
