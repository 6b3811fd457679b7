use std::collections::BTreeMap;
use std::fmt;

use ptxgen_syntax::SpellingRef;
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::{Clause, Rule, RuleId, Targets, Version, words};

/// The facts read from one version of the manual.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manual {
    pub version: Version,
    pub source: Source,
    /// Every documented ISA version, oldest first.
    pub releases: Vec<Release>,
    pub targets: Targets,
    /// In the order of the page.
    pub sections: Vec<Section>,
}

/// The page that a manual was read from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// What the page was, for people: its address, its file name or a description. It is published, so it goes through
    /// [`public_origin`](crate::public_origin).
    pub origin: String,
    /// The hash of what was read from it, which does not depend on how the page was saved.
    pub sha256: String,
    /// Where NVIDIA publishes this version. A section's link is this, `#` and its anchor.
    pub url: String,
}

/// One ISA version.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Release {
    pub version: Version,
    /// The CUDA releases that brought it, oldest first. Some versions came with a driver alone.
    pub cuda: Vec<Version>,
    /// The branch of the driver that goes with each of those, such as `r570`, where the manual gives one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub drivers: BTreeMap<Version, String>,
}

/// A CUDA release that can be installed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Toolkit<'a> {
    pub cuda: Version,
    pub driver: Option<&'a str>,
}

impl Release {
    /// The manual lists these, but they came out only as a driver.
    pub const WITHOUT_A_TOOLKIT: [Version; 1] = [Version::new(12, 7)];

    fn toolkits(&self) -> impl Iterator<Item = Toolkit<'_>> {
        let released = self
            .cuda
            .iter()
            .filter(|cuda| !Self::WITHOUT_A_TOOLKIT.contains(cuda));
        released.map(|&cuda| Toolkit {
            cuda,
            driver: self.drivers.get(&cuda).map(String::as_str),
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum SectionKind {
    Instruction,
    SpecialRegister,
    Directive,
}
words!(SectionKind);

/// The section of an instruction, a special register or a directive.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    pub kind: SectionKind,
    /// The section's identity, which lasts from version to version.
    pub anchor: String,
    /// The number in the manual, such as `9.7.1.1`.
    pub number: String,
    /// The heading that it stands under, in kebab case: `integer-arithmetic`.
    pub category: String,
    /// What its title names: `cp.async.wait_group` and `cp.async.wait_all`; `%tid`; `.maxntid`;
    /// the pragma string `nounroll`.
    pub names: Vec<String>,
    pub deprecated: bool,
    /// One curated line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// A special register has a rule for each name; a directive has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clauses: Vec<Clause>,
}

impl Section {
    /// Whether its manual has it, and not only an earlier one.
    pub fn is_documented(&self) -> bool {
        self.rules.is_empty() || self.rules.iter().any(Rule::is_documented)
    }
}

impl Manual {
    pub fn section(&self, id: RuleId) -> &Section {
        &self.sections[id.section]
    }

    pub fn section_at(&self, anchor: &str) -> Option<&Section> {
        self.sections
            .iter()
            .find(|section| section.anchor == anchor)
    }

    pub fn rule(&self, id: RuleId) -> &Rule {
        &self.section(id).rules[id.rule]
    }

    pub fn sections_of(&self, kind: SectionKind) -> impl Iterator<Item = &Section> {
        self.sections
            .iter()
            .filter(move |section| section.kind == kind)
    }

    /// The opcode of each rule's spellings, with repeats.
    pub fn opcodes(&self) -> impl Iterator<Item = &str> {
        let rules = self.sections.iter().flat_map(|section| &section.rules);
        let names = rules.flat_map(Rule::opcodes);
        names.map(|name| SpellingRef::new(name).opcode())
    }

    pub fn link(&self, section: &Section) -> String {
        format!("{}#{}", self.source.url, section.anchor)
    }

    pub fn versions(&self) -> impl DoubleEndedIterator<Item = Version> + '_ {
        self.releases.iter().map(|release| release.version)
    }

    /// The first released toolkit that takes an ISA version.
    pub fn first_toolkit(&self, version: Version) -> Option<Toolkit<'_>> {
        let later = self
            .releases
            .iter()
            .filter(|release| release.version >= version);
        later
            .flat_map(Release::toolkits)
            .min_by_key(|toolkit| toolkit.cuda)
    }

    /// The number of [`Self::first_toolkit`].
    pub fn first_cuda(&self, version: Version) -> Option<Version> {
        Some(self.first_toolkit(version)?.cuda)
    }

    /// The newest ISA version that a CUDA release takes.
    pub fn version_of_cuda(&self, cuda: Version) -> Option<Version> {
        let shipped = |release: &&Release| release.cuda.iter().any(|&first| first <= cuda);
        self.releases
            .iter()
            .filter(shipped)
            .map(|release| release.version)
            .max()
    }
}

/// Something in a section that could not be read or expanded.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Problem {
    pub number: String,
    pub anchor: String,
    /// The rubric that it stands under, such as `Syntax`.
    pub rubric: String,
    /// The line under that rubric, from 1.
    pub line: usize,
    pub message: String,
}

impl Problem {
    pub fn new(section: &Section, rubric: &str, line: usize, message: impl Into<String>) -> Self {
        Self {
            number: section.number.clone(),
            anchor: section.anchor.clone(),
            rubric: rubric.to_owned(),
            line,
            message: message.into(),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            number,
            anchor,
            rubric,
            line,
            message,
        } = self;
        write!(
            f,
            "section {number} ({anchor}), {rubric} line {line}: {message}"
        )
    }
}
