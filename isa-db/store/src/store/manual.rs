//! A manual's releases, targets, sections and rules as rows.

use std::collections::BTreeMap;

use ptxgen_isa_model::{
    Clause, Manual, Pattern, Release, Rename, Rule, Section, SectionKind, Slot, Source, Target,
    TargetInfo, Targets, Version,
};

use super::error::StoreError;
use super::row::{Id, Row, columns, row};
use super::session::{Session, Wanted, missing_row};

impl Row for Source {
    const TABLE: &str = "manual";
    const KEY: &[&str] = &[];
}

columns!(Source {
    origin,
    sha256,
    url
});

row! {
    struct ReleaseRow in "isa_release" by (position) { position: usize, version: Version }
}

row! {
    /// The owner is the position of the ISA version that the CUDA release brought.
    struct CudaRow in "cuda_release" by (owner, position) {
        owner: Id,
        position: usize,
        version: Version,
        driver: Option<String>,
        has_toolkit: bool,
    }
}

row! {
    struct TargetRow in "target" by (target) {
        target: Target,
        position: usize,
        family: String,
        since: Version,
        renamed_to: Option<Target>,
        renamed_since: Option<Version>,
    }
}

row! {
    struct BaseRow in "target_base" by (target, base) { target: Target, base: Target }
}

row! {
    struct SectionRow in "section" by (id) {
        id: Id,
        kind: SectionKind,
        anchor: String,
        number: String,
        category: String,
        names: Vec<String>,
        deprecated: bool,
        summary: Option<String>,
        clauses: Vec<Clause>,
    }
}

row! {
    struct RuleRow in "rule" by (owner, position) {
        owner: Id,
        position: usize,
        line: usize,
        syntax: String,
        grid: Vec<Slot>,
        operands: Vec<Pattern>,
    }
}

pub(super) fn versions(session: &mut Session<'_>) -> Result<Vec<Version>, StoreError> {
    let sql = "SELECT json_group_array(isa) FROM manual";
    let mut versions: Vec<Version> = session.json(sql, &[])?;
    versions.sort_unstable();
    Ok(versions)
}

pub(super) fn write(session: &mut Session<'_>, manual: &Manual) -> Result<(), StoreError> {
    session.insert(manual.version, [manual.source.clone()])?;
    write_releases(session, manual)?;
    write_targets(session, manual)?;
    write_sections(session, manual)
}

pub(super) fn read(session: &mut Session<'_>, isa: Version) -> Result<Manual, StoreError> {
    let source = session.select(isa, Wanted::All)?.pop();
    Ok(Manual {
        version: isa,
        source: source.ok_or(StoreError::NoVersion(isa))?,
        releases: read_releases(session, isa)?,
        targets: read_targets(session, isa)?,
        sections: read_sections(session, isa)?,
    })
}

pub(super) fn clear(session: &mut Session<'_>, isa: Version) -> Result<(), StoreError> {
    session.clear::<RuleRow>(isa)?;
    session.clear::<SectionRow>(isa)?;
    session.clear::<BaseRow>(isa)?;
    session.clear::<TargetRow>(isa)?;
    session.clear::<CudaRow>(isa)?;
    session.clear::<ReleaseRow>(isa)?;
    session.clear::<Source>(isa)
}

fn write_releases(session: &mut Session<'_>, manual: &Manual) -> Result<(), StoreError> {
    let (mut release_rows, mut cuda_rows) = (Vec::new(), Vec::new());
    for (owner, release) in manual.releases.iter().enumerate() {
        release_rows.push(ReleaseRow {
            position: owner,
            version: release.version,
        });
        for (position, &version) in release.cuda.iter().enumerate() {
            cuda_rows.push(CudaRow {
                owner,
                position,
                version,
                driver: release.drivers.get(&version).cloned(),
                has_toolkit: !Release::WITHOUT_A_TOOLKIT.contains(&version),
            });
        }
    }
    session.insert(manual.version, release_rows)?;
    session.insert(manual.version, cuda_rows)
}

fn read_releases(session: &mut Session<'_>, isa: Version) -> Result<Vec<Release>, StoreError> {
    let mut releases = Vec::new();
    for ReleaseRow { version, .. } in session.select(isa, Wanted::All)? {
        releases.push(Release {
            version,
            cuda: Vec::new(),
            drivers: BTreeMap::new(),
        });
    }
    for CudaRow {
        owner,
        version,
        driver,
        ..
    } in session.select(isa, Wanted::All)?
    {
        let release = releases.get_mut(owner).ok_or_else(missing_row)?;
        release.cuda.push(version);
        release
            .drivers
            .extend(driver.map(|driver| (version, driver)));
    }
    Ok(releases)
}

fn write_targets(session: &mut Session<'_>, manual: &Manual) -> Result<(), StoreError> {
    let (mut target_rows, mut base_rows) = (Vec::new(), Vec::new());
    for (position, info) in manual.targets.iter().enumerate() {
        let target = info.target;
        target_rows.push(TargetRow {
            target,
            position,
            family: info.family.clone(),
            since: info.since,
            renamed_to: info.renamed.as_ref().map(|rename| rename.to),
            renamed_since: info.renamed.as_ref().map(|rename| rename.since),
        });
        for base in manual.targets.bases(target) {
            base_rows.push(BaseRow { target, base });
        }
    }
    session.insert(manual.version, target_rows)?;
    session.insert(manual.version, base_rows)
}

fn read_targets(session: &mut Session<'_>, isa: Version) -> Result<Targets, StoreError> {
    let mut targets = Vec::new();
    for row in session.select::<TargetRow>(isa, Wanted::All)? {
        let renamed = row.renamed_to.zip(row.renamed_since);
        targets.push(TargetInfo {
            target: row.target,
            family: row.family,
            since: row.since,
            renamed: renamed.map(|(to, since)| Rename { to, since }),
        });
    }
    Ok(Targets::new(targets))
}

fn write_sections(session: &mut Session<'_>, manual: &Manual) -> Result<(), StoreError> {
    let (mut section_rows, mut rule_rows) = (Vec::new(), Vec::new());
    for (id, section) in manual.sections.iter().cloned().enumerate() {
        section_rows.push(SectionRow {
            id,
            kind: section.kind,
            anchor: section.anchor,
            number: section.number,
            category: section.category,
            names: section.names,
            deprecated: section.deprecated,
            summary: section.summary,
            clauses: section.clauses,
        });
        for (position, rule) in section.rules.into_iter().enumerate() {
            rule_rows.push(RuleRow {
                owner: id,
                position,
                line: rule.line,
                syntax: rule.to_string(),
                grid: rule.grid,
                operands: rule.operands,
            });
        }
    }
    session.insert(manual.version, section_rows)?;
    session.insert(manual.version, rule_rows)
}

fn read_sections(session: &mut Session<'_>, isa: Version) -> Result<Vec<Section>, StoreError> {
    let mut sections = Vec::new();
    for row in session.select::<SectionRow>(isa, Wanted::All)? {
        sections.push(Section {
            kind: row.kind,
            anchor: row.anchor,
            number: row.number,
            category: row.category,
            names: row.names,
            deprecated: row.deprecated,
            summary: row.summary,
            rules: Vec::new(),
            clauses: row.clauses,
        });
    }
    for row in session.select::<RuleRow>(isa, Wanted::All)? {
        let section = sections.get_mut(row.owner).ok_or_else(missing_row)?;
        section.rules.push(Rule {
            line: row.line,
            grid: row.grid,
            operands: row.operands,
        });
    }
    Ok(sections)
}
