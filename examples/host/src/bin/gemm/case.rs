//! Random matrices, and the checks of their product.

use anyhow::{Result, ensure};
use ptx::Bf16;
use ptx_host::{Buffer, Device};
use ptxgen_examples::random_numbers;

use crate::cublas::Cublas;
use crate::plan::Sizes;
use crate::product::Matrices;

/// `c` starts as this NaN, so an element that is not written fails every check.
const POISON: Bf16 = Bf16(0xffff);
/// So many elements after `c` must stay as they are.
const MARGIN: usize = 4096;
/// The CPU does about so many multiplications for one check.
const CPU_PRODUCTS: usize = 1 << 21;

pub struct Case {
    pub sizes: Sizes,
    pub a: Buffer<Bf16>,
    pub b: Buffer<Bf16>,
    pub c: Buffer<Bf16>,
}

impl Case {
    pub fn random(device: &Device, sizes: Sizes) -> Result<Self> {
        let Sizes { m, n, k } = sizes;
        let [a, b] = [(1, m), (2, n)].map(|(seed, rows)| {
            let numbers = random_numbers(seed, rows * k, 1.0).into_iter();
            device.upload(&Vec::from_iter(numbers.map(Bf16::from_f32)))
        });
        Ok(Self {
            sizes,
            a: a?,
            b: b?,
            c: device.filled(POISON, m * n + MARGIN)?,
        })
    }

    pub fn matrices(&self) -> Matrices<'_> {
        [&self.a, &self.b, &self.c]
    }

    /// Checks that just `c` was written, and compares evenly spread elements with the CPU's.
    pub fn check_on_cpu(&self) -> Result<()> {
        let (sizes @ Sizes { m, n, k }, c) = (self.sizes, self.c.download()?);
        for (index, value) in c.iter().enumerate() {
            ensure!(
                (value.0 == POISON.0) == (index >= m * n),
                "{sizes}: `c` has {} elements, and element {index} is {:#x}",
                m * n,
                value.0
            );
        }
        let (a, b) = (self.a.download()?, self.b.download()?);
        // The stride is odd, so it meets every place in a fragment.
        for index in (0..m * n).rev().step_by((m * n * k / CPU_PRODUCTS) | 1) {
            let pairs = a[index / n * k..][..k].iter().zip(&b[index % n * k..]);
            let products = pairs.map(|(a, b)| f64::from(a.to_f32() * b.to_f32()));
            self.compare(index, c[index], products.sum::<f64>() as f32, "the CPU")?;
        }
        Ok(())
    }

    /// Compares every element with cuBLAS's.
    pub fn check_on_gpu(&self, device: &Device, cublas: &Cublas) -> Result<()> {
        let theirs = device.filled(POISON, self.sizes.m * self.sizes.n)?;
        cublas.multiply(self.sizes, [&self.a, &self.b, &theirs])?;
        let pairs = self.c.download()?.into_iter().zip(theirs.download()?);
        for (index, (ours, theirs)) in pairs.enumerate() {
            self.compare(index, ours, theirs.to_f32(), "cuBLAS")?;
        }
        Ok(())
    }

    /// A result may be off by one step of bf16, and by a little more if a long sum cancels.
    fn compare(&self, index: usize, got: Bf16, wanted: f32, source: &str) -> Result<()> {
        let (sizes, got) = (self.sizes, got.to_f32());
        ensure!(
            (got - wanted).abs() <= wanted.abs() / 128.0 + sizes.k as f32 * 2e-6,
            "{sizes}: row {}, column {} is {got}, and {source} has {wanted}",
            index / sizes.n,
            index % sizes.n
        );
        Ok(())
    }
}
