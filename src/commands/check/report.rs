//! What `check` prints of one file.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use ptxgen_analysis::check::{Code, Finding, Limit, Need, Severity};
use ptxgen_analysis::reader::{Lines, Position};
use ptxgen_isa_db::{Manual, Target, Version, describe};
use serde_json::json;

use crate::output::{BOLD, DIM, ERROR, TextOrJson, WARNING, align, counted, printable};

/// How many places of one finding, and how many causes of one limit, the text shows.
const MOST_SHOWN: usize = 3;
const TARGETS_IN_A_ROW: usize = 4;
const LONGEST_EXCERPT: usize = 200;

pub struct Report<'a> {
    pub path: &'a Path,
    pub lines: Lines<'a>,
    pub manual: &'a Manual,
    pub target: Option<Target>,
    pub version: Option<Version>,
    pub limits: Vec<Limit<'a>>,
    pub findings: Vec<Finding>,
}

/// The report of a file that could not be read.
pub fn failure(path: &Path, message: &str, format: TextOrJson) -> String {
    let diagnostic = json!({
        "severity": Severity::Error,
        "code": Code::Syntax,
        "line": 1,
        "column": 1,
        "message": message,
    });
    let report = json!({
        "file": path.to_string_lossy(),
        "floors": {},
        "unknown": [],
        "diagnostics": [diagnostic],
    });
    if format == TextOrJson::Json {
        format!("{report}\n")
    } else {
        String::new()
    }
}

impl Report<'_> {
    pub fn json(&self) -> String {
        let floors = || {
            self.limits
                .iter()
                .filter_map(|limit| Some((limit.target, limit.floor?)))
        };
        let unknown = self
            .findings
            .iter()
            .filter(|finding| finding.code == Code::Unknown)
            .filter_map(|finding| finding.subject.as_ref());
        let diagnostic = |(offset, finding): (usize, &Finding)| {
            let Position { line, column } = self.lines.position(offset);
            json!({
                "severity": finding.severity,
                "code": finding.code,
                "line": line,
                "column": column,
                "message": finding.message,
                "spelling": finding.subject,
            })
        };
        let cause =
            |need: &&Need<'_>| json!({ "line": self.line_of(need), "spelling": need.subject });
        let limits = self
            .limits
            .iter()
            .map(|limit| (limit.target, limit.causes.iter().map(cause).collect_vec()));
        let first_versions: BTreeMap<_, _> = floors()
            .map(|(target, floor)| (target, floor.min))
            .collect();
        let last_versions: BTreeMap<_, _> = floors()
            .filter_map(|(target, floor)| Some((target, floor.max?)))
            .collect();
        let report = json!({
            "file": self.path.to_string_lossy(),
            "floors": first_versions,
            "unknown": unknown.unique().collect_vec(),
            "diagnostics": self.places(usize::MAX).map(diagnostic).collect_vec(),
            "target": self.target,
            "version": self.version,
            "last_versions": last_versions,
            "limits": limits.collect::<BTreeMap<_, _>>(),
        });
        format!("{report}\n")
    }

    pub fn text(&self) -> String {
        let name = printable(&self.path.to_string_lossy());
        let mut lines = self
            .places(MOST_SHOWN)
            .map(|(offset, finding)| self.diagnostic(&name, offset, finding))
            .collect_vec();
        lines.push(format!(
            "{BOLD}{name}{BOLD:#}: the least .version on each target, and what sets it"
        ));
        lines.extend(
            align(&self.limit_rows())
                .iter()
                .map(|row| format!("  {row}")),
        );
        let count = |severity| {
            self.findings
                .iter()
                .filter(|finding| finding.severity == severity)
                .map(|finding| finding.offsets.len())
                .sum()
        };
        let target = self
            .target
            .map(|target| format!(" for {target}"))
            .unwrap_or_default();
        let version = self
            .version
            .map(|version| format!(" at PTX {version}"))
            .unwrap_or_default();
        let (errors, warnings) = (
            counted(count(Severity::Error), "error"),
            counted(count(Severity::Warning), "warning"),
        );
        lines.push(format!(
            "{name}: {errors} and {warnings}{target}{version}\n"
        ));
        lines.join("\n")
    }

    /// The first `most` places of each finding, in the order of the file.
    fn places(&self, most: usize) -> impl Iterator<Item = (usize, &Finding)> {
        let places = self.findings.iter().flat_map(|finding| {
            finding
                .offsets
                .iter()
                .take(most)
                .map(move |&offset| (offset, finding))
        });
        places.sorted_by_key(|&(offset, finding)| (offset, finding.severity))
    }

    fn line_of(&self, need: &Need<'_>) -> usize {
        self.lines
            .position(need.offsets.first().copied().unwrap_or(0))
            .line
    }

    fn diagnostic(&self, name: &str, offset: usize, finding: &Finding) -> String {
        let Position { line, column } = self.lines.position(offset);
        let (style, severity) = if finding.severity == Severity::Error {
            (ERROR, "error")
        } else {
            (WARNING.bold(), "warning")
        };
        let excerpt = self
            .lines
            .line(line)
            .get(column - 1..)
            .unwrap_or_default()
            .chars()
            .take(LONGEST_EXCERPT);
        let excerpt = printable(&excerpt.collect::<String>().split_whitespace().join(" "));
        let more = finding.offsets.len().saturating_sub(MOST_SHOWN);
        let is_last = more > 0 && finding.offsets[MOST_SHOWN - 1] == offset;
        let more = if is_last {
            format!(" (and in {})", counted(more, "more place"))
        } else {
            String::new()
        };
        let message = printable(&finding.message);
        format!(
            "{name}:{line}:{column}: {style}{severity}:{style:#} {message}{more}\n    {DIM}{excerpt}{DIM:#}"
        )
    }

    fn limit_rows(&self) -> Vec<Vec<String>> {
        let causes = |limit: &Limit<'_>| {
            let causes = limit
                .causes
                .iter()
                .unique_by(|need| &need.subject)
                .collect_vec();
            let shown = causes.iter().take(MOST_SHOWN);
            let mut shown = shown
                .map(|need| format!("line {}: {}", self.line_of(need), printable(&need.subject)))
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
            self.line_of(need),
            printable(&need.subject)
        ))
    }
}
