//! A kernel as a list of steps.

use std::sync::Arc;

use ptxgen_syntax::{Span, SpellingRef};

use super::effect::Effect;
use super::form::{Computation, computation};
use super::input::Input;
use super::shape::BlockShape;
use super::shared::SharedVariable;

/// A kernel, or a function that nothing calls. The functions that it calls are inlined.
pub(crate) struct Program<'a> {
    pub is_kernel: bool,
    pub shape: BlockShape,
    pub steps: Vec<Step>,
    /// How many steps write each register.
    pub writers: Vec<usize>,
    pub variables: Vec<SharedVariable<'a>>,
}

impl Program<'_> {
    pub fn size(&self) -> usize {
        self.steps.iter().map(Step::size).sum()
    }
}

pub(crate) struct Step {
    pub spelling: Span,
    pub guard: Option<Input>,
    pub action: Action,
    /// A sink, or a register that does not matter, is `None`.
    pub results: Vec<Option<usize>>,
    /// An effect has one input for each operand. Any other step has one for each term that it reads.
    pub inputs: Vec<Input>,
    /// The further registers that the step reads, whose values do not matter.
    pub data: Vec<usize>,
}

impl Step {
    pub fn new(spelling: Span, action: Action) -> Self {
        Self {
            spelling,
            guard: None,
            action,
            results: Vec::new(),
            inputs: Vec::new(),
            data: Vec::new(),
        }
    }

    /// The work of following the step. A matrix product has hundreds of registers.
    pub fn size(&self) -> usize {
        1 + (self.results.len() + self.inputs.len() + self.data.len()) / 8
    }

    pub fn registers_read(&self) -> impl Iterator<Item = usize> {
        let of_inputs = self.inputs.iter().filter_map(Input::register);
        of_inputs.chain(self.data.iter().copied())
    }

    pub fn effect(&self) -> Option<&Effect> {
        match &self.action {
            Action::Effect(effect) => Some(effect),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub(crate) enum Action {
    Compute(Computation),
    Effect(Arc<Effect>),
    Label(usize),
    /// Goes to one of these labels. If there are several, the input chooses.
    Jump(Vec<usize>),
    Exit,
    Trap,
    /// A call that is not followed. The callee may hold any fence or wait.
    UnknownCall,
}

impl Action {
    /// The action of any spelling but those of branches and calls.
    pub(super) fn of(spelling: SpellingRef<'_>) -> Self {
        match Effect::of(spelling) {
            Some(effect) => Self::Effect(Arc::new(effect)),
            None => Self::Compute(computation(spelling).unwrap_or(Computation::UNKNOWN)),
        }
    }
}
