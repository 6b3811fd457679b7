//! Picks candidates: first their groups, and then the spellings within the runs of rows that can hold them.

use itertools::Itertools;
use serde::de::DeserializeOwned;
use strum::{IntoStaticStr, VariantArray};

use super::StoreError;
use super::parts::number;
use super::session::{Id, Session};
use ptxgen_isa_model::{
    Disposition, Evidence, Form, LoweringClass, Manual, Rule, Target, Version, words,
};

/// Which list of an [`crate::Isa`] a candidate is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Form,
    SpecialRegister,
    Refusal,
}
words!(Kind);

impl Kind {
    pub(super) fn of(form: &Form) -> Self {
        match form {
            _ if form.is_refused() => Self::Refusal,
            _ if form.spelling.is_special_register() => Self::SpecialRegister,
            _ => Self::Form,
        }
    }
}

/// Conditions that must all hold. A list asks for any one of its items, and nothing if it is empty.
///
/// A refusal has no floors, so its documented ones stand in.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Selection {
    pub kinds: Vec<Kind>,
    /// Opcodes, or longer starts of a spelling that end before a dot.
    pub prefixes: Vec<String>,
    /// Patterns for the whole spelling, with `*`, `?` and `[…]`.
    pub globs: Vec<String>,
    /// Spellings whose qualifiers may come in any order. Rarely, others come along; see [`crate::lookup::Index`].
    pub spellings: Option<Vec<String>>,
    pub categories: Vec<String>,
    pub dispositions: Vec<Disposition>,
    pub evidence: Vec<Evidence>,
    /// No target has it before this version.
    pub since: Option<Version>,
    /// Usable on this target.
    pub target: Option<Target>,
    /// Usable on this target, and on none that it inherits from.
    pub needs: Option<Target>,
    /// Usable at this version, on the targets above or else on any.
    pub version: Option<Version>,
    /// Lowered so, on the targets above or else on any.
    pub lowering: Vec<LoweringClass>,
}

/// From the first text, up to but not including the second.
type Run = (String, String);

