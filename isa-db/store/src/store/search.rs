//! Picks candidates: first their groups, and then the spellings within the runs of rows that can hold them.

use itertools::Itertools;
use ptxgen_isa_model::{Manual, Rule, Section, Version};
use ptxgen_isa_rules::expand::parts_hash;
use ptxgen_syntax::SpellingRef;
use serde::de::DeserializeOwned;

use super::error::StoreError;
use super::kind::CandidateKind;
use super::parts::floors::number;
use super::row::Id;
use super::selection::{Selection, Unit};
use super::session::Session;

/// The spellings from the first text, up to but not including the second.
type Span = (String, String);

pub(super) fn count(
    session: &mut Session<'_>,
    manual: &Manual,
    selection: &Selection,
    unit: Unit,
) -> Result<u64, StoreError> {
    let count = match unit {
        Unit::Forms if selection.takes_whole_groups() => {
            return Picked::new(manual, selection)?
                .json(session, "json_quote(ifnull(sum(g.size), 0))");
        }
        Unit::Forms => "count(*)",
        Unit::Spellings => {
            "count(*) FILTER (WHERE c.alone) + count(DISTINCT c.spelling) FILTER (WHERE NOT c.alone)"
        }
    };
    scan(session, manual, selection, &format!("json_quote({count})"))
}

/// Computes `aggregate`, which gives JSON, over the picked candidates `c`.
pub(super) fn scan<T: DeserializeOwned>(
    session: &mut Session<'_>,
    manual: &Manual,
    selection: &Selection,
    aggregate: &str,
) -> Result<T, StoreError> {
    let groups: Vec<(Id, String)> = Picked::new(manual, selection)?
        .json(session, "json_group_array(json_array(g.id, g.opcode))")?;
    let opcodes = groups.iter().map(|(_, opcode)| opcode.as_str());
    let spans = serde_json::to_string(&spans(selection, opcodes.dedup().unique()))?;
    let ids = serde_json::to_string(&groups.iter().map(|(id, _)| id).collect_vec())?;
    let version = manual.version.to_string();
    let mut parameters = vec![version.as_str(), &spans, &ids];

    let mut globs = Vec::new();
    for glob in &selection.globs {
        parameters.push(glob);
        globs.push(format!("+c.spelling GLOB ?{}", parameters.len()));
    }
    let mut conditions = Vec::new();
    if !globs.is_empty() {
        conditions.push(format!("({})", globs.join(" OR ")));
    }
    conditions.push("+c.group_id IN (SELECT value FROM json_each(?3))".to_owned());
    let within = "c.spelling >= span.value ->> 0 AND c.spelling < span.value ->> 1";
    let rows = match rows_by_spelling(selection) {
        Some(rows) if selection.prefixes.is_empty() => rows,
        Some(rows) => format!("{rows} CROSS JOIN json_each(?2) span ON {within}"),
        None => format!("json_each(?2) span CROSS JOIN candidate c ON c.isa = ?1 AND {within}"),
    };
    let conditions = conditions.join(" AND ");
    let sql = format!("SELECT {aggregate} FROM {rows} WHERE {conditions}");
    session.json(&sql, &parameters)
}

/// The groups `g` that hold the picked candidates.
struct Picked {
    isa: Version,
    /// The opcodes, as JSON: a list, or `null` for any.
    opcodes: String,
    conditions: Vec<String>,
}

impl Picked {
    fn new(manual: &Manual, selection: &Selection) -> Result<Self, StoreError> {
        let opcodes = selection.opcodes();
        let mut conditions = vec!["g.isa = ?1".to_owned()];
        if opcodes.is_some() || !selection.categories.is_empty() || !selection.globs.is_empty() {
            let is_wanted = |section| can_hold(section, selection, opcodes.as_deref());
            let sections = manual.sections.iter().positions(is_wanted).join(", ");
            conditions.push(format!("g.section_id IN ({sections})"));
        }
        // The later ones leave fewer groups.
        conditions.extend(group_conditions(selection, manual).into_iter().rev());
        conditions.extend(one_of("g.evidence", &selection.evidence));
        Ok(Self {
            isa: manual.version,
            opcodes: serde_json::to_string(&opcodes)?,
            conditions,
        })
    }

    /// Computes `aggregate`, which gives JSON, over the groups.
    fn json<T: DeserializeOwned>(
        &self,
        session: &mut Session<'_>,
        aggregate: &str,
    ) -> Result<T, StoreError> {
        let sql = format!(
            "SELECT {aggregate} FROM form_group g
             WHERE {} AND g.size > 0 AND (?2 = 'null' OR g.opcode IN (SELECT value FROM json_each(?2)))",
            self.conditions.join(" AND ")
        );
        session.json(&sql, &[&self.isa.to_string(), &self.opcodes])
    }
}

/// Whether a section can have a candidate that is asked for. It spares the scan of most rows.
fn can_hold(section: &Section, selection: &Selection, opcodes: Option<&[&str]>) -> bool {
    let has_opcode = |rule: &Rule| {
        let mut given = rule.opcodes().map(|name| SpellingRef::new(name).opcode());
        opcodes.is_none_or(|wanted| given.any(|opcode| wanted.contains(&opcode)))
    };
    let fits_a_glob = |rule: &Rule| {
        selection.globs.is_empty() || selection.globs.iter().any(|glob| can_match(rule, glob))
    };
    let mut rules = section.rules.iter();
    (selection.categories.is_empty() || selection.categories.contains(&section.category))
        && rules.any(|rule| has_opcode(rule) && fits_a_glob(rule))
}

