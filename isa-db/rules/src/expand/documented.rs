//! The floors that a section's notes give a form.

use ptxgen_isa_model::expr::{Candidate, Expr};
use ptxgen_isa_model::{
    Clause, Floor, Floors, Manual, Reach, Requirement, TargetInfo, Version, Vocabulary,
};

/// The floors that `clauses` give `candidate`, which need not be a form: it may be a directive,
/// or carry a selector among its qualifiers.
pub fn documented_floors(
    clauses: &[Clause],
    candidate: &Candidate<'_>,
    manual: &Manual,
    vocabulary: &Vocabulary,
) -> Floors {
    let holds = |expr: Option<&Expr>| {
        expr.is_none_or(|expr| expr.holds(candidate, vocabulary).unwrap_or(false))
    };
    floors_given(
        clauses,
        &conditions(clauses).map(holds).collect::<Vec<_>>(),
        manual,
    )
}

/// Each clause's condition, followed by the exceptions of the targets that it names.
pub(super) fn conditions(clauses: &[Clause]) -> impl Iterator<Item = Option<&Expr>> {
    clauses.iter().flat_map(|clause| {
        let exceptions = reaches(clause)
            .iter()
            .filter(|reach| reach.except.is_some())
            .map(|reach| reach.except.as_ref());
        std::iter::once(clause.when.as_ref()).chain(exceptions)
    })
}

fn reaches(clause: &Clause) -> &[Reach] {
    match &clause.requires {
        Requirement::Targets(reaches) => reaches,
        _ => &[],
    }
}

/// `truths` has an entry for each of [`conditions`].
pub(super) fn floors_given(clauses: &[Clause], truths: &[bool], manual: &Manual) -> Floors {
    let mut truths = truths.iter().copied();
    let mut applying: Vec<(&Requirement, Vec<&Reach>)> = Vec::new();
    for clause in clauses {
        let applies = truths.next() == Some(true);
        let open = reaches(clause)
            .iter()
            .filter(|reach| reach.except.is_none() || truths.next() == Some(false))
            .collect();
        if applies {
            applying.push((&clause.requires, open));
        }
    }
    let floor = |info: &TargetInfo| {
        // A target that was renamed keeps its forms, as ptxas goes on taking the old name.
        let mut limits = applying
            .iter()
            .map(|(requirement, open)| limit(requirement, open, info, manual));
        limits.try_fold(Floor::since(info.since), |floor, limit| {
            floor.intersect(limit?)
        })
    };
    manual
        .targets
        .iter()
        .filter_map(|info| Some((info.target, floor(info)?)))
        .collect()
}

/// The versions that one requirement leaves a target.
fn limit(
    requirement: &Requirement,
    open: &[&Reach],
    info: &TargetInfo,
    manual: &Manual,
) -> Option<Floor> {
    let includes = |base| manual.targets.includes(info.target, base);
    match requirement {
        Requirement::Introduced { version, on } if on.is_empty() || on.contains(&info.target) => {
            Some(Floor::since(*version))
        }
        Requirement::Removed { version, on } if on.is_none_or(includes) => Some(Floor {
            min: info.since,
            max: Some(version_before(*version, manual)?),
        }),
        Requirement::Targets(_) => {
            let reaching = open.iter().filter(|reach| includes(reach.target));
            reaching
                .map(|reach| reach.since.unwrap_or(info.since))
                .min()
                .map(Floor::since)
        }
        _ => Some(Floor::since(info.since)),
    }
}

fn version_before(version: Version, manual: &Manual) -> Option<Version> {
    manual.versions().rfind(|&earlier| earlier < version)
}
