//! Builds an example and runs it, with the commands that a user types.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ptxgen_forms::number::Format;
use tempfile::{TempDir, tempdir};

use crate::support::*;

/// A folder with an example's module, and its launches' inputs and results.
pub struct Example {
    folder: TempDir,
    random: fastrand::Rng,
}

/// The test that assembles the examples has the same folder for cargo, so each is compiled once.
pub fn build_command(kernels: &Path, folder: &Path) -> Command {
    let mut command = ptxgen_with_tools(folder);
    command.arg("build").arg(kernels);
    command.args(["--target=sm_90a", "--no-ptxas"]);
    command.arg("--target-dir").arg(scratch("build-90a"));
    command
}

impl Example {
    pub fn build(name: &str) -> Self {
        Self::of_crate(&root().join("examples").join(name), &[])
    }

    pub fn of_crate(kernels: &Path, flags: &[&str]) -> Self {
        let folder = tempdir().unwrap();
        succeeds(
            build_command(kernels, folder.path())
                .arg("--out=k.ptx")
                .args(flags),
        );
        let random = fastrand::Rng::with_seed(1);
        Self { folder, random }
    }

    pub fn module(&self) -> PathBuf {
        self.folder.path().join("k.ptx")
    }

    /// Writes `NAME.npy`, as an array of bytes.
    pub fn write(&self, name: &str, bytes: &[u8]) {
        let count = bytes.len();
        let header = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({count},)}}\n");
        let length = (header.len() as u16).to_le_bytes();
        let file = [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), bytes].concat();
        fs::write(self.folder.path().join(format!("{name}.npy")), file).unwrap();
    }

    /// Writes `NAME.npy` with the nearest value of a format to each number, and returns those values.
    pub fn write_floats(&self, name: &str, format: Format, numbers: &[f64]) -> Vec<f64> {
        let words = Vec::from_iter(numbers.iter().map(|&number| format.nearest(number)));
        let size = format.bits() as usize / 8;
        let bytes = words
            .iter()
            .flat_map(|word| word.to_le_bytes().into_iter().take(size));
        self.write(name, &Vec::from_iter(bytes));
        words.into_iter().map(|word| format.to_f64(word)).collect()
    }

    /// Seeded numbers, whose magnitudes are below a limit.
    pub fn numbers(&mut self, count: usize, limit: f64) -> Vec<f64> {
        Vec::from_iter((0..count).map(|_| (2.0 * self.random.f64() - 1.0) * limit))
    }

    pub fn write_random(&mut self, name: &str, format: Format, count: usize) -> Vec<f64> {
        let numbers = self.numbers(count, 2.0);
        self.write_floats(name, format, &numbers)
    }

    /// `ptxgen run`, with the words of a line after the module.
    pub fn command(&self, seed: u64, line: &str) -> Command {
        let mut command = ptxgen(self.folder.path());
        command.args(["run", "k.ptx", "--out=results", &format!("--seed={seed}")]);
        command.args(line.split_whitespace());
        command
    }

    /// Runs a launch in one order, and returns the bytes of its buffer `out`.
    pub fn run_once(&self, seed: u64, line: &str) -> Vec<u8> {
        succeeds(&mut self.command(seed, line));
        let file = fs::read(self.folder.path().join("results/out.npy")).unwrap();
        let header_bytes = usize::from(u16::from_le_bytes([file[8], file[9]]));
        file[10 + header_bytes..].to_vec()
    }

    /// Runs a launch in several orders, which must all leave the same bytes in `out`.
    pub fn run(&self, line: &str) -> Vec<u8> {
        let first = self.run_once(0, line);
        for seed in 1..if exhaustive() { 10 } else { 2 } {
            assert!(self.run_once(seed, line) == first, "seed {seed}: {line}");
        }
        first
    }
}

pub fn words(bytes: &[u8], format: Format) -> impl Iterator<Item = u64> {
    let word = |bytes: &[u8]| {
        bytes
            .iter()
            .rfold(0, |high, &low| high << 8 | u64::from(low))
    };
    bytes.chunks(format.bits() as usize / 8).map(word)
}

pub fn floats(bytes: &[u8], format: Format) -> Vec<f64> {
    Vec::from_iter(words(bytes, format).map(|word| format.to_f64(word)))
}

#[track_caller]
pub fn assert_near(got: &[f64], wanted: &[f64], allowed: impl Fn(f64) -> f64, what: &str) {
    assert_eq!(got.len(), wanted.len(), "{what}");
    for (index, (got, &wanted)) in got.iter().zip(wanted).enumerate() {
        let is_near = (got - wanted).abs() <= allowed(wanted.abs());
        assert!(is_near, "{what}: element {index} is {got}, not {wanted}");
    }
}
