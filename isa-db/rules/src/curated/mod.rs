//! What is decided by reading the manual's prose: the TOML files of `data/curated/`.

mod rules;

pub use ptxgen_isa_model::{CuratedError, TypeInfo, Vocabulary};
pub use rules::{
    Block, ContractRule, DispositionRule, Entry, Erratum, OperandRule, Phrase, Reasoned, Trait,
};

use ptxgen_isa_model::expr::glob;
use ptxgen_isa_model::handling::Handling;
use ptxgen_isa_model::{Manual, Version, read_curated_file};
use rules::File;

/// The files that the crates which use them have compiled in.
const COMPILED_IN: [&str; 2] = [Handling::FILE, "names.toml"];

#[derive(Debug)]
pub struct Curated {
    pub vocabulary: Vocabulary,
    blocks: Vec<Block>,
    /// Anchor and summary.
    summaries: Vec<(String, String)>,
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
            .filter(|(name, _)| name.ends_with(".toml") && !COMPILED_IN.contains(name))
            .collect();
        files.sort_unstable();
        let (mut vocabulary, mut blocks, mut summaries) = (None, Vec::new(), Vec::new());
        for (name, text) in files {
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
            blocks,
            summaries,
        })
    }

    pub fn of(&self, anchor: &str, version: Version) -> Curation<'_> {
        let speaks = |block: &&Block| {
            block.until.is_none_or(|until| version <= until)
                && block.sections.iter().any(|pattern| glob(pattern, anchor))
        };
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
            manual
                .sections
                .iter()
                .any(|section| glob(pattern, &section.anchor))
        };
        let mut dead = Vec::new();
        for block in self.blocks.iter().filter(|block| block.until == until) {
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
