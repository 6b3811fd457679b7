//! PTX's state spaces.

use std::fmt;
use std::str::FromStr;

/// The state space that an address points into.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Space {
    Generic,
    Global,
    Shared,
    SharedCluster,
    Local,
    Const,
    Param,
    Tensor,
}

impl Space {
    pub const ALL: &[Self] = &[
        Self::Generic,
        Self::Global,
        Self::Shared,
        Self::SharedCluster,
        Self::Local,
        Self::Const,
        Self::Param,
        Self::Tensor,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Generic => "generic",
            Self::Global => "global",
            Self::Shared => "shared::cta",
            Self::SharedCluster => "shared::cluster",
            Self::Local => "local",
            Self::Const => "const",
            Self::Param => "param",
            Self::Tensor => "tmem",
        }
    }

    /// Shared and tensor memory are small enough for 32-bit addresses on a 64-bit target too.
    pub fn address_bits(self) -> u16 {
        match self {
            Self::Shared | Self::SharedCluster | Self::Tensor => 32,
            _ => 64,
        }
    }
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A word that names no state space.
#[derive(Debug)]
pub struct NoSpace(String);

impl fmt::Display for NoSpace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words: Vec<&str> = Space::ALL.iter().map(|space| space.as_str()).collect();
        write!(f, "`{}` is not one of {}", self.0, words.join(", "))
    }
}

impl std::error::Error for NoSpace {}

impl FromStr for Space {
    type Err = NoSpace;

    fn from_str(word: &str) -> Result<Self, NoSpace> {
        let found = Self::ALL.iter().find(|space| space.as_str() == word);
        found.copied().ok_or_else(|| NoSpace(word.to_owned()))
    }
}
