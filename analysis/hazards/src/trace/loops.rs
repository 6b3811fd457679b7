//! Follows a loop for a few rounds.

use std::ops::Range;

use super::event::What;
use super::path::Content;
use super::walker::Walker;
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

    fn first(self, found: Loop) -> usize {
        match (found.is_eventful, found.has_eventful_loop) {
            (false, _) => 0,
            (true, false) => self.of_inner_loops,
            (true, true) => self.of_outer_loops,
        }
    }

    /// A loop that is left in the middle needs one more round, so that its end also precedes the exit.
    fn all(self, found: Loop) -> usize {
        self.first(found) + 1 + usize::from(found.has_early_exit)
    }
}

impl Walker<'_, '_> {
    pub fn walk_loop(&mut self, head: usize, found: Loop) {
        let blocks = head..found.end;
        self.budget.spend(blocks.len() / 16);
        let entries = self.arrivals[blocks.clone()].iter().flatten();
        let conditions = entries.map(|path| path.context.condition);
        let Some(condition) = conditions.reduce(|a, b| self.trace.conditions.common(a, b)) else {
            return;
        };
        for round in 0..self.rounds.all(found) {
            let is_in_last_round = round >= self.rounds.first(found);
            match &mut self.arrivals[head] {
                Some(path) => path.context.condition = condition,
                None if round > 0 => break,
                None => {}
            }
            if round == self.rounds.first(found) {
                self.skip_rounds(blocks.clone(), found);
            }
            self.loops.push(OpenLoop {
                blocks: blocks.clone(),
                condition,
                is_in_last_round,
            });
            self.walk_block(head);
            self.walk(head + 1..found.end);
            self.loops.pop();
        }
        self.arrivals[head] = None;
    }

    /// Forgets what the loop's registers hold, since any number of rounds may have changed them.
    fn skip_rounds(&mut self, blocks: Range<usize>, found: Loop) {
        let program = self.trace.program;
        for entry in blocks.clone() {
            let Some(mut path) = self.arrivals[entry].take() else {
                continue;
            };
            for block in &self.blocks[blocks.clone()] {
                self.budget.spend(1 + block.steps.len() / 4);
                let steps = program.steps[block.steps.clone()].iter();
                for &register in steps.flat_map(|step| step.results.iter().flatten()) {
                    if let Content::Value(_) | Content::Unknown(_) = path.registers.get(register) {
                        let name = self.trace.values.new_name();
                        path.registers.set(register, Content::Unknown(name));
                    }
                }
            }
            if found.is_eventful {
                self.record_apart(What::Gap, &mut path);
            }
            self.arrivals[entry] = Some(path);
            if self.budget.is_spent() {
                return;
            }
        }
    }
}
