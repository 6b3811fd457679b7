//! Measures lowerings, and stores them.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use ptxgen_files::cache_folder;
use ptxgen_isa_model::{Form, Lowerings, Target};
use ptxgen_isa_store::measurements::{Measurements, Record};
use ptxgen_measure::journal::Journal;
use ptxgen_measure::lower::{Lowerer, measured_forms};
use ptxgen_ptxas::{Ptxas, ToolError};
use serde::Serialize;

use super::request::VerifyRequest;
use crate::database::Database;
use crate::{Answer, Error, Ptxgen, builtin};

const FORMS_IN_A_MODULE: usize = 200;

#[derive(Debug, Serialize)]
pub struct LoweringsRun {
    /// The release of ptxas.
    pub release: String,
    pub forms: usize,
    /// How many lowerings were stored. A form has one for each target.
    pub measured: usize,
    /// How many lowerings could not be compiled or read.
    pub failed: usize,
}

impl Ptxgen {
    /// Measures what forms become in machine code, and stores it. The default `nvdisasm` is the one beside ptxas.
    pub fn verify_lowerings(
        &self,
        request: &VerifyRequest,
        nvdisasm: Option<&Path>,
    ) -> Result<Answer<LoweringsRun>, Error> {
        self.answer(|database| verify(request, nvdisasm, &database.writable()))
    }
}

fn verify(
    request: &VerifyRequest,
    nvdisasm: Option<&Path>,
    database: &Database,
) -> Result<LoweringsRun> {
    let ptxas = &Ptxas::find(request.ptxas.as_deref())?;
    let isa = &request.load(database)?;
    let lowerer = Lowerer::new(ptxas, nvdisasm, &isa.manual)?;
    let forms = measured_forms(isa, &builtin::vocabulary()?);
    let is_measured = |form: &Form, target| {
        form.lowering
            .as_ref()
            .is_some_and(|known| known.contains_key(&target))
    };
    // The targets of one chip get the same code, so the first stands for the others.
    let mut chips = HashSet::new();
    let mut pieces: Vec<(Target, Vec<usize>)> = Vec::new();
    for target in isa.manual.targets.iter().map(|info| info.target) {
        let wanted = |form: &&Form| {
            lowerer.can_lower(form, target) && (request.force || !is_measured(form, target))
        };
        let places = forms
            .iter()
            .positions(wanted)
            .filter(|&place| chips.insert((place, target.chip())))
            .collect_vec();
        pieces.extend(
            places
                .chunks(FORMS_IN_A_MODULE)
                .map(|some| (target, some.to_vec())),
        );
    }

    let progress = |stage, done, total| database.notices.step(stage, done, total);
    let subject = forms
        .iter()
        .map(|form| format!("{} {:?}", form.spelling, form.signature));
    let subject = subject.chain([format!("lowering {} {pieces:?}", ptxas.release())]);
    let journal = Journal::new(cache_folder().as_deref(), subject, &progress);
    let results = journal.stage("lowering", &pieces, |(target, places)| {
        let lowered = lowerer.lower(
            &places.iter().map(|&place| forms[place]).collect_vec(),
            *target,
        )?;
        Ok::<_, ToolError>(
            lowered
                .into_iter()
                .map(|lowered| lowered.ok().map(|lowered| lowered.lowering))
                .collect_vec(),
        )
    })?;

    // What could not be compiled or read says nothing against a lowering that is stored.
    let mut found: BTreeMap<usize, Lowerings> = BTreeMap::new();
    let (mut measured, mut failed) = (0, 0);
    for ((target, places), lowerings) in pieces.iter().zip(results) {
        for (&place, lowering) in places.iter().zip(lowerings) {
            let form = forms[place];
            let targets = form.floors.iter().map(|(target, _)| target);
            let alike = targets
                .filter(|&other| other.chip() == target.chip() && lowerer.can_lower(form, other))
                .collect_vec();
            if let Some(lowering) = lowering {
                measured += alike.len();
                let cells = alike.into_iter().map(|other| (other, lowering.clone()));
                found.entry(place).or_default().extend(cells);
            } else {
                failed += alike.len();
            }
        }
    }
    let record = |(place, lowerings): (usize, Lowerings)| {
        let measured = Measurements {
            lowering: Some(Arc::new(lowerings)),
            ..Measurements::default()
        };
        Record::new(forms[place], measured)
    };
    let records = found.into_iter().map(record).collect_vec();
    if !records.is_empty() {
        database.record(isa.manual.version, &records)?;
    }
    journal.discard();
    Ok(LoweringsRun {
        release: ptxas.release().to_owned(),
        forms: forms.len(),
        measured,
        failed,
    })
}
