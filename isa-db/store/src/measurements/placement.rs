//! Finds the form that each record belongs to.

use itertools::Itertools;
use ptxgen_isa_model::{Form, Isa, Manual};
use ptxgen_syntax::Spelling;
use rustc_hash::FxHashMap;

use super::merge::{Arrival, Merger};
use super::record::Record;

impl Arrival<'_> {
    /// Merges `records` into the candidates of `isa`. The second result is what has no place among them.
    pub fn merge_into(self, records: &[Record], isa: Isa) -> (Isa, Vec<Record>) {
        let mut candidates = isa.forms;
        candidates.extend(isa.registers.into_iter().chain(isa.refused));
        let unplaced = self.merge(records, &mut candidates, &isa.manual);
        (Isa::new(isa.manual, candidates), unplaced)
    }

    /// Merges `records` into `forms`, in their order, and returns what has no place there.
    pub fn merge(self, records: &[Record], forms: &mut [Form], manual: &Manual) -> Vec<Record> {
        let places = places(records, forms);
        let mut merger = Merger::new(manual, self);
        // Verdicts go first, since they settle the floors, on which lowerings depend.
        for (record, &place) in records.iter().zip(&places) {
            if let (Some(place), Some(verdict)) = (place, &record.measured.verdict) {
                merger.merge_verdict(&mut forms[place], verdict, &record.signature);
            }
        }
        let mut unplaced = Vec::new();
        for (record, place) in records.iter().zip(places) {
            let measured = match place {
                Some(place) => merger.merge_rest(&mut forms[place], &record.measured),
                None => record.measured.clone(),
            };
            if !measured.is_empty() {
                unplaced.push(Record {
                    measured,
                    ..record.clone()
                });
            }
        }
        unplaced
    }
}

/// For each record, the index of its form.
fn places(records: &[Record], forms: &[Form]) -> Vec<Option<usize>> {
    let mut by_spelling: FxHashMap<&Spelling, Vec<usize>> = FxHashMap::default();
    for (place, form) in forms.iter().enumerate() {
        by_spelling.entry(&form.spelling).or_default().push(place);
    }
    let place_of = |record: &Record| {
        let alike = by_spelling.get(&record.spelling)?;
        let find =
            |fits: &dyn Fn(&Form) -> bool| alike.iter().copied().find(|&at| fits(&forms[at]));
        // A verdict brings the types that ptxas accepted for an unreviewed form's operands.
        let finds_types = |form: &Form| {
            record.measured.verdict.is_some()
                && !form.contract.reviewed
                && form.signature.has_names_of(&record.signature)
        };
        find(&|form| form.signature == record.signature)
            .or_else(|| find(&finds_types))
            .or_else(|| find(&|form| form.signature.shape() == record.signature.shape()))
    };
    records.iter().map(place_of).collect_vec()
}
