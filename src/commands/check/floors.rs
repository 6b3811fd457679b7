//! Where a module can run, as a table and as JSON.

use std::collections::BTreeMap;

use itertools::Itertools;
use ptxgen::words::printable;
use ptxgen_check::check::{Limit, Need};
use ptxgen_check::reader::Lines;
use ptxgen_isa_model::{Floor, Manual, Target, describe};
use serde_json::{Value, json};

use crate::output::align;

/// How many causes of one limit the table shows.
const MOST_SHOWN: usize = 3;
const TARGETS_IN_A_ROW: usize = 4;

#[derive(Debug, Default)]
pub struct Floors {
    pub floors: BTreeMap<Target, Floor>,
    /// For each target, the line and the spelling of what sets its floor or keeps it out.
    pub causes: BTreeMap<Target, Vec<Value>>,
    pub table: Vec<String>,
}

struct Table<'a> {
    limits: &'a [Limit<'a>],
    lines: &'a Lines<'a>,
    manual: &'a Manual,
}

impl Floors {
    pub fn with_table(limits: &[Limit<'_>], lines: &Lines<'_>, manual: &Manual) -> Self {
        Self {
            table: align(
                &Table {
                    limits,
                    lines,
                    manual,
                }
                .limit_rows(),
            ),
            ..Self::default()
        }
    }

    pub fn with_causes(limits: &[Limit<'_>], lines: &Lines<'_>) -> Self {
        let cause =
            |need: &&Need<'_>| json!({ "line": line_of(need, lines), "spelling": need.subject });
        let causes = |limit: &Limit<'_>| (limit.target, limit.causes.iter().map(cause).collect());
        Self {
            floors: limits
                .iter()
                .filter_map(|limit| Some((limit.target, limit.floor?)))
                .collect(),
            causes: limits.iter().map(causes).collect(),
            table: Vec::new(),
        }
    }
}

fn line_of(need: &Need<'_>, lines: &Lines<'_>) -> usize {
    lines
        .position(need.offsets.first().copied().unwrap_or(0))
        .line
}

impl Table<'_> {
    fn limit_rows(&self) -> Vec<Vec<String>> {
        let causes = |limit: &Limit<'_>| {
            let causes = limit
                .causes
                .iter()
                .unique_by(|need| &need.subject)
                .collect_vec();
            let shown = causes.iter().take(MOST_SHOWN);
            let mut shown = shown
                .map(|need| {
                    format!(
                        "line {}: {}",
                        line_of(need, self.lines),
                        printable(&need.subject)
                    )
                })
                .collect_vec();
            if causes.len() > MOST_SHOWN {
                shown.push(format!("and {} more", causes.len() - MOST_SHOWN));
            }
            shown
        };
        // Of what a target lacks, one line is enough, and lets many targets share a row.
        let key = |limit: &&Limit<'_>| match limit.floor {
            Some(_) => (true, causes(limit)),
            None => (false, self.rarest(limit).into_iter().collect()),
        };
        let groups = self.limits.iter().into_group_map_by(key).into_iter();
        let mut rows = Vec::new();
        for ((runs, mut causes), limits) in
            groups.sorted_by_key(|((runs, _), limits)| (!runs, limits[0].target))
        {
            if runs {
                let cell = |limit: &&Limit<'_>| {
                    limit.floor.map(|floor| format!("{} {floor}", limit.target))
                };
                let targets = limits
                    .chunks(TARGETS_IN_A_ROW)
                    .map(|row| row.iter().filter_map(cell).join(", "));
                if causes.is_empty() {
                    causes.push("the target's own first version".to_owned());
                }
                for row in targets.zip_longest(causes) {
                    let (targets, cause) = row.or_default();
                    rows.push(vec![targets, cause]);
                }
            } else {
                let targets =
                    describe::targets(limits.iter().map(|limit| limit.target), self.manual);
                if causes.is_empty() {
                    causes.push("the errors above".to_owned());
                }
                rows.push(vec![format!("not on {targets}: {}", causes.concat())]);
            }
        }
        rows
    }

    /// The cause that the fewest targets have.
    fn rarest(&self, limit: &Limit<'_>) -> Option<String> {
        let need = limit
            .causes
            .iter()
            .min_by_key(|need| need.floors.iter().count())?;
        Some(format!(
            "line {}: {}",
            line_of(need, self.lines),
            printable(&need.subject)
        ))
    }
}
