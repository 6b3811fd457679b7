//! Follows a loop for a few rounds.

use std::ops::Range;

use super::event::What;
use super::path::Content;
use super::rounds::OpenLoop;
use super::walker::Walker;
use crate::program::Loop;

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
