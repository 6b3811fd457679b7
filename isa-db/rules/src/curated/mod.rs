//! What is decided by reading the manual's prose: the TOML files of `data/curated/`.

mod fragments;
mod rules;

pub use fragments::{FragmentError, FragmentRules};
use ptxgen_isa_model::{CuratedError, Vocabulary};
pub use rules::{
    Block, ContractRule, DispositionRule, Entry, Erratum, OperandRule, Phrase, Reasoned, Trait,
};

use std::sync::LazyLock;

use ptxgen_isa_model::cuda::Toolkits;
use ptxgen_isa_model::descriptor::{Descriptors, Tiles};
use ptxgen_isa_model::expr::glob;
use ptxgen_isa_model::gpus::Gpus;
use ptxgen_isa_model::handling::Handling;
use ptxgen_isa_model::timing::TimingRules;
use ptxgen_isa_model::{Manual, Version, read_curated_file};
use rules::File;

use crate::review::{Review, Reviewed};

/// The files that hold no rules about sections.
const READ_ELSEWHERE: [&str; 11] = [
    "checking.toml",
    Descriptors::FILE,
    "directive-usage.toml",
    Gpus::FILE,
    Handling::FILE,
    "names.toml",
    Reviewed::FILE,
    Tiles::FILE,
    TimingRules::FILE,
    Toolkits::FILE,
    "words.toml",
];

#[derive(Debug)]
pub struct Curated {
    pub vocabulary: Vocabulary,
    pub fragments: FragmentRules,
    blocks: Vec<Block>,
    /// Anchor and summary.
    summaries: Vec<(String, String)>,
    /// It is slow to read, and only expansion needs it.
    review: Option<Box<LazyLock<Review>>>,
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
    /// Takes each file's name and text, and passes over those that are not TOML.
    pub fn parse<'a>(
        files: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, CuratedError> {
        let mut files: Vec<_> = files
            .into_iter()
            .filter(|(name, _)| name.ends_with(".toml") && !READ_ELSEWHERE.contains(name))
            .collect();
        files.sort_unstable();
        let (mut vocabulary, mut blocks, mut summaries) = (None, Vec::new(), Vec::new());
        let mut fragments = FragmentRules::default();
        for (name, text) in files {
            if name == FragmentRules::FILE {
                fragments = read_curated_file(name, text)?;
                continue;
            }
            if name == Vocabulary::FILE {
                vocabulary = Some(Vocabulary::parse(text)?);
                continue;
            }
            let file: File = read_curated_file(name, text)?;
            let anchor = |short: &str| format!("{}{short}", file.prefix);
            summaries.extend(
                file.summaries
                    .into_iter()
                    .map(|(short, summary)| (anchor(&short), summary)),
            );
            blocks.extend(file.block.into_iter().map(|block| Block {
                file: name.to_owned(),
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

    /// The same rules, kept to the forms of the reviewed manuals.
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
