//! Decides which of two measurements of one form counts.

use std::sync::Arc;

use ptxgen_isa_model::timing::{Timing, Timings};
use ptxgen_isa_model::{
    BindingHashes, Form, Judge, Lowerings, Manual, Outcome, Proof, Run, Signature, Verdict,
};

use super::proofs::checked;
use super::record::{LayoutRun, Measurements};

/// How measurements come to a form.
#[derive(Debug, Clone, Copy)]
pub enum Arrival<'a> {
    /// A database had them, and the form is newly expanded, with only the built-in results.
    Kept,
    /// The user adds them to a stored form. Any run of the user's may replace a built-in one.
    Added { built_in_runs: &'a [Arc<Run>] },
}

impl Arrival<'_> {
    /// Whether the result of `run` is out of date beside that of `held`. A failure is out of date
    /// only beside a later run on the same kind of GPU.
    fn is_too_old(self, run: &Run, has_failed: bool, held: &Arc<Run>) -> bool {
        match self {
            Self::Kept => false,
            Self::Added { built_in_runs } => {
                run.date < held.date
                    && !built_in_runs.contains(held)
                    && (!has_failed || run.device == held.device)
            }
        }
    }

    /// Whether `proof` takes the place of `held`.
    fn replaces(self, proof: &Proof, held: &Proof) -> bool {
        if held.outcome == Outcome::Skipped {
            return true;
        }
        if proof.outcome == Outcome::Skipped {
            return false;
        }
        match (self, proof.outdated, held.outdated) {
            (_, false, true) => true,
            // The user's result stays, unless the same kind of GPU has since run the present binding.
            (Self::Kept, true, false) => {
                proof.run.device != held.run.device || proof.run.date > held.run.date
            }
            (Self::Added { .. }, true, false) => false,
            (Self::Added { .. }, true, true) if held.outcome == Outcome::Failed => false,
            _ => !self.is_too_old(&proof.run, proof.outcome == Outcome::Failed, &held.run),
        }
    }
}

pub(super) struct Merger<'a> {
    manual: &'a Manual,
    arrival: Arrival<'a>,
    judge: Judge,
    bindings: BindingHashes,
}

impl<'a> Merger<'a> {
    pub fn new(manual: &'a Manual, arrival: Arrival<'a>) -> Self {
        Self {
            manual,
            arrival,
            judge: Judge::default(),
            bindings: BindingHashes::default(),
        }
    }

    /// Gives `form` a verdict that was reached with the operands of `signature`.
    pub fn merge_verdict(
        &mut self,
        form: &mut Form,
        verdict: &Arc<Verdict>,
        signature: &Arc<Signature>,
    ) {
        if !form.contract.reviewed && form.signature.has_names_of(signature) {
            form.signature = signature.clone();
        }
        if form.verdict.as_ref() != Some(verdict) {
            self.judge.give(verdict.clone(), form, self.manual);
        }
    }

    /// Merges all but the verdict, and returns the measurements that the form has no place for.
    pub fn merge_rest(&mut self, form: &mut Form, measured: &Measurements) -> Measurements {
        let Measurements {
            verdict: _,
            lowering,
            proof,
            layout_run,
            timing,
        } = measured;
        if let Some(proof) = proof {
            self.merge_proof(form, proof);
        }
        if let Some(timings) = timing {
            self.merge_timings(form, timings);
        }
        Measurements {
            lowering: lowering.as_ref().and_then(|new| merge_lowerings(form, new)),
            layout_run: layout_run
                .as_ref()
                .and_then(|new| self.merge_layout_run(form, new)),
            verdict: None,
            proof: None,
            timing: None,
        }
    }

    fn merge_proof(&mut self, form: &mut Form, proof: &Arc<Proof>) {
        if form.proof.as_ref() == Some(proof) {
            return;
        }
        let proof = checked(proof.clone(), self.bindings.of(form));
        let held = form.proof.as_deref();
        if held.is_none_or(|held| self.arrival.replaces(&proof, held)) {
            form.proof = Some(proof);
        }
    }

    fn merge_timings(&self, form: &mut Form, timings: &Arc<Timings>) {
        if form.timing.as_ref() == Some(timings) {
            return;
        }
        let merged = Arc::make_mut(form.timing.get_or_insert_default());
        for (&chip, new) in timings.iter() {
            let timing = match (merged.get(&chip), self.arrival) {
                (Some(held), _) if self.arrival.is_too_old(&new.run, false, &held.run) => continue,
                (Some(held), Arrival::Added { .. }) if held.run.device == new.run.device => {
                    completed(new, held)
                }
                _ => new.clone(),
            };
            merged.insert(chip, timing);
        }
    }

    /// Returns the run if it tested other layouts than the form has.
    fn merge_layout_run(&self, form: &mut Form, new: &LayoutRun) -> Option<LayoutRun> {
        let fragments = form.fragments.as_mut();
        let Some(fragments) = fragments.filter(|it| it.fingerprint() == new.fingerprint) else {
            return Some(new.clone());
        };
        let is_too_old = LayoutRun::of(fragments).is_some_and(|held| {
            self.arrival
                .is_too_old(&new.run, !new.has_passed, &held.run)
        });
        if !is_too_old {
            let fragments = Arc::make_mut(fragments);
            fragments.validated_by = new.has_passed.then(|| new.run.clone());
            fragments.failed_in = (!new.has_passed).then(|| new.run.clone());
        }
        None
    }
}

/// A new timing, with the held figure for each benchmark that its run skipped.
fn completed(new: &Timing, held: &Timing) -> Timing {
    Timing {
        latency: new.latency.or(held.latency),
        throughput: new.throughput.or(held.throughput),
        operations: new.operations.or(held.operations),
        memory: new.memory,
        run: new.run.clone(),
    }
}

/// Returns the lowerings on targets that lack the form.
fn merge_lowerings(form: &mut Form, new: &Arc<Lowerings>) -> Option<Arc<Lowerings>> {
    if form.lowering.as_ref() == Some(new) {
        return None;
    }
    let mut merged = form.lowering.as_deref().cloned().unwrap_or_default();
    let mut unplaced = Lowerings::new();
    for (&target, lowering) in new.iter() {
        if form.floors.get(target).is_some() {
            merged.insert(target, lowering.clone());
        } else {
            unplaced.insert(target, lowering.clone());
        }
    }
    if !merged.is_empty() {
        form.lowering = Some(Arc::new(merged));
    }
    (!unplaced.is_empty()).then(|| Arc::new(unplaced))
}
