//! Checks the GEMM at odd sizes, and on a GPU times it beside cuBLAS.
//!
//! With arguments, such as `1000 3000 2008`, it checks and times only those sizes. Each three are `m`, `n` and `k`.

mod case;
mod cublas;
mod plan;
mod product;

use anyhow::{Context, Result, ensure};
use case::Case;
use cublas::Cublas;
use plan::{Plan, Sizes, WIDTHS};
use product::Gemm;
use ptx_host::Device;
use ptxgen_examples::{device, race};

const TIMED_SIZES: [[usize; 3]; 8] = [
    [2304, 768, 320],
    [2304, 4352, 320],
    [2048; 3],
    [256, 8192, 8192],
    [3000, 5000, 1536],
    [16384, 4096, 1024],
    [4096; 3],
    [8192; 3],
];

struct Bench {
    device: Device,
    gemm: Gemm,
    /// The runner has no cuBLAS.
    cublas: Option<Cublas>,
}

fn main() -> Result<()> {
    let given = given_sizes()?;
    let device = device()?;
    let bench = Bench {
        gemm: Gemm::load(&device)?,
        cublas: device.stream().map(Cublas::new).transpose()?,
        device,
    };
    if !given.is_empty() {
        return given.into_iter().try_for_each(|sizes| bench.report(sizes));
    }
    bench.check_refusals()?;
    bench.check_every_kernel()?;
    bench.check_odd_sizes()?;
    if bench.device.is_gpu() {
        bench.check_dependent_launches()?;
        for sizes in TIMED_SIZES {
            bench.report(sizes.into())?;
        }
    }
    Ok(())
}

fn given_sizes() -> Result<Vec<Sizes>> {
    let parse = |word: String| word.parse().with_context(|| format!("`{word}` is no size"));
    let numbers: Vec<usize> = std::env::args().skip(1).map(parse).collect::<Result<_>>()?;
    let (triples, rest) = numbers.as_chunks::<3>();
    ensure!(
        rest.is_empty(),
        "give three sizes for each product: m, n and k"
    );
    Ok(triples.iter().map(|&sizes| sizes.into()).collect())
}

impl Bench {
    fn check(&self, case: &Case) -> Result<()> {
        case.check_on_cpu()?;
        match &self.cublas {
            Some(cublas) => case.check_on_gpu(&self.device, cublas),
            None => Ok(()),
        }
    }

    fn check_refusals(&self) -> Result<()> {
        let case = Case::random(&self.device, [8; 3].into())?;
        let refusals = [
            ([0, 8, 8], "m is 0"),
            ([8, 8, 4], "pad k to 8"),
            ([8, 16, 8], "`b` is no matrix of 16 x 8"),
        ];
        for (sizes, wanted) in refusals {
            let result = self.gemm.multiply(sizes.into(), case.matrices());
            ensure!(
                result.is_err_and(|error| error.to_string().contains(wanted)),
                "{sizes:?} should be refused with \"{wanted}\""
            );
        }
        Ok(())
    }

    /// One cluster takes several tiles with ragged edges.
    fn check_every_kernel(&self) -> Result<()> {
        for width in WIDTHS {
            for (cluster, k) in [(1, 72), (2, 456)] {
                let sizes = [136, width + 24, k].into();
                let case = Case::random(&self.device, sizes)?;
                let plan = Plan::new(sizes, cluster, width, cluster);
                self.gemm.multiply_by(plan, sizes, case.matrices())?;
                self.check(&case).with_context(|| format!("in {plan}"))?;
            }
        }
        println!("gemm: all {} widths of tile are right", WIDTHS.len());
        Ok(())
    }

    fn check_odd_sizes(&self) -> Result<()> {
        let mut all = vec![
            [8, 8, 8],
            [1, 8, 72],
            [1032, 8, 24],
            [8, 1032, 24],
            [8, 8, 1032],
        ];
        if self.device.is_gpu() {
            all.extend([[100_008, 8, 40], [8, 100_008, 40], [24, 40, 100_008]]);
            let mut random = fastrand::Rng::with_seed(1);
            // Small sizes are as likely as large ones, up to 4,096.
            let mut size = || 8 * (9.0 * random.f64()).exp2() as usize;
            all.extend((0..200).map(|_| [size(), size(), size()]));
        }
        for &sizes in &all {
            let case = Case::random(&self.device, sizes.into())?;
            self.gemm.multiply(case.sizes, case.matrices())?;
            self.check(&case)?;
        }
        println!("gemm: {} odd sizes are right", all.len());
        Ok(())
    }

    /// Launches overlap. Still the second must read what the first wrote, and the third must not overwrite that early.
    fn check_dependent_launches(&self) -> Result<()> {
        let random = |sizes: [usize; 3]| Case::random(&self.device, sizes.into());
        let (first, mut second) = (random([512, 512, 8192])?, random([512; 3])?);
        let gemm = &self.gemm;
        gemm.multiply(first.sizes, first.matrices())?;
        gemm.multiply(second.sizes, [&first.c, &second.b, &second.c])?;
        gemm.multiply(second.sizes, [&second.a, &second.b, &first.c])?;
        let overlapped = second.c.download()?;

        gemm.multiply(first.sizes, first.matrices())?;
        self.device.synchronize()?;
        second.a = first.c;
        gemm.multiply(second.sizes, second.matrices())?;
        ensure!(
            overlapped[..512 * 512] == second.c.download()?[..512 * 512],
            "launches that depend on each other gave another result when they overlapped"
        );
        println!("gemm: launches that depend on each other are right");
        Ok(())
    }

    /// Checks one size, and on a GPU times it.
    fn report(&self, sizes: Sizes) -> Result<()> {
        let plan = self.gemm.plan(sizes)?;
        let case = Case::random(&self.device, sizes)?;
        let ours = || self.gemm.multiply(sizes, case.matrices());
        ours()?;
        self.check(&case)?;
        println!("{sizes}, in {plan}: right");
        let Some(cublas) = &self.cublas else {
            return Ok(());
        };
        let theirs = || cublas.multiply(sizes, [&case.a, &case.b, &case.c]);
        let apart = Plan {
            overlaps: false,
            ..plan
        };
        let ours_apart = || self.gemm.multiply_by(apart, sizes, case.matrices());
        let operations = 2.0 * (sizes.m * sizes.n * sizes.k) as f64;
        let [ours, theirs, apart] = race(&self.device, [&ours, &theirs, &ours_apart])?
            .map(|seconds| operations / seconds / 1e12);
        println!(
            "  {ours:.1} TFLOP/s, cuBLAS {theirs:.1}, ratio {:.3}; {:.3} if our launches do not overlap",
            ours / theirs,
            apart / theirs
        );
        Ok(())
    }
}
