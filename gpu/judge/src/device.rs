//! What a reference can ask of a GPU, or of the runner that stands in for one.

use anyhow::Result;

use crate::argument::Argument;
use ptxgen_gpu_bundle::{Case, KernelPath};
use ptxgen_gpu_kernels::control::{Addresses, CONSTANT_BYTES};

pub trait Device {
    /// The target that the cases were built for, such as `sm_90a`.
    fn target(&self) -> &str;

    /// Runs a case on a buffer that starts with a `Control`, and reads the buffer back.
    fn launch(
        &mut self,
        case: &Case,
        threads: usize,
        shared_bytes: usize,
        buffer: &mut [u8],
    ) -> Result<()>;

    /// Runs a kernel that has no harness. Its first argument is the buffer, which is read back.
    fn launch_plain(
        &mut self,
        kernel: &KernelPath,
        launch: &Launch<'_>,
        buffer: &mut [u8],
    ) -> Result<()>;

    fn addresses(&mut self, case: &Case) -> Result<Addresses>;

    fn tensor_map(&mut self, tensor: &Tensor) -> Result<[u8; 128]>;

    /// The handle of a texture or a surface, which now holds these bytes at each level.
    fn image(&mut self, image: Image, levels: &[Vec<u8>]) -> Result<u64>;

    fn read_surface(&mut self, image: Image) -> Result<Vec<u8>>;

    /// Whether a fault has left the device unable to run anything more.
    fn is_broken(&self) -> bool;
}

pub struct Launch<'a> {
    pub blocks: usize,
    pub threads: usize,
    pub shared_bytes: usize,
    /// Whether the kernel's second argument is the buffer too.
    pub repeats_buffer: bool,
    /// The arguments after the buffer.
    pub arguments: &'a [Argument],
}

impl Launch<'_> {
    pub const ONE_THREAD: Self = Self {
        blocks: 1,
        threads: 1,
        shared_bytes: 0,
        repeats_buffer: false,
        arguments: &[],
    };
}

/// The device cannot run the case, which is skipped. The text is a sentence that says why.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unsupported(pub String);

impl Unsupported {
    pub fn by_driver() -> Self {
        Self("ptxas compiles it, but the driver refuses to load it.".to_owned())
    }
}

/// What constant memory holds. The kernel's first parameter holds its first 128 bytes.
pub fn constants() -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..CONSTANT_BYTES).map(|_| random.u8(..)).collect()
}

/// A tensor of 32-bit elements. Every list starts with the innermost dimension.
#[derive(Debug, Clone, Default)]
pub struct Tensor {
    pub address: u64,
    pub element: Number,
    pub sizes: Vec<u64>,
    /// The strides in bytes, of every dimension but the first.
    pub strides: Vec<u64>,
    /// The sizes of the box. For im2col they are the channels and the pixels.
    pub box_sizes: Vec<u32>,
    pub steps: Vec<u32>,
    /// How far the bounding box ends before the tensor does.
    pub im2col_margin: Option<i32>,
    pub swizzled: bool,
    pub fills_with_nan: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Number {
    #[default]
    Unsigned,
    Signed,
    Float,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Image {
    /// The width, height and depth. A dimension that it lacks is 0, and layers and faces are its
    /// depth.
    pub size: [usize; 3],
    pub layered: bool,
    pub cube: bool,
    pub number: Number,
    pub channels: usize,
    pub channel_bytes: usize,
    /// A surface has one level. A texture has two, is sampled at the nearest texel, and has
    /// normalised coordinates.
    pub surface: bool,
    /// A texture that is one row of plain memory, with one level.
    pub linear: bool,
}

impl Image {
    /// The size of a level, with 1 for a dimension that it lacks.
    pub fn extent(&self, level: usize) -> [usize; 3] {
        let [width, height, depth] = self.size;
        [
            width >> level,
            height >> level,
            if self.layered || self.cube {
                depth
            } else {
                depth >> level
            },
        ]
        .map(|n| n.max(1))
    }

    pub fn texel_bytes(&self) -> usize {
        self.channels * self.channel_bytes
    }

    /// Where a texel starts.
    pub fn offset(&self, level: usize, [x, y, z]: [usize; 3]) -> usize {
        let [width, height, _] = self.extent(level);
        ((z * height + y) * width + x) * self.texel_bytes()
    }

    pub fn bytes(&self, level: usize) -> usize {
        self.extent(level).iter().product::<usize>() * self.texel_bytes()
    }
}
