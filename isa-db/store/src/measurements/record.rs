//! The measurements of one form.

use std::sync::Arc;

use ptxgen_isa_model::fragment::Fragments;
use ptxgen_isa_model::timing::Timings;
use ptxgen_isa_model::{Form, Lowerings, Proof, Run, Signature, Verdict};
use ptxgen_ptxas::Cause;
use ptxgen_syntax::Spelling;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Measurements {
    pub verdict: Option<Arc<Verdict>>,
    pub lowering: Option<Arc<Lowerings>>,
    pub proof: Option<Arc<Proof>>,
    pub layout_run: Option<LayoutRun>,
    pub timing: Option<Arc<Timings>>,
}

/// A GPU run's test of a form's layouts.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct LayoutRun {
    pub run: Arc<Run>,
    /// The [`Fragments::fingerprint`] of the layouts that were tested.
    pub fingerprint: String,
    pub has_passed: bool,
}

/// Measurements, and the form that they were made of.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Record {
    pub spelling: Spelling,
    pub signature: Arc<Signature>,
    pub measured: Measurements,
}

impl Record {
    pub fn new(form: &Form, measured: Measurements) -> Self {
        Self {
            spelling: form.spelling.clone(),
            signature: form.signature.clone(),
            measured,
        }
    }

    pub fn of_verdict(form: &Form, verdict: Arc<Verdict>) -> Self {
        let measured = Measurements {
            verdict: Some(verdict),
            ..Measurements::default()
        };
        Self::new(form, measured)
    }

    /// All that was measured of `form`.
    pub fn of(form: &Form) -> Self {
        Self::new(form, Measurements::of(form))
    }
}

impl Measurements {
    pub fn of(form: &Form) -> Self {
        let Form {
            verdict,
            lowering,
            proof,
            fragments,
            timing,
            // Expansion gives these fields, and the floors follow from the verdict.
            spelling: _,
            rule: _,
            signature: _,
            contract: _,
            disposition: _,
            reason: _,
            documented: _,
            floors: _,
        } = form;
        Self {
            verdict: verdict.clone().filter(|verdict| judges(verdict, form)),
            lowering: lowering.clone(),
            proof: proof.clone(),
            layout_run: fragments.as_deref().and_then(LayoutRun::of),
            timing: timing.clone(),
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl LayoutRun {
    pub(super) fn of(fragments: &Fragments) -> Option<Self> {
        let Fragments {
            validated_by,
            failed_in,
            operands: _,
            equals_cute: _,
        } = fragments;
        Some(Self {
            run: failed_in.as_ref().or(validated_by.as_ref())?.clone(),
            fingerprint: fragments.fingerprint(),
            has_passed: failed_in.is_none(),
        })
    }
}

/// Whether a stored verdict says something of the form. It does not if ptxas itself failed, or if
/// ptxas may have refused only the operand types that were guessed.
fn judges(verdict: &Verdict, form: &Form) -> bool {
    match Cause::of(verdict.message.as_deref().unwrap_or_default()) {
        Cause::Machine => false,
        Cause::Spelling => true,
        Cause::Version | Cause::Other => form.contract.reviewed || !form.is_refused(),
    }
}
