use std::fmt;
use std::str::FromStr;

use super::{ParseError, dotted_numbers, serde_as_text};

/// A PTX ISA version or a CUDA release, such as `9.4`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub major: u8,
    pub minor: u8,
}

impl Version {
    pub const fn new(major: u8, minor: u8) -> Self {
        Self { major, minor }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}.{}", self.major, self.minor))
    }
}

impl FromStr for Version {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let read = || match dotted_numbers(text.trim())?[..] {
            [major, minor] => Some(Self::new(major.try_into().ok()?, minor.try_into().ok()?)),
            _ => None,
        };
        read().ok_or_else(|| ParseError::new(text, "a version: write MAJOR.MINOR, such as 8.7"))
    }
}

serde_as_text!(Version);
