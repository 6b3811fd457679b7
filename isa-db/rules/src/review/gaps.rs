//! What a page lacks, beside a known manual of the same version.
//!
//! NVIDIA edits its pages in place, and some built-in manuals come from stand-ins. So a page may
//! move, merge or reword its sections, and change some lines. It may not lose an instruction, a
//! special register, a target, or a large share of anything else.

use itertools::Itertools;
use ptxgen_isa_model::{Manual, Rule, Section, SectionKind};

/// How many of the missing things a message names.
const NAMED: usize = 5;

/// Something that is only counted, and the percentage of it that a page must still have.
struct Tally {
    what: &'static str,
    least_percent: usize,
    count: fn(&Section) -> usize,
}

const TALLIES: [Tally; 3] = [
    Tally {
        what: "Syntax lines",
        least_percent: 90,
        count: |section| documented_rules(section).count(),
    },
    Tally {
        what: "notes on versions and targets",
        least_percent: 80,
        count: |section| section.clauses.len(),
    },
    // The known manual may have some that expansion added from another version.
    Tally {
        what: "directives",
        least_percent: 80,
        count: |section| usize::from(section.kind == SectionKind::Directive),
    },
];

/// A phrase for each kind of thing that `known` has and `page` lacks. `page` is not yet expanded.
pub fn gaps(page: &Manual, known: &Manual) -> Vec<String> {
    let mut gaps = Vec::new();
    for (kind, what) in [
        (SectionKind::Instruction, "instructions"),
        (SectionKind::SpecialRegister, "special registers"),
    ] {
        let sections = || documented(known).filter(|section| section.kind == kind);
        let missing = sections().filter(|section| !has_section(page, known, section));
        let names = missing.map(|section| section.names.join(" ")).collect();
        gaps.extend(phrase(names, sections().count(), what));
    }
    let targets = known.targets.iter().map(|info| info.target);
    let missing = targets.filter(|&target| page.targets.get(target).is_none());
    let names = missing.map(|target| target.to_string()).collect();
    gaps.extend(phrase(names, known.targets.iter().len(), "targets"));

    // A manual's own row of the history may not be there yet.
    let earlier = || known.versions().filter(|&version| version < known.version);
    let missing = earlier().filter(|version| !page.versions().contains(version));
    let names = missing.map(|version| version.to_string()).collect();
    gaps.extend(phrase(names, earlier().count(), "earlier versions"));

    for tally in TALLIES {
        let [has, had] = [page, known].map(|it| documented(it).map(tally.count).sum::<usize>());
        if has * 100 < had * tally.least_percent {
            gaps.push(format!("{} of the {had} {}", had - has, tally.what));
        }
    }
    gaps
}

fn documented(manual: &Manual) -> impl Iterator<Item = &Section> {
    manual.sections.iter().filter(|it| it.is_documented())
}

fn documented_rules(section: &Section) -> impl Iterator<Item = &Rule> {
    section.rules.iter().filter(|rule| rule.is_documented())
}

/// The names in a section's title, and the opcodes of its Syntax.
fn subjects(section: &Section) -> impl Iterator<Item = &str> {
    let names = section.names.iter().map(String::as_str);
    names.chain(documented_rules(section).flat_map(Rule::opcodes))
}

/// Whether `page` has a section of `known`, with its Syntax, under its anchor or another. Several sections may have
/// one subject, such as `add`, so the sections of a subject are counted.
fn has_section(page: &Manual, known: &Manual, section: &Section) -> bool {
    let count = |manual: &Manual, subject: &str| {
        let sections = documented(manual);
        sections
            .filter(|it| subjects(it).contains(&subject))
            .count()
    };
    let has_syntax = |section: &Section| documented_rules(section).next().is_some();
    if let Some(same) = page.section_at(&section.anchor) {
        return has_syntax(same) || !has_syntax(section);
    }
    subjects(section).any(|subject| count(page, subject) >= count(known, subject))
}

fn phrase(missing: Vec<String>, total: usize, what: &str) -> Option<String> {
    if missing.is_empty() {
        return None;
    }
    let named = missing.iter().take(NAMED).join(", ");
    let more = if missing.len() > NAMED { ", …" } else { "" };
    let count = missing.len();
    Some(format!("{count} of the {total} {what} ({named}{more})"))
}
