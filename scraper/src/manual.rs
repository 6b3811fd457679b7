//! Picks the instructions, special registers and directives out of a page, and reads each.

use std::collections::HashSet;

use itertools::Itertools;
use ptxgen_isa_model::{
    Manual, Problem, Section, SectionKind, Source, Targets, Version, public_origin,
};
use ptxgen_isa_rules::Curated;

use crate::notes::{self, Notes};
use crate::page::{self, PageSection};
use crate::{PageError, address, history, registers, syntax};

/// The anchor of the section that holds each kind.
const CHAPTERS: [(&str, SectionKind); 5] = [
    ("instructions", SectionKind::Instruction),
    ("special-registers", SectionKind::SpecialRegister),
    ("directives", SectionKind::Directive),
    ("state-spaces-types-and-variables", SectionKind::Directive),
    ("descriptions-pragma-strings", SectionKind::Directive),
];

/// Reads the text that [`crate::text::decode`] gave. What cannot be read within a section is a
/// problem, and the rest is kept.
pub fn read_manual(
    html: &str,
    version: Version,
    origin: &str,
    curated: &Curated,
) -> Result<(Manual, Vec<Problem>), PageError> {
    let page = page::sections(html);
    let found: Vec<(&PageSection, Section)> = page
        .iter()
        .filter_map(|raw| Some((raw, heading(&page, raw, curated)?)))
        .collect();
    if !found
        .iter()
        .any(|(_, section)| section.kind == SectionKind::Instruction)
    {
        return Err(PageError::Lacks("the instructions"));
    }
    let history = history::history(&page).ok_or(PageError::Lacks("the release history"))?;
    let directive = found
        .iter()
        .find(|(_, section)| section.names == [".target"]);
    let (raw, directive) = directive.ok_or(PageError::Lacks("the `.target` directive"))?;
    let (targets, undated) = history::targets(raw, &history, version);
    let undated = undated
        .iter()
        .map(|target| format!("nothing says which version brought {target}"));
    let mut problems: Vec<Problem> = undated
        .map(|message| Problem::new(directive, "Syntax", 1, message))
        .collect();

    let mut anchors = HashSet::new();
    let mut sections = Vec::new();
    for (raw, section) in found {
        if anchors.insert(&raw.anchor) {
            sections.push(read_section(
                raw,
                section,
                version,
                &targets,
                curated,
                &mut problems,
            ));
        } else {
            problems.push(Problem::new(
                &section,
                "heading",
                1,
                "an earlier section has the same anchor",
            ));
        }
    }
    let facts = sections
        .iter()
        .map(|section| Section {
            summary: None,
            ..section.clone()
        })
        .collect::<Vec<_>>();
    // Stored databases know a page by this hash, so it stays without the drivers.
    let releases = history
        .releases
        .iter()
        .map(|it| serde_json::json!({ "version": it.version, "cuda": it.cuda }));
    let facts = serde_json::json!([Vec::from_iter(releases), targets, facts]).to_string();
    let source = Source {
        origin: public_origin(origin),
        sha256: ptxgen_isa_model::digest(facts),
        url: address::for_links(version),
    };
    Ok((
        Manual {
            version,
            source,
            releases: history.releases,
            targets,
            sections,
        },
        problems,
    ))
}

/// What a section's heading and place say, if it is of one of the three kinds.
fn heading(page: &[PageSection], raw: &PageSection, curated: &Curated) -> Option<Section> {
    let (_, named) = raw.title.split_once(':')?;
    let is_entry = raw.has("Syntax") || (raw.has("PTX ISA Notes") && raw.has("Example"));
    if !is_entry {
        return None;
    }
    let path = std::iter::successors(Some(raw), |section| {
        section.parent.map(|parent| &page[parent])
    });
    let (group, chapter, kind) = path.tuple_windows().find_map(|(group, chapter)| {
        CHAPTERS
            .iter()
            .find(|(anchor, _)| chapter.anchor == *anchor)
            .map(|&(_, kind)| (group, chapter, kind))
    })?;
    let category = if group.anchor == raw.anchor {
        chapter
    } else {
        group
    };
    let named = named.replace("(deprecated)", "");
    let names = named
        .split(['`', ',', '/', ' ', '…', '"'])
        .filter(|name| !name.is_empty());
    Some(Section {
        kind,
        anchor: raw.anchor.clone(),
        number: raw.number.clone(),
        category: category_name(&category.title),
        names: names.map(str::to_owned).collect(),
        deprecated: raw.title.contains("deprecated") || raw.has("Deprecation"),
        summary: curated.summary(&raw.anchor).map(str::to_owned),
        rules: Vec::new(),
        clauses: Vec::new(),
    })
}

fn category_name(title: &str) -> String {
    let words = title
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !["", "Instructions"].contains(word));
    words.map(str::to_ascii_lowercase).join("-")
}

fn read_section(
    raw: &PageSection,
    mut section: Section,
    version: Version,
    targets: &Targets,
    curated: &Curated,
    problems: &mut Vec<Problem>,
) -> Section {
    let curation = curated.of(&section.anchor, version);
    if section.kind != SectionKind::Directive && !curation.is_notation() {
        let text = syntax::mend(
            raw.code_under("Syntax"),
            &curation.all(|block| &block.errata),
        );
        let (rules, unread) = if section.kind == SectionKind::Instruction {
            syntax::parse(&text)
        } else {
            registers::parse(&text)
        };
        if rules.is_empty() && unread.is_empty() {
            problems.push(Problem::new(
                &section,
                "Syntax",
                1,
                "there is no listing to read",
            ));
        }
        problems.extend(
            unread
                .into_iter()
                .map(|unread| Problem::new(&section, "Syntax", unread.line, unread.message)),
        );
        section.rules = rules;
    }
    let notes = Notes {
        ptx_isa: &raw.under("PTX ISA Note"),
        target_isa: &raw.under("Target ISA Note"),
    };
    let (clauses, unread) = notes::read(&section, &notes, targets, &curation, &curated.vocabulary);
    problems.extend(unread);
    Section { clauses, ..section }
}