fn can_match(rule: &Rule, glob: &str) -> bool {
    let has_piece = |piece: &str| {
        let mut values = rule.grid.iter().flat_map(|slot| &slot.values);
        values.any(|value| value.contains(piece))
    };
    // A slot's value may continue the qualifier before it, and a piece can then span two values.
    let mut qualifiers = rule.grid.iter().skip(1).flat_map(|slot| slot.choices());
    glob.contains('[')
        || glob.split(['*', '?', '.']).all(has_piece)
        || qualifiers.any(|value| !value.starts_with('.'))
}

/// Conditions on a group `g`. They hold only words, numbers and targets, so no text of a user's.
fn group_conditions(selection: &Selection, manual: &Manual) -> Vec<String> {
    let floors_id =
        if selection.kinds.is_empty() || selection.kinds.contains(&CandidateKind::Refusal) {
            "iif(g.kind = 'refusal', g.documented_id, g.floors_id)"
        } else {
            "g.floors_id"
        };
    let has_floor = |condition: &str| {
        format!("{floors_id} IN (SELECT owner FROM floor WHERE isa = ?1 AND {condition})")
    };
    let targets = selection.target.into_iter().chain(selection.needs);
    let mut on_targets = targets
        .map(|target| format!("target = '{target}'"))
        .collect_vec();
    let names_a_target = !on_targets.is_empty();
    if !names_a_target {
        on_targets.push("true".to_owned());
    }

    let mut conditions = Vec::new();
    conditions.extend(one_of("g.kind", &selection.kinds));
    conditions.extend(one_of("g.disposition", &selection.dispositions));
    let at_version = selection
        .version
        .map(number)
        .map(|at| format!(" AND {at} BETWEEN min_number AND ifnull(max_number, {at})"));
    let usable_on = |targets: &str| {
        has_floor(&format!(
            "{targets}{}",
            at_version.as_deref().unwrap_or_default()
        ))
    };
    if names_a_target || at_version.is_some() {
        conditions.extend(on_targets.iter().map(|on_target| usable_on(on_target)));
    }
    conditions.extend(
        one_of("target", &selection.not_targets)
            .map(|on_any| format!("NOT {}", usable_on(&on_any))),
    );
    if let Some(target) = selection.needs
        && let Some(on_a_base) = one_of("target", &manual.targets.bases(target))
    {
        conditions.push(format!("NOT {}", has_floor(&on_a_base)));
    }
    if let Some(since) = selection.since.map(number) {
        conditions.push(has_floor("true"));
        conditions.push(format!(
            "NOT {}",
            has_floor(&format!("min_number < {since}"))
        ));
    }
    if let Some(of_class) = one_of("class", &selection.lowering) {
        for on_target in &on_targets {
            conditions.push(format!(
                "EXISTS (
                     SELECT 1 FROM lowering l
                     CROSS JOIN target_member m ON m.isa = l.isa AND m.owner = l.targets_id
                     WHERE l.isa = ?1 AND l.owner = g.lowerings_id AND {on_target} AND {of_class})"
            ));
        }
    }
    if let Some(rows) = rows_by_spelling(selection) {
        conditions.push(format!("g.id IN (SELECT c.group_id FROM {rows})"));
    }
    conditions
}

fn one_of(column: &str, words: &[impl std::fmt::Display]) -> Option<String> {
    (!words.is_empty()).then(|| format!("{column} IN ('{}')", words.iter().join("', '")))
}

/// The candidates `c` that may have the spellings asked for, if some are.
fn rows_by_spelling(selection: &Selection) -> Option<String> {
    let spellings = selection.spellings.as_ref()?.iter();
    let hashes = spellings.map(|text| parts_hash(text)).unique().join(",");
    Some(format!(
        "json_each('[{hashes}]') hash CROSS JOIN candidate c ON c.isa = ?1 AND c.parts_hash = hash.value"
    ))
}

/// Spans, in order and apart, that hold every picked candidate.
fn spans<'a>(selection: &Selection, opcodes: impl Iterator<Item = &'a str>) -> Vec<Span> {
    let mut spans = opcodes.flat_map(spans_of_prefix).collect_vec();
    if !selection.prefixes.is_empty() {
        let prefixes = selection.prefixes.iter().map(String::as_str);
        spans = overlaps(&spans, &prefixes.flat_map(spans_of_prefix).collect_vec());
    }
    if !selection.globs.is_empty() {
        let globs = selection.globs.iter().map(String::as_str);
        spans = overlaps(&spans, &globs.map(span_of_glob).collect_vec());
    }
    spans.sort();
    let mut merged: Vec<Span> = Vec::new();
    for (from, to) in spans {
        match merged.last_mut() {
            Some((_, end)) if from <= *end => *end = to.max(end.clone()),
            _ => merged.push((from, to)),
        }
    }
    merged
}

/// The prefix itself, and all that goes on from it with a dot.
fn spans_of_prefix(prefix: &str) -> [Span; 2] {
    [
        (prefix.to_owned(), format!("{prefix}\u{1}")),
        (format!("{prefix}."), format!("{prefix}/")),
    ]
}

fn span_of_glob(glob: &str) -> Span {
    let start = glob.split(['*', '?', '[']).next().unwrap_or_default();
    (start.to_owned(), format!("{start}{}", char::MAX))
}

fn overlaps(spans: &[Span], limits: &[Span]) -> Vec<Span> {
    let mut overlaps = Vec::new();
    for ((from, to), (least, most)) in spans.iter().cartesian_product(limits) {
        let (from, to) = (from.max(least), to.min(most));
        if from < to {
            overlaps.push((from.clone(), to.clone()));
        }
    }
    overlaps
}
