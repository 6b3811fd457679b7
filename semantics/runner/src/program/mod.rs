//! A kernel and the functions that it reaches, decoded into one list of steps.

pub(crate) mod barrier;
pub(crate) mod collective;
pub(crate) mod compute;
pub(crate) mod dataflow;

use rustc_hash::{FxHashMap, FxHashSet};

use self::barrier::Barrier;
use self::collective::Collective;
use self::dataflow::Dataflow;
use crate::context::Context;
use crate::hazards::Effect;
use crate::memory::layout::{Extent, Layout};
use crate::registers::{Input, Lanes, Output, Registers, Row, RowIndex};
use crate::source::{Loc, Site};
use crate::stop::Outcome;

/// What a statement does, with its operands bound. It runs only if some lane is active.
pub(crate) type Action = Box<dyn Fn(&mut Context<'_>) -> Outcome + Send + Sync>;

#[derive(Default)]
pub(crate) struct Program {
    /// Within a function, each loop's steps are together, and a step comes after all that lead to it other than around
    /// a loop. So lanes that have parted meet again if those at the lowest step always run first.
    pub steps: Vec<Step>,
    /// Where each step comes from.
    pub sites: Vec<Site>,
    /// What each step orders.
    pub effects: Vec<Effect>,
    pub locs: Vec<Loc>,
    pub dataflow: Dataflow,
    pub constants: Vec<Row>,
    /// The first step of each loop that only a change in memory or in an mbarrier can end.
    pub waiting_loops: FxHashSet<usize>,
    /// The waiting loops that a time limit can end too.
    pub timed_loops: FxHashSet<usize>,
    /// The steps of those loops that read the timer.
    pub timers_of_waits: FxHashSet<usize>,
    /// The kernel is the first function.
    pub functions: Vec<Function>,
    pub functions_by_address: FxHashMap<u64, usize>,
    pub layout: Layout,
}

impl Program {
    /// Whether a thread can go on from one step to another of the same function.
    pub fn leads(&self, from: usize, to: usize) -> bool {
        let (mut pending, mut seen) = (vec![from + 1], vec![false; self.steps.len()]);
        while let Some(step) = pending.pop() {
            if step == to {
                return true;
            } else if seen
                .get_mut(step)
                .is_none_or(|seen| std::mem::replace(seen, true))
            {
                continue;
            }
            let Step { guard, op } = &self.steps[step];
            match op {
                Op::Jump(target) => pending.push(*target),
                Op::Switch(switch) => pending.extend(&switch.targets),
                _ => {}
            }
            if guard.is_some() || !matches!(op, Op::Jump(_) | Op::Switch(_) | Op::Return | Op::Exit)
            {
                pending.push(step + 1);
            }
        }
        false
    }

    /// The lower 32 bits of an input, if it is a constant.
    pub fn constant(&self, input: Input) -> Option<u32> {
        let RowIndex { index, is_constant } = input.low;
        is_constant.then(|| self.constants[index as usize].0[0])
    }
}

pub(crate) struct Step {
    pub guard: Option<Guard>,
    pub op: Op,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Guard {
    pub predicate: Input,
    /// Every bit is set for `@!`.
    pub inversion: u32,
}

impl Guard {
    #[inline(always)]
    pub fn lanes(self, registers: &Registers<'_>) -> Lanes {
        Lanes(Lanes::of(registers.read(self.predicate)).0 ^ self.inversion)
    }
}

#[repr(u8)]
pub(crate) enum Op {
    Act(Action),
    /// An `.aligned` statement, which runs when all the threads of the warp that have not exited are at it.
    Together(Action),
    Collective(Box<Collective>),
    Barrier(Box<Barrier>),
    Jump(usize),
    Switch(Box<Switch>),
    Call(Box<Call>),
    Return,
    Exit,
}

impl Op {
    pub fn act(action: impl Fn(&mut Context<'_>) -> Outcome + Send + Sync + 'static) -> Self {
        Self::Act(Box::new(action))
    }

    pub fn together(action: impl Fn(&mut Context<'_>) -> Outcome + Send + Sync + 'static) -> Self {
        Self::Together(Box::new(action))
    }

    /// For a statement that concerns only caches, timing or tools, and so changes no value.
    pub fn without_effect() -> Self {
        Self::act(|_| Ok(()))
    }
}

/// `brx.idx`.
pub(crate) struct Switch {
    pub index: Input,
    pub targets: Vec<usize>,
}

pub(crate) struct Call {
    /// The function's address, even in a direct call.
    pub callee: Input,
    pub arguments: Vec<Holder>,
    pub results: Vec<Holder>,
}

/// Where an argument or a result is, on either side of a call.
#[derive(Debug, Clone)]
pub(crate) enum Holder {
    /// A `.param` variable, in its function's frame.
    Frame(Extent),
    /// Registers or constants, each with so many bytes. A constant's output is the sink.
    Words {
        words: Vec<(Input, Output)>,
        bytes: usize,
    },
    /// A decimal constant, which becomes an f32 for a parameter of that size.
    Decimal(f64),
}

pub(crate) struct Function {
    pub name: String,
    pub first_step: usize,
    pub rows: usize,
    pub parameters: Vec<Holder>,
    pub results: Vec<Holder>,
}
