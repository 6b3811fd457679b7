//! What forms become in machine code, with one row for all the targets that agree.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ptxgen_isa_model::{Form, Lowering, LoweringClass, Lowerings, Target, Version};

use crate::store::error::StoreError;
use crate::store::fact::Fact;
use crate::store::part::{Part, intern, load, sets};
use crate::store::row::{Id, row};
use crate::store::session::{Session, Wanted};

row! {
    struct LoweringSetRow in "lowering_set" by (id) { id: Id }
}

row! {
    struct LoweringRow in "lowering" by (owner, targets_id) {
        owner: Id,
        targets_id: Id,
        class: LoweringClass,
        count: u32,
        slow_path: bool,
        opcodes: Arc<[String]>,
        // Only `upgrade` reads this column.
        outdated: bool,
    }
}

row! {
    struct TargetSetRow in "target_set" by (id) { id: Id }
}

row! {
    struct MemberRow in "target_member" by (owner, target) { owner: Id, target: Target }
}

type TargetSet = BTreeSet<Target>;

impl Fact for Lowerings {
    const COLUMN: &str = "lowerings_id";

    fn of(form: &Form) -> Option<&Self> {
        form.lowering.as_deref()
    }

    fn give(lowerings: Arc<Self>, form: &mut Form) {
        form.lowering = Some(lowerings);
    }
}

impl Part for Lowerings {
    fn read(
        session: &mut Session<'_>,
        isa: Version,
        wanted: Wanted<'_>,
    ) -> Result<Vec<(Id, Self)>, StoreError> {
        let rows: Vec<LoweringRow> = session.select(isa, wanted)?;
        let target_sets = load::<TargetSet>(session, isa, rows.iter().map(|row| row.targets_id))?;
        let mut members = Vec::new();
        for row in rows {
            let lowering = Lowering {
                class: row.class,
                count: row.count,
                opcodes: row.opcodes,
                slow_path: row.slow_path,
            };
            for &target in target_sets.get(row.targets_id)?.iter() {
                members.push((row.owner, (target, lowering.clone())));
            }
        }
        let ids = session.select(isa, wanted)?.into_iter();
        Ok(sets(ids.map(|LoweringSetRow { id }| id), members))
    }

    fn write(
        session: &mut Session<'_>,
        isa: Version,
        parts: &[(Id, &Self)],
    ) -> Result<(), StoreError> {
        let mut agreeing: BTreeMap<(Id, &Lowering), TargetSet> = BTreeMap::new();
        for &(id, lowerings) in parts {
            for (&target, lowering) in lowerings {
                agreeing.entry((id, lowering)).or_default().insert(target);
            }
        }
        let targets_ids = intern(session, isa, agreeing.values())?;
        let mut rows = Vec::new();
        for (&(owner, lowering), targets_id) in agreeing.keys().zip(targets_ids) {
            rows.push(LoweringRow {
                owner,
                targets_id,
                class: lowering.class,
                count: lowering.count,
                slow_path: lowering.slow_path,
                opcodes: lowering.opcodes.clone(),
                outdated: false,
            });
        }
        session.insert(isa, parts.iter().map(|&(id, _)| LoweringSetRow { id }))?;
        session.insert(isa, rows)
    }

    fn clear(session: &mut Session<'_>, isa: Version) -> Result<(), StoreError> {
        session.clear::<LoweringRow>(isa)?;
        session.clear::<LoweringSetRow>(isa)?;
        <TargetSet as Part>::clear(session, isa)
    }
}

impl Part for TargetSet {
    fn read(
        session: &mut Session<'_>,
        isa: Version,
        wanted: Wanted<'_>,
    ) -> Result<Vec<(Id, Self)>, StoreError> {
        let ids = session.select(isa, wanted)?.into_iter();
        let rows: Vec<MemberRow> = session.select(isa, wanted)?;
        let members = rows.into_iter().map(|row| (row.owner, row.target));
        Ok(sets(ids.map(|TargetSetRow { id }| id), members))
    }

    fn write(
        session: &mut Session<'_>,
        isa: Version,
        parts: &[(Id, &Self)],
    ) -> Result<(), StoreError> {
        let mut rows = Vec::new();
        for &(owner, targets) in parts {
            rows.extend(targets.iter().map(|&target| MemberRow { owner, target }));
        }
        session.insert(isa, parts.iter().map(|&(id, _)| TargetSetRow { id }))?;
        session.insert(isa, rows)
    }

    fn clear(session: &mut Session<'_>, isa: Version) -> Result<(), StoreError> {
        session.clear::<MemberRow>(isa)?;
        session.clear::<TargetSetRow>(isa)
    }
}
