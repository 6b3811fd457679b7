//! The answer for a directive or a pragma string.

use std::io::{self, Write};

use ptxgen_isa_model::expr::Candidate;
use ptxgen_isa_model::{Floors, Manual, Section, SectionKind, Vocabulary, describe};
use ptxgen_isa_rules::expand::documented_floors;
use ptxgen_lookup::wording::{DIRECTIVE_USAGES, DirectiveUsage};
use serde_json::{Value, json};

use super::text::field;
use crate::listing::heading;
use crate::output::BOLD;

pub struct Directive<'a> {
    name: &'a str,
    section: Option<&'a Section>,
    /// A newer manual's directive has none.
    usage: Option<&'a DirectiveUsage>,
    floors: Option<Floors>,
    link: String,
}

impl<'a> Directive<'a> {
    /// The one that `text` starts with, as in `.maxntid 256`. Its dot may be left out.
    pub fn find(text: &str, manual: &'a Manual, vocabulary: &Vocabulary) -> Option<Self> {
        let word = text.trim().split([' ', '\t', '(', ';']).next()?;
        let is_named = |name: &str| {
            name.eq_ignore_ascii_case(word) || name.strip_prefix('.') == Some(text.trim())
        };
        let mut sections = manual.sections_of(SectionKind::Directive);
        if let Some(section) =
            sections.find(|it| it.anchor == word || it.names.iter().any(|name| is_named(name)))
        {
            let name = section.names.first()?;
            return Some(Self {
                name,
                section: Some(section),
                usage: DIRECTIVE_USAGES.0.get(name),
                floors: Some(documented_floors(
                    &section.clauses,
                    &Candidate::default(),
                    manual,
                    vocabulary,
                )),
                link: manual.link(section),
            });
        }
        let (name, usage) = DIRECTIVE_USAGES.0.iter().find(|(name, _)| is_named(name))?;
        Some(Self {
            name,
            section: None,
            usage: Some(usage),
            floors: None,
            link: format!("{}#{}", manual.source.url, usage.anchor.as_ref()?),
        })
    }

    pub fn write(&self, out: &mut impl Write, manual: &Manual) -> io::Result<()> {
        match self.section {
            Some(section) => heading(out, section)?,
            None => writeln!(out, "{BOLD}{}{BOLD:#} (declarations)", self.name)?,
        }
        if let Some(usage) = self.usage {
            field(out, "Syntax", [usage.syntax.clone()])?;
            field(out, "Place", [usage.place.in_words().to_owned()])?;
            field(out, "Use", [usage.about.clone()])?;
            field(out, "Example", usage.example.lines().map(str::to_owned))?;
        }
        if let Some(floors) = &self.floors {
            field(out, "Manual says", [describe::floors(floors, manual)])?;
            field(
                out,
                "CUDA",
                Some(describe::cuda(floors, manual)).filter(|it| !it.is_empty()),
            )?;
        }
        field(out, "Link", [self.link.clone()])
    }

    pub fn json(&self) -> Value {
        json!({
            "name": self.name,
            "summary": self.section.and_then(|section| section.summary.as_ref()),
            "usage": self.usage,
            "documented_floors": self.floors.as_ref().map(super::json::least_versions),
            "link": self.link,
        })
    }
}
