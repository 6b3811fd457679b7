//! Follows the blocks of a program.

use std::ops::Range;

use itertools::Itertools;
use ptxgen_syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::event::{Event, Node, Trace, What};
use super::path::{Content, Path, Registers};
use super::rounds::{OpenLoop, Rounds};
use crate::budget::Budget;
use crate::program::{Action, Block, Program, Step, blocks_of};
use crate::values::{
    Condition, Conditions, Context, Fixed, Integer, Operator, Threads, Value, Values,
};

/// A path that has more last nodes gets an empty node, which joins them.
const MOST_LAST_NODES: usize = 8;

pub(super) struct Walker<'p, 'b> {
    pub trace: Trace<'p>,
    pub budget: &'p Budget,
    pub blocks: &'b [Block],
    pub rounds: Rounds,
    /// The path that has reached each block, and is still to be followed.
    pub arrivals: Vec<Option<Path>>,
    /// The loops around the current block, from the outermost.
    pub loops: Vec<OpenLoop>,
    /// The node that further events of the current block are added to.
    open_node: Option<usize>,
    /// The number of each thread in its block.
    pub thread: Value,
    /// The shared addresses that hold an address of tensor memory.
    pub allocations: FxHashSet<i64>,
    memberships: FxHashMap<Threads, Value>,
}

impl<'p> Trace<'p> {
    /// Gives `None` if the program is too intricate to follow within the budget.
    pub fn of(program: &'p Program<'p>, budget: &'p Budget) -> Option<Self> {
        let (blocks, first) = blocks_of(&program.steps)?;
        let mut values = Values::new(program.shape.most_threads, budget);
        let mut walker = Walker {
            thread: values.by_thread(|_, thread| thread as i64),
            trace: Trace {
                program,
                events: Vec::new(),
                nodes: Vec::new(),
                rank: values.fixed(Fixed::Rank).sum,
                values,
                conditions: Conditions::new(),
            },
            budget,
            rounds: Rounds::affordable(program, &blocks),
            arrivals: vec![None; blocks.len()],
            blocks: &blocks,
            loops: Vec::new(),
            open_node: None,
            allocations: FxHashSet::default(),
            memberships: FxHashMap::default(),
        };
        walker.arrivals[first] = Some(Path {
            context: Context {
                threads: (0..program.shape.most_threads).collect(),
                condition: Condition::default(),
            },
            registers: Registers::new(program.writers.len()),
            nodes: Vec::new(),
        });
        walker.walk(0..blocks.len());
        (!budget.is_spent()).then_some(walker.trace)
    }
}

impl Walker<'_, '_> {
    pub fn walk(&mut self, blocks: Range<usize>) {
        let mut index = blocks.start;
        while index < blocks.end && !self.budget.is_spent() {
            if let Some(found) = self.blocks[index].starts {
                self.walk_loop(index, found);
                index = found.end;
            } else {
                self.walk_block(index);
                index += 1;
            }
        }
    }

    pub fn walk_block(&mut self, index: usize) {
        self.budget.spend(1);
        let Some(mut path) = self.arrivals[index].take() else {
            return;
        };
        let (block, program) = (&self.blocks[index], self.trace.program);
        self.open_node = None;
        for step in &program.steps[block.steps.clone()] {
            self.budget.spend(step.size());
            if self.budget.is_spent() {
                return;
            }
            match &step.action {
                Action::Compute(computation) => self.compute(step, *computation, &mut path),
                Action::Effect(_) | Action::UnknownCall => self.effect(step, &mut path),
                Action::Label(_) => {}
                Action::Jump(_) | Action::Exit | Action::Trap => {
                    return self.leave(step, block, path);
                }
            }
        }
        if let Some(next) = block.next {
            self.send(path, next);
        }
    }

    /// Follows the last step of a block, which is a jump or an end.
    fn leave(&mut self, step: &Step, block: &Block, mut path: Path) {
        let is_outside = |target: &usize| {
            self.loops
                .last()
                .is_some_and(|it| !it.blocks.contains(target))
        };
        let ends_a_loop =
            block.targets.len() == 1 && block.targets.iter().chain(&block.next).any(is_outside);
        let is_choice = !ends_a_loop && !block.targets.is_empty();
        if let Some(guard) = &step.guard {
            let taken = self.read(guard, &path);
            let not_taken = self.trace.values.not(taken);
            if let (Some(next), Some(context)) =
                (block.next, self.assume(&path, not_taken, is_choice))
            {
                self.send_copy(&path, context, next);
            }
            match self.assume(&path, taken, is_choice) {
                Some(context) => path.context = context,
                None => return,
            }
        }
        match (&step.action, &block.targets[..], step.inputs.first()) {
            (Action::Exit, ..) => {
                self.open_node = None;
                let context = path.context.clone();
                self.record(What::Exit, step.spelling, &context, &mut path);
            }
            (_, &[target], _) => self.send(path, target),
            (_, targets, Some(index)) => {
                let index = self.read(index, &path);
                for (number, &target) in (0..).map(Value::number).zip(targets) {
                    let values = &mut self.trace.values;
                    let is_chosen = values.apply(Operator::Equal, Integer::WORD, index, number);
                    if let Some(context) = self.assume(&path, is_chosen, true) {
                        self.send_copy(&path, context, target);
                    }
                }
            }
            _ => {}
        }
    }

