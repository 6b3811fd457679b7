//! How many rounds of each loop are followed.

use std::ops::Range;

use crate::program::{Block, Loop, Program, Step};
use crate::values::Condition;

/// The rounds that are tried, from the most. Nine rounds go once around a ring of eight stages.
const CHOICES: [[usize; 2]; 8] = [
    [9, 9],
    [9, 5],
    [9, 2],
    [5, 2],
    [3, 2],
    [2, 2],
    [2, 1],
    [1, 1],
];
/// With its loops unrolled, a program may have so many steps, and so many more for each of its own.
const LEAST_STEPS: usize = 4000;
const GROWTH: usize = 12;

/// How many rounds of each loop are followed with their values.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Rounds {
    of_inner_loops: usize,
    of_outer_loops: usize,
}

pub(super) struct OpenLoop {
    pub blocks: Range<usize>,
    /// The condition on which the loop is entered.
    pub condition: Condition,
    pub is_in_last_round: bool,
}

impl Rounds {
    pub fn affordable(program: &Program<'_>, blocks: &[Block]) -> Self {
        let size = |block: &Block| {
            program.steps[block.steps.clone()]
                .iter()
                .map(Step::size)
                .sum()
        };
        let sizes: Vec<usize> = blocks.iter().map(size).collect();
        let limit = LEAST_STEPS + GROWTH * program.size();
        let mut choices = CHOICES
            .iter()
            .map(|&[of_inner_loops, of_outer_loops]| Self {
                of_inner_loops,
                of_outer_loops,
            });
        let chosen = choices.find(|it| it.unrolled_size(0..blocks.len(), blocks, &sizes) <= limit);
        chosen.unwrap_or_default()
    }

    fn unrolled_size(self, range: Range<usize>, blocks: &[Block], sizes: &[usize]) -> usize {
        let (mut index, mut total) = (range.start, 0_usize);
        while index < range.end {
            let (mut size, mut end) = (sizes[index], index + 1);
            if let Some(found) = blocks[index].starts {
                let body = self.unrolled_size(end..found.end, blocks, sizes);
                size = size.saturating_add(body).saturating_mul(self.all(found));
                end = found.end;
            }
            (index, total) = (end, total.saturating_add(size));
        }
        total
    }

    pub fn first(self, found: Loop) -> usize {
        match (found.is_eventful, found.has_eventful_loop) {
            (false, _) => 0,
            (true, false) => self.of_inner_loops,
            (true, true) => self.of_outer_loops,
        }
    }

    /// A loop that is left in the middle needs one more round, so that its end also precedes the exit.
    pub fn all(self, found: Loop) -> usize {
        self.first(found) + 1 + usize::from(found.has_early_exit)
    }
}
