//! What ptxas said.

use std::sync::Arc;

use itertools::izip;
use ptxgen_isa_model::{Assembler, Form, Verdict, Version};

use crate::store::error::StoreError;
use crate::store::fact::Fact;
use crate::store::part::{FlatPart, Part, intern, load};
use crate::store::row::{Id, columns, row};
use crate::store::session::{Session, Wanted};

impl FlatPart for Assembler {
    const TABLE: &str = "assembler";
}

columns!(Assembler {
    release,
    max_version,
    targets,
});

row! {
    struct VerdictRow in "verdict" by (id) {
        id: Id,
        assembler_id: Id,
        floors_id: Id,
        assembles: bool,
        message: Option<String>,
    }
}

impl Fact for Verdict {
    const COLUMN: &str = "verdict_id";

    fn of(form: &Form) -> Option<&Self> {
        form.verdict.as_deref()
    }

    fn give(verdict: Arc<Self>, form: &mut Form) {
        form.verdict = Some(verdict);
    }
}

impl Part for Verdict {
    fn read(
        session: &mut Session<'_>,
        isa: Version,
        wanted: Wanted<'_>,
    ) -> Result<Vec<(Id, Self)>, StoreError> {
        let rows: Vec<VerdictRow> = session.select(isa, wanted)?;
        let assemblers = load(session, isa, rows.iter().map(|row| row.assembler_id))?;
        let floors = load(session, isa, rows.iter().map(|row| row.floors_id))?;
        let mut verdicts = Vec::new();
        for row in rows {
            let verdict = Self {
                assembler: assemblers.get(row.assembler_id)?,
                floors: floors.get(row.floors_id)?,
                assembles: row.assembles,
                message: row.message,
            };
            verdicts.push((row.id, verdict));
        }
        Ok(verdicts)
    }

    fn write(
        session: &mut Session<'_>,
        isa: Version,
        parts: &[(Id, &Self)],
    ) -> Result<(), StoreError> {
        let verdicts = || parts.iter().map(|(_, verdict)| verdict);
        let assembler_ids = intern(session, isa, verdicts().map(|verdict| &*verdict.assembler))?;
        let floors_ids = intern(session, isa, verdicts().map(|verdict| &*verdict.floors))?;
        let mut rows = Vec::new();
        for (&(id, verdict), assembler_id, floors_id) in izip!(parts, assembler_ids, floors_ids) {
            rows.push(VerdictRow {
                id,
                assembler_id,
                floors_id,
                assembles: verdict.assembles,
                message: verdict.message.clone(),
            });
        }
        session.insert(isa, rows)
    }

    fn clear(session: &mut Session<'_>, isa: Version) -> Result<(), StoreError> {
        session.clear::<VerdictRow>(isa)?;
        Assembler::clear(session, isa)
    }
}
