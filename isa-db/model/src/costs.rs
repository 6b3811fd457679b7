//! What a form's lowerings and timings say of its cost.

use crate::timing::{TIMING_RULES, Timing};
use crate::{Form, Lowering, LoweringClass, Target, Vocabulary};

/// An emulation of this many times the instructions that another target needs is worth a warning.
const SLOWDOWN: u32 = 8;

impl Form {
    /// Whether the form multiplies matrices.
    pub fn is_product(&self) -> bool {
        let mut start = self.spelling.words().take(2);
        start.any(|part| matches!(part, "mma" | "mma_async"))
    }

    /// The targets on which the form only traps.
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

    pub fn timing_on(&self, target: Target) -> Option<&Timing> {
        self.timing.as_ref()?.get(&target.chip())
    }

    /// The multiplications and additions that one warp's statement stands for, if it is a product with a shape. A
    /// sparse one counts as the dense one that it replaces.
    pub fn operations(&self) -> Option<u32> {
        if !self.is_product() {
            return None;
        }
        let shape = self.spelling.matrix_sizes()?;
        let whole = 2 * shape.iter().product::<u32>();
        let sums = self
            .fragments
            .iter()
            .flat_map(|it| &it.operands)
            .find(|(name, _)| name == "d");
        Some(sums.map_or(whole, |(_, it)| whole * it.matrices * 32 / it.threads))
    }

    /// Why the form has no timing on `target`, if there is a reason besides that it was not chosen or not run.
    pub fn why_not_timed(&self, target: Target) -> Option<&'static str> {
        let mut lowerings = self.lowering.iter().flat_map(|all| all.iter());
        let is_free =
            lowerings.any(|(on, lowering)| on.chip() == target.chip() && lowering.count == 0);
        TIMING_RULES
            .skip_reason(self)
            .or(is_free.then_some("It compiles to no instruction of its own."))
    }
}
