//! The spellings, each with its group.

use std::collections::BTreeMap;

use itertools::Itertools;
use ptxgen_isa_model::{Form, Isa, Manual, Version};
use ptxgen_isa_rules::expand::parts_hash;
use ptxgen_syntax::Spelling;
use rustc_hash::FxHashMap;

use super::error::StoreError;
use super::groups;
use super::row::{Id, row};
use super::search;
use super::selection::Selection;
use super::session::{Session, Wanted, missing_row};

/// The spellings and the groups of the candidates `c`. Two arrays are quicker to make than an array of pairs.
const LISTS: &str =
    "'[' || json_group_array(c.spelling) || ',' || json_group_array(c.group_id) || ']'";

type Lists = (Vec<Spelling>, Vec<Id>);

row! {
    struct CandidateRow in "candidate" by (spelling, group_id) {
        spelling: String,
        group_id: Id,
        parts_hash: u64,
        alone: bool,
    }
}

pub(super) fn write(session: &mut Session<'_>, isa: &Isa) -> Result<(), StoreError> {
    let group_ids = groups::intern(session, isa.manual.version, isa.candidates())?;
    let spellings = isa.candidates().map(|form| form.spelling.as_str());
    let mut candidates = spellings.zip(group_ids).collect_vec();
    // Nearly sorted already, which the stable sort makes use of.
    candidates.sort();
    let rows = candidates.chunk_by(|a, b| a.0 == b.0).flat_map(|forms| {
        forms.iter().map(|&(spelling, group_id)| CandidateRow {
            spelling: spelling.to_owned(),
            group_id,
            parts_hash: parts_hash(spelling),
            alone: forms.len() == 1,
        })
    });
    // The index is far quicker to build in one go.
    let index = "SELECT sql FROM sqlite_schema WHERE name = 'candidate_by_parts'";
    let create_index: String = session.value(index, &[])?;
    session.execute("DROP INDEX candidate_by_parts", &[])?;
    session.insert(isa.manual.version, rows)?;
    session.execute(&create_index, &[])
}

/// Deletes the candidates and their groups.
pub(super) fn clear(session: &mut Session<'_>, isa: Version) -> Result<(), StoreError> {
    session.clear::<CandidateRow>(isa)?;
    groups::clear(session, isa)
}

pub(super) fn read(
    session: &mut Session<'_>,
    manual: Manual,
    selection: &Selection,
) -> Result<Isa, StoreError> {
    let (spellings, group_ids): Lists = if *selection == Selection::default() {
        let sql = format!("SELECT {LISTS} FROM candidate c WHERE isa = ?1");
        session.json(&sql, &[&manual.version.to_string()])?
    } else {
        search::scan(session, &manual, selection, LISTS)?
    };
    let groups = read_groups(session, manual.version, &group_ids)?;

    // By rule first, so that `Isa::new` finds them sorted.
    let mut by_rule: Vec<Vec<Vec<Form>>> = manual
        .sections
        .iter()
        .map(|section| vec![Vec::new(); section.rules.len()])
        .collect();
    for (spelling, group_id) in spellings.into_iter().zip(group_ids) {
        let group = groups.get(&group_id).ok_or_else(missing_row)?;
        let of_section = by_rule.get_mut(group.rule.section);
        let of_rule = of_section.and_then(|rules| rules.get_mut(group.rule.rule));
        of_rule.ok_or_else(missing_row)?.push(Form {
            spelling,
            ..group.clone()
        });
    }
    let forms = by_rule.into_iter().flatten().flatten().collect();
    Ok(Isa::new(manual, forms))
}

fn read_groups(
    session: &mut Session<'_>,
    isa: Version,
    ids: &[Id],
) -> Result<FxHashMap<Id, Form>, StoreError> {
    let distinct = ids.iter().copied().sorted_unstable().dedup().collect_vec();
    groups::read(session, isa, Wanted::Ids(&distinct))
}

/// A measurement may find other types for guessed operands.
fn has_same_operands(stored: &Form, measured: &Form) -> bool {
    stored.signature == measured.signature
        || (!stored.contract.reviewed && stored.signature.has_names_of(&measured.signature))
}

/// Moves each candidate to the group of its new results.
pub(super) fn update(
    session: &mut Session<'_>,
    isa: Version,
    forms: &[Form],
) -> Result<(), StoreError> {
    let version = isa.to_string();
    let wanted = serde_json::to_string(&forms.iter().map(|form| &form.spelling).collect_vec())?;
    let sql = format!(
        "SELECT {LISTS} FROM candidate c WHERE isa = ?1 AND spelling IN (SELECT value FROM json_each(?2))"
    );
    let (spellings, old_ids): Lists = session.json(&sql, &[&version, &wanted])?;
    let old_groups = read_groups(session, isa, &old_ids)?;
    let mut stored: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (spelling, id) in spellings.iter().zip(old_ids) {
        let group = old_groups.get(&id).ok_or_else(missing_row)?;
        stored
            .entry((spelling, group.rule))
            .or_default()
            .push((group, id));
    }

    let mut moves = BTreeMap::new();
    for (form, new_id) in forms
        .iter()
        .zip(groups::intern(session, isa, forms.iter())?)
    {
        let mut alike = stored
            .get(&(&form.spelling, form.rule))
            .into_iter()
            .flatten();
        let found = alike.find(|(old, _)| has_same_operands(old, form));
        let &(_, old_id) = found.ok_or_else(missing_row)?;
        moves.insert((&form.spelling, old_id), new_id);
    }
    let moves = moves
        .into_iter()
        .map(|((spelling, old_id), new_id)| (spelling, old_id, new_id))
        .filter(|(_, old_id, new_id)| old_id != new_id);
    let moves = moves.collect_vec();
    if moves.is_empty() {
        return Ok(());
    }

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
    groups::recount(session, isa)
}
