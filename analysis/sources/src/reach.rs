//! Which tokens stand under conditions that the compiler decides.

use std::ops::Range;

use crate::snippet::Truth;

/// Gives for each of `count` tokens the conjunction of the conditions that cover it.
pub(crate) fn truths(count: usize, conditions: &[(Range<usize>, Truth)]) -> Vec<Truth> {
    // At each token, how many more false conditions start than end, and how many more undecided.
    let mut steps = vec![[0isize; 2]; count + 1];
    for (range, truth) in conditions {
        let column = match truth {
            Truth::No => 0,
            Truth::Maybe => 1,
            Truth::Yes => continue,
        };
        steps[range.start.min(count)][column] += 1;
        steps[range.end.max(range.start).min(count)][column] -= 1;
    }
    let (mut false_ones, mut undecided) = (0, 0);
    let truth = |[more_false, more_undecided]: &[isize; 2]| {
        false_ones += more_false;
        undecided += more_undecided;
        match (false_ones, undecided) {
            (0, 0) => Truth::Yes,
            (0, _) => Truth::Maybe,
            _ => Truth::No,
        }
    };
    steps[..count].iter().map(truth).collect()
}
