use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{ParseError, Target, Version, serde_as_text};

/// The `.version`s at which one target takes a form. Written `7.0`, or `6.0-6.3` if it was removed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Floor {
    pub min: Version,
    /// The last version that has the form, if a later one removed it.
    pub max: Option<Version>,
}

impl Floor {
    pub fn since(min: Version) -> Self {
        Self { min, max: None }
    }

    /// From the earlier start to the later end.
    pub fn widen(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.zip(other.max).map(|(a, b)| a.max(b)),
        }
    }

    pub fn contains(self, version: Version) -> bool {
        self.min <= version && self.max.is_none_or(|max| version <= max)
    }

    /// The versions that both allow, if any.
    pub fn intersect(self, other: Self) -> Option<Self> {
        let both = Self {
            min: self.min.max(other.min),
            max: self.max.into_iter().chain(other.max).min(),
        };
        both.contains(both.min).then_some(both)
    }
}

impl fmt::Display for Floor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.max {
            Some(max) => write!(f, "{}-{max}", self.min),
            None => self.min.fmt(f),
        }
    }
}

impl FromStr for Floor {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match text.split_once('-') {
            Some((min, max)) => Ok(Self {
                min: min.parse()?,
                max: Some(max.parse()?),
            }),
            None => text.parse().map(Self::since),
        }
    }
}

serde_as_text!(Floor);

/// A form's floor on each target that can use it.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Floors(BTreeMap<Target, Floor>);

impl Floors {
    pub fn get(&self, target: Target) -> Option<Floor> {
        self.0.get(&target).copied()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Target, Floor)> + '_ {
        self.0.iter().map(|(&target, &floor)| (target, floor))
    }

    /// The first version on each target.
    pub fn least_versions(&self) -> BTreeMap<Target, Version> {
        self.iter()
            .map(|(target, floor)| (target, floor.min))
            .collect()
    }

    /// The floor on `target`; with none, the versions in which some target has the form.
    pub fn span(&self, target: Option<Target>) -> Option<Floor> {
        match target {
            Some(target) => self.get(target),
            None => self.0.values().copied().reduce(Floor::widen),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn allows(&self, target: Target, version: Version) -> bool {
        self.get(target)
            .is_some_and(|floor| floor.contains(version))
    }

    /// The first version that has the form on any target.
    pub fn first_version(&self) -> Option<Version> {
        self.iter().map(|(_, floor)| floor.min).min()
    }

    /// Where both can be used.
    pub fn intersect(&self, other: &Self) -> Self {
        self.iter()
            .filter_map(|(target, floor)| Some((target, floor.intersect(other.get(target)?)?)))
            .collect()
    }
}

impl FromIterator<(Target, Floor)> for Floors {
    fn from_iter<I: IntoIterator<Item = (Target, Floor)>>(cells: I) -> Self {
        Self(cells.into_iter().collect())
    }
}