/// A hash of a spelling's parts that does not depend on their order. It is stored, so it can never change.
pub(super) fn parts_hash(spelling: &str) -> u64 {
    let fnv = |part: &[u8]| {
        part.iter().fold(0x811c_9dc5_u32, |hash, &byte| {
            (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
        })
    };
    let mixed = |hash: u32| (hash ^ hash >> 15).wrapping_mul(0x2c1b_3c6d);
    spelling
        .as_bytes()
        .split(|&byte| byte == b'.')
        .map(fnv)
        .map(mixed)
        .fold(0, u32::wrapping_add)
        .into()
}

impl Selection {
    /// Whether every candidate of a picked group is picked.
    pub(super) fn takes_whole_groups(&self) -> bool {
        self.globs.is_empty()
            && self.spellings.is_none()
            && !self.prefixes.iter().any(|prefix| prefix.contains('.'))
    }

    /// Conditions on a group `g`. They hold only words, numbers and targets, so no text of a user's.
    fn conditions(&self, manual: &Manual) -> Vec<String> {
        let has_refusals = self.kinds.is_empty() || self.kinds.contains(&Kind::Refusal);
        let set = if has_refusals {
            "iif(g.kind = 'refusal', g.documented_id, g.floors_id)"
        } else {
            "g.floors_id"
        };
        let floors = |condition: String| {
            format!("{set} IN (SELECT owner FROM floor WHERE isa = ?1 AND {condition})")
        };
        let named = self
            .target
            .into_iter()
            .chain(self.needs)
            .map(|target| format!("target = '{target}'"));
        let places = named.pad_using(1, |_| "true".to_owned()).collect_vec();
        let at = self
            .version
            .map(number)
            .map(|at| format!("{at} BETWEEN min_number AND ifnull(max_number, {at})"));

        let mut conditions = Vec::new();
        conditions.extend(one_of("g.kind", &self.kinds));
        conditions.extend(one_of("g.disposition", &self.dispositions));
        conditions.extend(one_of("g.evidence", &self.evidence));
        if at.is_some() || self.target.or(self.needs).is_some() {
            conditions.extend(
                places
                    .iter()
                    .map(|place| floors([place].into_iter().chain(&at).join(" AND "))),
            );
        }
        let bases = self
            .needs
            .and_then(|target| one_of("target", &manual.targets.bases(target)));
        conditions.extend(bases.map(|bases| format!("NOT {}", floors(bases))));
        if let Some(since) = self.since.map(number) {
            conditions.push(floors("true".to_owned()));
            conditions.push(format!("NOT {}", floors(format!("min_number < {since}"))));
        }
        if let Some(classes) = one_of("class", &self.lowering) {
            let sets = "SELECT l.owner FROM lowering l CROSS JOIN target_member m ON m.isa = l.isa AND m.owner = l.targets_id";
            conditions.extend(places.iter().map(|place| {
                format!("g.lowerings_id IN ({sets} WHERE l.isa = ?1 AND {place} AND {classes})")
            }));
        }
        let named = self
            .by_spelling()
            .map(|rows| format!("g.id IN (SELECT c.group_id FROM {rows})"));
        conditions.into_iter().chain(named).collect()
    }

    /// The candidates `c` that may have the spellings asked for, if some are.
    fn by_spelling(&self) -> Option<String> {
        let hashes = self
            .spellings
            .as_ref()?
            .iter()
            .map(|text| parts_hash(text))
            .unique()
            .join(",");
        Some(format!(
            "json_each('[{hashes}]') hash CROSS JOIN candidate c ON c.isa = ?1 AND c.parts_hash = hash.value"
        ))
    }

    /// The opcodes that the spellings asked for can have, if that is known.
    fn opcodes(&self) -> Option<Vec<&str>> {
        let texts = self
            .spellings
            .as_ref()
            .or((!self.prefixes.is_empty()).then_some(&self.prefixes))?;
        Some(
            texts
                .iter()
                .filter_map(|text| text.split('.').next())
                .unique()
                .collect(),
        )
    }

    /// Whether a rule can give a spelling that is asked for. It spares a pattern the scan of most rows.
    fn can_match(&self, rule: &Rule) -> bool {
        let has = |piece: &str| {
            rule.grid
                .iter()
                .flat_map(|slot| &slot.values)
                .any(|value| value.contains(piece))
        };
        // A slot's value may continue the qualifier before it.
        let whole = || {
            rule.grid
                .iter()
                .skip(1)
                .flat_map(|slot| slot.choices())
                .all(|value| value.starts_with('.'))
        };
        let fits =
            |glob: &String| glob.contains('[') || glob.split(['*', '?', '.']).all(has) || !whole();
        self.globs.is_empty() || self.globs.iter().any(fits)
    }

    /// Runs of rows, in order and apart, that hold every picked candidate.
    fn runs<'a>(&self, opcodes: impl Iterator<Item = &'a str>) -> Vec<Run> {
        let dotted = |start: &str| {
            [
                (start.to_owned(), format!("{start}\u{1}")),
                (format!("{start}."), format!("{start}/")),
            ]
        };
        let literal = |glob: &String| {
            let start = glob.split(['*', '?', '[']).next().unwrap_or_default();
            (start.to_owned(), format!("{start}{}", char::MAX))
        };
        let mut runs = opcodes.flat_map(dotted).collect_vec();
        let prefixes = self
            .prefixes
            .iter()
            .flat_map(|prefix| dotted(prefix))
            .collect_vec();
        for limits in [prefixes, self.globs.iter().map(literal).collect()]
            .iter()
            .filter(|runs| !runs.is_empty())
        {
            let both = runs.iter().cartesian_product(limits);
            let both = both
                .map(|(a, b)| ((&a.0).max(&b.0), (&a.1).min(&b.1)))
                .filter(|(from, to)| from < to);
            runs = both.map(|(from, to)| (from.clone(), to.clone())).collect();
        }
        let merge = |a: Run, b: Run| {
            if b.0 <= a.1 {
                Ok((a.0, a.1.max(b.1)))
            } else {
                Err((a, b))
            }
        };
        runs.into_iter().sorted().coalesce(merge).collect()
    }
}

