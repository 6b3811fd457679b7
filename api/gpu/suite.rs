//! Chooses the cases of a suite, and builds their kernels.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ptxgen_files::cache_folder;
use ptxgen_gpu_bundle::Suite;
use ptxgen_gpu_plan::checks::{Caller, Checks};
use ptxgen_gpu_plan::code::Code;
use ptxgen_gpu_plan::timing;
use ptxgen_gpu_plan::values::Values;
use ptxgen_isa_model::{Disposition, Flavor, Form, Target};
use ptxgen_measure::lower::Lowerer;
use ptxgen_probe::Header;
use ptxgen_ptxas::Ptxas;

use crate::builtin;
use crate::database::Database;
use crate::filters::Filters;

const DEFAULT_TARGET: Target = Target::new(90, Flavor::Arch);

#[derive(Debug, Clone, Default)]
pub enum BundleContents {
    /// The bundle checks the results of the Rust wrappers.
    #[default]
    RustChecks,
    /// The bundle checks the results of the C++ headers.
    CppChecks,
    /// The bundle compares statements in PTX with `eval`, on many more inputs than a wrapper gets.
    Values,
    /// The bundle measures latency and throughput.
    Timings { nvdisasm: Option<PathBuf> },
}

/// What will run a suite.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Machine {
    Gpu,
    Runner,
}

pub(super) struct Plan<'a> {
    pub contents: &'a BundleContents,
    pub filters: &'a Filters,
    pub sample: Option<NonZeroUsize>,
    /// Chooses among the samples of one size.
    pub seed: u64,
    pub ptxas: Option<&'a Path>,
    pub machine: Machine,
}

impl Plan<'_> {
    /// Chooses the cases, and writes the files that they need into `out`.
    pub fn build(&self, database: &Database, out: &Path) -> Result<Suite> {
        let (filters, notices) = (self.filters, &database.notices);
        let (whole, chosen) = (database.load(&Filters::default())?, database.load(filters)?);
        let target = filters
            .selection(&whole.manual, notices)?
            .target
            .unwrap_or(DEFAULT_TARGET);
        ensure!(
            matches!(
                self.contents,
                BundleContents::Timings { .. } | BundleContents::Values
            ) || target.number >= DEFAULT_TARGET.number,
            "the suite runs its cases in clusters, so it needs sm_90 or later"
        );
        let calls_cpp = matches!(self.contents, BundleContents::CppChecks);
        let (mut ptxas, mut version) = (None, whole.manual.version);
        if self.machine == Machine::Gpu || calls_cpp {
            let found = Ptxas::find(self.ptxas)?;
            version = found.newest_version(&whole.manual)?;
            ptxas = Some(found);
        }
        let code = match &ptxas {
            Some(ptxas) if self.machine == Machine::Gpu => Code::Cubins(ptxas),
            _ => Code::Ptx,
        };
        let is_usable = |form: &&Form| {
            form.disposition <= Disposition::Generic && form.floors.allows(target, version)
        };
        let vocabulary = builtin::vocabulary()?;
        let progress = |stage, done, total| notices.step(stage, done, total);

        let cases = if let BundleContents::Timings { nvdisasm } = self.contents {
            let Code::Cubins(ptxas) = code else {
                bail!("the runner models no timing, so the benchmarks need a GPU");
            };
            let lowerer = Lowerer::new(ptxas, nvdisasm.as_deref(), &whole.manual)?;
            let forms = timing::timed_forms(&chosen, target, &vocabulary).into_iter();
            let forms = self.sample(forms.filter(is_usable).collect());
            let cases = timing::build(&lowerer, &forms, target, out, &progress)?;
            ensure!(
                cases.iter().any(|case| case.skip.is_none()),
                "none of these forms can be timed on {target}; `ptxgen show` says why"
            );
            cases
        } else if matches!(self.contents, BundleContents::Values) {
            let values = Values {
                isa: &whole,
                header: Header { target, version },
                code,
                out,
            };
            let forms = chosen.forms.iter().filter(is_usable).collect();
            let cases = values.build(&self.sample(forms), &progress)?;
            ensure!(
                cases.iter().any(|case| !case.kind.is_planted()),
                "none of these forms computes registers from registers; the suite without --values checks the others"
            );
            cases
        } else {
            let cache = cache_folder().context("there is no cache folder; set PTXGEN_CACHE")?;
            let checks = Checks {
                isa: &whole,
                vocabulary: &vocabulary,
                template_files: &builtin::template_files(),
                target,
                version,
                code,
                caller: match &ptxas {
                    Some(ptxas) if calls_cpp => Caller::Cpp(ptxas),
                    _ if filters.selects_only_a_target() => Caller::AllOfRust,
                    _ => Caller::Rust,
                },
                work: &cache.join(format!("suite-{target}")),
                out,
            };
            let forms = chosen
                .forms
                .iter()
                .chain(&chosen.registers)
                .filter(is_usable);
            checks.build(&self.sample(forms.collect()), &progress)?
        };
        Ok(Suite {
            isa: whole.manual.version.to_string(),
            target: target.to_string(),
            cases,
        })
    }

    /// At most so many forms of each instruction, evenly spread. Each next seed takes the next forms.
    fn sample<'f>(&self, forms: Vec<&'f Form>) -> Vec<&'f Form> {
        let Some(most) = self.sample else {
            return forms;
        };
        let mut sample = Vec::new();
        for forms in forms.chunk_by(|a, b| a.rule.section == b.rule.section) {
            let step = forms.len().div_ceil(most.get());
            let first = (self.seed % step as u64) as usize;
            sample.extend(forms[first..].iter().step_by(step));
        }
        sample
    }
}
