//! How a form's statements are made to depend on each other.

use ptxgen_binding::space::Space;
use ptxgen_isa_model::handling::HANDLING;
use ptxgen_isa_model::timing::{Needs, TIMING_RULES};
use ptxgen_isa_model::{Direction, Form, Operand};

/// The ways to write a benchmark, in the order in which they are tried. ptxas undoes each for some forms.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// One input is the result before, and the others never change.
    OneInput,
    /// Every input is an earlier result, so that no part of the work can leave the loop.
    AllInputs,
    /// This is `OneInput` under guards that ptxas does not know to be true, so that it can drop or merge no statement.
    GuardedOneInput,
    GuardedAllInputs,
    /// This is `OneInput` with one more instruction between two statements. `abs` of `abs` needs that.
    Separated,
}

impl Style {
    pub const ALL: [Self; 5] = [
        Self::OneInput,
        Self::AllInputs,
        Self::GuardedOneInput,
        Self::GuardedAllInputs,
        Self::Separated,
    ];

    pub fn feeds_all(self) -> bool {
        matches!(self, Self::AllInputs | Self::GuardedAllInputs)
    }

    pub fn is_guarded(self) -> bool {
        matches!(self, Self::GuardedOneInput | Self::GuardedAllInputs)
    }
}

/// What an input operand is to a benchmark.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Data,
    /// The operand is dereferenced, and points into this space.
    Address(Space),
    /// The operand names a texture or a surface.
    Handle,
    /// The operand is a place within a texture or a surface.
    Coordinates,
    /// The operand describes a matrix in shared memory.
    Descriptor,
}

pub struct Plan<'a> {
    pub form: &'a Form,
    pub needs: Needs,
    /// The operands that are read from registers, by index.
    pub inputs: Vec<(usize, Role)>,
    /// The operands that are written.
    pub outputs: Vec<usize>,
    /// The output that later statements use.
    pub result: Option<usize>,
    /// The input that gets the result of the statement before. An accumulator needs none.
    pub linked: Option<(usize, Role)>,
}

impl<'a> Plan<'a> {
    pub fn new(form: &'a Form) -> Self {
        let (needs, operands) = (TIMING_RULES.needs_of(form), &form.signature.operands);
        let is_variable = |operand: &Operand| {
            operand.is_register() && HANDLING.usual_constant(form, operand).is_none()
        };
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for (index, operand) in operands
            .iter()
            .enumerate()
            .filter(|(_, it)| is_variable(it))
        {
            if operand.direction == Direction::In {
                inputs.push((index, role(form, index, &needs)));
            } else {
                outputs.push(index);
            }
        }
        let result = outputs
            .iter()
            .copied()
            .min_by_key(|&index| operands[index].bits == 1);
        let closeness = |&(index, role): &(usize, Role), result: &Operand| {
            let input = &operands[index];
            let is_accumulator = form.is_product() && input.name == "c";
            (
                role == Role::Data,
                !is_accumulator,
                (input.bits == 1) != (result.bits == 1),
                input.bits != result.bits,
            )
        };
        let linkable = inputs.iter().copied().filter(|(index, role)| {
            !matches!(role, Role::Handle | Role::Descriptor)
                && !needs.values.contains_key(&operands[*index].name)
                || *role == Role::Coordinates
        });
        let written = result
            .map(|index| &operands[index])
            .filter(|it| it.direction == Direction::Out);
        let linked =
            written.and_then(|result| linkable.min_by_key(|input| closeness(input, result)));
        Self {
            form,
            needs,
            inputs,
            outputs,
            result,
            linked,
        }
    }

    pub fn operand(&self, index: usize) -> &'a Operand {
        &self.form.signature.operands[index]
    }

    pub fn accumulates(&self) -> bool {
        self.result
            .is_some_and(|index| self.operand(index).direction == Direction::Both)
    }

    /// Whether each statement takes the result of the one before.
    pub fn is_chained(&self) -> bool {
        self.linked.is_some() || self.accumulates()
    }

    pub fn has_latency(&self) -> bool {
        self.is_chained() || self.needs.is_serial
    }

    pub fn accesses_memory(&self) -> bool {
        self.inputs
            .iter()
            .any(|(_, role)| matches!(role, Role::Address(_) | Role::Handle))
    }

    /// How many other instructions it takes to turn a result into the next input.
    pub fn helpers(&self, style: Style) -> usize {
        let (Some(result), Some((input, role))) = (self.result, self.linked) else {
            return 0;
        };
        let changes_kind = (self.operand(result).bits == 1) != (self.operand(input).bits == 1);
        usize::from(changes_kind) + usize::from(role != Role::Data || style == Style::Separated)
    }

    /// The 32-bit registers that some operands take.
    pub fn words(&self, operands: impl IntoIterator<Item = usize>) -> usize {
        let words =
            |index| usize::from(self.operand(index).count * self.operand(index).bits.div_ceil(32));
        operands.into_iter().map(words).sum()
    }
}

fn role(form: &Form, index: usize, needs: &Needs) -> Role {
    let (operand, tree) = (&form.signature.operands[index], form.signature.tree());
    let leads = |index: usize| tree.square_brackets_led_by(index).is_some();
    let is_handle = |index: usize| leads(index) && form.signature.operands[index].space.is_none();
    match operand.space {
        Some(Space::Generic) if leads(index) && needs.is_shared => Role::Address(Space::Shared),
        Some(Space::Generic) if leads(index) => Role::Address(Space::Global),
        Some(space) if leads(index) => Role::Address(space),
        _ if is_handle(index) => Role::Handle,
        _ if index > 0 && is_handle(index - 1) && !tree.dereferences(index - 1) => {
            Role::Coordinates
        }
        _ if operand.name.ends_with("_desc") => Role::Descriptor,
        _ => Role::Data,
    }
}
