//! Numbers the distinct groups of candidates, and their distinct parts.

use std::hash::Hash;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::session::{Id, missing_row};
use super::{Kind, StoreError};
use ptxgen_isa_model::{
    Assembler, Contract, Disposition, Evidence, Floors, Form, Lowerings, Operand, Proof, RuleId,
    Run, Signature, Spelling, Target, Verdict,
};

/// All that a candidate has besides its spelling.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Group {
    pub kind: Kind,
    pub opcode: String,
    pub section_id: Id,
    pub rule: usize,
    pub signature_id: Id,
    pub contract_id: Id,
    pub disposition: Disposition,
    pub reason: Option<Arc<str>>,
    pub evidence: Evidence,
    pub documented_id: Id,
    pub verdict_id: Option<Id>,
    pub floors_id: Id,
    pub lowerings_id: Option<Id>,
    pub proof_id: Option<Id>,
}

/// The distinct values of one table: those read from it, then those that it does not have yet.
pub(super) struct Pool<T> {
    stored: FxHashMap<Id, Arc<T>>,
    /// Each with its id.
    pub added: Vec<(Id, Arc<T>)>,
    /// Filled when the first value is looked for, which a reader never does.
    by_value: FxHashMap<Arc<T>, Id>,
    /// Each entry holds its value, so that no address is reused.
    by_address: FxHashMap<*const T, (Id, Arc<T>)>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        std::iter::empty().collect()
    }
}

impl<T> FromIterator<(Id, T)> for Pool<T> {
    fn from_iter<I: IntoIterator<Item = (Id, T)>>(rows: I) -> Self {
        let stored = rows
            .into_iter()
            .map(|(id, value)| (id, Arc::new(value)))
            .collect();
        Self {
            stored,
            added: Vec::new(),
            by_value: FxHashMap::default(),
            by_address: FxHashMap::default(),
        }
    }
}

impl<T: Eq + Hash> Pool<T> {
    pub fn get(&self, id: Id) -> Result<&Arc<T>, StoreError> {
        self.stored.get(&id).ok_or_else(missing_row)
    }

    /// The ids that the stored values refer to.
    pub fn references<I: IntoIterator<Item = Id>>(&self, of: impl Fn(&T) -> I) -> Vec<Id> {
        self.stored
            .values()
            .flat_map(|value| of(value))
            .unique()
            .collect()
    }

    /// The id of a value. The pool must hold all of its table.
    pub fn id(&mut self, value: &Arc<T>) -> Id {
        if let Some(&(id, _)) = self.by_address.get(&Arc::as_ptr(value)) {
            return id;
        }
        let id = self.id_of_equal(value);
        self.by_address
            .insert(Arc::as_ptr(value), (id, value.clone()));
        id
    }

    /// As [`Self::id`], for a value that no others share.
    pub fn id_of_equal(&mut self, value: &Arc<T>) -> Id {
        if self.by_value.is_empty() {
            self.by_value
                .extend(self.stored.iter().map(|(&id, value)| (value.clone(), id)));
        }
        *self.by_value.entry(value.clone()).or_insert_with(|| {
            let id = self.stored.len() + self.added.len();
            self.added.push((id, value.clone()));
            id
        })
    }
}

/// The groups of one ISA version, or some of them, with their parts.
#[derive(Default)]
pub(super) struct Catalog {
    pub groups: Pool<Group>,
    pub signatures: Pool<Signature>,
    pub operands: Pool<Operand>,
    pub contracts: Pool<Contract>,
    pub floors: Pool<Floors>,
    pub verdicts: Pool<Verdict>,
    pub assemblers: Pool<Assembler>,
    pub lowerings: Pool<Lowerings>,
    pub target_sets: Pool<Vec<Target>>,
    pub proofs: Pool<Proof>,
    pub runs: Pool<Run>,
}

impl Catalog {
    pub fn group_of(&mut self, form: &Form) -> Group {
        let Form {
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
        } = form;
        Group {
            kind: Kind::of(form),
            opcode: spelling.opcode().to_owned(),
            section_id: rule.section,
            rule: rule.rule,
            signature_id: self.signatures.id(signature),
            contract_id: self.contracts.id(contract),
            disposition: *disposition,
            reason: reason.clone(),
            evidence: form.evidence(),
            documented_id: self.floors.id(documented),
            verdict_id: verdict.as_ref().map(|verdict| self.verdicts.id(verdict)),
            floors_id: self.floors.id(floors),
            lowerings_id: lowering
                .as_ref()
                .map(|lowerings| self.lowerings.id(lowerings)),
            proof_id: proof.as_ref().map(|proof| self.proofs.id(proof)),
        }
    }

    pub fn form(&self, spelling: Spelling, group: Id) -> Result<Form, StoreError> {
        let group = self.groups.get(group)?;
        Ok(Form {
            spelling,
            rule: RuleId {
                section: group.section_id,
                rule: group.rule,
            },
            signature: self.signatures.get(group.signature_id)?.clone(),
            contract: self.contracts.get(group.contract_id)?.clone(),
            disposition: group.disposition,
            reason: group.reason.clone(),
            documented: self.floors.get(group.documented_id)?.clone(),
            verdict: group
                .verdict_id
                .map(|id| self.verdicts.get(id).cloned())
                .transpose()?,
            floors: self.floors.get(group.floors_id)?.clone(),
            lowering: group
                .lowerings_id
                .map(|id| self.lowerings.get(id).cloned())
                .transpose()?,
            proof: group
                .proof_id
                .map(|id| self.proofs.get(id).cloned())
                .transpose()?,
        })
    }
}