fn one_of(column: &str, words: &[impl std::fmt::Display]) -> Option<String> {
    (!words.is_empty()).then(|| format!("{column} IN ('{}')", words.iter().join("', '")))
}

/// Computes `aggregate`, which gives JSON, over the groups `g` that hold the picked candidates.
pub(super) fn groups<T: DeserializeOwned>(
    session: &mut Session<'_>,
    manual: &Manual,
    selection: &Selection,
    aggregate: &str,
) -> Result<T, StoreError> {
    let opcodes = selection.opcodes();
    let has_opcode = |rule: &Rule| {
        let own = |wanted: &[&str]| {
            rule.opcodes().any(|own| {
                own.split('.')
                    .next()
                    .is_some_and(|own| wanted.contains(&own))
            })
        };
        opcodes.as_deref().is_none_or(own)
    };
    let sections = manual.sections.iter().positions(|section| {
        (selection.categories.is_empty() || selection.categories.contains(&section.category))
            && section
                .rules
                .iter()
                .any(|rule| has_opcode(rule) && selection.can_match(rule))
    });
    let narrows =
        opcodes.is_some() || !selection.categories.is_empty() || !selection.globs.is_empty();
    let mut conditions =
        Vec::from_iter(narrows.then(|| format!("g.section_id IN ({})", sections.format(", "))));
    // The later ones leave fewer groups.
    conditions.extend(selection.conditions(manual).into_iter().rev());
    let sql = format!(
        "SELECT {aggregate} FROM form_group g
         WHERE g.isa = ?1 {} AND g.size > 0 AND (?2 = 'null' OR g.opcode IN (SELECT value FROM json_each(?2)))",
        conditions.iter().map(|condition| format!(" AND {condition}")).join("")
    );
    session.json(
        &sql,
        &[
            &manual.version.to_string(),
            &serde_json::to_string(&opcodes)?,
        ],
    )
}

/// Computes `aggregate`, which gives JSON, over the picked candidates `c`.
pub(super) fn scan<T: DeserializeOwned>(
    session: &mut Session<'_>,
    manual: &Manual,
    selection: &Selection,
    aggregate: &str,
) -> Result<T, StoreError> {
    let picked =
        "'[' || json_group_array(g.id) || ',' || json_group_array(DISTINCT g.opcode) || ']'";
    let (ids, opcodes): (Vec<Id>, Vec<String>) = groups(session, manual, selection, picked)?;
    let runs = serde_json::to_string(&selection.runs(opcodes.iter().map(String::as_str)))?;
    let (version, ids) = (manual.version.to_string(), serde_json::to_string(&ids)?);
    let mut parameters = vec![version.as_str(), &runs, &ids];

    let mut conditions = Vec::new();
    if !selection.globs.is_empty() {
        let mut globs = (1..=selection.globs.len())
            .map(|n| format!("+c.spelling GLOB ?{}", parameters.len() + n));
        conditions.push(format!("({})", globs.join(" OR ")));
        parameters.extend(selection.globs.iter().map(String::as_str));
    }
    conditions.push("+c.group_id IN (SELECT value FROM json_each(?3))".to_owned());
    let within = "c.spelling >= run.value ->> 0 AND c.spelling < run.value ->> 1";
    let rows = match selection.by_spelling() {
        Some(rows) if selection.prefixes.is_empty() => rows,
        Some(rows) => format!("{rows} CROSS JOIN json_each(?2) run ON {within}"),
        None => format!("json_each(?2) run CROSS JOIN candidate c ON c.isa = ?1 AND {within}"),
    };
    let sql = format!(
        "SELECT {aggregate} FROM {rows} WHERE {}",
        conditions.join(" AND ")
    );
    session.json(&sql, &parameters)
}
