//! Launches the GEMM for any size.

use anyhow::{Context, Result, bail};
use ptx::Bf16;
use ptx_host::{Device, L2Promotion, Launch, Memory, Swizzle, TensorMap};
use ptxgen_examples::include_kernels;

use crate::plan::{Plan, Sizes, TILE_K, TILE_M};

include_kernels!("gemm");

/// `a`, `b` and `c`, all row-major.
pub type Matrices<'a> = [&'a dyn Memory<Bf16>; 3];

pub struct Gemm {
    kernels: kernels::Kernels,
    processors: usize,
}

impl Gemm {
    pub fn load(device: &Device) -> Result<Self> {
        Ok(Self {
            kernels: kernels::Kernels::load(device)?,
            processors: device.multiprocessors()? as usize,
        })
    }

    /// Starts `c = a · bᵀ`. `c` must not share memory with `a` or `b`.
    pub fn multiply(&self, sizes: Sizes, matrices: Matrices) -> Result<()> {
        self.multiply_by(self.plan(sizes)?, sizes, matrices)
    }

    /// The plan that [`multiply`](Self::multiply) follows.
    pub fn plan(&self, sizes: Sizes) -> Result<Plan> {
        sizes.check()?;
        Ok(Plan::choose(sizes, self.processors))
    }

    pub fn multiply_by(&self, plan: Plan, sizes: Sizes, [a, b, c]: Matrices) -> Result<()> {
        sizes.check()?;
        let Sizes { m, n, k } = sizes;
        let a = map("a", a, [m, k], [m.min(TILE_M), TILE_K])?;
        let b = map("b", b, [n, k], [n.min(plan.width / plan.cluster), TILE_K])?;
        let narrow = match plan.width % 64 {
            0 => None,
            columns => Some(map("c", c, [m, n], [16, columns])?),
        };
        let c = map("c", c, [m, n], [16, 64])?;
        let narrow = narrow.as_ref().unwrap_or(&c);
        let [m, n, k] = [m, n, k].map(|size| size as u32);
        let mut launch = Launch::grid(plan.clusters * plan.cluster);
        if plan.cluster > 1 {
            launch = launch.cluster(plan.cluster);
        }
        if plan.overlaps {
            launch = launch.overlapping();
        }
        let kernel = match plan.width {
            256 => kernels::Kernels::gemm_128x256,
            240 => kernels::Kernels::gemm_128x240,
            224 => kernels::Kernels::gemm_128x224,
            208 => kernels::Kernels::gemm_128x208,
            192 => kernels::Kernels::gemm_128x192,
            160 => kernels::Kernels::gemm_128x160,
            128 => kernels::Kernels::gemm_128x128,
            96 => kernels::Kernels::gemm_128x96,
            64 => kernels::Kernels::gemm_128x64,
            32 => kernels::Kernels::gemm_128x32,
            other => bail!("no kernel has tiles of {other} columns"),
        };
        // SAFETY: the maps have the boxes that the kernel states, and the sizes are checked.
        unsafe { kernel(&self.kernels, launch, &a, &b, &c, narrow, m, n, k)? };
        Ok(())
    }
}

/// The map of a matrix, which is swizzled if its box has 64 columns.
fn map<'a>(
    name: &str,
    matrix: &'a dyn Memory<Bf16>,
    shape: [usize; 2],
    tile: [usize; 2],
) -> Result<TensorMap<'a>> {
    let swizzle = match tile[1] {
        64 => Swizzle::Bytes128,
        _ => Swizzle::None,
    };
    // Larger requests to L2 pay only where the rows start at whole lines of 128 bytes.
    let promotion = match shape[1] % 64 {
        0 => L2Promotion::Bytes256,
        _ => L2Promotion::Bytes128,
    };
    TensorMap::builder(matrix, shape, tile.map(|size| size as u32))
        .swizzle(swizzle)
        .l2_promotion(promotion)
        .build()
        .with_context(|| format!("`{name}` is no matrix of {} x {}", shape[0], shape[1]))
}
