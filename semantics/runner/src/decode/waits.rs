//! Finds the loops that only wait for memory or an mbarrier to change.
//!
//! Such a loop may count its tries, read a clock and sleep, so that its registers never repeat. But none of that decides
//! whether it ends. Lanes that have gone round it once need not run again until something changes.
//!
//! A wait for an mbarrier may also end by `%globaltimer`. In such a loop the timer stands still while any thread can go on.

use std::collections::BTreeMap;

use itertools::Itertools;
use ptxgen_syntax::OperandKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Body, Item};
use super::flow::Run;
use super::scopes::{Declared, RegisterId};

/// A loop with more runs than this does more than wait.
const MOST_RUNS: usize = 32;

/// The opcodes with no address among their operands that involve other threads, or more than their operands.
const WITH_EFFECTS: &str = "activemask addc alloca bar barrier brkpt brx call cp elect exit madc match mma movmatrix redux ret shfl \
    spcompress stackrestore subc trap vote wgmma wmma";

/// A loop that only waits.
pub(super) struct WaitingLoop {
    pub first_item: usize,
    /// The instructions that read the timer, if the time can end the loop.
    pub timer_items: Vec<usize>,
}

pub(super) fn waiting_loops(body: &Body<'_>, runs: &[Run]) -> Vec<WaitingLoop> {
    let places: FxHashMap<usize, usize> = runs
        .iter()
        .enumerate()
        .map(|(place, run)| (run.items.start, place))
        .collect();
    let successors = |run: &Run| run.successors.iter().map(|item| places[item]).collect_vec();
    let successors = runs.iter().map(successors).collect_vec();
    // Each header's loop ends with the last run that goes back to it.
    let mut ends = BTreeMap::new();
    for (place, next) in successors.iter().enumerate() {
        ends.extend(
            next.iter()
                .filter(|&&next| next <= place)
                .map(|&header| (header, place)),
        );
    }
    let mut loops = Vec::new();
    for (header, end) in ends {
        if end - header < MOST_RUNS
            && let Some(test) = only_test(header, &successors[header..=end])
        {
            loops.extend(WaitingLoop::of(body, &runs[header..=end], test));
        }
    }
    loops
}

impl WaitingLoop {
    fn of(body: &Body<'_>, runs: &[Run], test: usize) -> Option<Self> {
        let mut timer_items = Vec::new();
        if !only_waits(body, runs, test, &[]) {
            let mut items = runs[test].items.clone();
            timer_items.extend(items.clone().filter(|&it| reads_timer(&body.items[it])));
            let tests_mbarrier = items.any(|it| tests_mbarrier(&body.items[it]));
            if !tests_mbarrier || !only_waits(body, runs, test, &timer_items) {
                return None;
            }
        }
        Some(Self {
            first_item: runs[0].items.start,
            timer_items,
        })
    }
}

fn reads_timer(item: &Item<'_>) -> bool {
    let mut names = item.instruction.operands.iter().flat_map(|it| it.names());
    item.instruction.spelling().opcode() == "mov"
        && item.instruction.guard.is_none()
        && names.any(|name| name.word.text == "%globaltimer")
}

fn tests_mbarrier(item: &Item<'_>) -> bool {
    let spelling = item.instruction.spelling();
    spelling.has(".test_wait") || spelling.has(".try_wait")
}

/// The place in a loop of the one run that can leave it, if every round passes that run and no loop lies within.
fn only_test(header: usize, successors: &[Vec<usize>]) -> Option<usize> {
    let (inside, mut exits, mut latches) =
        (header..header + successors.len(), Vec::new(), Vec::new());
    for (place, next) in successors.iter().enumerate() {
        for &next in next {
            if !inside.contains(&next) {
                exits.push(place);
            } else if next == header {
                latches.push(place);
            } else if next <= header + place {
                return None;
            }
        }
    }
    match exits[..] {
        [test] if test == 0 || latches == [test] => Some(test),
        _ => None,
    }
}

/// Whether the loop changes nothing, and its test depends only on memory, on registers that the loop keeps, and on
/// these readings of the timer.
fn only_waits(body: &Body<'_>, runs: &[Run], test: usize, timer_items: &[usize]) -> bool {
    let items_of = |run: &Run| &body.items[run.items.clone()];
    let written = runs
        .iter()
        .flat_map(items_of)
        .flat_map(|item| results(body, item));
    let mut varying: FxHashSet<RegisterId> = written.collect();
    for (place, run) in runs.iter().enumerate() {
        let does_more = |item: &Item<'_>| accesses_memory(item) || has_effect(item);
        if place != test && items_of(run).iter().any(does_more) {
            return false;
        }
    }
    for (index, item) in runs[test].items.clone().zip(items_of(&runs[test])) {
        let is_steady = timer_items.contains(&index) || has_steady_inputs(body, item, &varying);
        let is_needed = accesses_memory(item) || item.instruction.spelling().opcode() == "bra";
        if has_effect(item) || is_needed && !is_steady {
            return false;
        }
        for register in results(body, item) {
            if is_steady && item.instruction.guard.is_none() {
                varying.remove(&register);
            } else {
                varying.insert(register);
            }
        }
    }
    true
}

fn accesses_memory(item: &Item<'_>) -> bool {
    let mut operands = item.instruction.operands.iter();
    operands.any(|it| {
        matches!(
            it.kind,
            OperandKind::Address { .. } | OperandKind::Element(_)
        )
    })
}

/// An `atom` is allowed, since the scheduler sees whether it changes memory.
fn has_effect(item: &Item<'_>) -> bool {
    let spelling = item.instruction.spelling();
    if accesses_memory(item) {
        !(matches!(spelling.opcode(), "ld" | "atom") || tests_mbarrier(item))
    } else {
        WITH_EFFECTS.split_whitespace().contains(&spelling.opcode())
    }
}

fn results(body: &Body<'_>, item: &Item<'_>) -> Vec<RegisterId> {
    if item.instruction.spelling().opcode() == "nanosleep" {
        return Vec::new();
    }
    let names = item
        .instruction
        .operands
        .iter()
        .take(1)
        .flat_map(|it| it.names());
    let register = |name| match body.resolve(item, name)? {
        Declared::Register(register) => Some(register.id),
        _ => None,
    };
    names.filter_map(register).collect()
}

/// A special register may be a clock, and a vector register may be written only in part.
fn has_steady_inputs(body: &Body<'_>, item: &Item<'_>, varying: &FxHashSet<RegisterId>) -> bool {
    let instruction = &item.instruction;
    let operands = instruction
        .operands
        .iter()
        .skip(1)
        .flat_map(|it| it.names());
    let mut names = operands.chain(instruction.guard.iter().map(|guard| &guard.predicate));
    names.all(|name| match body.resolve(item, name) {
        Some(Declared::Register(register)) => {
            register.elements == 1 && !varying.contains(&register.id)
        }
        Some(_) => true,
        None => false,
    })
}
