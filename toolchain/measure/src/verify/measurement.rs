//! What every stage of a measurement reads.

use std::path::Path;
use std::sync::Arc;

use ptxgen_isa_model::{Assembler, Form, Manual, Version};
use ptxgen_probe::Line;
use ptxgen_ptxas::Ptxas;
use rayon::prelude::*;

use crate::journal::{Journal, Progress};

/// Some candidates, ready to be measured by one ptxas.
pub struct Measurement<'a> {
    pub(super) ptxas: &'a Ptxas,
    pub(super) assembler: Arc<Assembler>,
    pub(super) manual: &'a Manual,
    pub(super) forms: &'a [&'a Form],
    pub(super) lines: Vec<Line>,
    /// The version that brought each candidate, on any target, by the manual.
    pub(super) first_versions: Vec<Option<Version>>,
    pub journal: Journal<'a>,
}

impl<'a> Measurement<'a> {
    /// What is done so far is kept under `cache`.
    pub fn new(
        (ptxas, assembler): (&'a Ptxas, Assembler),
        manual: &'a Manual,
        forms: &'a [&'a Form],
        cache: Option<&Path>,
        progress: Progress<'a>,
    ) -> Self {
        let lines: Vec<Line> = forms.par_iter().map(|form| Line::new(form)).collect();
        let about = format!("verify {assembler:?} {}", manual.source.sha256);
        let journal = Journal::new(
            cache,
            lines.iter().map(|line| &line.text).chain([&about]),
            progress,
        );
        let first_versions = forms
            .iter()
            .map(|form| form.documented.first_version())
            .collect();
        Self {
            first_versions,
            ptxas,
            assembler: Arc::new(assembler),
            manual,
            forms,
            lines,
            journal,
        }
    }
}
