//! Keeps what was measured when a manual is expanded again.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{
    Disposition, Form, Isa, Lowering, Lowerings, Outcome, PerGroup, Proof, Spelling, Target,
    Verdict, set_proofs,
};

/// The last chip that release 0.1.0 had built in. A user may have measured later ones.
const LAST_CHIP_OF_FIRST_RELEASE: u16 = 121;

impl Isa {
    /// Gives its candidates what `earlier` has measured of them, over what they have now.
    pub fn with_results_of(mut self, earlier: &Isa) -> Isa {
        let known = Known::new(earlier);
        let candidates = self.forms.iter_mut().chain(&mut self.registers);
        for form in candidates.filter(|form| !form.contract.reviewed) {
            if let Some(found) = known.with_found_operands(form) {
                form.signature = found.signature.clone();
            }
        }
        let mut earlier_form = known.finder();
        let mut isa = self.judged(|form| {
            let earlier = earlier_form(form)?;
            earlier
                .verdict
                .clone()
                .filter(|_| !is_refused_guess(earlier))
        });
        isa.change_forms(|forms| {
            let mut earlier_form = known.finder();
            for form in forms.iter_mut() {
                if let Some(measured) = earlier_form(form).and_then(|it| it.lowering.as_ref()) {
                    form.lowering = merged_lowerings(form, measured);
                }
                if let Some(measured) = earlier_form(form).and_then(|it| it.timing.as_deref()) {
                    Arc::make_mut(form.timing.get_or_insert_default()).extend(measured.clone());
                }
                if let Some(earlier) = earlier_form(form).and_then(|it| it.fragments.as_ref())
                    && let Some(run) = &earlier.validated_by
                {
                    form.validate_fragments(&earlier.fingerprint(), run);
                }
            }

            set_proofs(forms, |form| {
                let kept = earlier_form(form).and_then(|it| it.proof.clone());
                kept.filter(|kept| !is_superseded(kept, form))
                    .or_else(|| form.proof.clone())
            });
        });
        isa
    }
}

/// The candidates of each spelling, with their shapes.
struct Known<'a>(FxHashMap<&'a Spelling, Vec<(Arc<str>, &'a Form)>>);

impl<'a> Known<'a> {
    fn new(isa: &'a Isa) -> Self {
        let mut shapes: PerGroup<Arc<str>> = PerGroup::default();
        let mut by_spelling: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for form in isa.candidates() {
            let shape = shapes.get(form, || form.signature.shape().into());
            by_spelling
                .entry(&form.spelling)
                .or_default()
                .push((shape.clone(), form));
        }
        Self(by_spelling)
    }

    /// A function that gives the candidate with a form's spelling and shape.
    fn finder(&self) -> impl FnMut(&Form) -> Option<&'a Form> {
        let mut shapes: PerGroup<String> = PerGroup::default();
        move |form| {
            let shape = shapes.get(form, || form.signature.shape());
            let alike = self.0.get(&form.spelling)?.iter();
            let alike = alike
                .filter(|(other, _)| **other == **shape)
                .map(|&(_, it)| it);
            alike.find_or_first(|it| it.signature == form.signature)
        }
    }

    /// The same unreviewed candidate, if ptxas has taken it with some types for its operands.
    fn with_found_operands(&self, form: &Form) -> Option<&'a Form> {
        let mut alike = self.0.get(&form.spelling)?.iter().map(|&(_, it)| it);
        alike.find(|it| {
            let is_taken = it.verdict.is_some() && !it.is_refused();
            !it.contract.reviewed && is_taken && it.signature.has_names_of(&form.signature)
        })
    }
}

/// Whether ptxas may have refused it only because its operands were guessed wrongly.
fn is_refused_guess(form: &Form) -> bool {
    let message = form.verdict.as_ref().and_then(|it| it.message.as_deref());
    !form.contract.reviewed && form.is_refused() && !message.is_some_and(Verdict::blames_spelling)
}

fn merged_lowerings(form: &Form, measured: &Arc<Lowerings>) -> Option<Arc<Lowerings>> {
    if form.lowering.as_ref() == Some(measured) {
        return form.lowering.clone();
    }
    let mut merged = form.lowering.as_deref().cloned().unwrap_or_default();
    // The built-in lowerings correct those of release 0.1.0, and leave out what cannot be measured.
    let is_built_in = form.lowering.is_some() || form.disposition == Disposition::Strict;
    let is_corrected = |target: &Target, lowering: &Lowering| {
        lowering.is_outdated && is_built_in && target.number <= LAST_CHIP_OF_FIRST_RELEASE
    };
    let current = measured
        .iter()
        .filter(|(target, lowering)| !is_corrected(target, lowering));
    merged.extend(current.map(|(&target, lowering)| (target, lowering.clone())));
    merged.retain(|&target, _| form.floors.get(target).is_some());
    (!merged.is_empty()).then(|| Arc::new(merged))
}

/// Whether `kept` proves nothing, and the form's own proof says more in its place.
fn is_superseded(kept: &Proof, form: &Form) -> bool {
    let Some(own) = form.proof.as_deref().filter(|own| own.evidence().is_some()) else {
        return false;
    };
    kept.outcome == Outcome::Skipped || (kept.outdated && kept.run.device == own.run.device)
}
