use std::fmt;

use serde::{Deserialize, Serialize};

/// An opcode with its qualifiers, `ld.global.nc.v4.f32`, or a special register, `%tid.x`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Spelling(Box<str>);

impl Spelling {
    pub fn new(text: impl Into<Box<str>>) -> Self {
        Self(text.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The text before the first dot.
    pub fn opcode(&self) -> &str {
        self.0.split('.').next().unwrap_or_default()
    }

    /// Each with its dot.
    pub fn qualifiers(&self) -> impl Iterator<Item = &str> {
        split_qualifiers(&self.0)
    }

    /// The numbers of a qualifier such as `.m16n8k16` or `.m8n8`.
    pub fn matrix_sizes(&self) -> Option<Vec<u32>> {
        self.qualifiers().find_map(|qualifier| {
            let sizes = qualifier.strip_prefix(".m")?.split(['n', 'k']);
            sizes.map(|size| size.parse().ok()).collect()
        })
    }

    pub fn has(&self, qualifier: &str) -> bool {
        self.qualifiers().any(|present| present == qualifier)
    }

    pub fn is_special_register(&self) -> bool {
        self.0.starts_with('%')
    }
}

/// The parts of `text` that start with a dot.
fn split_qualifiers(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = &text[text.find('.').unwrap_or(text.len())..];
    std::iter::from_fn(move || {
        let end = rest.get(1..)?.find('.').map_or(rest.len(), |dot| dot + 1);
        let (qualifier, tail) = rest.split_at(end);
        rest = tail;
        Some(qualifier)
    })
}

impl fmt::Display for Spelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
