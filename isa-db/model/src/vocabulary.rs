use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use ptxgen_binding::order;
use ptxgen_binding::space::Space;
use ptxgen_syntax::SpellingRef;
use serde::{Deserialize, Serialize};

use crate::expr::{EvalError, glob};

#[derive(Debug, thiserror::Error)]
pub enum CuratedError {
    #[error("curated file {file}: {source}")]
    Toml {
        file: String,
        source: Box<toml::de::Error>,
    },
    #[error("the curated rules lack {}", Vocabulary::FILE)]
    NoVocabulary,
}

/// Parses one TOML file of `data/curated/`.
pub fn read_curated_file<T: serde::de::DeserializeOwned>(
    file: &str,
    text: &str,
) -> Result<T, CuratedError> {
    toml::from_str(text).map_err(|source| CuratedError::Toml {
        file: file.to_owned(),
        source: source.into(),
    })
}

/// Parses a file of `data/curated/` that is built into the program. The tests read each one.
pub fn built_in_file<T: serde::de::DeserializeOwned>(file: &str) -> T {
    read_curated_file(file, ptxgen_data::curated(file)).expect("a built-in file is valid")
}

/// What qualifiers mean wherever they stand. All names are without their dot.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vocabulary {
    /// The starts of spellings that ptxas reads as one name, so that no qualifier can move into them.
    pub mnemonics: Vec<String>,
    /// Besides types and state spaces, the classes of qualifiers whose order among themselves matters.
    pub ordered: Vec<Vec<String>>,
    /// Qualifiers that say what an instruction computes, and not how it rounds, orders or caches.
    pub operations: Vec<String>,
    #[serde(with = "crate::space_names::by_qualifier")]
    pub spaces: BTreeMap<String, Space>,
    pub types: BTreeMap<String, TypeInfo>,
    #[serde(default)]
    pub floats: BTreeMap<String, FloatFormat>,
}

/// Which bits of a floating-point type stand for numbers.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FloatFormat {
    /// The mask of the bits below the sign.
    pub magnitude: u32,
    /// The greatest magnitude that is no NaN.
    pub greatest: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TypeInfo {
    /// The size of a value.
    pub bits: u16,
    /// Whether PTX can write a constant of it.
    #[serde(default)]
    pub constants: bool,
    /// The type of a register in a matrix fragment of it, if that is another.
    pub packed: Option<String>,
}

impl Vocabulary {
    pub const FILE: &str = "vocabulary.toml";

    pub fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<Vocabulary> = LazyLock::new(|| built_in_file(Vocabulary::FILE));
        &BUILT_IN
    }

    pub fn parse(text: &str) -> Result<Self, CuratedError> {
        read_curated_file(Self::FILE, text)
    }

    pub fn is_type(&self, qualifier: &str) -> bool {
        self.types.contains_key(qualifier)
    }

    pub fn value_type(&self, name: &str) -> Result<&TypeInfo, EvalError> {
        self.types
            .get(name)
            .ok_or_else(|| EvalError(format!("`{name}` is not a type of {}", Self::FILE)))
    }

    /// Whether a qualifier is named like a type, yet is none that is known.
    pub fn is_unknown_type(&self, qualifier: &str) -> bool {
        let typelike = |stem: &&str| {
            qualifier
                .strip_prefix(stem)
                .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        qualifier.ends_with(|c: char| c.is_ascii_digit())
            && ["b", "u", "s", "f", "bf", "tf", "e", "ue"]
                .iter()
                .any(typelike)
            && !self.is_type(qualifier)
    }

    pub fn space(&self, qualifier: &str) -> Option<Space> {
        self.spaces.get(qualifier).copied()
    }

    /// The class of a qualifier whose place among the others of that class matters.
    pub fn order_class(&self, qualifier: &str) -> Option<usize> {
        let curated = self
            .ordered
            .iter()
            .map(|class| class.iter().any(|pattern| glob(pattern, qualifier)));
        [self.is_type(qualifier), self.spaces.contains_key(qualifier)]
            .into_iter()
            .chain(curated)
            .position(|member| member)
    }

    /// The start of `spelling` that cannot be reordered.
    pub fn mnemonic<'a>(&self, spelling: &'a str) -> &'a str {
        order::mnemonic(spelling, &self.mnemonics)
    }

    /// The spelling without its modes and hints: its operation, state spaces, vector length and types.
    pub fn operation(&self, spelling: &str) -> String {
        let mnemonic = self.mnemonic(spelling);
        let tells = |qualifier: &&str| {
            self.is_type(qualifier)
                || self.spaces.contains_key(*qualifier)
                || self
                    .operations
                    .iter()
                    .any(|pattern| glob(pattern, qualifier))
        };
        std::iter::once(mnemonic)
            .chain(
                SpellingRef::new(&spelling[mnemonic.len()..])
                    .qualifier_names()
                    .filter(tells),
            )
            .join(".")
    }

    /// Text that is equal for two spellings exactly when ptxas reads them as the same.
    pub fn order_key(&self, spelling: &str) -> String {
        order::order_key(spelling, &self.mnemonics, |qualifier| {
            self.order_class(qualifier)
        })
    }
}
