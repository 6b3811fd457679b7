//! Release 0.1.0 measured lowerings with every operand in a register. A migration marks their rows as outdated.

use std::sync::Arc;

use itertools::Itertools;
use ptxgen_isa_model::{Disposition, Form, Isa, Target};
use rustc_hash::FxHashMap;

use crate::measurements::Record;
use crate::store::error::StoreError;
use crate::store::row::Id;
use crate::store::session::Session;

/// The last chip that release 0.1.0 had built in. A user may have measured later ones.
const LAST_CHIP: u16 = 121;

/// Takes the outdated lowerings out of `records` wherever `fresh` has the last word: its built-in lowerings correct
/// them, and leave out what cannot be measured. Returns whether the store has outdated rows.
pub fn remove_outdated(
    session: &mut Session<'_>,
    records: &mut [Record],
    fresh: &Isa,
) -> Result<bool, StoreError> {
    let version = fresh.manual.version.to_string();
    let cells: Vec<(Id, Target)> = session.json(
        "SELECT json_group_array(json_array(l.owner, m.target)) FROM lowering l
         JOIN target_member m ON m.isa = l.isa AND m.owner = l.targets_id WHERE l.isa = ?1 AND l.outdated",
        &[&version],
    )?;
    if cells.is_empty() {
        return Ok(false);
    }
    let outdated_targets = cells.into_iter().into_group_map();
    let owners: Vec<(String, Id)> = session.json(
        "SELECT json_group_array(json_array(c.spelling, g.lowerings_id)) FROM candidate c
         JOIN form_group g ON g.isa = c.isa AND g.id = c.group_id WHERE c.isa = ?1 AND g.lowerings_id NOT NULL",
        &[&version],
    )?;
    let owners = owners.into_iter().into_group_map();

    let mut corrected: FxHashMap<_, Vec<&Form>> = FxHashMap::default();
    for form in fresh.candidates() {
        if form.lowering.is_some() || form.disposition == Disposition::Strict {
            corrected.entry(&form.spelling).or_default().push(form);
        }
    }
    for record in records {
        let (Some(lowerings), Some(owners), Some(forms)) = (
            &mut record.measured.lowering,
            owners.get(record.spelling.as_str()),
            corrected.get(&record.spelling),
        ) else {
            continue;
        };
        let shape = record.signature.shape();
        if !forms.iter().any(|form| form.signature.shape() == shape) {
            continue;
        }
        // A spelling has a set of lowerings for each shape, and a target counts only if it is outdated in all.
        let is_outdated = |target: &Target| {
            let mut targets = owners.iter().map(|owner| outdated_targets.get(owner));
            target.number <= LAST_CHIP && targets.all(|it| it.is_some_and(|it| it.contains(target)))
        };
        Arc::make_mut(lowerings).retain(|target, _| !is_outdated(target));
    }
    Ok(true)
}
