//! A directive or a pragma string.

use ptxgen_isa_model::expr::Candidate;
use ptxgen_isa_model::{Floors, Manual, Section, SectionKind, Vocabulary};
use ptxgen_isa_rules::expand::documented_floors;
use ptxgen_lookup::wording::{DIRECTIVE_USAGES, DirectiveUsage};
use serde::{Serialize, Serializer};

#[derive(Debug, Serialize)]
pub struct Directive {
    pub name: String,
    pub summary: Option<String>,
    /// A newer manual's directive has no curated usage.
    pub usage: Option<&'static DirectiveUsage>,
    #[serde(serialize_with = "least_versions")]
    pub documented_floors: Option<Floors>,
    pub link: String,
    /// A directive that only declares, such as `.reg`, has no section.
    #[serde(skip)]
    pub section: Option<Section>,
}

fn least_versions<S: Serializer>(floors: &Option<Floors>, to: S) -> Result<S::Ok, S::Error> {
    floors.as_ref().map(Floors::least_versions).serialize(to)
}

impl Directive {
    /// The directive that `text` starts with, as in `.maxntid 256`. Its dot may be left out.
    pub(super) fn find(text: &str, manual: &Manual, vocabulary: &Vocabulary) -> Option<Self> {
        let word = text.trim().split([' ', '\t', '(', ';']).next()?;
        let is_named = |name: &str| {
            name.eq_ignore_ascii_case(word) || name.strip_prefix('.') == Some(text.trim())
        };
        let mut sections = manual.sections_of(SectionKind::Directive);
        if let Some(section) =
            sections.find(|it| it.anchor == word || it.names.iter().any(|name| is_named(name)))
        {
            let name = section.names.first()?;
            let floors =
                documented_floors(&section.clauses, &Candidate::default(), manual, vocabulary);
            return Some(Self {
                name: name.clone(),
                summary: section.summary.clone(),
                usage: DIRECTIVE_USAGES.0.get(name),
                documented_floors: Some(floors),
                link: manual.link(section),
                section: Some(section.clone()),
            });
        }
        let (name, usage) = DIRECTIVE_USAGES.0.iter().find(|(name, _)| is_named(name))?;
        Some(Self {
            name: name.clone(),
            summary: None,
            usage: Some(usage),
            documented_floors: None,
            link: format!("{}#{}", manual.source.url, usage.anchor.as_ref()?),
            section: None,
        })
    }
}
