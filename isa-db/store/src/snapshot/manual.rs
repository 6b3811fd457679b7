//! The manuals' facts, oldest first, as JSON with a line for each version, target, section, rule and clause.

use serde::{Deserialize, Serialize};

use super::text::{File, LineResult, Snapshot, SnapshotError};
use ptxgen_isa_model::{
    Clause, Manual, Release, Rule, Section, Source, TargetInfo, Targets, Version,
};

const FILE: &str = "manual.jsonl";
/// How the first line of a manual starts.
pub(super) const HEAD: &str = r#"{"manual""#;
/// How the line of a section starts.
const SECTION: &str = r#"{"section""#;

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

pub(super) fn write<'a>(manuals: impl Iterator<Item = &'a Manual>) -> File {
    (FILE, manuals.map(text_of).collect())
}

/// What a manual has dropped is not written, since expansion adds it again.
fn text_of(manual: &Manual) -> String {
    let mut lines = vec![Line::Manual {
        version: manual.version,
        source: manual.source.clone(),
    }];
    lines.extend(manual.releases.iter().cloned().map(Line::Release));
    lines.extend(manual.targets.iter().cloned().map(Line::Target));
    for section in manual.sections.iter().filter(|it| it.is_documented()) {
        lines.push(Line::Section(Section {
            summary: None,
            rules: Vec::new(),
            clauses: Vec::new(),
            ..section.clone()
        }));
        let rules = section.rules.iter().filter(|rule| rule.is_documented());
        lines.extend(rules.cloned().map(Line::Rule));
        lines.extend(section.clauses.iter().cloned().map(Line::Clause));
    }
    let as_json = |line| serde_json::to_string(line).expect("the model has only text keys") + "\n";
    lines.iter().map(as_json).collect()
}

pub(super) fn versions(snapshot: &Snapshot<'_>) -> Result<Vec<Version>, SnapshotError> {
    let mut versions = Vec::new();
    snapshot.each_line(FILE, |line| {
        versions.extend(version_in(line)?);
        Ok(())
    })?;
    Ok(versions)
}

pub(super) fn newest_version(snapshot: &Snapshot<'_>) -> Result<Version, SnapshotError> {
    let newest = versions(snapshot)?.into_iter().max();
    newest.ok_or_else(|| lacking("a version"))
}

/// The version of the manual that starts at this line, if one does.
fn version_in(line: &str) -> LineResult<Option<Version>> {
    if line.starts_with(HEAD)
        && let Line::Manual { version, .. } = serde_json::from_str(line)?
    {
        return Ok(Some(version));
    }
    Ok(None)
}

fn lacking(what: &str) -> SnapshotError {
    SnapshotError {
        file: FILE,
        line: 1,
        why: format!("it lacks {what}"),
    }
}

/// A section that fails `needs_body` is left without its rules and clauses.
pub(super) fn read(
    snapshot: &Snapshot<'_>,
    wanted: Version,
    needs_body: impl Fn(&Section) -> bool,
) -> Result<Manual, SnapshotError> {
    const NO_SECTION: &str = "no section stands above it";
    let (mut head, mut releases, mut targets) = (None, Vec::new(), Vec::new());
    let mut sections: Vec<Section> = Vec::new();
    let (mut current, mut skips_body) = (None, false);
    snapshot.each_line(FILE, |line| {
        current = version_in(line)?.or(current);
        if current != Some(wanted) || (skips_body && !line.starts_with(SECTION)) {
            return Ok(());
        }
        match serde_json::from_str(line)? {
            Line::Manual { version, source } => head = Some((version, source)),
            Line::Release(release) => releases.push(release),
            Line::Target(target) => targets.push(target),
            Line::Section(section) => {
                skips_body = !needs_body(&section);
                sections.push(section);
            }
            Line::Rule(rule) => sections.last_mut().ok_or(NO_SECTION)?.rules.push(rule),
            Line::Clause(clause) => sections.last_mut().ok_or(NO_SECTION)?.clauses.push(clause),
        }
        Ok(())
    })?;
    let (version, source) = head.ok_or_else(|| lacking(&format!("PTX ISA {wanted}")))?;
    Ok(Manual {
        version,
        source,
        releases,
        targets: Targets::new(targets),
        sections,
    })
}
