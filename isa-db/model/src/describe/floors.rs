//! The shortest true account of a form's floors.
//!
//! A phrase gives one floor for a run of targets. It is understood that no target has a form before
//! the version that brought that target.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use itertools::Itertools;

use crate::{Flavor, Floor, Floors, Manual, Target, Targets, Version};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Extent {
    Alone,
    /// Up to and including this target.
    Through(Target),
    Later,
    LaterInFamily,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Phrase {
    floor: Floor,
    first: Target,
    extent: Extent,
}

const NO_TARGET: &str = "no target";

/// The floors in words, such as `sm_90 and later from PTX 7.8; sm_89 from 8.1`.
pub fn floors(floors: &Floors, manual: &Manual) -> String {
    let phrases = phrases(floors, &manual.targets);
    let mut clauses =
        phrases
            .chunk_by(|a, b| a.floor == b.floor)
            .enumerate()
            .map(|(index, same)| {
                let Floor { min, max } = same[0].floor;
                let last = max.map(|max| format!(" to {max}")).unwrap_or_default();
                format!(
                    "{} from {}{min}{last}",
                    list(same),
                    if index == 0 { "PTX " } else { "" }
                )
            });
    if floors.is_empty() {
        NO_TARGET.to_owned()
    } else {
        clauses.join("; ")
    }
}

/// What [`floors`] says, as an identifier: `sm90_ptx78_sm89only_ptx81`.
pub fn floors_identifier(floors: &Floors, manual: &Manual) -> String {
    let digits = |version: Version| format!("{}{}", version.major, version.minor);
    let mut words = Vec::new();
    for same in phrases(floors, &manual.targets).chunk_by(|a, b| a.floor == b.floor) {
        for Phrase { first, extent, .. } in same {
            let extent = match extent {
                Extent::Through(last) => format!("to{}", last.short()),
                Extent::Alone if first.flavor != Flavor::Arch => "only".to_owned(),
                Extent::Alone | Extent::Later | Extent::LaterInFamily => String::new(),
            };
            words.push(format!("sm{}{extent}", first.short()));
        }
        let Floor { min, max } = same[0].floor;
        let last = max.map(|max| format!("to{}", digits(max)));
        words.push(format!("ptx{}{}", digits(min), last.unwrap_or_default()));
    }
    if words.is_empty() {
        return "no_target".to_owned();
    }
    words.join("_")
}

/// The CUDA release of each version that [`floors`] names: `11.8 for PTX 7.8; 12.1 for 8.1`.
pub fn cuda(floors: &Floors, manual: &Manual) -> String {
    let versions = phrases(floors, &manual.targets)
        .into_iter()
        .map(|phrase| phrase.floor.min)
        .dedup();
    let releases = versions
        .filter_map(|version| Some((manual.first_cuda(version)?, version)))
        .enumerate();
    releases
        .map(|(n, (cuda, version))| {
            format!("{cuda} for {}{version}", if n == 0 { "PTX " } else { "" })
        })
        .join("; ")
}

/// Some targets with no versions: `sm_90a, sm_100f and later in its family`.
pub fn targets(targets: impl IntoIterator<Item = Target>, manual: &Manual) -> String {
    let same = Floor::since(manual.version);
    let phrases = phrases(
        &targets.into_iter().map(|target| (target, same)).collect(),
        &manual.targets,
    );
    if phrases.is_empty() {
        NO_TARGET.to_owned()
    } else {
        list(&phrases)
    }
}

fn list(phrases: &[Phrase]) -> String {
    let (families, others): (Vec<&Phrase>, Vec<_>) = phrases
        .iter()
        .partition(|phrase| phrase.extent == Extent::LaterInFamily);
    let mut items = others
        .iter()
        .map(|Phrase { first, extent, .. }| match extent {
            Extent::Through(last) => format!("{first} to {last}"),
            Extent::Later => format!("{first} and later"),
            _ => first.to_string(),
        })
        .collect_vec();
    items.extend(
        families
            .iter()
            .map(|phrase| format!("{} and later in its family", phrase.first)),
    );
    items.join(", ")
}

/// Takes the phrase that explains the most targets, until all are explained.
fn phrases(floors: &Floors, targets: &Targets) -> Vec<Phrase> {
    let wide = floors
        .iter()
        .filter_map(|(first, floor)| widest(first, floor, floors, targets))
        .collect_vec();
    let mut left: BTreeSet<Target> = floors.iter().map(|(target, _)| target).collect();
    let mut phrases = Vec::new();
    loop {
        let gain = |explained: &[Target]| {
            explained
                .iter()
                .filter(|target| left.contains(target))
                .count()
        };
        let best = wide
            .iter()
            .max_by_key(|(phrase, explained)| (gain(explained), Reverse(phrase.first)));
        let Some((phrase, explained)) = best.filter(|(_, explained)| gain(explained) > 1) else {
            break;
        };
        left.retain(|target| !explained.contains(target));
        phrases.push(*phrase);
    }
    let alone = floors.iter().filter(|(target, _)| left.contains(target));
    phrases.extend(alone.map(|(first, floor)| Phrase {
        floor,
        first,
        extent: Extent::Alone,
    }));
    phrases.sort_unstable();
    phrases
}

/// The widest true phrase that starts at `first`, and the targets whose floors it gives exactly.
fn widest(
    first: Target,
    floor: Floor,
    floors: &Floors,
    targets: &Targets,
) -> Option<(Phrase, Vec<Target>)> {
    // A family's old and new names are told apart, since a reader knows a family by its name.
    let is_old = |target| targets.current_name(target) != target;
    let follows = |target: Target| match first.flavor {
        Flavor::Plain => target >= first,
        _ => target >= first && targets.includes(target, first) && is_old(target) == is_old(first),
    };
    let claims = targets
        .iter()
        .filter(|info| follows(info.target))
        .map(|info| (info.target, floor.min.max(info.since)));
    let claims = claims.collect_vec();
    let holds = |&&(target, min): &&_| {
        floors
            .get(target)
            .is_some_and(|actual| actual.min <= min && actual.max == floor.max)
    };
    let run = claims.iter().take_while(holds).collect_vec();
    let extent = match first.flavor {
        Flavor::Plain if run.len() == claims.len() => Extent::Later,
        Flavor::Plain => Extent::Through(run.last()?.0),
        Flavor::Family if run.len() == claims.len() => Extent::LaterInFamily,
        _ => return None,
    };
    let exact = run
        .iter()
        .filter(|&&&(target, min)| floors.get(target).is_some_and(|actual| actual.min == min));
    Some((
        Phrase {
            floor,
            first,
            extent,
        },
        exact.map(|&&(target, _)| target).collect(),
    ))
}
