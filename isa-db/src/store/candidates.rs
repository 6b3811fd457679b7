//! The spellings, each with its group.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::catalog::Catalog;
use super::selection::{self, Selection, parts_hash};
use super::session::{Id, Session, missing_row};
use super::{StoreError, Unit, parts, schema};
use ptxgen_isa_model::{Form, Isa, Manual, Spelling, Version};

/// The spellings and the groups of the candidates `c`. Two arrays are quicker to make than an array of pairs.
const COLUMNS: &str =
    "'[' || json_group_array(c.spelling) || ',' || json_group_array(c.group_id) || ']'";

#[derive(Serialize)]
struct Row<'a> {
    spelling: &'a str,
    group_id: Id,
    parts_hash: u64,
    alone: bool,
}

pub(super) fn write(session: &mut Session<'_>, isa: &Isa) -> Result<(), StoreError> {
    let mut catalog = Catalog::default();
    let mut group_id = |form| {
        let group = catalog.group_of(form);
        catalog.groups.id_of_equal(&Arc::new(group))
    };
    let mut rows = isa
        .candidates()
        .map(|form| (form.spelling.as_str(), group_id(form)))
        .collect_vec();
    // Nearly sorted already, which the stable sort makes use of.
    rows.sort();
    let mut sizes = vec![0; catalog.groups.added.len()];
    rows.iter().for_each(|&(_, group)| sizes[group] += 1);
    parts::write(session, isa.manual.version, catalog, |group| sizes[group])?;

    let rows = rows.chunk_by(|a, b| a.0 == b.0).flat_map(|forms| {
        let alone = forms.len() == 1;
        forms.iter().map(move |&(spelling, group_id)| Row {
            spelling,
            group_id,
            parts_hash: parts_hash(spelling),
            alone,
        })
    });
    // The index is far quicker to build in one go.
    let index: String = session.json(
        "SELECT json_quote(sql) FROM sqlite_schema WHERE name = 'candidate_by_parts'",
        &[],
    )?;
    session.execute("DROP INDEX candidate_by_parts", &[])?;
    session.insert(&schema::CANDIDATE, isa.manual.version, rows)?;
    session.execute(&index, &[])
}

pub(super) fn read(
    session: &mut Session<'_>,
    manual: Manual,
    selection: &Selection,
) -> Result<Isa, StoreError> {
    let everything = *selection == Selection::default();
    let (spellings, groups): (Vec<Spelling>, Vec<Id>) = if everything {
        session.json(
            &format!("SELECT {COLUMNS} FROM candidate c WHERE isa = ?1"),
            &[&manual.version.to_string()],
        )?
    } else {
        selection::scan(session, &manual, selection, COLUMNS)?
    };
    let used = (!everything).then(|| groups.iter().copied().unique().collect_vec());
    let catalog = parts::read(session, manual.version, used.as_deref())?;

    // By rule first, so that `Isa::new` finds them sorted.
    let mut by_rule: Vec<Vec<Vec<Form>>> = manual
        .sections
        .iter()
        .map(|section| vec![Vec::new(); section.rules.len()])
        .collect();
    for (spelling, group) in spellings.into_iter().zip(groups) {
        let form = catalog.form(spelling, group)?;
        let rules = by_rule.get_mut(form.rule.section).ok_or_else(missing_row)?;
        rules
            .get_mut(form.rule.rule)
            .ok_or_else(missing_row)?
            .push(form);
    }
    Ok(Isa::new(
        manual,
        by_rule.into_iter().flatten().flatten().collect(),
    ))
}

pub(super) fn count(
    session: &mut Session<'_>,
    manual: &Manual,
    selection: &Selection,
    unit: Unit,
) -> Result<u64, StoreError> {
    match unit {
        Unit::Forms if selection.takes_whole_groups() => selection::groups(
            session,
            manual,
            selection,
            "CAST(ifnull(sum(g.size), 0) AS TEXT)",
        ),
        Unit::Forms => selection::scan(session, manual, selection, "CAST(count(*) AS TEXT)"),
        Unit::Spellings => {
            let count = "CAST(count(*) FILTER (WHERE c.alone) + count(DISTINCT c.spelling) FILTER (WHERE NOT c.alone) AS TEXT)";
            selection::scan(session, manual, selection, count)
        }
    }
}

/// Moves each candidate to the group of its new results. A group that this empties stays, with size 0.
pub(super) fn update(
    session: &mut Session<'_>,
    isa: Version,
    forms: &[Form],
) -> Result<(), StoreError> {
    let version = isa.to_string();
    let wanted = serde_json::to_string(&forms.iter().map(|form| &form.spelling).collect_vec())?;
    let (spellings, groups): (Vec<Spelling>, Vec<Id>) = session.json(
        &format!("SELECT {COLUMNS} FROM candidate c WHERE isa = ?1 AND spelling IN (SELECT value FROM json_each(?2))"),
        &[&version, &wanted],
    )?;
    let mut catalog = parts::read(session, isa, None)?;
    let mut stored = FxHashMap::default();
    for (spelling, group) in spellings.iter().zip(groups) {
        stored.insert((spelling, catalog.groups.get(group)?.signature_id), group);
    }

    let (mut moves, mut growth) = (FxHashMap::default(), FxHashMap::<Id, i64>::default());
    for form in forms {
        let group = catalog.group_of(form);
        let changed = || StoreError::Changed(form.spelling.clone());
        let old = *stored
            .get(&(&form.spelling, group.signature_id))
            .ok_or_else(changed)?;
        let was = catalog.groups.get(old)?;
        if (was.section_id, was.rule) != (group.section_id, group.rule) {
            return Err(changed());
        }
        moves.insert(
            (&form.spelling, old),
            catalog.groups.id_of_equal(&Arc::new(group)),
        );
    }
    let moves = moves
        .into_iter()
        .filter(|((_, old), new)| old != new)
        .map(|((text, old), new)| (text, old, new));
    let moves = moves.sorted().collect_vec();
    for &(_, old, new) in &moves {
        *growth.entry(old).or_default() -= 1;
        *growth.entry(new).or_default() += 1;
    }

    parts::write(session, isa, catalog, |_| 0)?;
    // Spelled as an insert and a delete, whose join order can be fixed; an UPDATE may scan the list for each row.
    let moves = serde_json::to_string(&moves)?;
    session.execute(
        "INSERT INTO candidate (isa, spelling, group_id, alone, parts_hash)
         SELECT c.isa, c.spelling, move.value ->> 2, c.alone, c.parts_hash FROM json_each(?2) move
         CROSS JOIN candidate c ON c.isa = ?1 AND c.spelling = move.value ->> 0 AND c.group_id = move.value ->> 1",
        &[&version, &moves],
    )?;
    session.execute(
        "DELETE FROM candidate
         WHERE isa = ?1 AND (spelling, group_id) IN (SELECT value ->> 0, value ->> 1 FROM json_each(?2))",
        &[&version, &moves],
    )?;
    session.execute(
        "UPDATE form_group SET size = size + (?2 ->> ('$.' || form_group.id))
         WHERE isa = ?1 AND id IN (SELECT CAST(key AS INTEGER) FROM json_each(?2))",
        &[&version, &serde_json::to_string(&growth)?],
    )
}
