//! The files of a bundle, and of the results of its run.

use std::fs;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use crate::layouts::Layout;
use crate::timing::Benchmark;

pub const SUITE: &str = "suite.json.gz";
/// The tiles of shared memory that `wgmma` is tried on.
pub const TILES: &str = "tiles.json.gz";
pub const RESULTS: &str = "results.json.gz";

#[derive(Debug, Serialize, Deserialize)]
pub struct Suite {
    pub isa: String,
    pub target: String,
    pub cases: Vec<Case>,
}

/// One form, and where its call is.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Case {
    #[serde(flatten)]
    pub subject: Subject,
    /// The anchor of its section.
    pub instruction: String,
    /// Why it has no call.
    pub skip: Option<String>,
    /// Whether it has an error on purpose, so that it must fail.
    pub planted: bool,
    /// The name of its file in the bundle.
    pub cubin: String,
    pub kernel: String,
    pub index: u32,
    /// Each operand that is read from a thread's row, by the manual's name, with its number of
    /// words.
    pub inputs: Vec<(String, usize)>,
    pub result_words: usize,
    /// The immediates and the selector, likewise by name.
    pub constants: Vec<(String, String)>,
    /// If there are any, the case proves them and not the form.
    #[serde(default)]
    pub layouts: Vec<Layout>,
    /// If there is one, the case times the form.
    #[serde(default)]
    pub benchmark: Option<Benchmark>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Subject {
    pub spelling: String,
    pub shape: String,
    /// The hash of the binding that is called, or of the layouts that are used.
    pub binding: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Results {
    pub isa: String,
    pub target: String,
    pub date: String,
    pub device: String,
    pub driver: String,
    /// Whether every case with a planted error gave a mismatch.
    pub caught_planted_swap: bool,
    pub cases: Vec<(Subject, Outcome)>,
    /// A form has one for each value of its selector.
    #[serde(default)]
    pub layouts: Vec<(Subject, Outcome)>,
    #[serde(default)]
    pub timings: Vec<(Subject, Benchmark, Outcome)>,
}

impl Results {
    /// Whether no planted error was missed. A run of benchmarks has none.
    pub fn is_trustworthy(&self) -> bool {
        self.caught_planted_swap
            || (self.cases.is_empty() && self.layouts.is_empty() && !self.timings.is_empty())
    }
}

/// A text is the reason.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Skipped(String),
    /// The kernel faulted or hung.
    Fault(String),
    Mismatch(String),
    Executes(String),
    Validated,
    /// A benchmark took so many cycles.
    Timed(u64),
}

pub fn write_compressed(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    fs::write(path, encoder.finish()?).with_context(|| format!("cannot write {}", path.display()))
}

pub fn read_compressed(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = fs::File::open(path)
        .and_then(|file| GzDecoder::new(file).take(1 << 30).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(bytes)
}
