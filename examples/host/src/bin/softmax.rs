//! Checks softmax and RMSNorm against the CPU, and times each beside the driver's copy.

use std::sync::Arc;

use anyhow::{Result, ensure};
use cudarc::driver::{CudaModule, CudaStream, DevicePtr, PushKernelArg, result};
use half::{bf16, f16};
use ptxgen_examples::{launch, load_module, race};

/// Of each matrix, and far more than the L2 cache holds.
const BYTES: usize = 512 << 20;
const COLUMNS: [usize; 4] = [1000, 4096, 8192, 16384];
const EPSILON: f32 = 1e-5;

/// An element type, as bytes.
struct Element {
    name: &'static str,
    size: usize,
    /// The relative error that a result may have.
    tolerance: f64,
    encode: fn(f32, &mut Vec<u8>),
    decode: fn(&[u8]) -> f64,
}

const ELEMENTS: [Element; 3] = [
    Element {
        name: "f32",
        size: 4,
        tolerance: 2e-6,
        encode: |x, bytes| bytes.extend(x.to_le_bytes()),
        decode: |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into(),
    },
    Element {
        name: "f16",
        size: 2,
        tolerance: 5e-4,
        encode: |x, bytes| bytes.extend(f16::from_f32(x).to_le_bytes()),
        decode: |b| f16::from_le_bytes([b[0], b[1]]).into(),
    },
    Element {
        name: "bf16",
        size: 2,
        tolerance: 4e-3,
        encode: |x, bytes| bytes.extend(bf16::from_f32(x).to_le_bytes()),
        decode: |b| bf16::from_le_bytes([b[0], b[1]]).into(),
    },
];

#[derive(Clone, Copy)]
enum Operation {
    Softmax,
    RmsNorm,
}

fn main() -> Result<()> {
    let (stream, module) = load_module()?;
    println!("{}", stream.context().name()?);
    for element in &ELEMENTS {
        let (mut random, mut matrix) = (fastrand::Rng::with_seed(1), Vec::new());
        while matrix.len() < BYTES {
            (element.encode)(8.0 * random.f32() - 4.0, &mut matrix);
        }
        for operation in [Operation::Softmax, Operation::RmsNorm] {
            for columns in COLUMNS {
                compare(&stream, &module, operation, element, &matrix, columns)?;
            }
        }
    }
    Ok(())
}

/// The first row serves as RMSNorm's weights.
fn compare(
    stream: &Arc<CudaStream>,
    module: &Arc<CudaModule>,
    operation: Operation,
    element: &Element,
    matrix: &[u8],
    columns: usize,
) -> Result<()> {
    let name = match operation {
        Operation::Softmax => format!("softmax_{}", element.name),
        Operation::RmsNorm => format!("rms_norm_{}", element.name),
    };
    let kernel = module.load_function(&name)?;
    let row_bytes = columns * element.size;
    let rows = BYTES / row_bytes;
    let (input, output) = (stream.clone_htod(matrix)?, stream.alloc_zeros::<u8>(BYTES)?);
    let config = launch(
        rows as u32,
        row_bytes.div_ceil(64).next_multiple_of(32) as u32,
    );
    let ours = || {
        let (mut call, columns) = (stream.launch_builder(&kernel), columns as u32);
        call.arg(&input).arg(&output).arg(&columns);
        if let Operation::RmsNorm = operation {
            call.arg(&input).arg(&EPSILON);
        }
        // SAFETY: the arguments are the kernel's.
        Ok(unsafe { call.launch(config) }.map(drop)?)
    };
    let (from, to) = (input.device_ptr(stream).0, output.device_ptr(stream).0);
    // SAFETY: both buffers have that many bytes.
    let copy = || {
        Ok(unsafe { result::memcpy_dtod_async(to, from, rows * row_bytes, stream.cu_stream()) }?)
    };
    let [copy, ours] = race(stream, [&copy, &ours])?;

    let decode = |bytes: &[u8]| Vec::from_iter(bytes.chunks(element.size).map(element.decode));
    let weights = decode(&matrix[..row_bytes]);
    for row in (0..rows).rev().step_by(rows / 50) {
        let bytes = row * row_bytes..(row + 1) * row_bytes;
        let got = decode(&stream.clone_dtoh(&output.slice(bytes.clone()))?);
        let wanted = reference(operation, &decode(&matrix[bytes]), &weights);
        // f16 has steps of 6e-8 near zero.
        let floor = if element.name == "f16" { 6e-8 } else { 0.0 };
        let is_near = |(got, wanted): (&f64, &f64)| {
            (got - wanted).abs() <= element.tolerance * wanted.abs() + floor
        };
        ensure!(
            got.iter().zip(&wanted).all(is_near),
            "{name} is wrong in row {row} of {columns} columns"
        );
    }
    let speed = |seconds: f64| 2.0 * (rows * row_bytes) as f64 / seconds / 1e9;
    println!(
        "{name}, {rows} x {columns}: right; {:.0} GB/s, copy {:.0}, ratio {:.3}",
        speed(ours),
        speed(copy),
        copy / ours
    );
    Ok(())
}

fn reference(operation: Operation, row: &[f64], weights: &[f64]) -> Vec<f64> {
    match operation {
        Operation::Softmax => {
            let sum: f64 = row.iter().map(|x| x.exp()).sum();
            row.iter().map(|x| x.exp() / sum).collect()
        }
        Operation::RmsNorm => {
            let mean = row.iter().map(|x| x * x).sum::<f64>() / row.len() as f64;
            let root = (mean + f64::from(EPSILON)).sqrt();
            row.iter()
                .zip(weights)
                .map(|(x, weight)| x / root * weight)
                .collect()
        }
    }
}
