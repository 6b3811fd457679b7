//! Proves the curated layouts, and the tiles of `wgmma`'s descriptor.
//!
//! A kernel moves a plain matrix into registers' words, or back, by the functions of `ptx::layout`. Between the two
//! runs the form's own case. So this module knows no layout, and the references use none of this.

mod data;
mod product;
mod transfer;

// It is declared so that rustfmt finds it. Only the kernel builder compiles it, as the root of a
// crate.
#[cfg(target_arch = "nvptx64")]
#[path = "kernels.rs"]
mod kernels;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::bundle::{Case, Outcome, Suite};
use crate::device::{Argument, Device, Launch};
use crate::ordinary;
use crate::reference::form::Form;
use crate::trial::Trial;

/// The bundle's file of the kernels.
pub const CUBIN: &str = "layouts.cubin.gz";
/// The root of their crate, to which a line `mover!(LAYOUT SELECTOR…);` must be added for each layout.
pub const SOURCE: &str = include_str!("kernels.rs");

/// The layout of one operand, without its formulas.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Layout {
    pub operand: String,
    /// Of its module, and of its kernel.
    pub name: String,
    pub matrices: usize,
    pub rows: usize,
    pub columns: usize,
    pub elements: usize,
    pub bits: usize,
    /// The constant operand that selects its threads.
    pub selector: Option<String>,
}

/// A tile in shared memory, as `ptxgen descriptor` describes it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tile {
    /// Of an element.
    pub bits: usize,
    pub is_k_major: bool,
    /// In bytes. 0 is none.
    pub swizzle: u32,
    pub mn: usize,
    pub k: usize,
    /// How much of K one instruction reads.
    pub step: usize,
    /// What to add to the address for each step.
    pub starts: Vec<u32>,
    /// `None` if it is said to be ignored.
    pub leading: Option<u32>,
    pub stride: Option<u32>,
    /// Where each 16 bytes go, in the order of a plain matrix with this major order.
    pub pieces: Vec<u32>,
}

/// Whether there is a check for the layouts of this form.
pub fn can_prove(spelling: &str) -> bool {
    let form = Form::new(spelling);
    let has_unknown_format =
        |qualifier: &&str| qualifier.starts_with("kind::") || *qualifier == "b8x16";
    form.opcode != "tcgen05" && !form.qualifiers.iter().any(has_unknown_format)
}

pub(crate) fn judge(
    case: &Case,
    suite: &Suite,
    tiles: &[Tile],
    device: &mut dyn Device,
) -> Result<Outcome> {
    let form = Form::new(&case.subject.spelling);
    let mut trial = Trial::new(case, &suite.cases, device)?;
    match form.opcode {
        "mma" | "wgmma" => product::prove(&form, tiles, &mut trial)?,
        "movmatrix" => transfer::prove_transposition(&mut trial)?,
        _ => transfer::prove(&form, &mut trial)?,
    }
    Ok(Outcome::Validated)
}

impl Layout {
    fn size(&self) -> usize {
        self.matrices * self.rows * self.columns
    }

    fn per_register(&self) -> usize {
        (32 / self.bits).max(1)
    }
}

/// Runs a kernel of `kernels.rs`.
fn launch(
    device: &mut dyn Device,
    kernel: &str,
    threads: usize,
    arguments: &[u32],
    memory: &mut [u64],
) -> Result<()> {
    let case = Case {
        instruction: ordinary::INSTRUCTION.to_owned(),
        cubin: CUBIN.to_owned(),
        kernel: kernel.to_owned(),
        ..Case::default()
    };
    let arguments: Vec<_> = arguments.iter().map(Argument::of).collect();
    let launch = Launch {
        threads,
        arguments: &arguments,
        ..Launch::ONE_THREAD
    };
    device.launch_plain(&case, &launch, bytemuck::cast_slice_mut(memory))
}

impl<'a> Trial<'a> {
    fn layout(&self, operand: &str) -> Result<&'a Layout> {
        let found = self.case.layouts.iter().find(|it| it.operand == operand);
        found.with_context(|| format!("`{operand}` has no layout"))
    }

    /// Gives an operand the elements of a row-major matrix. Those that its selector leaves out get `unused`.
    fn place_matrix(&mut self, layout: &Layout, matrix: &[u64], unused: u64) -> Result<()> {
        let selector = layout
            .selector
            .as_ref()
            .and_then(|name| self.constant(name));
        let has_error = self.case.planted && ["a", "r"].contains(&layout.operand.as_str());
        let mut memory = matrix.to_vec();
        memory.resize(layout.size() + self.threads * layout.elements, unused);
        let arguments = [0, selector.unwrap_or(0) as u32, has_error.into()];
        launch(
            self.device,
            &layout.name,
            self.threads,
            &arguments,
            &mut memory,
        )?;

        let pack = |elements: &[u64]| {
            let placed = elements.iter().enumerate();
            placed
                .map(|(place, element)| element << (place * layout.bits))
                .sum()
        };
        self.set(&layout.operand, |thread| {
            let own = &memory[layout.size() + thread * layout.elements..][..layout.elements];
            own.chunks(layout.per_register()).map(pack).collect()
        })
    }

    /// The result of the last run, as a row-major matrix.
    fn read_matrix(&mut self, layout: &Layout) -> Result<Vec<u64>> {
        let mask = u64::MAX >> (64 - layout.bits);
        let mut memory = vec![u64::MAX; layout.size()];
        for thread in 0..self.threads {
            for word in self.results(thread) {
                memory.extend(
                    (0..layout.per_register()).map(|place| word >> (place * layout.bits) & mask),
                );
            }
        }
        let has_error = self.case.planted && layout.operand == "r";
        launch(
            self.device,
            &layout.name,
            self.threads,
            &[1, 0, has_error.into()],
            &mut memory,
        )?;
        memory.truncate(layout.size());
        Ok(memory)
    }
}

fn expect_matrix(layout: &Layout, got: &[u64], wanted: &[u64]) -> Result<()> {
    let Some(at) = got
        .iter()
        .zip(wanted)
        .position(|(got, wanted)| got != wanted)
    else {
        return Ok(());
    };
    let (row, column) = (at / layout.columns % layout.rows, at % layout.columns);
    anyhow::bail!(
        "by the layouts, `{}` has {:#x} at {row},{column}, not {:#x}",
        layout.operand,
        got[at],
        wanted[at]
    )
}
