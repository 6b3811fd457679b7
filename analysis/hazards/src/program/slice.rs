//! Drops the steps and the registers that bear on no hazard, which are most of a kernel.

use ptxgen_isa_model::ordering::{Locator, Queue};
use rustc_hash::FxHashSet;

use super::effect::Space;
use super::form::{Computation, Operation};
use super::input::{Input, Source};
use super::step::{Action, Step};

/// Returns the steps that matter with their registers numbered anew, and the number of writers of each register.
pub(super) fn slice(mut steps: Vec<Step>, registers: usize) -> (Vec<Step>, Vec<usize>) {
    let mut effects = steps.iter().filter_map(Step::effect);
    if !effects.any(|it| it.ordering.completes == Some(Queue::EarlierGrids)) {
        steps.iter_mut().for_each(forget_global_memory);
    }
    let is_needed = needed_registers(&steps, registers);
    let is_watched = watched_registers(&steps, registers);
    let mut targets = FxHashSet::default();
    for step in &steps {
        if let Action::Jump(labels) = &step.action {
            targets.extend(labels.iter().copied());
        }
    }

    let (mut numbers, mut writers) = (vec![None; registers], Vec::new());
    for register in (0..registers).filter(|&it| is_needed[it] || is_watched[it]) {
        numbers[register] = Some(writers.len());
        writers.push(0);
    }
    steps.retain_mut(|step| {
        let writes = |set: &[bool]| step.results.iter().flatten().any(|&it| set[it]);
        match step.action {
            Action::Label(label) => return targets.contains(&label),
            Action::Compute(_) if writes(&is_needed) => {}
            Action::Compute(_) if !writes(&is_watched) && !reads_any(step, &is_watched) => {
                return false;
            }
            Action::Compute(it) if !is_move(step) && it != Computation::SPILL => {
                step.action = Action::Compute(Computation::UNKNOWN);
            }
            _ => {}
        }
        renumber(step, &numbers);
        for &register in step.results.iter().flatten() {
            writers[register] += 1;
        }
        true
    });
    (steps, writers)
}

/// Computed global addresses matter only before a wait for earlier grids.
fn forget_global_memory(step: &mut Step) {
    let Action::Effect(effect) = &step.action else {
        return;
    };
    for (access, &space) in effect.ordering.accesses.iter().zip(&effect.spaces) {
        let mut addresses = step.inputs.iter_mut().filter(|it| it.is_in_brackets);
        if let (Locator::Address(number), Space::Global) = (access.operand, space)
            && let Some(address) = addresses.nth(number)
            && address.register().is_some()
        {
            address.source = Source::Unknown;
        }
    }
    if effect.spaces == [Space::Global] && effect.ordering.scope.is_none() {
        step.action = Action::Compute(Computation::UNKNOWN);
    }
}

/// The registers whose values reach an effect or a branch.
fn needed_registers(steps: &[Step], registers: usize) -> Vec<bool> {
    let (mut writers, mut pending) = (vec![Vec::new(); registers], Vec::new());
    for (index, step) in steps.iter().enumerate() {
        if let Action::Compute(_) = step.action {
            for &register in step.results.iter().flatten() {
                writers[register].push(index);
            }
        } else {
            pending.push(index);
        }
    }
    let mut is_needed = vec![false; registers];
    let mut is_seen = vec![false; steps.len()];
    while let Some(index) = pending.pop() {
        let step = &steps[index];
        let is_unknown = matches!(step.action, Action::Compute(Computation::UNKNOWN));
        if std::mem::replace(&mut is_seen[index], true) || is_unknown {
            continue;
        }
        let inputs = step.inputs.iter().chain(&step.guard);
        for register in inputs.filter_map(Input::register) {
            is_needed[register] = true;
            pending.append(&mut writers[register]);
        }
    }
    is_needed
}

/// The registers that may hold a result which is still in flight.
fn watched_registers(steps: &[Step], registers: usize) -> Vec<bool> {
    let (mut moves, mut pending) = (vec![Vec::new(); registers], Vec::new());
    for step in steps {
        if step.effect().is_some_and(|it| it.has_late_results()) {
            pending.push(step);
        } else if is_move(step) {
            for register in step.registers_read() {
                moves[register].push(step);
            }
        }
    }
    let mut is_watched = vec![false; registers];
    while let Some(step) = pending.pop() {
        for &register in step.results.iter().flatten() {
            is_watched[register] = true;
            pending.append(&mut moves[register]);
        }
    }
    is_watched
}

fn is_move(step: &Step) -> bool {
    const LONGEST_VECTOR: usize = 8;
    let is_short = step.results.len() <= LONGEST_VECTOR;
    is_short && matches!(step.action, Action::Compute(it) if it.operation == Operation::Move)
}

fn reads_any(step: &Step, set: &[bool]) -> bool {
    step.registers_read().any(|it| set[it])
}

fn renumber(step: &mut Step, numbers: &[Option<usize>]) {
    for input in step.inputs.iter_mut().chain(&mut step.guard) {
        if let Some(register) = input.register() {
            input.source = numbers[register].map_or(Source::Unknown, Source::Register);
        }
    }
    for result in &mut step.results {
        *result = result.and_then(|it| numbers[it]);
    }
    step.data = step.data.iter().filter_map(|&it| numbers[it]).collect();
}
