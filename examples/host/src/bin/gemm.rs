//! Checks the GEMM against cuBLAS and against the CPU, and times it beside cuBLAS.

use std::ffi::c_void;
use std::sync::Arc;

use anyhow::{Result, ensure};
use cudarc::cublas::{CudaBlas, result::gemm_ex, sys as blas};
use cudarc::driver::{
    CudaModule, CudaSlice, CudaStream, DevicePtr, DeviceRepr, LaunchConfig, PushKernelArg, sys,
};
use half::bf16;
use ptxgen_examples::{launch, load_module, race};

const SHARED_BYTES: u32 = 224 << 10;
/// `m`, `n` and `k`.
const SIZES: [[usize; 3]; 7] = [
    [2304, 768, 320],
    [2304, 4352, 320],
    [2048; 3],
    [256, 8192, 8192],
    [16384, 4096, 1024],
    [4096; 3],
    [8192; 3],
];

#[repr(transparent)]
struct TensorMap(sys::CUtensorMap);

// SAFETY: it is plain bytes.
unsafe impl DeviceRepr for TensorMap {}

fn main() -> Result<()> {
    let (stream, module) = load_module()?;
    println!("{}", stream.context().name()?);
    SIZES
        .into_iter()
        .try_for_each(|sizes| compare(&stream, &module, sizes))
}

/// The wide tile, unless it would leave half of the blocks idle.
fn tile_width(m: usize, n: usize, blocks: u32) -> u32 {
    if m / 128 * (n / 128) <= blocks as usize {
        128
    } else {
        256
    }
}

fn compare(
    stream: &Arc<CudaStream>,
    module: &Arc<CudaModule>,
    [m, n, k]: [usize; 3],
) -> Result<()> {
    let processors = sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
    let blocks = stream.context().attribute(processors)? as u32 / 2 * 2;
    let width = tile_width(m, n, blocks);
    let kernel = module.load_function(&format!("gemm_128x{width}"))?;
    kernel.set_attribute(
        sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        SHARED_BYTES as i32,
    )?;
    let mut random = fastrand::Rng::with_seed(1);
    let [a, b] = [m, n].map(|rows| {
        (0..rows * k)
            .map(|_| bf16::from_f32(2.0 * random.f32() - 1.0).to_bits())
            .collect::<Vec<u16>>()
    });
    let there = [
        stream.clone_htod(&a)?,
        stream.clone_htod(&b)?,
        stream.alloc_zeros(m * n)?,
        stream.alloc_zeros(m * n)?,
    ];
    let [a_at, b_at, ours_at, theirs_at] = there
        .each_ref()
        .map(|buffer: &CudaSlice<u16>| buffer.device_ptr(stream).0 as *mut c_void);
    let maps = [
        tensor_map(a_at, m, k, 128)?,
        tensor_map(b_at, n, k, width / 2)?,
        tensor_map(ours_at, m, n, 16)?,
    ];
    let (config, sizes) = (
        LaunchConfig {
            shared_mem_bytes: SHARED_BYTES,
            ..launch(blocks, 384)
        },
        [m, n, k].map(|size| size as i32),
    );
    let ours = || -> Result<()> {
        let mut call = stream.launch_builder(&kernel);
        call.arg(&maps[0])
            .arg(&maps[1])
            .arg(&maps[2])
            .arg(&sizes[0])
            .arg(&sizes[1])
            .arg(&sizes[2]);
        // SAFETY: the arguments are the kernel's.
        Ok(unsafe { call.launch(config) }.map(drop)?)
    };
    let cublas = CudaBlas::new(stream.clone())?;
    let theirs = || -> Result<()> {
        use blas::cublasOperation_t::{CUBLAS_OP_N, CUBLAS_OP_T};
        let ([m, n, k], bf16, (one, zero)) = (sizes, blas::cudaDataType::CUDA_R_16BF, (1f32, 0f32));
        let (sums, algorithm) = (
            blas::cublasComputeType_t::CUBLAS_COMPUTE_32F,
            blas::cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT,
        );
        let (one, zero) = ((&raw const one).cast(), (&raw const zero).cast());
        // SAFETY: the sizes are those of the buffers. cuBLAS is column-major, so it computes the transpose.
        Ok(unsafe {
            gemm_ex(
                *cublas.handle(),
                CUBLAS_OP_T,
                CUBLAS_OP_N,
                n,
                m,
                k,
                one,
                b_at,
                bf16,
                k,
                a_at,
                bf16,
                k,
                zero,
                theirs_at,
                bf16,
                n,
                sums,
                algorithm,
            )
        }?)
    };

    let times = race(stream, [&ours, &theirs])?;
    let real = |bits: u16| bf16::from_bits(bits).to_f64();
    let (got, reference) = (stream.clone_dtoh(&there[2])?, stream.clone_dtoh(&there[3])?);
    // One step of bf16, and a little for sums that cancel.
    let is_near = |got: u16, wanted: f64| (real(got) - wanted).abs() <= wanted.abs() / 128.0 + 0.01;
    ensure!(
        got.iter()
            .zip(&reference)
            .all(|(&got, &wanted)| is_near(got, real(wanted))),
        "the product differs from cuBLAS's"
    );
    for (row, column) in (0..256).map(|_| (random.usize(..m), random.usize(..n))) {
        let wanted = (0..k)
            .map(|at| real(a[row * k + at]) * real(b[column * k + at]))
            .sum();
        ensure!(
            is_near(got[row * n + column], wanted),
            "the product differs from the CPU's at {row}, {column}"
        );
    }
    let [ours, theirs] = times.map(|seconds| 2.0 * (m * n * k) as f64 / seconds / 1e12);
    println!(
        "{m} x {n} x {k}, in tiles of 128 x {width}: right; {ours:.0} TFLOP/s, cuBLAS {theirs:.0}, ratio {:.3}",
        ours / theirs
    );
    Ok(())
}

/// The tensor map of a row-major matrix of bf16, in boxes of 64 columns.
fn tensor_map(
    address: *mut c_void,
    rows: usize,
    columns: usize,
    box_rows: u32,
) -> Result<TensorMap> {
    // SAFETY: a map is plain bytes, and each list has the length that two dimensions need.
    unsafe {
        let mut map = std::mem::zeroed();
        sys::cuTensorMapEncodeTiled(
            &mut map,
            sys::CUtensorMapDataType::CU_TENSOR_MAP_DATA_TYPE_BFLOAT16,
            2,
            address,
            [columns as u64, rows as u64].as_ptr(),
            [2 * columns as u64].as_ptr(),
            [64, box_rows].as_ptr(),
            [1, 1].as_ptr(),
            sys::CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_NONE,
            sys::CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_128B,
            sys::CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
            sys::CUtensorMapFloatOOBfill::CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
        )
        .result()?;
        Ok(TensorMap(map))
    }
}
