//! The kinds of descriptor, and their fields.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{Target, Values, Version, built_in_file};

pub static DESCRIPTORS: LazyLock<Descriptors> = LazyLock::new(|| built_in_file(Descriptors::FILE));

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Descriptors {
    #[serde(rename = "kind")]
    pub kinds: Vec<DescriptorKind>,
    #[serde(rename = "field")]
    fields: Vec<Field>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DescriptorKind {
    pub name: String,
    pub bits: u32,
    #[serde(skip_serializing)]
    pub since: Version,
    /// A spelling that has the kind's floors.
    pub form: String,
    pub about: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    #[serde(skip_serializing)]
    kinds: Vec<String>,
    pub name: String,
    pub bits: Values,
    pub about: String,
    #[serde(default = "one")]
    pub unit: u64,
    #[serde(default)]
    pub required: bool,
    pub values: Vec<Choice>,
}

fn one() -> u64 {
    1
}

/// Something that a field can hold.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Choice {
    #[serde(flatten)]
    pub value: Value,
    /// The targets that have it, if not all do.
    #[serde(default)]
    pub only: Vec<Target>,
    #[serde(default)]
    pub never: Vec<Target>,
    /// What other fields must then be.
    #[serde(default)]
    pub with: BTreeMap<String, Vec<String>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    Named { name: String, code: u64 },
    Numbers { range: Values },
}

/// Why a descriptor or a tile cannot be as it was asked for.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DescriptorError(pub String);

impl Descriptors {
    pub const FILE: &str = "descriptors.toml";

    pub fn kind(&self, name: &str) -> Option<&DescriptorKind> {
        self.kinds.iter().find(|kind| kind.name == name)
    }
}

impl DescriptorKind {
    /// From the lowest bits up.
    pub fn fields(&self) -> Vec<&'static Field> {
        let fields = DESCRIPTORS
            .fields
            .iter()
            .filter(|field| field.kinds.contains(&self.name));
        fields.sorted_by_key(|field| field.bits.first()).collect()
    }

    /// The bits that are in no field.
    pub fn reserved(&self) -> u64 {
        let used: u64 = self
            .fields()
            .iter()
            .map(|field| field.place(u64::MAX))
            .sum();
        !used & u64::MAX >> (64 - self.bits)
    }
}

impl Field {
    /// The field's bit positions in the descriptor, starting with the code's lowest bit.
    pub fn positions(&self) -> impl Iterator<Item = u32> {
        let runs = self.bits.runs().iter();
        runs.flat_map(|&(first, last, _)| first as u32..=last as u32)
    }

    /// A descriptor that has only this code.
    pub fn place(&self, code: u64) -> u64 {
        let bits = self.positions().enumerate();
        bits.map(|(from, to)| (code >> from & 1) << to).sum()
    }

    pub fn code_in(&self, descriptor: u64) -> u64 {
        let bits = self.positions().enumerate();
        bits.map(|(to, from)| (descriptor >> from & 1) << to).sum()
    }

    /// All that it can hold, in words.
    pub fn choices_in_words(&self) -> String {
        self.values
            .iter()
            .map(|choice| choice.value.in_words())
            .unique()
            .join(", ")
    }
}

impl Value {
    pub fn in_words(&self) -> String {
        match self {
            Self::Named { name, .. } => name.clone(),
            Self::Numbers { range } => range.to_string(),
        }
    }
}

impl Choice {
    /// The targets that it is kept to, in words.
    pub fn targets_in_words(&self) -> Option<String> {
        if !self.only.is_empty() {
            return Some(format!("only on {}", self.only.iter().join(" and ")));
        }
        (!self.never.is_empty()).then(|| format!("not on {}", self.never.iter().join(" or ")))
    }

    /// What it asks of other fields, in words.
    pub fn with_in_words(&self) -> Option<String> {
        let mut needs = self
            .with
            .iter()
            .map(|(field, values)| format!("{field}={}", values.join("|")));
        (!self.with.is_empty()).then(|| needs.join(" and "))
    }
}

/// Reads a decimal, `0x` or `0b` number, as C++ or Rust would write it.
pub fn parse_number(text: &str) -> Option<u64> {
    let text = text.replace(['_', '\''], "").to_ascii_lowercase();
    let digits = text
        .trim_end_matches("u64")
        .trim_end_matches("u32")
        .trim_end_matches(['u', 'l']);
    match digits.split_at_checked(2) {
        Some(("0x", rest)) => u64::from_str_radix(rest, 16).ok(),
        Some(("0b", rest)) => u64::from_str_radix(rest, 2).ok(),
        // Without its 0x, a padded hexadecimal number would be read as another.
        Some(_) if digits.starts_with('0') => None,
        _ => digits.parse().ok(),
    }
}
