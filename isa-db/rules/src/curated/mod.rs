//! What is decided by reading the manual's prose: the TOML files of `data/curated/`.

mod rules;

pub use rules::{
    Block, ContractRule, DispositionRule, Entry, Erratum, OperandRule, Phrase, Reasoned, Trait,
};

use std::sync::{Arc, LazyLock};

use ptxgen_isa_model::expr::glob;
use ptxgen_isa_model::fragment::FragmentRules;
use ptxgen_isa_model::{CuratedError, Manual, Version, Vocabulary, read_curated_file};
use rules::File;

/// The folder of the files that hold rules about sections.
const FAMILIES: &str = "families/";

#[derive(Debug)]
pub struct Curated {
    pub vocabulary: Vocabulary,
    pub fragments: FragmentRules,
    blocks: Vec<Block>,
    /// Anchor and summary.
    summaries: Vec<(String, String)>,
    /// The review is slow to read, and only expansion needs it.
    review: Option<Box<LazyLock<Review>>>,
}

/// The manuals that the curated rules were written from. [`crate::review`] says what follows from them.
#[derive(Debug)]
pub struct Review {
    /// The manuals, oldest first.
    pub(crate) manuals: Vec<Manual>,
    /// A copy of the rules, so that a match in these manuals hides no rule that is dead in another.
    pub(crate) curated: Arc<Curated>,
}

/// The blocks that speak of one section.
#[derive(Debug, Clone)]
pub struct Curation<'a>(Vec<&'a Block>);

impl<'a> Curation<'a> {
    /// The rules of one kind: `curation.all(|block| &block.errata)`.
    pub fn all<T>(&self, kind: fn(&'a Block) -> &'a Vec<Entry<T>>) -> Vec<&'a Entry<T>> {
        self.0.iter().flat_map(|block| kind(block)).collect()
    }

    /// Whether the section describes notation, so that its Syntax gives no forms.
    pub fn is_notation(&self) -> bool {
        self.0.iter().any(|block| block.notation.is_some())
    }
}

impl Curated {
    /// Takes each file's path and text, and passes over the files that expansion does not read.
    pub fn parse<'a>(
        files: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, CuratedError> {
        let mut files = Vec::from_iter(files);
        files.sort_unstable();
        let (mut vocabulary, mut blocks, mut summaries) = (None, Vec::new(), Vec::new());
        let mut fragments = FragmentRules::default();
        for (name, text) in files {
            if name == FragmentRules::FILE {
                fragments = read_curated_file(name, text)?;
            } else if name == Vocabulary::FILE {
                vocabulary = Some(Vocabulary::parse(text)?);
            }
            let Some(family) = name
                .strip_prefix(FAMILIES)
                .filter(|it| it.ends_with(".toml"))
            else {
                continue;
            };
            let file: File = read_curated_file(name, text)?;
            let anchor = |short: &str| format!("{}{short}", file.prefix);
            summaries.extend(
                file.summaries
                    .into_iter()
                    .map(|(short, summary)| (anchor(&short), summary)),
            );
            blocks.extend(file.block.into_iter().map(|block| Block {
                file: family.to_owned(),
                sections: block.sections.iter().map(|short| anchor(short)).collect(),
                ..block
            }));
        }
        Ok(Self {
            vocabulary: vocabulary.ok_or(CuratedError::NoVocabulary)?,
            fragments,
            blocks,
            summaries,
            review: None,
        })
    }

    /// Keeps the rules to the forms of the reviewed manuals.
    pub fn with_review(self, read: fn() -> Review) -> Self {
        Self {
            review: Some(Box::new(LazyLock::new(read))),
            ..self
        }
    }

    pub(crate) fn review(&self) -> Option<&Review> {
        self.review.as_deref().map(LazyLock::force)
    }

    /// Whether a line of this section gives the same forms in both versions.
    pub(crate) fn treats_alike(&self, anchor: &str, [one, other]: [Version; 2]) -> bool {
        let differs =
            |block: &Block| block.is_for(one) != block.is_for(other) && block.shapes_forms();
        let mut blocks = self.blocks.iter();
        !blocks.any(|block| differs(block) && block.speaks_of(anchor))
    }

    pub fn of(&self, anchor: &str, version: Version) -> Curation<'_> {
        let speaks = |block: &&Block| block.is_for(version) && block.speaks_of(anchor);
        Curation(self.blocks.iter().filter(speaks).collect())
    }

    pub fn summary(&self, anchor: &str) -> Option<&str> {
        let (_, summary) = self
            .summaries
            .iter()
            .find(|(summarised, _)| summarised == anchor)?;
        Some(summary)
    }

    pub(crate) fn add_summaries(&self, manual: &mut Manual) {
        for section in &mut manual.sections {
            section.summary = self.summary(&section.anchor).map(str::to_owned);
        }
    }

    /// The rules that have matched nothing so far, and the section names that `manual` lacks,
    /// among the blocks whose `until` is the one given.
    pub fn dead_rules(&self, manual: &Manual, until: Option<Version>) -> Vec<String> {
        let exists = |pattern: &str| {
            let mut sections = manual.sections.iter();
            sections.any(|section| section.is_documented() && glob(pattern, &section.anchor))
        };
        let mut dead = Vec::new();
        let is_due = |block: &&Block| block.until == until && block.is_for(manual.version);
        for block in self.blocks.iter().filter(is_due) {
            let missing = block
                .sections
                .iter()
                .filter(|pattern| !exists(pattern))
                .map(|pattern| format!("section {pattern}"));
            dead.extend(missing.chain(block.unused()).map(|what| {
                format!(
                    "{}, block of {}: {what}",
                    block.file,
                    block.sections.join(" ")
                )
            }));
        }
        let summaries = self
            .summaries
            .iter()
            .filter(|(anchor, _)| until.is_none() && !exists(anchor));
        dead.extend(summaries.map(|(anchor, _)| format!("summary of {anchor}")));
        dead
    }
}
