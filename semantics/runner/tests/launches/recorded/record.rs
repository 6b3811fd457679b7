//! A launch as `scripts/record-launches.py` saves it, and its replay on the runner.

use ptxgen_launch::tensor::{Interleave, Swizzle, TensorBox, TensorElement, TensorFill, TensorMap};
use ptxgen_runner::{Error, Launch, Machine, Report};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use strum::VariantArray;

/// The contents of an archive's files, by their names.
pub type Files = FxHashMap<String, Vec<u8>>;

#[derive(Deserialize)]
pub struct Record {
    pub module: Module,
    pub kernel: String,
    grid: [u32; 3],
    block: [u32; 3],
    cluster: Option<[u32; 3]>,
    shared: u32,
    parameters: Vec<Image>,
    buffers: Vec<Image>,
    /// The file that has each buffer's bytes after the launch.
    #[serde(default)]
    pub after: Vec<String>,
    #[serde(default)]
    pub printed: String,
    /// The driver's error, if the launch failed.
    pub error: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(untagged)]
pub enum Module {
    File(String),
    /// What nvcc makes of one of the programs.
    Compiled {
        source: String,
        options: Vec<String>,
    },
}

/// A parameter or a buffer. Its bytes are zeros where it has a pointer or a tensor map.
#[derive(Deserialize)]
struct Image {
    #[serde(flatten)]
    content: Content,
    pointers: Vec<Placed<Pointer>>,
    tensor_maps: Vec<Placed<Tensor>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Content {
    Hex(String),
    File(String),
}

#[derive(Deserialize)]
struct Placed<T> {
    at: usize,
    #[serde(flatten)]
    value: T,
}

#[derive(Deserialize)]
struct Pointer {
    buffer: usize,
    offset: u64,
}

/// The arguments of one of the driver's encoders. Its enumerations are numbers here.
#[derive(Deserialize)]
struct Tensor {
    data_type: usize,
    address: Pointer,
    dimensions: Vec<u64>,
    strides: Vec<u64>,
    #[serde(flatten)]
    shape: Shape,
    element_strides: Vec<u32>,
    interleave: usize,
    swizzle: usize,
    fill: usize,
}

#[derive(Clone, Deserialize)]
#[serde(untagged)]
enum Shape {
    Tiled {
        r#box: Vec<u32>,
    },
    Im2col {
        lower_corner: Vec<i32>,
        upper_corner: Vec<i32>,
        channels: u32,
        pixels: u32,
    },
}

impl Tensor {
    fn encode(&self, address: u64) -> [u8; 128] {
        use TensorElement::{
            Bf16, F16, F32, F32Ftz, F64, S32, S64, Tf32, Tf32Ftz, U8, U16, U32, U64,
        };
        let elements = [
            U8, U16, U32, S32, U64, S64, F16, F32, F64, Bf16, F32Ftz, Tf32, Tf32Ftz,
        ];
        let tensor_box = match self.shape.clone() {
            Shape::Tiled { r#box } => TensorBox::Tiled(r#box),
            Shape::Im2col {
                lower_corner,
                upper_corner,
                channels,
                pixels,
            } => TensorBox::Im2col {
                lower_corner,
                upper_corner,
                channels,
                pixels,
            },
        };
        let map = TensorMap {
            element: elements[self.data_type],
            address,
            sizes: self.dimensions.clone(),
            strides: self.strides.clone(),
            tensor_box,
            element_strides: self.element_strides.clone(),
            interleave: Interleave::VARIANTS[self.interleave],
            swizzle: Swizzle::VARIANTS[self.swizzle],
            fill: TensorFill::VARIANTS[self.fill],
        };
        map.encode().expect("the driver accepted this tensor map")
    }
}

impl Image {
    fn bytes(&self, files: &Files) -> Vec<u8> {
        match &self.content {
            Content::File(name) => files[name].clone(),
            Content::Hex(digits) => {
                let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
                (0..digits.len()).step_by(2).map(byte).collect()
            }
        }
    }

    /// Each pointer and tensor map with its place, for buffers that start at `bases`.
    fn patches(&self, bases: &[u64]) -> Vec<(usize, Vec<u8>)> {
        let address = |pointer: &Pointer| bases[pointer.buffer] + pointer.offset;
        let mut patches = Vec::new();
        for Placed { at, value } in &self.pointers {
            patches.push((*at, address(value).to_le_bytes().to_vec()));
        }
        for Placed { at, value } in &self.tensor_maps {
            patches.push((*at, value.encode(address(&value.address)).to_vec()));
        }
        patches
    }

    fn patch(&self, bytes: &mut [u8], bases: &[u64]) {
        for (at, patch) in self.patches(bases) {
            bytes[at..][..patch.len()].copy_from_slice(&patch);
        }
    }
}

impl Record {
    /// Runs the launch, and returns the buffers as the recorder would save them.
    pub fn replay(
        &self,
        ptx: &str,
        files: &Files,
        seed: u64,
    ) -> Result<(Report, Vec<Vec<u8>>), Error> {
        let mut machine = Machine::default();
        let kernel = machine.load(ptx)?.kernel(&self.kernel)?;
        let mut bases = Vec::new();
        for (index, buffer) in self.buffers.iter().enumerate() {
            bases.push(machine.allocate(&format!("buffer {index}"), buffer.bytes(files))?);
        }
        for (buffer, &base) in self.buffers.iter().zip(&bases) {
            buffer.patch(machine.buffer_mut(base).unwrap(), &bases);
        }
        let mut launch = Launch::new(self.grid, self.block, Vec::new());
        (launch.cluster, launch.shared_bytes, launch.seed) = (self.cluster, self.shared, seed);
        for parameter in &self.parameters {
            let mut bytes = parameter.bytes(files);
            parameter.patch(&mut bytes, &bases);
            launch.arguments.push(bytes);
        }

        let report = machine.launch(&kernel, &launch)?;
        let mut buffers = Vec::new();
        for (buffer, &base) in self.buffers.iter().zip(&bases) {
            let mut bytes = machine.free(base).unwrap();
            for (at, patch) in buffer.patches(&bases) {
                bytes[at..][..patch.len()].fill(0);
            }
            buffers.push(bytes);
        }
        Ok((report, buffers))
    }
}
