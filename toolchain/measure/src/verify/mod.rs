//! Measures candidates with ptxas: their floors on every target, and whether they compile.

mod column;
mod compile;
mod fixtures;
mod guess;
mod measurement;

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;
use ptxgen_isa_model::{Assembler, Floors, Manual, Verdict};
use ptxgen_probe::Header;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use fixtures::run_fixture;
pub use guess::find_operands;
pub use measurement::Measurement;

use column::Column;
use ptxgen_ptxas::{Ptxas, ToolError};

/// The versions and targets of `manual` that `ptxas` can judge.
pub fn assembler(ptxas: &Ptxas, manual: &Manual) -> Result<Assembler, ToolError> {
    let max_version = ptxas.newest_version(manual)?;
    let targets = manual.targets.iter().map(|info| info.target).collect_vec();
    let known = targets.par_iter().map(|&target| {
        Ok(ptxas
            .takes(
                Header {
                    target,
                    version: max_version,
                },
                &manual.targets,
            )?
            .then_some(target))
    });
    let targets = known
        .collect::<Result<Vec<_>, ToolError>>()?
        .into_iter()
        .flatten()
        .collect();
    Ok(Assembler {
        release: ptxas.release().to_owned(),
        max_version,
        targets,
    })
}

impl Measurement<'_> {
    /// The new verdict on each candidate, in their order.
    pub fn run(&self) -> Result<Vec<Arc<Verdict>>, ToolError> {
        let columns = self
            .journal
            .stage("floors", &self.assembler.targets, |&target| {
                Column::measure(self, target)
            })?;
        let mut patterns = FxHashMap::default();
        let mut floors_of = |place: usize| -> Arc<Floors> {
            let cells = columns
                .iter()
                .map(|column| column.floor(place))
                .collect_vec();
            let pattern = patterns.entry(cells).or_insert_with_key(|cells| {
                let cells = self.assembler.targets.iter().zip(cells);
                Arc::new(
                    cells
                        .filter_map(|(&target, &floor)| Some((target, floor?)))
                        .collect::<Floors>(),
                )
            });
            Arc::clone(pattern)
        };
        let floors = (0..self.forms.len()).map(&mut floors_of).collect_vec();
        let failures = compile::failures(self, &floors)?;

        let mut verdicts: BTreeSet<Arc<Verdict>> = BTreeSet::new();
        let judged = |(place, floors): (usize, Arc<Floors>)| {
            // The target with the least to say against a candidate shows best what is wrong with it everywhere.
            let refusal = || {
                columns
                    .iter()
                    .rev()
                    .filter_map(|column| column.message(place))
                    .min_by_key(|message| message.len())
            };
            let message = if floors.is_empty() {
                refusal()
            } else {
                failures.get(&place).map(String::as_str)
            };
            let assembles = !floors.is_empty() && message.is_none();
            let verdict = Verdict {
                assembler: self.assembler.clone(),
                floors,
                assembles,
                message: message.map(Into::into),
            };
            let verdict = verdicts
                .get(&verdict)
                .cloned()
                .unwrap_or_else(|| Arc::new(verdict));
            verdicts.insert(verdict.clone());
            verdict
        };
        Ok(floors.into_iter().enumerate().map(judged).collect())
    }
}
