//! Inlines calls. The parts of a `.param` are followed as if they were registers.

use ptxgen_syntax::{
    Call, Content, Instruction, Operand, OperandKind, Parameter, Span, StateSpace,
};

use super::effect::bytes_of;
use super::form::Computation;
use super::input::{Input, Source};
use super::reader::{Body, Reader, next, offset_of, terms};
use super::scopes::{Named, Scopes};
use super::step::{Action, Step};

const DEEPEST_CALL: usize = 24;
/// The driver supplies these functions, and none of them orders anything.
const SYSTEM_CALLS: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

fn moving(spelling: Span, result: Option<usize>, input: Input) -> Step {
    Step {
        results: vec![result],
        inputs: vec![input],
        ..Step::new(spelling, Action::Compute(Computation::MOVE))
    }
}

impl<'a> Reader<'a> {
    /// Adds the steps of a call. `step` has its place and its guard.
    pub(super) fn call(
        &mut self,
        call: Call<'_, 'a>,
        mut step: Step,
        scopes: &mut Scopes<'a>,
    ) -> Option<()> {
        let name = call.callee.name()?.text;
        let Some(callee) = self.function_to_inline(name) else {
            step.action = match SYSTEM_CALLS.contains(&name) {
                true => Action::Compute(Computation::UNKNOWN),
                false => Action::UnknownCall,
            };
            let results = call.results.iter().map(|it| self.input(it, scopes));
            step.results = results.map(|it| it.register()).collect();
            self.draft.steps.push(step);
            return Some(());
        };
        let (span, head) = (step.spelling, &self.outline.functions[callee].head);
        let [end, after] = [(); 2].map(|()| next(&mut self.draft.labels));
        if let Some(guard) = &mut step.guard {
            guard.is_negated = !guard.is_negated;
            step.action = Action::Jump(vec![after]);
            self.draft.steps.push(step);
        }
        let (mut body, mut returns) = (Body::new(Some(end)), Vec::new());
        for (parameter, argument) in head.parameters.iter().zip(call.arguments) {
            if let Some(register) = self.pass(parameter, argument, scopes, &mut body.scopes) {
                let input = self.input(argument, scopes);
                self.draft.steps.push(moving(span, Some(register), input));
            }
        }
        for (parameter, result) in head.results.iter().zip(call.results) {
            if let Some(register) = self.pass(parameter, result, scopes, &mut body.scopes) {
                let result = self.input(result, scopes).register();
                returns.push(moving(span, result, Input::of(Source::Register(register))));
            }
        }
        self.read_body(callee, body)?;
        let steps = &mut self.draft.steps;
        steps.push(Step::new(span, Action::Label(end)));
        steps.extend(returns);
        steps.push(Step::new(span, Action::Label(after)));
        Some(())
    }

    fn function_to_inline(&mut self, name: &str) -> Option<usize> {
        let callee = *self.outline.by_name.get(name)?;
        let stack = &self.draft.stack;
        if stack.len() > DEEPEST_CALL || stack.contains(&callee) {
            return None;
        }
        let bytes = self.outline.functions[callee].body.range().len();
        self.bytes_to_inline = self.bytes_to_inline.checked_sub(bytes)?;
        Some(callee)
    }

    /// Declares a parameter in the callee. Returns its register, unless it is the caller's own `.param`.
    fn pass(
        &mut self,
        parameter: &Parameter<'a>,
        operand: &Operand<'a>,
        caller: &mut Scopes<'a>,
        callee: &mut Scopes<'a>,
    ) -> Option<usize> {
        let name = parameter.name.text;
        if parameter.specifiers.space == StateSpace::Reg {
            let register = next(&mut self.draft.registers);
            callee.declare(name, Named::Source(Source::Register(register)));
            return Some(register);
        }
        if let Some(argument) = self.argument_named(operand, caller) {
            callee.declare(name, Named::Argument(argument));
            return None;
        }
        let argument = next(&mut self.draft.arguments);
        callee.declare(name, Named::Argument(argument));
        let Content::Data(data) = parameter.specifiers.content else {
            return None;
        };
        Some(self.part_of(argument, 0, i64::from(data.bits / 8)))
    }

    fn argument_named(&mut self, operand: &Operand<'a>, scopes: &mut Scopes<'a>) -> Option<usize> {
        match scopes.get(operand.name()?.text, &mut self.draft.registers)? {
            Named::Argument(argument) => Some(argument),
            _ => None,
        }
    }

    fn part_of(&mut self, argument: usize, offset: i64, bytes: i64) -> usize {
        let part = self.draft.argument_parts.entry((argument, offset, bytes));
        *part.or_insert_with(|| next(&mut self.draft.registers))
    }

    /// Adds the moves of a load or a store of an argument. Returns false for any other instruction.
    pub(super) fn move_argument(
        &mut self,
        instruction: &Instruction<'a>,
        step: &Step,
        scopes: &mut Scopes<'a>,
    ) -> bool {
        let spelling = instruction.spelling();
        let (is_load, data, address) = match (spelling.opcode(), &instruction.operands[..]) {
            ("ld", [data, address]) => (true, data, address),
            ("st", [address, data]) => (false, data, address),
            _ => return false,
        };
        let (OperandKind::Address { .. }, [base]) = (&address.kind, address.parts()) else {
            return false;
        };
        let (Some(argument), Some(name)) = (self.argument_named(base, scopes), base.name()) else {
            return false;
        };
        let bytes = bytes_of(spelling) / terms(data).len().max(1) as i64;
        let mut offset = offset_of(name);
        for term in terms(data) {
            let (part, input) = (
                self.part_of(argument, offset, bytes),
                self.input(term, scopes),
            );
            let (result, input) = match is_load {
                true => (input.register(), Input::of(Source::Register(part))),
                false => (Some(part), input),
            };
            self.draft.steps.push(Step {
                guard: step.guard,
                ..moving(step.spelling, result, input)
            });
            offset = offset.wrapping_add(bytes);
        }
        true
    }
}
