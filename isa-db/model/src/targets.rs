use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Flavor, ParseError, Target, Version};

/// A target's later name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rename {
    pub to: Target,
    pub since: Version,
}

/// What the manual says of one target.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TargetInfo {
    pub target: Target,
    /// The family of its chip, such as `sm_10x`.
    pub family: String,
    /// The first ISA version that has it.
    pub since: Version,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub renamed: Option<Rename>,
}

/// The targets of one manual, in order.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Targets(Vec<TargetInfo>);

impl Targets {
    pub fn new(mut targets: Vec<TargetInfo>) -> Self {
        targets.sort_by_key(|info| info.target);
        Self(targets)
    }

    pub fn iter(&self) -> std::slice::Iter<'_, TargetInfo> {
        self.0.iter()
    }

    pub fn get(&self, target: Target) -> Option<&TargetInfo> {
        let index = self
            .0
            .binary_search_by_key(&target, |info| info.target)
            .ok()?;
        self.0.get(index)
    }

    /// The target that a user typed, or an error that offers the nearest names.
    pub fn resolve(&self, text: &str) -> Result<Target, ParseError> {
        let typed = text.parse::<Target>().ok();
        if let Some(target) = typed.filter(|&target| self.get(target).is_some()) {
            return Ok(target);
        }
        let name = typed.map_or_else(|| text.to_lowercase(), |target| target.to_string());
        let nearest = self
            .iter()
            .map(|info| info.target)
            .sorted_by_cached_key(|target| {
                let gap = typed.map(|typed| typed.number.abs_diff(target.number));
                (
                    gap,
                    strsim::levenshtein(&name, &target.to_string()),
                    std::cmp::Reverse(*target),
                )
            })
            .take(3)
            .join(", ");
        Err(ParseError::new(
            text,
            format!("a target of this ISA; the nearest are {nearest}"),
        ))
    }

    /// The newest name of a target.
    pub fn current_name(&self, target: Target) -> Target {
        self.get(target)
            .and_then(|info| info.renamed)
            .map_or(target, |rename| rename.to)
    }

    /// Whether `target` has every feature of the different target `base`.
    ///
    /// Two names of one target do not inherit from each other.
    pub fn inherits(&self, target: Target, base: Target) -> bool {
        let (new, new_base) = (self.current_name(target), self.current_name(base));
        let family = |target: Target| self.get(target).map(|info| &info.family);
        new != new_base
            && match base.flavor {
                Flavor::Plain => base.number <= target.number || new_base.number == new.number,
                Flavor::Family => {
                    target.flavor != Flavor::Plain
                        && family(target) == family(base)
                        && new_base.number <= new.number
                }
                Flavor::Arch => false,
            }
    }

    /// Whether `target` is `base` under some name, or inherits from it.
    pub fn includes(&self, target: Target, base: Target) -> bool {
        self.current_name(target) == self.current_name(base) || self.inherits(target, base)
    }

    /// The targets that `target` inherits from other than through one of these.
    pub fn parents(&self, target: Target) -> Vec<Target> {
        let bases = self.bases(target);
        bases
            .iter()
            .copied()
            .filter(|&base| !bases.iter().any(|&other| self.inherits(other, base)))
            .collect()
    }

    /// Every target whose features `target` inherits.
    pub fn bases(&self, target: Target) -> Vec<Target> {
        self.iter()
            .map(|info| info.target)
            .filter(|&base| self.inherits(target, base))
            .collect()
    }
}
