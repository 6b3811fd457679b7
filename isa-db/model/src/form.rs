use std::sync::Arc;

use ptxgen_syntax::Spelling;
use strum::{IntoStaticStr, VariantArray};

use crate::fragment::Fragments;
use crate::timing::Timings;
use crate::{Contract, Disposition, Floors, Lowerings, Proof, Signature, Verdict, words};

/// A rule's place in its manual: indices into `Manual::sections` and `Section::rules`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuleId {
    pub section: usize,
    pub rule: usize,
}

/// How far a form is proved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Evidence {
    /// The manual gives it.
    Spelled,
    /// ptxas compiles it.
    Assembles,
    /// It ran on a GPU.
    Executes,
    /// Its results matched an independent reference.
    Validated,
}
words!(Evidence);

/// A spelling with one shape of operands. It is known by the spelling and [`Signature::shape`].
///
/// Thousands of forms differ in their spelling alone, so the rest is shared.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Form {
    pub spelling: Spelling,
    /// The first rule that gives it.
    pub rule: RuleId,
    pub signature: Arc<Signature>,
    pub contract: Arc<Contract>,
    pub disposition: Disposition,
    /// Why it is not strict.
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

    /// Whether ptxas takes it on no target, which makes it a candidate and not a form.
    pub fn is_refused(&self) -> bool {
        self.verdict.is_some() && self.floors.is_empty()
    }
}
