//! What forms cost, with a row for each chip.

use std::sync::Arc;

use ptxgen_isa_model::timing::{Figure, MemoryLevel, Timing, Timings};
use ptxgen_isa_model::{Form, Run, Target, Version};
use sqlx::Row as _;
use sqlx::sqlite::SqliteRow;

use crate::store::error::StoreError;
use crate::store::fact::Fact;
use crate::store::part::{Part, intern, load, sets};
use crate::store::row::{Cell, Decoded, Id, Statement, row, text_cells};
use crate::store::session::{Session, Wanted};

text_cells!(MemoryLevel);

impl Cell for Figure {
    fn bind(&self, statement: Statement) -> Statement {
        statement.bind(f64::from(*self))
    }

    fn decode(row: &SqliteRow, index: usize) -> Decoded<Self> {
        Ok(row.try_get::<f64, _>(index)?.try_into()?)
    }
}

row! {
    struct SetRow in "timing_set" by (id) { id: Id }
}

row! {
    struct TimingRow in "timing" by (owner, target) {
        owner: Id,
        target: Target,
        latency: Option<Figure>,
        throughput: Option<Figure>,
        operations: Option<Figure>,
        memory: Option<MemoryLevel>,
        run_id: Id,
    }
}

impl Fact for Timings {
    const COLUMN: &str = "timings_id";

    fn of(form: &Form) -> Option<&Self> {
        form.timing.as_deref()
    }

    fn give(timings: Arc<Self>, form: &mut Form) {
        form.timing = Some(timings);
    }
}

impl Part for Timings {
    fn read(
        session: &mut Session<'_>,
        isa: Version,
        wanted: Wanted<'_>,
    ) -> Result<Vec<(Id, Self)>, StoreError> {
        let rows: Vec<TimingRow> = session.select(isa, wanted)?;
        let runs = load::<Run>(session, isa, rows.iter().map(|row| row.run_id))?;
        let mut members = Vec::new();
        for row in rows {
            let timing = Timing {
                latency: row.latency,
                throughput: row.throughput,
                operations: row.operations,
                memory: row.memory,
                run: runs.get(row.run_id)?,
            };
            members.push((row.owner, (row.target, timing)));
        }
        let ids = session.select(isa, wanted)?.into_iter();
        Ok(sets(ids.map(|SetRow { id }| id), members))
    }

    fn write(
        session: &mut Session<'_>,
        isa: Version,
        parts: &[(Id, &Self)],
    ) -> Result<(), StoreError> {
        let cells = parts.iter().flat_map(|&(id, all)| {
            all.iter()
                .map(move |(&target, timing)| (id, target, timing))
        });
        let run_ids = intern(
            session,
            isa,
            cells.clone().map(|(_, _, timing)| &*timing.run),
        )?;
        let rows = cells
            .zip(run_ids)
            .map(|((owner, target, timing), run_id)| TimingRow {
                owner,
                target,
                latency: timing.latency,
                throughput: timing.throughput,
                operations: timing.operations,
                memory: timing.memory,
                run_id,
            });
        session.insert(isa, parts.iter().map(|&(id, _)| SetRow { id }))?;
        session.insert(isa, rows)
    }

    fn clear(session: &mut Session<'_>, isa: Version) -> Result<(), StoreError> {
        session.clear::<TimingRow>(isa)?;
        session.clear::<SetRow>(isa)
    }
}
