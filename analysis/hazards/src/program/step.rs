//! A kernel as a list of steps.

use std::rc::Rc;

use ptxgen_syntax::Span;

use super::effect::Effect;
use super::form::Computation;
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

/// What is known of the threads of a block.
#[derive(Debug, Clone, Copy)]
pub(crate) struct BlockShape {
    /// The sizes in `.reqntid`.
    pub required: Option<[usize; 3]>,
    pub most_threads: usize,
    /// So many threads are taken to exist.
    pub least_threads: usize,
    /// Whether the block can be taken as one row of threads.
    pub is_flat: bool,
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
    Effect(Rc<Effect>),
    Label(usize),
    /// Goes to one of these labels. If there are several, the input chooses.
    Jump(Vec<usize>),
    Exit,
    Trap,
    /// A call that is not followed. The callee may hold any fence or wait.
    UnknownCall,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Input {
    pub source: Source,
    pub offset: i64,
    pub is_negated: bool,
    pub is_in_brackets: bool,
}

impl Input {
    pub fn of(source: Source) -> Self {
        Self {
            source,
            offset: 0,
            is_negated: false,
            is_in_brackets: false,
        }
    }

    pub fn register(&self) -> Option<usize> {
        match self.source {
            Source::Register(register) => Some(register),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Register(usize),
    Constant(i64),
    /// The address of one of the program's shared variables.
    Shared(usize),
    /// The address of a global variable, which is known by where it is declared, and its alignment.
    Global(usize, i64),
    /// The address of a parameter, a constant table or a local variable, which is known in the same way.
    Private(usize),
    Special(Special),
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Special {
    /// An axis of `%tid`.
    Thread(usize),
    /// An axis of `%ntid`.
    BlockSize(usize),
    Lane,
    Warp,
    /// The block's rank in its cluster.
    Rank,
    /// Another number that is fixed for a block, which is known by where the program first names it.
    Fixed(usize),
}
