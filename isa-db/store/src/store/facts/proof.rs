//! What a GPU run showed.

use std::sync::Arc;

use ptxgen_isa_model::{Form, Outcome, Proof, Run, Version};

use crate::measurements::set_proof;
use crate::store::error::StoreError;
use crate::store::fact::Fact;
use crate::store::part::{FlatPart, Part, intern, load};
use crate::store::row::{Id, columns, row};
use crate::store::session::{Session, Wanted};

impl FlatPart for Run {
    const TABLE: &str = "gpu_run";
}

columns!(Run {
    date,
    device,
    driver,
    target,
});

row! {
    struct ProofRow in "proof" by (id) {
        id: Id,
        run_id: Id,
        outcome: Outcome,
        reason: Option<String>,
        binding: String,
        outdated: bool,
    }
}

impl Fact for Proof {
    const COLUMN: &str = "proof_id";

    fn of(form: &Form) -> Option<&Self> {
        form.proof.as_deref()
    }

    fn give(proof: Arc<Self>, form: &mut Form) {
        set_proof(form, proof);
    }
}

impl Part for Proof {
    fn read(
        session: &mut Session<'_>,
        isa: Version,
        wanted: Wanted<'_>,
    ) -> Result<Vec<(Id, Self)>, StoreError> {
        let rows: Vec<ProofRow> = session.select(isa, wanted)?;
        let runs = load(session, isa, rows.iter().map(|row| row.run_id))?;
        let mut proofs = Vec::new();
        for row in rows {
            let proof = Self {
                run: runs.get(row.run_id)?,
                outcome: row.outcome,
                reason: row.reason,
                binding: row.binding,
                outdated: row.outdated,
            };
            proofs.push((row.id, proof));
        }
        Ok(proofs)
    }

    fn write(
        session: &mut Session<'_>,
        isa: Version,
        parts: &[(Id, &Self)],
    ) -> Result<(), StoreError> {
        let run_ids = intern(session, isa, parts.iter().map(|(_, proof)| &*proof.run))?;
        let mut rows = Vec::new();
        for (&(id, proof), run_id) in parts.iter().zip(run_ids) {
            rows.push(ProofRow {
                id,
                run_id,
                outcome: proof.outcome,
                reason: proof.reason.clone(),
                binding: proof.binding.clone(),
                outdated: proof.outdated,
            });
        }
        session.insert(isa, rows)
    }

    fn clear(session: &mut Session<'_>, isa: Version) -> Result<(), StoreError> {
        session.clear::<ProofRow>(isa)?;
        Run::clear(session, isa)
    }
}
