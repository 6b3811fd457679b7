//! A line for each operand's role and for each qualifier's effect.

mod audit;
mod block;
mod template;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use ptxgen_isa_model::expr::{Candidate, glob};
use ptxgen_isa_model::{Form, Vocabulary};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

use crate::read_file;
use block::{Block, Rank, is_in_class};

pub static MEANINGS: LazyLock<Meanings> = LazyLock::new(|| Meanings::new(read_file(GENERAL)));

const GENERAL: &str = "general";

/// The curated lines. A section's file is read when the first of its forms is asked about.
#[derive(Debug)]
pub struct Meanings {
    general: Vec<Block>,
    families: Vec<Family>,
}

#[derive(Debug)]
struct Family {
    name: String,
    /// Patterns for the anchors of its sections.
    sections: Vec<String>,
    file: OnceLock<File>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    /// Only the general file has this.
    #[serde(default)]
    files: BTreeMap<String, Vec<String>>,
    block: Vec<Block>,
}

/// What is said of one form, in the order of its statement. An operand or a qualifier with no line is left out.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Lines<'a> {
    pub roles: Vec<Role<'a>>,
    pub effects: Vec<Effect<'a>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Role<'a> {
    pub operand: &'a str,
    pub role: Cow<'a, str>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Effect<'a> {
    /// The qualifier, with its dot.
    pub qualifier: &'a str,
    /// What the qualifier applies to, if the spelling has several of its kind.
    pub place: Option<Place<'a>>,
    pub effect: Cow<'a, str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place<'a> {
    /// The qualifier is the type of these operands.
    TypeOf(&'a str),
    Sentence(&'a str),
}

/// The blocks that speak of one form, the narrowest first.
struct Speakers<'a> {
    candidate: Candidate<'a>,
    blocks: Vec<(Rank, &'a Block)>,
}

impl Meanings {
    fn new(general: File) -> Self {
        let family = |(name, sections)| Family {
            name,
            sections,
            file: OnceLock::new(),
        };
        Self {
            general: general.block,
            families: general.files.into_iter().map(family).collect(),
        }
    }

    /// The lines of a form, whose section has this anchor. They were written for the reviewed forms, so others get none.
    pub fn of<'a>(&'a self, form: &'a Form, anchor: &str) -> Lines<'a> {
        if !form.contract.reviewed {
            return Lines::default();
        }
        let speakers = self.speakers(form.spelling.as_str(), Candidate::of(form), anchor);
        let operands = form.signature.operands.iter();
        let qualifiers = form.spelling.qualifiers().enumerate();
        Lines {
            roles: operands.filter_map(|it| speakers.role(&it.name)).collect(),
            effects: qualifiers
                .filter_map(|(index, qualifier)| speakers.effect(index, qualifier))
                .collect(),
        }
    }

    /// The effect in a spelling of one of its qualifiers, which is given with its dot.
    pub fn effect_of(&self, qualifier: &str, spelling: &str, anchor: &str) -> Option<String> {
        let speakers = self.speakers(spelling, Candidate::spelled(spelling), anchor);
        let name = qualifier.strip_prefix('.')?;
        let (_, line) = speakers.blocks().find_map(|it| it.qualifiers.get(name))?;
        line.fill(&speakers.candidate).map(Cow::into_owned)
    }

    fn families_of(&self, anchor: &str) -> impl Iterator<Item = &Family> {
        let has_it = move |family: &&Family| family.sections.iter().any(|it| glob(it, anchor));
        self.families.iter().filter(has_it)
    }

    fn speakers<'a>(
        &'a self,
        spelling: &str,
        candidate: Candidate<'a>,
        anchor: &str,
    ) -> Speakers<'a> {
        let general = self.general.iter().map(|block| (block, false));
        let particular = self.families_of(anchor).flat_map(Family::blocks);
        let mut blocks = Vec::new();
        for (block, is_for_the_section) in general.chain(particular.map(|block| (block, true))) {
            if let Some(rank) = block.rank(spelling, &candidate, is_for_the_section) {
                blocks.push((rank, block));
            }
        }
        blocks.sort_by_key(|&(rank, _)| Reverse(rank));
        Speakers { candidate, blocks }
    }
}

impl Family {
    fn blocks(&self) -> &[Block] {
        &self.file.get_or_init(|| read_file(&self.name)).block
    }
}

impl<'a> Speakers<'a> {
    fn blocks(&self) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().map(|&(_, block)| block)
    }

    fn role(&self, operand: &'a str) -> Option<Role<'a>> {
        let (_, line) = self.blocks().find_map(|it| it.operands.get(operand))?;
        let role = line.fill(&self.candidate)?;
        Some(Role { operand, role })
    }

    /// The effect of the qualifier at `index`.
    fn effect(&self, index: usize, qualifier: &'a str) -> Option<Effect<'a>> {
        let name = self.candidate.qualifiers[index].1;
        let (_, line) = self.blocks().find_map(|it| it.qualifiers.get(name))?;
        Some(Effect {
            qualifier,
            place: self
                .blocks()
                .find_map(|it| self.place(index, it))
                .map(|(_, it)| it),
            effect: line.fill(&self.candidate)?,
        })
    }

    /// What a block says of the place of the qualifier at `index`, after the key that says it.
    fn place(&self, index: usize, block: &'a Block) -> Option<(&'a str, Place<'a>)> {
        if !block.types.is_empty()
            && let Some(number) = self.number_among(index, |it| Vocabulary::built_in().is_type(it))
        {
            return Some(("types", Place::TypeOf(block.types.get(number)?)));
        }
        block.places.iter().find_map(|(class, sentences)| {
            let number = self.number_among(index, |it| is_in_class(class, it))?;
            Some((class.as_str(), Place::Sentence(sentences.get(number)?)))
        })
    }

    /// Which member of a class the qualifier at `index` is, if it is one and the spelling has several.
    fn number_among(&self, index: usize, is_member: impl Fn(&str) -> bool) -> Option<usize> {
        let qualifiers = &self.candidate.qualifiers;
        let count = |some: &[(&str, &str)]| some.iter().filter(|it| is_member(it.1)).count();
        let is_one_of_several = is_member(qualifiers[index].1) && count(qualifiers) > 1;
        is_one_of_several.then(|| count(&qualifiers[..index]))
    }
}

impl Effect<'_> {
    /// The effect, after what it applies to.
    pub fn line(&self) -> String {
        match self.place {
            None => self.effect.to_string(),
            Some(Place::TypeOf(operands)) => format!("The type of {operands}. {}", self.effect),
            Some(Place::Sentence(sentence)) => format!("{sentence} {}", self.effect),
        }
    }
}

impl Serialize for Effect<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Effect", 2)?;
        fields.serialize_field("qualifier", self.qualifier)?;
        fields.serialize_field("effect", &self.line())?;
        fields.end()
    }
}
