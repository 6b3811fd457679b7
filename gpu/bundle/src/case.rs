//! What a bundle asks its program to run.

use serde::{Deserialize, Serialize};

use crate::file::ptx_file;
use crate::statement::Statement;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Suite {
    pub isa: String,
    pub target: String,
    pub cases: Vec<Case>,
}

/// One check or one measurement, and where its code is.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Case {
    pub kind: CaseKind,
    pub subject: Subject,
    /// The anchor of the form's section. The program counts faults by it.
    pub instruction: String,
    /// Why the case has no code.
    pub skip: Option<String>,
    pub kernel: KernelPath,
    /// The place of the case among those of its kernel.
    pub index: u32,
    /// Each operand that is read from a thread's row, by the manual's name, with its number of words.
    pub inputs: Vec<(String, usize)>,
    pub result_words: usize,
    /// The immediates and the selector, each after the manual's name for it.
    pub constants: Vec<(String, String)>,
    /// The form with its constants and its selectors.
    #[serde(default)]
    pub statement: Statement,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CaseKind {
    /// The case compares a form with its reference.
    #[default]
    Form,
    /// The case calls a form with two operands exchanged, so it must fail.
    Planted,
    /// The case proves the layouts of these operands, and not the form.
    Layouts(Vec<OperandMatrix>),
    /// The case uses the layouts of these operands wrongly, so it must fail.
    PlantedLayouts(Vec<OperandMatrix>),
    /// The case compares a statement in PTX with the semantics.
    Values(ValueChecks),
    /// The case has a statement with two operands exchanged, so it must fail.
    PlantedValues,
    /// The case compares a kernel of ordinary Rust with the CPU.
    Ordinary,
    /// The case times a form.
    Benchmark(Benchmark),
}

impl CaseKind {
    pub fn is_planted(&self) -> bool {
        matches!(
            self,
            Self::Planted | Self::PlantedLayouts(_) | Self::PlantedValues
        )
    }

    /// The operands whose layouts the case uses.
    pub fn matrices(&self) -> &[OperandMatrix] {
        match self {
            Self::Layouts(matrices) | Self::PlantedLayouts(matrices) => matrices,
            _ => &[],
        }
    }
}

/// What a statement gets beyond its edge and seeded inputs.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ValueChecks {
    /// Whether the statement stands for all those of its operation and types, so that some of its values are kept.
    pub is_representative: bool,
    /// The kernel that tries every input.
    pub sweep: Option<KernelPath>,
}

/// Where a kernel is.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct KernelPath {
    /// The name of a file in the bundle.
    pub cubin: String,
    pub name: String,
}

impl KernelPath {
    /// The name of the file that stands for the cubin in a suite that is not assembled.
    pub fn ptx(&self) -> String {
        ptx_file(&self.cubin)
    }
}

/// What the outcome of a case is evidence of.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Subject {
    pub spelling: String,
    pub shape: String,
    #[serde(rename = "binding")]
    pub tested: Tested,
}

/// The code that stands between a case and its form.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tested {
    /// The C++ headers, of which no evidence is kept.
    #[serde(rename = "cuda")]
    Cpp,
    /// The Rust binding or the layouts that have this hash. Benchmarks and ordinary Rust have an empty one.
    #[serde(untagged)]
    Hash(String),
}

impl Default for Tested {
    fn default() -> Self {
        Self::Hash(String::new())
    }
}

/// The sizes of one operand's layout, without its formulas.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct OperandMatrix {
    pub operand: String,
    /// The name of the layout's module in `ptx::layout`, and of the kernel that uses it.
    pub name: String,
    pub matrices: usize,
    pub rows: usize,
    pub columns: usize,
    pub elements: usize,
    pub bits: usize,
    /// The constant operand that selects the threads that hold the matrix.
    pub selector: Option<String>,
}

impl OperandMatrix {
    /// The number of elements in all the operand's matrices.
    pub fn size(&self) -> usize {
        self.matrices * self.rows * self.columns
    }

    pub fn per_register(&self) -> usize {
        (32 / self.bits).max(1)
    }
}

/// A tile in shared memory, as `ptxgen descriptor` describes it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tile {
    /// The size of an element.
    pub bits: usize,
    pub is_k_major: bool,
    /// The width of the swizzle in bytes, or 0 for none.
    pub swizzle: u32,
    pub mn: usize,
    pub k: usize,
    /// How much of K one instruction reads.
    pub step: usize,
    /// What to add to the address for each step.
    pub starts: Vec<u32>,
    /// The leading offset, or `None` if the manual says that it is ignored.
    pub leading: Option<u32>,
    pub stride: Option<u32>,
    /// Where each 16 bytes go, in the order of a plain matrix with this major order.
    pub pieces: Vec<u32>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Benchmark {
    /// Whether the benchmark measures latency. Its first loop is then subtracted from its second.
    pub is_latency: bool,
    pub threads: usize,
    /// How many statements a warp runs in a round, beyond what the first loop stands for.
    pub statements: usize,
    /// The level of memory that the accesses hit.
    pub memory: Option<String>,
    pub buffer_bytes: usize,
    /// The buffer starts with this many bytes for each of two loops: each thread's clock before and after it.
    pub clock_bytes: usize,
}

impl Benchmark {
    /// How often a kernel's loop goes round.
    pub const ROUNDS: u32 = 64;

    /// The cycles for a statement, or the warp-level statements in a cycle.
    pub fn figure(&self, cycles: u64) -> f64 {
        let statements = self.statements as f64 * f64::from(Self::ROUNDS);
        if self.is_latency {
            cycles as f64 / statements
        } else {
            statements * (self.threads / 32) as f64 / cycles as f64
        }
    }
}
