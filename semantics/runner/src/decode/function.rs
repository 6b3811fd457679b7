//! Turns a function's statements into steps.

use ptxgen_forms::number::Type;
use ptxgen_isa_model::ordering::Scope;
use ptxgen_syntax::{Operand, OperandKind, Parameter, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::addresses::holder_of;
use super::body::{Body, Item};
use super::common::{Common, Decoded, Unsupported};
use super::decoder::Decoder;
use super::definitions::Definitions;
use super::rows::Rows;
use super::{flow, waits};
use crate::fault::FaultKind;
use crate::hazards::Effect;
use crate::instructions;
use crate::memory::layout::FrameLayout;
use crate::program::dataflow::Flow;
use crate::program::{Function, Guard, Op, Program, Step};
use crate::registers::truth;
use crate::source::Site;
use crate::stop::Stop;

/// Adds a function to the program, and to `inexact` each step whose results may differ from a GPU's.
pub(super) fn add<'a>(
    body: &Body<'a>,
    common: &mut Common<'a>,
    program: &mut Program,
    inexact: &mut Vec<(usize, String)>,
) {
    let runs = flow::runs(body);
    let rows = Rows::new(body, &runs);
    let (first_step, mut most_rows) = (program.steps.len(), rows.count);
    let mut site = Site {
        spelling: Span::new(body.start, body.start),
        function: program.functions.len(),
        loc: None,
    };
    let has_atomics = body
        .items
        .iter()
        .any(|it| it.instruction.spelling().opcode() == "atom");
    let definitions = has_atomics.then(|| Definitions::new(body));
    let guesses = definitions
        .as_ref()
        .map(Definitions::guesses)
        .unwrap_or_default();
    let waiting_loops = waits::waiting_loops(body, &runs);
    let timer_items = waiting_loops.iter().flat_map(|it| &it.timer_items);
    let timer_items: FxHashSet<_> = timer_items.collect();
    let mut steps_of_items = FxHashMap::default();
    for (place, run) in runs.iter().enumerate() {
        steps_of_items.insert(run.items.start, program.steps.len());
        for (index, item) in run.items.clone().zip(&body.items[run.items.clone()]) {
            let Span { start, end } = item.instruction.spelling_span;
            (site.spelling, site.loc) = (Span::new(body.start + start, body.start + end), item.loc);
            let mut decoder = Decoder::new(item, body, &rows, common);
            let (guard, op) = match guard(&mut decoder, item) {
                Ok(guard) => (guard, operation(&mut decoder)),
                Err(reason) => (None, Err(reason)),
            };
            for (preparation, flow) in decoder.preparations {
                push_helper(program, site, preparation, flow);
            }
            if let Some(reason) = decoder.inexactness
                && inexact.iter().all(|(_, known)| *known != reason)
            {
                inexact.push((program.steps.len(), reason));
            }
            most_rows = most_rows.max(decoder.spare_row);
            let (flow, op) = (
                decoder.flow,
                op.unwrap_or_else(|reason| refusal(item, reason)),
            );
            let mut effect = Effect::new(
                item.instruction.spelling(),
                &common.ordering(&item.instruction.spelling),
            );
            if let Some(definitions) = &definitions {
                effect.has_used_result = definitions.is_used(item);
                // The swap that follows checks what such a load read, so it may read at any time.
                if guesses.contains(&index) {
                    effect.scope = effect.scope.or(Some(Scope::Sys));
                }
            }
            if timer_items.contains(&index) {
                program.timers_of_waits.insert(program.steps.len());
            }
            push(program, site, Step { guard, op }, flow, effect);
        }
        let next = runs.get(place + 1).map(|next| next.items.start);
        if run.items.is_empty() {
            push_helper(program, site, Op::Return, Flow::default());
        } else if run.falls_through && next != Some(run.items.end) {
            push_helper(program, site, Op::Jump(run.items.end), Flow::default());
        }
    }
    for step in &mut program.steps[first_step..] {
        let targets = match &mut step.op {
            Op::Jump(target) => std::slice::from_mut(target),
            Op::Switch(switch) => &mut switch.targets[..],
            _ => continue,
        };
        for target in targets {
            *target = steps_of_items[target];
        }
    }
    for found in &waiting_loops {
        let header = steps_of_items[&found.first_item];
        program.waiting_loops.insert(header);
        if !found.timer_items.is_empty() {
            program.timed_loops.insert(header);
        }
    }
    let holders = |parameters: &[Parameter<'_>]| {
        let declared = parameters
            .iter()
            .filter_map(|it| body.find(0, it.name.text, 0));
        declared
            .filter_map(|it| holder_of(it, body, &rows))
            .collect()
    };
    program.layout.frames.push(FrameLayout {
        register_names: rows.names.clone(),
        ..body.frame()
    });
    program.functions.push(Function {
        name: body.name.to_owned(),
        first_step,
        rows: most_rows as usize,
        parameters: holders(&body.parameters),
        results: holders(&body.results),
    });
}

fn push(program: &mut Program, site: Site, step: Step, flow: Flow, effect: Effect) {
    program.steps.push(step);
    program.sites.push(site);
    program.dataflow.push(flow);
    program.effects.push(effect);
}

/// Adds a step that is no statement of its own, and so has no guard and orders nothing.
fn push_helper(program: &mut Program, site: Site, op: Op, flow: Flow) {
    push(
        program,
        site,
        Step { guard: None, op },
        flow,
        Effect::default(),
    );
}

fn guard(decoder: &mut Decoder<'_, '_>, item: &Item<'_>) -> Decoded<Option<Guard>> {
    let Some(guard) = item.instruction.guard else {
        return Ok(None);
    };
    let operand = Operand {
        span: guard.predicate.word.span(),
        kind: OperandKind::Name(guard.predicate),
    };
    Ok(Some(Guard {
        predicate: decoder.input(&operand, Type::PREDICATE)?,
        inversion: truth(guard.is_negated),
    }))
}

fn operation(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    // The guard is no input of the step.
    decoder.flow = Flow::default();
    let op = instructions::decode(decoder)?;
    decoder.finish_flow()?;
    decoder.qualifiers.finish()?;
    Ok(op)
}

fn refusal(item: &Item<'_>, Unsupported(reason): Unsupported) -> Op {
    let message = format!("`{}` cannot be run: {reason}", item.instruction.spelling);
    Op::act(move |_| Err(Stop::fault(FaultKind::Unsupported, &message)))
}
