//! cuBLAS's product, which is the reference and the peer.

use std::ffi::c_void;
use std::sync::Arc;

use anyhow::Result;
use cudarc::cublas::sys::cublasComputeType_t::CUBLAS_COMPUTE_32F;
use cudarc::cublas::sys::cublasGemmAlgo_t;
use cudarc::cublas::sys::cublasOperation_t::{CUBLAS_OP_N, CUBLAS_OP_T};
use cudarc::cublas::sys::cudaDataType::CUDA_R_16BF;
use cudarc::cublas::{CudaBlas, result::gemm_ex};
use cudarc::driver::CudaStream;
use ptx::Bf16;
use ptx_host::Buffer;

use crate::plan::Sizes;

pub struct Cublas(CudaBlas);

impl Cublas {
    pub fn new(stream: &Arc<CudaStream>) -> Result<Self> {
        Ok(Self(CudaBlas::new(stream.clone())?))
    }

    /// Starts `c = a · bᵀ`. cuBLAS is column-major, so it is asked for the transpose.
    pub fn multiply(&self, sizes: Sizes, [a, b, c]: [&Buffer<Bf16>; 3]) -> Result<()> {
        let Sizes { m, n, k } = sizes;
        assert!(a.len() >= m * k && b.len() >= n * k && c.len() >= m * n);
        let [m, n, k] = [m, n, k].map(|size| size as i32);
        let [a, b, c] = [a, b, c].map(|matrix| matrix.address() as *mut c_void);
        let (one, zero) = (1f32, 0f32);
        // SAFETY: the buffers are large enough.
        unsafe {
            gemm_ex(
                *self.0.handle(),
                CUBLAS_OP_T,
                CUBLAS_OP_N,
                n,
                m,
                k,
                (&raw const one).cast(),
                b,
                CUDA_R_16BF,
                k,
                a,
                CUDA_R_16BF,
                k,
                (&raw const zero).cast(),
                c,
                CUDA_R_16BF,
                n,
                CUBLAS_COMPUTE_32F,
                cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT,
            )?;
        }
        Ok(())
    }
}
