//! Says what is wrong with a spelling that the table lacks.

use crate::table::Table;

/// No spelling has nearly so many parts, and the search grows with their square.
const MOST_PARTS: usize = 32;

pub fn diagnose(spelling: &str) -> String {
    if spelling.contains(|c: char| c.is_whitespace() || c == ';') {
        return "give the spelling alone, and the operands after it: `ptx!(\"add.s32\", a, b)`"
            .to_owned();
    }
    let parts: Vec<_> = spelling.split('.').collect();
    let Some(table) = Table::of(parts[0]) else {
        let mut names = Table::names(spelling.starts_with('%'));
        names.sort_by_cached_key(|name| distance(name, parts[0]));
        names.truncate(3);
        return format!(
            "`{}` is no opcode that `ptx!` takes; the nearest are `{}`. `ptx_raw!` takes any text",
            parts[0],
            names.join("`, `")
        );
    };
    format!(
        "`{spelling}` is not a form that `ptx!` takes: {}",
        fault(table, &parts[..parts.len().min(MOST_PARTS)])
    )
}

fn fault(table: &Table, parts: &[&str]) -> String {
    let qualifiers = table.qualifiers();
    let unknown = (1..parts.len()).find(|&place| !qualifiers.contains(&parts[place]));
    let suspects: Vec<_> =
        unknown.map_or_else(|| (1..parts.len()).rev().collect(), |place| vec![place]);
    let mut cures: Vec<_> = suspects
        .into_iter()
        .filter_map(|place| cure(table, parts, place, &qualifiers))
        .collect();
    let fits = |qualifier: &&str| {
        (1..=parts.len()).any(|at| table.has(&[&parts[..at], &[qualifier], &parts[at..]].concat()))
    };
    let missing: Vec<_> = qualifiers
        .iter()
        .copied()
        .filter(|_| unknown.is_none())
        .filter(fits)
        .collect();
    if !missing.is_empty() {
        cures.insert(0, format!("a qualifier is missing: add {}", list(&missing)));
    }
    if !cures.is_empty() {
        return cures.join("\nor: ");
    }
    // No single change gives a form, so go by the manual's order.
    let (length, next) = table.longest_start(parts);
    let start = parts[..length].join(".");
    match parts.get(length) {
        Some(wrong) if next.is_empty() => {
            format!("`.{wrong}` cannot follow `{start}`, and nor can any other qualifier")
        }
        Some(wrong) => format!(
            "`.{wrong}` cannot follow `{start}`; what can is {}",
            list(&next)
        ),
        None => format!(
            "qualifiers are missing; `{start}` goes on with {}",
            list(&next)
        ),
    }
}

/// The changes to one qualifier that give a form, if there are any.
fn cure(
    table: &Table,
    parts: &[&str],
    place: usize,
    qualifiers: &[&'static str],
) -> Option<String> {
    let (before, wrong, after) = (&parts[..place], parts[place], &parts[place + 1..]);
    let mut others: Vec<_> = qualifiers
        .iter()
        .copied()
        .filter(|&q| table.has(&[before, &[q], after].concat()))
        .collect();
    others.sort_by_cached_key(|other| distance(other, wrong));
    let cure = match (others.is_empty(), table.has(&[before, after].concat())) {
        (true, false) => return None,
        (true, true) => "leave it out".to_owned(),
        (false, false) => format!("in its place put {}", list(&others)),
        (false, true) => format!("leave it out, or in its place put {}", list(&others)),
    };
    Some(format!("`.{wrong}` does not fit; {cure}"))
}

fn list(qualifiers: &[&str]) -> String {
    let one_of = if qualifiers.len() > 1 { "one of " } else { "" };
    format!("{one_of}`.{}`", qualifiers.join("`, `."))
}

/// The number of letters to add, drop or change, whatever their case.
fn distance(a: &str, b: &str) -> usize {
    let mut row: Vec<_> = (0..=b.len()).collect();
    for x in a.bytes() {
        let mut diagonal = row[0];
        row[0] += 1;
        for (column, y) in b.bytes().enumerate() {
            let changed = diagonal + usize::from(!x.eq_ignore_ascii_case(&y));
            diagonal = row[column + 1];
            row[column + 1] = changed.min(diagonal + 1).min(row[column] + 1);
        }
    }
    row[b.len()]
}
