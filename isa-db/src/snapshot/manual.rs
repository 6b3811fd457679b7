//! The manual's facts, as JSON with a line for each version, target, section, rule and clause.

use serde::{Deserialize, Serialize};

use super::text::{File, Snapshot, SnapshotError};
use ptxgen_isa_model::{
    Clause, Manual, Release, Rule, Section, Source, TargetInfo, Targets, Version,
};

const FILE: &str = "manual.jsonl";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    Manual {
        version: Version,
        source: Source,
    },
    Release(Release),
    Target(TargetInfo),
    Section(Section),
    /// Of the section above, like a clause.
    Rule(Rule),
    Clause(Clause),
}

pub(super) fn write(manual: &Manual) -> File {
    let mut lines = vec![Line::Manual {
        version: manual.version,
        source: manual.source.clone(),
    }];
    lines.extend(manual.releases.iter().cloned().map(Line::Release));
    lines.extend(manual.targets.iter().cloned().map(Line::Target));
    for section in &manual.sections {
        lines.push(Line::Section(Section {
            summary: None,
            rules: Vec::new(),
            clauses: Vec::new(),
            ..section.clone()
        }));
        lines.extend(section.rules.iter().cloned().map(Line::Rule));
        lines.extend(section.clauses.iter().cloned().map(Line::Clause));
    }
    let as_json = |line| serde_json::to_string(line).expect("the model has only text keys") + "\n";
    (FILE, lines.iter().map(as_json).collect())
}

pub(super) fn read(snapshot: &Snapshot<'_>) -> Result<Manual, SnapshotError> {
    const NO_SECTION: &str = "no section stands above it";
    let (mut head, mut releases, mut targets) = (None, Vec::new(), Vec::new());
    let mut sections: Vec<Section> = Vec::new();
    snapshot.each_line(FILE, |line| {
        match serde_json::from_str(line)? {
            Line::Manual { version, source } => head = Some((version, source)),
            Line::Release(release) => releases.push(release),
            Line::Target(target) => targets.push(target),
            Line::Section(section) => sections.push(section),
            Line::Rule(rule) => sections.last_mut().ok_or(NO_SECTION)?.rules.push(rule),
            Line::Clause(clause) => sections.last_mut().ok_or(NO_SECTION)?.clauses.push(clause),
        }
        Ok(())
    })?;
    let (version, source) = head.ok_or_else(|| SnapshotError {
        file: FILE,
        line: 1,
        why: "it names no version".to_owned(),
    })?;
    Ok(Manual {
        version,
        source,
        releases,
        targets: Targets::new(targets),
        sections,
    })
}
