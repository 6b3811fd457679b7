//! What the caller asks of `run`.

use std::path::PathBuf;

use ptxgen_check::check::Code;
use ptxgen_launch::Limits;

use super::argument::Argument;
use crate::inputs::Input;
use crate::npy::Dtype;

#[derive(Debug, Clone)]
pub struct RunRequest {
    pub module: Input,
    /// The kernel's name, or its name in C++ without the parameters. A module with one kernel needs none.
    pub kernel: Option<String>,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// The blocks in a cluster. A kernel with `.reqnctapercluster` needs none.
    pub cluster: Option<[u32; 3]>,
    /// The size of the dynamic shared memory. With 0, a Rust kernel gets the size that its `attributes!` states.
    pub shared_bytes: u32,
    /// There is one for each of the kernel's parameters.
    pub arguments: Vec<Argument>,
    /// The module's variables that get a value before the launch.
    pub set: Vec<Assignment>,
    /// The module's variables that the result has among its buffers.
    pub get: Vec<Reading>,
    /// The folder into which the buffers are written, unless a fault stops the launch.
    pub out: Option<PathBuf>,
    /// Chooses the order of warps and of asynchronous completions. With 0, they go in the order of their numbers.
    pub seed: u64,
    pub limits: Limits,
    /// Whether to look for races, missing fences and the other hazards.
    pub finds_hazards: bool,
    /// The codes whose diagnostics are left out. A fault that stops the launch is always reported.
    pub allow: Vec<Code>,
    /// The codes whose warnings and notes are errors.
    pub deny: Vec<Code>,
    /// Whether to count bank conflicts and uncoalesced accesses.
    pub profiles: bool,
}

/// Writes the start of a `.global` or `.const` variable, as `cudaMemcpyToSymbol` does.
#[derive(Debug, Clone, PartialEq)]
pub struct Assignment {
    pub variable: String,
    /// A file, an array or zeros give their elements. A buffer that has a name, or is in a struct, gives its address.
    pub value: Argument,
}

/// Reads a `.global` or `.const` variable after the launch.
#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    pub variable: String,
    /// The default is the declared type.
    pub dtype: Option<Dtype>,
}

impl RunRequest {
    pub fn new(module: Input, grid: [u32; 3], block: [u32; 3]) -> Self {
        Self {
            module,
            kernel: None,
            grid,
            block,
            cluster: None,
            shared_bytes: 0,
            arguments: Vec::new(),
            set: Vec::new(),
            get: Vec::new(),
            out: None,
            seed: 0,
            limits: Limits::default(),
            finds_hazards: true,
            allow: Vec::new(),
            deny: Vec::new(),
            profiles: false,
        }
    }
}
