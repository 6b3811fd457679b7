//! The blocks of a program, in an order in which each loop lies together and every other branch goes forward.

use std::ops::Range;

use petgraph::Graph;
use petgraph::algo::kosaraju_scc;
use rustc_hash::{FxHashMap, FxHashSet};

use super::effect::Effect;
use super::step::{Action, Step};

/// A program whose loops nest more deeply is not followed.
const DEEPEST_LOOP: usize = 12;

#[derive(Debug, Clone, Default)]
pub(crate) struct Block {
    pub steps: Range<usize>,
    /// Where the last step jumps to.
    pub targets: Vec<usize>,
    /// The block that runs next if the last step does not leave.
    pub next: Option<usize>,
    /// The loop that starts with this block.
    pub starts: Option<Loop>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Loop {
    /// The first block after the loop.
    pub end: usize,
    /// Whether the loop does more than compute and poll.
    pub is_eventful: bool,
    pub has_eventful_loop: bool,
    /// Whether an effect follows a way out of the loop.
    pub has_early_exit: bool,
}

impl Block {
    fn successors(&self) -> impl Iterator<Item = usize> {
        self.targets.iter().copied().chain(self.next)
    }
}

/// Also returns the block that the program starts with.
pub(crate) fn blocks_of(steps: &[Step]) -> Option<(Vec<Block>, usize)> {
    let blocks = split(steps);
    let mut predecessors = vec![Vec::new(); blocks.len()];
    for (index, block) in blocks.iter().enumerate() {
        for successor in block.successors() {
            predecessors[successor].push(index);
        }
    }
    let mut sorter = Sorter {
        blocks: &blocks,
        predecessors,
        order: Vec::new(),
        loops: Vec::new(),
    };
    sorter.sort(&Vec::from_iter(0..blocks.len()), 0)?;

    let mut places = vec![0; blocks.len()];
    for (place, &block) in sorter.order.iter().enumerate() {
        places[block] = place;
    }
    let moved = |&index: &usize| Block {
        steps: blocks[index].steps.clone(),
        targets: blocks[index].targets.iter().map(|&it| places[it]).collect(),
        next: blocks[index].next.map(|it| places[it]),
        starts: None,
    };
    let mut sorted: Vec<Block> = sorter.order.iter().map(moved).collect();
    for range in sorter.loops {
        sorted[range.start].starts = Some(describe_loop(&sorted, range.clone(), steps));
    }
    Some((sorted, places[0]))
}

/// The first block is empty, so that no loop has it.
fn split(steps: &[Step]) -> Vec<Block> {
    let (mut starts, mut blocks_by_label) = (vec![0, 0], FxHashMap::default());
    for (index, step) in steps.iter().enumerate() {
        match step.action {
            Action::Label(label) => {
                blocks_by_label.insert(label, starts.len());
                starts.push(index);
            }
            Action::Jump(_) | Action::Exit | Action::Trap => starts.push(index + 1),
            _ => {}
        }
    }
    let mut blocks = Vec::new();
    for (index, bounds) in starts.windows(2).enumerate() {
        let mut block = Block {
            steps: bounds[0]..bounds[1],
            next: Some(index + 1),
            ..Block::default()
        };
        if let Some(last) = steps[block.steps.clone()].last() {
            if let Action::Jump(labels) = &last.action {
                block.targets = labels.iter().map(|it| blocks_by_label[it]).collect();
            }
            let leaves = matches!(last.action, Action::Jump(_) | Action::Exit | Action::Trap);
            if leaves && last.guard.is_none() {
                block.next = None;
            }
        }
        blocks.push(block);
    }
    blocks
}

struct Sorter<'b> {
    blocks: &'b [Block],
    predecessors: Vec<Vec<usize>>,
    order: Vec<usize>,
    /// The places of each loop's blocks. An inner loop comes before its outer one.
    loops: Vec<Range<usize>>,
}

impl Sorter<'_> {
    fn sort(&mut self, region: &[usize], depth: usize) -> Option<()> {
        if depth > DEEPEST_LOOP {
            return None;
        }
        let mut graph = Graph::<usize, ()>::new();
        let nodes: FxHashMap<usize, _> =
            region.iter().map(|&it| (it, graph.add_node(it))).collect();
        for block in region {
            for to in (self.blocks[*block].successors()).filter_map(|it| nodes.get(&it)) {
                graph.add_edge(nodes[block], *to, ());
            }
        }
        for component in kosaraju_scc(&graph).into_iter().rev() {
            let mut members = Vec::from_iter(component.iter().map(|&it| graph[it]));
            if let [only] = members[..]
                && !self.predecessors[only].contains(&only)
            {
                self.order.push(only);
                continue;
            }
            members.sort_unstable();
            let inside = FxHashSet::from_iter(members.iter().copied());
            let is_entry =
                |&it: &usize| self.predecessors[it].iter().any(|it| !inside.contains(it));
            let head = members.remove(members.iter().position(is_entry).unwrap_or(0));
            let start = self.order.len();
            self.order.push(head);
            self.sort(&members, depth + 1)?;
            self.loops.push(start..self.order.len());
        }
        Some(())
    }
}

fn describe_loop(blocks: &[Block], range: Range<usize>, steps: &[Step]) -> Loop {
    let is_eventful = |step: &Step| {
        let moves_data = |it: &Effect| !it.spaces.is_empty() || it.ordering.releases;
        step.effect()
            .is_some_and(|it| moves_data(it) || it.ordering.commits.is_some())
    };
    let is_effect = |step: &Step| matches!(step.action, Action::Effect(_) | Action::UnknownCall);
    let mut found = Loop {
        end: range.end,
        ..Loop::default()
    };
    let mut has_exit = false;
    for block in &blocks[range.clone()] {
        let steps = &steps[block.steps.clone()];
        found.is_eventful |= steps.iter().any(is_eventful);
        found.has_eventful_loop |= block.starts.is_some_and(|it| it.is_eventful);
        found.has_early_exit |= has_exit && steps.iter().any(is_effect);
        has_exit |= block.successors().any(|it| !range.contains(&it));
    }
    found
}
