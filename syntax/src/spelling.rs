//! An opcode with its qualifiers. Only this module knows that dots part them.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

/// An opcode with its qualifiers, `ld.global.nc.v4.f32`, or a special register, `%tid.x`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(from = "Box<str>")]
pub struct Spelling {
    text: Box<str>,
    opcode_length: usize,
}

/// A [`Spelling`] that borrows its text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpellingRef<'a> {
    text: &'a str,
    opcode_length: usize,
}

impl<'a> SpellingRef<'a> {
    pub fn new(text: &'a str) -> Self {
        let first_dot = text.bytes().position(|byte| byte == b'.');
        Self {
            text,
            opcode_length: first_dot.unwrap_or(text.len()),
        }
    }

    pub fn as_str(self) -> &'a str {
        self.text
    }

    /// The text before the first dot.
    pub fn opcode(self) -> &'a str {
        &self.text[..self.opcode_length]
    }

    /// The qualifiers, each with its dot.
    pub fn qualifiers(self) -> impl Iterator<Item = &'a str> + Clone {
        let mut rest = &self.text[self.opcode_length..];
        std::iter::from_fn(move || {
            let end = rest.get(1..)?.find('.').map_or(rest.len(), |dot| dot + 1);
            let (qualifier, tail) = rest.split_at(end);
            rest = tail;
            Some(qualifier)
        })
    }

    /// The opcode and then each qualifier, without dots.
    pub fn words(self) -> impl DoubleEndedIterator<Item = &'a str> + Clone {
        self.text.split('.')
    }

    /// The qualifiers, without their dots.
    pub fn qualifier_names(self) -> impl Iterator<Item = &'a str> + Clone {
        self.words().skip(1)
    }

    /// Whether the spelling has this qualifier, which is given with its dot.
    pub fn has(self, qualifier: &str) -> bool {
        self.qualifiers().any(|present| present == qualifier)
    }

    /// The numbers of a qualifier such as `.m16n8k16` or `.m8n8`.
    pub fn matrix_sizes(self) -> Option<Vec<u32>> {
        self.qualifiers().find_map(|qualifier| {
            let sizes = qualifier.strip_prefix(".m")?.split(['n', 'k']);
            sizes.map(|size| size.parse().ok()).collect()
        })
    }

    pub fn is_special_register(self) -> bool {
        self.text.starts_with('%')
    }
}

/// The methods are those of [`SpellingRef`].
impl Spelling {
    pub fn new(text: impl Into<Box<str>>) -> Self {
        Self::from(text.into())
    }

    pub fn borrowed(&self) -> SpellingRef<'_> {
        SpellingRef {
            text: &self.text,
            opcode_length: self.opcode_length,
        }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn opcode(&self) -> &str {
        self.borrowed().opcode()
    }

    pub fn qualifiers(&self) -> impl Iterator<Item = &str> + Clone {
        self.borrowed().qualifiers()
    }

    pub fn words(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.borrowed().words()
    }

    pub fn qualifier_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.borrowed().qualifier_names()
    }

    pub fn has(&self, qualifier: &str) -> bool {
        self.borrowed().has(qualifier)
    }

    pub fn matrix_sizes(&self) -> Option<Vec<u32>> {
        self.borrowed().matrix_sizes()
    }

    pub fn is_special_register(&self) -> bool {
        self.borrowed().is_special_register()
    }
}

impl From<Box<str>> for Spelling {
    fn from(text: Box<str>) -> Self {
        let opcode_length = SpellingRef::new(&text).opcode_length;
        Self {
            text,
            opcode_length,
        }
    }
}

impl Serialize for Spelling {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

impl fmt::Display for Spelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl fmt::Display for SpellingRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.text)
    }
}
