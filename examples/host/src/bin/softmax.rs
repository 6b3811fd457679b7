//! Checks softmax and RMSNorm against the CPU. On a GPU it also times each beside the driver's copy.

use anyhow::{Result, ensure};
use cudarc::driver::result::memcpy_dtod_async;
use ptx::math::Convert;
use ptx_host::{Buffer, Device, Launch, Memory};
use ptxgen_examples::{device, include_kernels, race, random_numbers};

use kernels::Kernels;

include_kernels!("softmax");

const EPSILON: f32 = 1e-5;

type Input<'a, T> = &'a dyn Memory<T>;
type Softmax<T> = unsafe fn(&Kernels, Launch, Input<T>, Input<T>, u32) -> ptx_host::Result<()>;
type RmsNorm<T> =
    unsafe fn(&Kernels, Launch, Input<T>, Input<T>, u32, Input<T>, f32) -> ptx_host::Result<()>;

/// The kernels for one type of element.
struct Instances<T> {
    name: &'static str,
    softmax: Softmax<T>,
    rms_norm: RmsNorm<T>,
    /// The relative error and the absolute one that a result may have.
    tolerance: (f64, f64),
}

#[derive(Debug, Clone, Copy)]
enum Operation {
    Softmax,
    RmsNorm,
}

fn main() -> Result<()> {
    let device = device()?;
    let kernels = Kernels::load(&device)?;
    let singles = Instances {
        name: "f32",
        softmax: Kernels::softmax_f32,
        rms_norm: Kernels::rms_norm_f32,
        tolerance: (2e-6, 0.0),
    };
    let halves = Instances {
        name: "f16",
        softmax: Kernels::softmax_f16,
        rms_norm: Kernels::rms_norm_f16,
        // Near zero, f16 has steps of 6e-8.
        tolerance: (5e-4, 6e-8),
    };
    let brain_floats = Instances {
        name: "bf16",
        softmax: Kernels::softmax_bf16,
        rms_norm: Kernels::rms_norm_bf16,
        tolerance: (4e-3, 0.0),
    };
    singles.try_all(&device, &kernels)?;
    halves.try_all(&device, &kernels)?;
    brain_floats.try_all(&device, &kernels)
}

impl<T: Convert + Default> Instances<T> {
    fn try_all(&self, device: &Device, kernels: &Kernels) -> Result<()> {
        // On a GPU, a matrix is far larger than the L2 cache.
        let (length, widths) = if device.is_gpu() {
            ((512 << 20) / size_of::<T>(), &[1000, 4096, 8192, 16384][..])
        } else {
            (3000, &[1000][..])
        };
        let matrix = Vec::from_iter(random_numbers(1, length, 4.0).into_iter().map(T::from_f32));
        let (input, output) = (device.upload(&matrix)?, device.zeros(length)?);
        for operation in [Operation::Softmax, Operation::RmsNorm] {
            for &columns in widths {
                let run = || self.run(kernels, operation, &input, &output, columns);
                run()?;
                self.check(operation, &matrix, &output, columns)?;
                print!(
                    "{operation:?} of {}, {} x {columns}: right",
                    self.name,
                    length / columns
                );
                if let Some(stream) = device.stream() {
                    let bytes = length / columns * columns * size_of::<T>();
                    let (from, to) = (input.address(), output.address());
                    // SAFETY: both buffers have that many bytes.
                    let copy =
                        || Ok(unsafe { memcpy_dtod_async(to, from, bytes, stream.cu_stream()) }?);
                    let [copy, ours] =
                        race(device, [&copy, &run])?.map(|seconds| 2e-9 * bytes as f64 / seconds);
                    print!("; {ours:.0} GB/s, copy {copy:.0}, ratio {:.3}", ours / copy);
                }
                println!();
            }
        }
        Ok(())
    }

    /// The first row serves as RMSNorm's weights.
    fn run(
        &self,
        kernels: &Kernels,
        operation: Operation,
        input: &Buffer<T>,
        output: &Buffer<T>,
        columns: usize,
    ) -> Result<()> {
        let threads = (columns * size_of::<T>()).div_ceil(64).next_multiple_of(32);
        let (launch, columns) = (Launch::new(input.len() / columns, threads), columns as u32);
        // SAFETY: both matrices have a row for each block, and a row is a whole number of vectors.
        unsafe {
            match operation {
                Operation::Softmax => (self.softmax)(kernels, launch, input, output, columns)?,
                Operation::RmsNorm => {
                    (self.rms_norm)(kernels, launch, input, output, columns, input, EPSILON)?
                }
            }
        }
        Ok(())
    }

    /// Checks about 50 rows, from the last.
    fn check(
        &self,
        operation: Operation,
        matrix: &[T],
        output: &Buffer<T>,
        columns: usize,
    ) -> Result<()> {
        let widened = |row: &[T]| Vec::from_iter(row.iter().map(|it| f64::from(it.to_f32())));
        let (rows, weights) = (matrix.len() / columns, widened(&matrix[..columns]));
        let (relative, absolute) = self.tolerance;
        for row in (0..rows).rev().step_by(rows.div_ceil(50)) {
            let range = row * columns..(row + 1) * columns;
            let got = widened(&output.slice(range.clone())?.download()?);
            let wanted = reference(operation, &widened(&matrix[range]), &weights);
            let is_near = |(got, wanted): (&f64, &f64)| {
                (got - wanted).abs() <= relative * wanted.abs() + absolute
            };
            ensure!(
                got.iter().zip(&wanted).all(is_near),
                "{operation:?} of {} is wrong in row {row} of {columns} columns",
                self.name
            );
        }
        Ok(())
    }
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
