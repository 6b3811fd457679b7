//! Moves plain matrices into a trial's operands and out of its results, by the kernels that use `ptx::layout`.

use anyhow::{Context, Result};
use ptxgen_gpu_bundle::{KernelPath, LAYOUTS_CUBIN, OperandMatrix};

use crate::argument::Argument;
use crate::device::{Device, Launch};
use crate::trial::Trial;

/// Runs a kernel of the bundle's [`LAYOUTS_CUBIN`].
pub(super) fn launch(
    device: &mut dyn Device,
    kernel: &str,
    threads: usize,
    arguments: &[u32],
    memory: &mut [u64],
) -> Result<()> {
    let kernel = KernelPath {
        cubin: LAYOUTS_CUBIN.to_owned(),
        name: kernel.to_owned(),
    };
    let arguments: Vec<_> = arguments.iter().map(Argument::of).collect();
    let launch = Launch {
        threads,
        arguments: &arguments,
        ..Launch::ONE_THREAD
    };
    device.launch_plain(&kernel, &launch, bytemuck::cast_slice_mut(memory))
}

impl<'a> Trial<'a> {
    pub(super) fn layout(&self, operand: &str) -> Result<&'a OperandMatrix> {
        let found = self
            .case
            .kind
            .matrices()
            .iter()
            .find(|it| it.operand == operand);
        found.with_context(|| format!("`{operand}` has no layout"))
    }

    /// Gives an operand the elements of a row-major matrix. Those that its selector leaves out get `unused`.
    pub(super) fn place_matrix(
        &mut self,
        layout: &OperandMatrix,
        matrix: &[u64],
        unused: u64,
    ) -> Result<()> {
        let selector = layout
            .selector
            .as_ref()
            .and_then(|name| self.constant(name));
        let has_error =
            self.case.kind.is_planted() && ["a", "r"].contains(&layout.operand.as_str());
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
            let held = &memory[layout.size() + thread * layout.elements..][..layout.elements];
            held.chunks(layout.per_register()).map(pack).collect()
        })
    }

    /// The result of the last run, as a row-major matrix.
    pub(super) fn read_matrix(&mut self, layout: &OperandMatrix) -> Result<Vec<u64>> {
        let mask = u64::MAX >> (64 - layout.bits);
        let mut memory = vec![u64::MAX; layout.size()];
        for thread in 0..self.threads {
            for word in self.results(thread) {
                memory.extend(
                    (0..layout.per_register()).map(|place| word >> (place * layout.bits) & mask),
                );
            }
        }
        let has_error = self.case.kind.is_planted() && layout.operand == "r";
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

pub(super) fn expect_matrix(layout: &OperandMatrix, got: &[u64], wanted: &[u64]) -> Result<()> {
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
