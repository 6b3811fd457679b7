//! A manual's releases, targets, sections and rules as rows.

use serde::{Deserialize, Serialize};

use super::StoreError;
use super::schema::{CUDA, MANUAL, RELEASE, RULE, SECTION, TARGET, TARGET_BASE};
use super::session::{Id, Session, missing_row};
use ptxgen_isa_model::{
    Clause, Manual, Pattern, Release, Rename, Rule, Section, SectionKind, Slot, Target, TargetInfo,
    Targets, Version,
};

/// An ISA version, or a CUDA release and the ISA version that owns it.
#[derive(Serialize, Deserialize)]
struct VersionRow {
    #[serde(default)]
    owner: Id,
    position: usize,
    version: Version,
}

#[derive(Serialize, Deserialize)]
struct TargetRow {
    target: Target,
    position: usize,
    family: String,
    since: Version,
    renamed_to: Option<Target>,
    renamed_since: Option<Version>,
}

#[derive(Serialize)]
struct BaseRow {
    target: Target,
    base: Target,
}

#[derive(Serialize, Deserialize)]
struct SectionRow {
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

#[derive(Serialize, Deserialize)]
struct RuleRow {
    owner: Id,
    position: usize,
    line: usize,
    syntax: String,
    grid: Vec<Slot>,
    operands: Vec<Pattern>,
}

pub(super) fn versions(session: &mut Session<'_>) -> Result<Vec<Version>, StoreError> {
    let mut versions: Vec<Version> =
        session.json("SELECT json_group_array(isa) FROM manual", &[])?;
    versions.sort_unstable();
    Ok(versions)
}

pub(super) fn write(session: &mut Session<'_>, manual: &Manual) -> Result<(), StoreError> {
    let Manual {
        version: isa,
        ref source,
        ref releases,
        ref targets,
        ref sections,
    } = *manual;
    session.insert(&MANUAL, isa, [source])?;

    let row = |owner| {
        move |(position, version)| VersionRow {
            owner,
            position,
            version,
        }
    };
    session.insert(&RELEASE, isa, manual.versions().enumerate().map(row(0)))?;
    let cuda = releases
        .iter()
        .enumerate()
        .flat_map(|(id, own)| own.cuda.iter().copied().enumerate().map(row(id)));
    session.insert(&CUDA, isa, cuda)?;

    let target_row = |(
        position,
        TargetInfo {
            target,
            family,
            since,
            renamed,
        },
    )| {
        let (renamed_to, renamed_since) = renamed.map(|Rename { to, since }| (to, since)).unzip();
        TargetRow {
            target,
            position,
            family,
            since,
            renamed_to,
            renamed_since,
        }
    };
    session.insert(
        &TARGET,
        isa,
        targets.iter().cloned().enumerate().map(target_row),
    )?;
    let bases = |&TargetInfo { target, .. }| {
        targets
            .bases(target)
            .into_iter()
            .map(move |base| BaseRow { target, base })
    };
    session.insert(&TARGET_BASE, isa, targets.iter().flat_map(bases))?;

    let (mut section_rows, mut rule_rows) = (Vec::new(), Vec::new());
    for (id, section) in sections.iter().cloned().enumerate() {
        let Section {
            kind,
            anchor,
            number,
            category,
            names,
            deprecated,
            summary,
            rules,
            clauses,
        } = section;
        section_rows.push(SectionRow {
            id,
            kind,
            anchor,
            number,
            category,
            names,
            deprecated,
            summary,
            clauses,
        });
        for (position, rule) in rules.into_iter().enumerate() {
            let (
                syntax,
                Rule {
                    line,
                    grid,
                    operands,
                },
            ) = (rule.to_string(), rule);
            rule_rows.push(RuleRow {
                owner: id,
                position,
                line,
                syntax,
                grid,
                operands,
            });
        }
    }
    session.insert(&SECTION, isa, section_rows)?;
    session.insert(&RULE, isa, rule_rows)
}

pub(super) fn read(session: &mut Session<'_>, isa: Version) -> Result<Manual, StoreError> {
    let source = session
        .select(&MANUAL, isa, None)?
        .pop()
        .ok_or(StoreError::NoVersion(isa))?;

    let release = |VersionRow { version, .. }| Release {
        version,
        cuda: Vec::new(),
    };
    let mut releases: Vec<_> = session
        .select(&RELEASE, isa, None)?
        .into_iter()
        .map(release)
        .collect();
    for VersionRow { owner, version, .. } in session.select(&CUDA, isa, None)? {
        releases
            .get_mut(owner)
            .ok_or_else(missing_row)?
            .cuda
            .push(version);
    }

    let target = |TargetRow {
                      target,
                      family,
                      since,
                      renamed_to,
                      renamed_since,
                      ..
                  }| {
        let renamed = renamed_to
            .zip(renamed_since)
            .map(|(to, since)| Rename { to, since });
        TargetInfo {
            target,
            family,
            since,
            renamed,
        }
    };
    let targets = Targets::new(
        session
            .select(&TARGET, isa, None)?
            .into_iter()
            .map(target)
            .collect(),
    );

    let section = |SectionRow {
                       kind,
                       anchor,
                       number,
                       category,
                       names,
                       deprecated,
                       summary,
                       clauses,
                       ..
                   }| Section {
        kind,
        anchor,
        number,
        category,
        names,
        deprecated,
        summary,
        rules: Vec::new(),
        clauses,
    };
    let mut sections: Vec<_> = session
        .select(&SECTION, isa, None)?
        .into_iter()
        .map(section)
        .collect();
    for RuleRow {
        owner,
        line,
        grid,
        operands,
        ..
    } in session.select(&RULE, isa, None)?
    {
        sections
            .get_mut(owner)
            .ok_or_else(missing_row)?
            .rules
            .push(Rule {
                line,
                grid,
                operands,
            });
    }
    Ok(Manual {
        version: isa,
        source,
        releases,
        targets,
        sections,
    })
}
