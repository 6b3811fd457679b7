//! The manifest of a set of fixtures, which `emit fixtures` writes and `verify --fixtures` reads.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::{Target, Version, words};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    pub schema: u32,
    pub isa: Version,
    /// The releases of ptxas that measured the floors. With none, they are the manual's.
    pub ptxas: Vec<String>,
    pub fixtures: Vec<Fixture>,
}

impl Manifest {
    pub const FILE: &str = "manifest.json";
    /// Adding a field keeps it; any other change raises it.
    pub const SCHEMA: u32 = 1;
}

/// One module. Each case is a line of its own, so that blanking the others' lines tests one alone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fixture {
    /// The fixture's path from the manifest's folder.
    pub file: String,
    pub expect: Expect,
    pub why: Why,
    pub target: Target,
    pub version: Version,
    pub cases: Vec<Case>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Case {
    /// Counted from 1.
    pub line: usize,
    pub spelling: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Expect {
    /// The whole module must be accepted.
    Accept,
    /// Every case must be refused.
    Refuse,
}
words!(Expect);

/// Where a fixture's target and version stand to its forms' floors.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Why {
    AtFloor,
    /// One version below.
    BelowFloor,
    /// One version past the last that has them.
    Removed,
    /// The target has them at no version.
    WrongTarget,
    /// At the floor, with operands that no form of the spelling takes.
    WrongOperand,
}
words!(Why);

impl Why {
    pub fn expect(self) -> Expect {
        if self == Self::AtFloor {
            Expect::Accept
        } else {
            Expect::Refuse
        }
    }
}
