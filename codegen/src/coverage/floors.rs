//! What the pages say about floors, beyond putting them in words.

use itertools::Itertools;
use ptxgen_isa_model::{Floor, Floors, Target, Targets};
use serde::Serialize;

/// The targets that can use a form and inherit it from no other, each by its newest name.
pub(super) fn least_targets(floors: &Floors, targets: &Targets) -> Vec<Target> {
    let all = || floors.iter().map(|(target, _)| target);
    let least = all().filter(|&target| !all().any(|base| targets.inherits(target, base)));
    let newest = |target| {
        Some(targets.current_name(target))
            .filter(|&new| floors.get(new).is_some())
            .unwrap_or(target)
    };
    least.map(newest).sorted().dedup().collect()
}

/// How ptxas departs from the manual on one target. Those that break a reader's code come first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Cause {
    FewerTargets,
    LaterVersion,
    EarlierRemoval,
    MoreTargets,
    EarlierVersion,
    LaterRemoval,
}

impl Cause {
    fn of(manual: Option<Floor>, ptxas: Option<Floor>) -> Option<Self> {
        // No removal is later than any.
        let end = |floor: Floor| (floor.max.is_none(), floor.max);
        if manual == ptxas {
            return None;
        }
        match (manual, ptxas) {
            (_, None) => Some(Self::FewerTargets),
            (None, _) => Some(Self::MoreTargets),
            (Some(manual), Some(ptxas)) if ptxas.min > manual.min => Some(Self::LaterVersion),
            (Some(manual), Some(ptxas)) if end(ptxas) < end(manual) => Some(Self::EarlierRemoval),
            (Some(manual), Some(ptxas)) if ptxas.min < manual.min => Some(Self::EarlierVersion),
            _ => Some(Self::LaterRemoval),
        }
    }
}

/// Each target on which two sets of floors differ, and how.
pub(super) fn compare(manual: &Floors, ptxas: &Floors, targets: &Targets) -> Vec<(Target, Cause)> {
    let cause = |target| Some((target, Cause::of(manual.get(target), ptxas.get(target))?));
    targets
        .iter()
        .map(|info| info.target)
        .filter_map(cause)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_differ_has_its_cause() {
        for (manual, ptxas, cause) in [
            ("7.0", "7.0", None),
            ("7.0", "", Some(Cause::FewerTargets)),
            ("", "7.0", Some(Cause::MoreTargets)),
            ("7.0", "7.1", Some(Cause::LaterVersion)),
            ("7.0", "6.5", Some(Cause::EarlierVersion)),
            ("6.0", "5.0-6.3", Some(Cause::EarlierRemoval)),
            ("6.0-6.3", "6.0", Some(Cause::LaterRemoval)),
            ("6.0-6.3", "6.0-6.4", Some(Cause::LaterRemoval)),
        ] {
            assert_eq!(
                Cause::of(manual.parse().ok(), ptxas.parse().ok()),
                cause,
                "{manual} and {ptxas}"
            );
        }
    }
}
