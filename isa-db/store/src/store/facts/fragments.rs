//! The layouts of a form's operands.

use std::sync::Arc;

use itertools::Itertools;
use ptxgen_isa_model::fragment::{Formula, Fragment, FragmentEvidence, Fragments};
use ptxgen_isa_model::{Form, Run, Version};

use crate::store::error::StoreError;
use crate::store::fact::Fact;
use crate::store::part::{FlatPart, Part, intern, load};
use crate::store::row::{Id, columns, row, text_cells};
use crate::store::session::{Session, Wanted};

text_cells!(Formula, FragmentEvidence);

impl FlatPart for Fragment {
    const TABLE: &str = "fragment";
}

columns!(Fragment {
    name,
    matrices,
    rows as "row_count",
    columns as "column_count",
    threads,
    elements,
    bits,
    matrix as "matrix_formula",
    row as "row_formula",
    column as "column_formula",
    selectors,
    about,
});

row! {
    struct SetRow in "fragment_set" by (id) {
        id: Id,
        evidence: FragmentEvidence,
        equals_cute: bool,
        run_id: Option<Id>,
        failed_run_id: Option<Id>,
    }
}

row! {
    struct OperandRow in "fragment_operand" by (owner, operand) {
        owner: Id,
        operand: String,
        fragment_id: Id,
    }
}

impl Fact for Fragments {
    const COLUMN: &str = "fragments_id";

    fn of(form: &Form) -> Option<&Self> {
        form.fragments.as_deref()
    }

    fn give(fragments: Arc<Self>, form: &mut Form) {
        form.fragments = Some(fragments);
    }
}

impl Part for Fragments {
    fn read(
        session: &mut Session<'_>,
        isa: Version,
        wanted: Wanted<'_>,
    ) -> Result<Vec<(Id, Self)>, StoreError> {
        let sets: Vec<SetRow> = session.select(isa, wanted)?;
        let operands: Vec<OperandRow> = session.select(isa, wanted)?;
        let run_ids = sets.iter().flat_map(|row| [row.run_id, row.failed_run_id]);
        let runs = load::<Run>(session, isa, run_ids.flatten())?;
        let fragments = load::<Fragment>(session, isa, operands.iter().map(|row| row.fragment_id))?;
        let mut by_set = operands.into_iter().into_group_map_by(|row| row.owner);
        let mut all = Vec::new();
        for set in sets {
            let mut operands = Vec::new();
            for row in by_set.remove(&set.id).unwrap_or_default() {
                operands.push((row.operand, fragments.get(row.fragment_id)?));
            }
            let fragments = Self {
                operands,
                equals_cute: set.equals_cute,
                validated_by: set.run_id.map(|id| runs.get(id)).transpose()?,
                failed_in: set.failed_run_id.map(|id| runs.get(id)).transpose()?,
            };
            all.push((set.id, fragments));
        }
        Ok(all)
    }

    fn write(
        session: &mut Session<'_>,
        isa: Version,
        parts: &[(Id, &Self)],
    ) -> Result<(), StoreError> {
        let runs = parts
            .iter()
            .flat_map(|(_, set)| [set.validated_by.as_deref(), set.failed_in.as_deref()]);
        let mut run_ids = intern(session, isa, runs.flatten())?.into_iter();
        let sets = parts.iter().map(|&(id, set)| SetRow {
            id,
            evidence: set.evidence(),
            equals_cute: set.equals_cute,
            run_id: set.validated_by.as_ref().and_then(|_| run_ids.next()),
            failed_run_id: set.failed_in.as_ref().and_then(|_| run_ids.next()),
        });
        session.insert(isa, sets)?;

        let operands = parts
            .iter()
            .flat_map(|&(id, set)| set.operands.iter().map(move |it| (id, it)));
        let ids = intern(
            session,
            isa,
            operands.clone().map(|(_, (_, fragment))| &**fragment),
        )?;
        let rows = operands
            .zip(ids)
            .map(|((owner, (operand, _)), fragment_id)| OperandRow {
                owner,
                operand: operand.clone(),
                fragment_id,
            });
        session.insert(isa, rows)
    }

    fn clear(session: &mut Session<'_>, isa: Version) -> Result<(), StoreError> {
        session.clear::<OperandRow>(isa)?;
        session.clear::<SetRow>(isa)?;
        Fragment::clear(session, isa)
    }
}
