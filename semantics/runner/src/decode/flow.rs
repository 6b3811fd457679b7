//! Cuts a function into straight runs of instructions, and orders those so that divergent lanes meet again.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;

use super::body::{Body, Item};

/// Loops within more loops than this keep the order in which a search from the entry finds their runs.
const DEEPEST_LOOP: usize = 32;

/// Instructions that are entered only at the first and left only after the last.
#[derive(Debug, Clone)]
pub(super) struct Run {
    pub items: Range<usize>,
    /// Whether lanes can go on to the instruction that follows in the text.
    pub falls_through: bool,
    /// The first instruction of each run that lanes can go on to.
    pub successors: Vec<usize>,
}

fn is_branch(item: &Item<'_>) -> bool {
    matches!(item.instruction.spelling().opcode(), "bra" | "brx")
}

fn leaves(item: &Item<'_>) -> bool {
    is_branch(item)
        || matches!(
            item.instruction.spelling().opcode(),
            "ret" | "exit" | "trap"
        )
}

/// The runs that can be reached, from the entry on. The end of the body counts as a run with no instruction.
pub(super) fn runs(body: &Body<'_>) -> Vec<Run> {
    let items = &body.items;
    let targets = |item: &Item<'_>| match is_branch(item) {
        true => body.targets_of(item).unwrap_or_default(),
        false => Vec::new(),
    };
    let mut starts = vec![0, items.len()];
    for (index, item) in items.iter().enumerate() {
        starts.extend(targets(item));
        if leaves(item) && (is_branch(item) || item.instruction.guard.is_none()) {
            starts.push(index + 1);
        }
    }
    starts.sort_unstable();
    starts.dedup();

    let (mut runs, mut successors) = (Vec::new(), Vec::new());
    for (number, (&start, &end)) in starts.iter().tuple_windows().enumerate() {
        let last = &items[end - 1];
        let falls_through = !leaves(last) || last.instruction.guard.is_some();
        let run_at = |target: &usize| starts.partition_point(|start| start < target);
        let mut next = targets(last).iter().map(run_at).collect_vec();
        if falls_through {
            next.push(number + 1);
        }
        runs.push(Run {
            items: start..end,
            falls_through,
            successors: next.iter().map(|&run| starts[run]).collect(),
        });
        successors.push(next);
    }
    successors.push(Vec::new());
    runs.push(Run {
        items: items.len()..items.len(),
        falls_through: false,
        successors: Vec::new(),
    });

    let mut order = Vec::new();
    arrange(&reachable(&successors), None, &successors, 0, &mut order);
    order.into_iter().map(|run| runs[run].clone()).collect()
}

/// The runs in the order of a search from the entry. So a loop's header comes before the rest of the loop.
fn reachable(successors: &[Vec<usize>]) -> Vec<usize> {
    let (mut found, mut is_found) = (vec![0], vec![false; successors.len()]);
    is_found[0] = true;
    let mut visited = 0;
    while let Some(&run) = found.get(visited) {
        for &next in &successors[run] {
            if !std::mem::replace(&mut is_found[next], true) {
                found.push(next);
            }
        }
        visited += 1;
    }
    found
}

/// Adds some runs to `order`, so that every edge but those back to a loop's header goes forward, and each loop stays
/// together. Where that leaves a choice, the text's order holds.
fn arrange(
    members: &[usize],
    header: Option<usize>,
    successors: &[Vec<usize>],
    depth: usize,
    order: &mut Vec<usize>,
) {
    if members.len() == 1 || depth > DEEPEST_LOOP {
        return order.extend(members);
    }
    let mut graph: DiGraphMap<usize, ()> = DiGraphMap::new();
    for &run in members {
        graph.add_node(run);
    }
    for &run in members {
        for &next in &successors[run] {
            if graph.contains_node(next) && Some(next) != header {
                graph.add_edge(run, next, ());
            }
        }
    }
    // A part is a loop, or one run that is in none.
    let mut parts = kosaraju_scc(&graph);
    let mut part_of = FxHashMap::default();
    for (part, runs) in parts.iter_mut().enumerate() {
        part_of.extend(runs.drain(..).map(|run| (run, part)));
    }
    for &run in members {
        parts[part_of[&run]].push(run);
    }
    let (mut followers, mut blockers) = (vec![Vec::new(); parts.len()], vec![0usize; parts.len()]);
    for (from, to, _) in graph.all_edges() {
        let (from, to) = (part_of[&from], part_of[&to]);
        if from != to {
            followers[from].push(to);
            blockers[to] += 1;
        }
    }
    let ranked = |part: usize| Reverse((parts[part][0], part));
    let mut ready: BinaryHeap<_> = blockers
        .iter()
        .positions(|&it| it == 0)
        .map(ranked)
        .collect();
    while let Some(Reverse((first, part))) = ready.pop() {
        arrange(&parts[part], Some(first), successors, depth + 1, order);
        for &follower in &followers[part] {
            blockers[follower] -= 1;
            if blockers[follower] == 0 {
                ready.push(ranked(follower));
            }
        }
    }
}