    pub fn assume(&mut self, path: &Path, predicate: Value, is_choice: bool) -> Option<Context> {
        let (conditions, values) = (&mut self.trace.conditions, &mut self.trace.values);
        conditions.assume(path.context.clone(), predicate, is_choice, values)
    }

    fn send_copy(&mut self, path: &Path, context: Context, target: usize) {
        self.budget.spend(path.registers.size());
        let copy = Path {
            context,
            ..path.clone()
        };
        self.send(copy, target);
    }

    fn send(&mut self, mut path: Path, target: usize) {
        // What was true of one round says nothing of the code after the loop.
        if let Some(left) = self.loops.iter().find(|it| !it.blocks.contains(&target)) {
            path.context.condition = left.condition;
        }
        if let Some(other) = self.arrivals[target].take() {
            self.join(&mut path, other);
        }
        self.arrivals[target] = Some(path);
    }

    fn join(&mut self, path: &mut Path, other: Path) {
        let (own, others) = (path.context.threads.clone(), &other.context.threads);
        let are_apart = !own.meets(others);
        let work = path.registers.merge(&other.registers, |register, a, b| {
            // A register with one writer differs only where one path has a value of an earlier round.
            let is_chosen = are_apart && self.trace.program.writers[register] > 1;
            match (a, b) {
                (Content::Value(a), Content::Value(b)) if is_chosen => {
                    let is_own = self.membership(&own);
                    Content::Value(self.trace.values.select(is_own, a, b))
                }
                _ => self.either(a, b),
            }
        });
        self.budget.spend(work);
        let conditions = [path.context.condition, other.context.condition];
        path.context = Context {
            threads: own.or(others),
            condition: self.trace.conditions.common(conditions[0], conditions[1]),
        };
        let nodes = path.nodes.iter().chain(&other.nodes).copied();
        path.nodes = nodes.sorted().dedup().collect();
        if path.nodes.len() > MOST_LAST_NODES {
            self.add_node(path);
            self.open_node = None;
        }
    }

    /// What a register holds if it has one of two contents.
    pub fn either(&mut self, a: Content, b: Content) -> Content {
        match (a, b) {
            (Content::Late { event, .. }, Content::Late { event: other, .. }) if other > event => b,
            (Content::Late { .. }, _) | (_, Content::Unwritten) => a,
            (_, Content::Late { .. }) | (Content::Unwritten, _) => b,
            _ => Content::Unknown(self.trace.values.new_name()),
        }
    }

    /// The predicate that is true in these threads.
    fn membership(&mut self, threads: &Threads) -> Value {
        if let Some(&predicate) = self.memberships.get(threads) {
            return predicate;
        }
        let predicate = (self.trace.values).by_thread(|_, it| threads.contains(it).into());
        self.memberships.insert(threads.clone(), predicate);
        predicate
    }

    fn add_node(&mut self, path: &mut Path) -> usize {
        let (node, end) = (self.trace.nodes.len(), self.trace.events.len());
        self.trace.nodes.push(Node {
            predecessors: std::mem::replace(&mut path.nodes, vec![node]),
            events: end..end,
        });
        node
    }

    /// Adds an event to the path, and returns its number.
    pub fn record(
        &mut self,
        what: What,
        spelling: Span,
        context: &Context,
        path: &mut Path,
    ) -> usize {
        let node = match self.open_node {
            Some(node) => node,
            None => self.add_node(path),
        };
        self.open_node = Some(node);
        let last_round = self.loops.iter().find(|it| it.is_in_last_round);
        let conditions = &self.trace.conditions;
        self.trace.events.push(Event {
            spelling,
            threads: context.threads.clone(),
            condition: context.condition,
            is_doubtful: last_round
                .is_some_and(|it| conditions.has_choice_since(context.condition, it.condition)),
            what,
        });
        self.trace.nodes[node].events.end += 1;
        self.trace.events.len() - 1
    }

    /// Records an event that belongs to no block.
    pub fn record_apart(&mut self, what: What, path: &mut Path) {
        self.open_node = None;
        let context = path.context.clone();
        self.record(what, Span::default(), &context, path);
    }

    /// The last event of the current block.
    pub fn last_event(&self) -> Option<&Event> {
        self.open_node.and(self.trace.events.last())
    }
}
