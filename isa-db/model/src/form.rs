use std::sync::Arc;

use super::{Contract, Disposition, Floors, Lowerings, Proof, Signature, Spelling, Verdict, words};

/// A rule's place in its manual: indices into `Manual::sections` and `Section::rules`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuleId {
    pub section: usize,
    pub rule: usize,
}

words! {
    /// How far a form is proved.
    Evidence {
        /// The manual gives it.
        Spelled = "spelled",
        /// ptxas compiles it.
        Assembles = "assembles",
        /// It ran on a GPU.
        Executes = "executes",
        /// Its results matched an independent reference.
        Validated = "validated",
    }
}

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
}

impl Form {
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
