use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::{Form, Target, Vocabulary, words};

/// How directly a target runs a form.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum LoweringClass {
    Native,
    Sequence,
    Emulated,
    /// The target has no code for it, and stops the kernel.
    Traps,
}
words!(LoweringClass);

/// What a form becomes on one target.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Lowering {
    pub class: LoweringClass,
    /// The number of machine instructions run.
    pub count: u32,
    /// Their distinct SASS opcodes.
    pub opcodes: Arc<[String]>,
    /// Whether some inputs branch to a longer routine, which `count` leaves out.
    pub slow_path: bool,
    /// Whether release 0.1.0 measured it, which put every operand in a register.
    #[serde(skip)]
    pub is_outdated: bool,
}

/// A form's lowering on each target where it was measured.
pub type Lowerings = BTreeMap<Target, Lowering>;

/// An emulation of this many times the instructions that another target needs is worth a warning.
const SLOWDOWN: u32 = 8;

impl Form {
    /// Whether it multiplies matrices.
    pub fn is_product(&self) -> bool {
        let mut start = self.spelling.as_str().split('.').take(2);
        start.any(|part| matches!(part, "mma" | "mma_async"))
    }

    /// The targets on which it only traps.
    pub fn trapping_targets(&self) -> Vec<Target> {
        let lowerings = self.lowering.iter().flat_map(|all| all.iter());
        let trapping = lowerings.filter(|(_, lowering)| lowering.class == LoweringClass::Traps);
        trapping.map(|(&target, _)| target).collect()
    }

    /// The emulations that are much slower than the form on another target, or than its native relatives.
    ///
    /// A division is long everywhere, which is no news. A matrix product is expected to be one instruction.
    pub fn slow_lowerings(&self) -> Vec<(Target, &Lowering)> {
        let lowerings = || self.lowering.iter().flat_map(|all| all.iter());
        let working = lowerings().filter(|(_, lowering)| lowering.class != LoweringClass::Traps);
        let least = working
            .map(|(_, lowering)| lowering.count)
            .min()
            .unwrap_or_default()
            .max(1);
        let is_slow = |lowering: &Lowering| {
            lowering.class == LoweringClass::Emulated
                && (self.is_product() || lowering.count >= SLOWDOWN * least)
        };
        let slow = lowerings().filter(|(_, lowering)| is_slow(lowering));
        slow.map(|(&target, lowering)| (target, lowering)).collect()
    }

    /// Among `others`, the form of its instruction that is most like it. One with the same operation, state spaces
    /// and types is preferred.
    pub fn nearest<'a>(
        &self,
        others: impl Iterator<Item = &'a Form>,
        vocabulary: &Vocabulary,
    ) -> Option<&'a Form> {
        let operation = vocabulary.operation(self.spelling.as_str());
        let unshared = |one: &Form, other: &Form| {
            one.spelling
                .qualifiers()
                .filter(|it| !other.spelling.has(it))
                .count()
        };
        let relatives = others.filter(|other| other.rule.section == self.rule.section);
        relatives.min_by_key(|other| {
            (
                vocabulary.operation(other.spelling.as_str()) != operation,
                unshared(self, other) + unshared(other, self),
                other.signature != self.signature,
            )
        })
    }
}
