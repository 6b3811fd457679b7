use std::sync::Arc;

use ptxgen_syntax::Spelling;

use crate::expr::Candidate;
use crate::fragment::Fragments;
use crate::timing::Timings;
use crate::{
    Contract, Disposition, Evidence, Floors, Lowerings, Proof, RuleId, Run, Signature, Verdict,
};

/// A spelling with one shape of operands. It is known by the spelling and [`Signature::shape`].
///
/// Thousands of forms differ in their spelling alone, so the rest is shared.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Form {
    pub spelling: Spelling,
    /// The first rule that gives the form.
    pub rule: RuleId,
    pub signature: Arc<Signature>,
    pub contract: Arc<Contract>,
    pub disposition: Disposition,
    /// Why the form is not strict.
    pub reason: Option<Arc<str>>,
    /// The floors that the manual's notes give.
    pub documented: Arc<Floors>,
    /// What ptxas said, if it was asked.
    pub verdict: Option<Arc<Verdict>>,
    /// The floors to answer with: see [`Verdict::settle`].
    pub floors: Arc<Floors>,
    pub lowering: Option<Arc<Lowerings>>,
    pub proof: Option<Arc<Proof>>,
    /// The layouts of the operands that hold a matrix.
    pub fragments: Option<Arc<Fragments>>,
    pub timing: Option<Arc<Timings>>,
}

impl Form {
    /// A strict candidate with the manual's floors, of which nothing is measured yet.
    pub fn new(
        spelling: Spelling,
        rule: RuleId,
        signature: Arc<Signature>,
        contract: Arc<Contract>,
        documented: Arc<Floors>,
    ) -> Self {
        Self {
            spelling,
            rule,
            signature,
            contract,
            disposition: Disposition::Strict,
            reason: None,
            floors: documented.clone(),
            documented,
            verdict: None,
            lowering: None,
            proof: None,
            fragments: None,
            timing: None,
        }
    }

    /// Whether the two differ in their qualifiers alone.
    pub(crate) fn has_group_of(&self, other: &Self) -> bool {
        let Self {
            spelling,
            rule,
            signature,
            contract,
            disposition,
            reason,
            documented,
            verdict,
            floors,
            lowering,
            proof,
            fragments,
            timing,
        } = self;
        *rule == other.rule
            && *disposition == other.disposition
            && *contract == other.contract
            && *floors == other.floors
            && *lowering == other.lowering
            && *timing == other.timing
            && *proof == other.proof
            && *fragments == other.fragments
            && *verdict == other.verdict
            && *documented == other.documented
            && *signature == other.signature
            && *reason == other.reason
            && spelling.opcode() == other.spelling.opcode()
    }

    pub fn evidence(&self) -> Evidence {
        let assembles = self
            .verdict
            .as_ref()
            .is_some_and(|verdict| verdict.assembles);
        let ran = self.proof.as_deref().and_then(Proof::evidence);
        ran.unwrap_or(if assembles {
            Evidence::Assembles
        } else {
            Evidence::Spelled
        })
    }

    /// Whether ptxas accepts the form on no target, which makes it a candidate and not a form.
    pub fn is_refused(&self) -> bool {
        self.verdict.is_some() && self.floors.is_empty()
    }

    /// Notes that `run` has proved the layouts with this fingerprint. Returns whether they are still its own.
    pub fn validate_fragments(&mut self, fingerprint: &str, run: &Arc<Run>) -> bool {
        let Some(fragments) = self
            .fragments
            .as_mut()
            .filter(|it| it.fingerprint() == fingerprint)
        else {
            return false;
        };
        let fragments = Arc::make_mut(fragments);
        (fragments.validated_by, fragments.failed_in) = (Some(run.clone()), None);
        true
    }
}

impl<'a> Candidate<'a> {
    /// The candidate that a form is. `slot(…)` sees nothing of it.
    pub fn of(form: &'a Form) -> Self {
        let operands = form
            .signature
            .operands
            .iter()
            .map(|operand| operand.name.as_str())
            .collect();
        Self {
            operands,
            ..Self::spelled(form.spelling.as_str())
        }
    }
}
