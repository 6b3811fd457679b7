//! Turns the statements of a function into steps.

use ptxgen_syntax::{
    Constant, Directive, FunctionKind, Instruction, Name, Operand, OperandKind, Parser, Sign, Span,
    StateSpace, StatementKind, Variables,
};
use rustc_hash::FxHashMap;

use super::form::Computation;
use super::input::{Input, Source, Special};
use super::outline::Outline;
use super::scopes::{Named, Scopes, Target};
use super::shape::BlockShape;
use super::shared::{SharedVariables, Variable};
use super::slice::slice;
use super::step::{Action, Program, Step};

/// The inlined functions of all kernels may have so many bytes, and so many more for each byte of the module.
const LEAST_INLINED_BYTES: usize = 1 << 20;
const INLINED_BYTES_PER_BYTE: usize = 8;
const MOST_BRANCH_TARGETS: usize = 256;
/// These opcodes read their first operand.
const WITHOUT_RESULT: [&str; 3] = ["nanosleep", "stackrestore", "tcgen05"];

pub(crate) struct Reader<'a> {
    pub(super) outline: &'a Outline<'a>,
    actions: FxHashMap<String, Action>,
    pub(super) bytes_to_inline: usize,
    pub(super) draft: Draft<'a>,
}

/// The program that is being read.
#[derive(Default)]
pub(super) struct Draft<'a> {
    pub steps: Vec<Step>,
    pub registers: usize,
    pub labels: usize,
    pub arguments: usize,
    /// The register that stands for some bytes of an argument, by the argument, the offset and the size.
    pub argument_parts: FxHashMap<(usize, i64, i64), usize>,
    /// The functions whose bodies are being read, from the outermost.
    pub stack: Vec<usize>,
    variables: SharedVariables<'a>,
    fixed_specials: FxHashMap<&'a str, usize>,
    /// Whether the program reads each axis of `%tid`.
    reads_axis: [bool; 3],
}

/// One function's body, while it is read.
pub(super) struct Body<'a> {
    pub scopes: Scopes<'a>,
    /// Where a `ret` goes in an inlined function.
    pub end: Option<usize>,
    /// Each branch's step, scope and label.
    branches: Vec<(usize, usize, &'a str)>,
}

impl Body<'_> {
    pub fn new(end: Option<usize>) -> Self {
        let (scopes, branches) = (Scopes::new(), Vec::new());
        Self {
            scopes,
            end,
            branches,
        }
    }
}

/// Takes the next number from a counter.
pub(super) fn next(counter: &mut usize) -> usize {
    *counter += 1;
    *counter - 1
}

impl<'a> Reader<'a> {
    pub fn new(outline: &'a Outline<'a>) -> Self {
        Self {
            outline,
            actions: FxHashMap::default(),
            bytes_to_inline: LEAST_INLINED_BYTES + INLINED_BYTES_PER_BYTE * outline.text.len(),
            draft: Draft::default(),
        }
    }

    /// Reads one of the outline's roots. Gives `None` if a branch cannot be followed.
    pub fn read(&mut self, root: usize) -> Option<Program<'a>> {
        let function = &self.outline.functions[root];
        let mut body = Body::new(None);
        for parameter in &function.head.parameters {
            let source = match parameter.specifiers.space {
                StateSpace::Reg => Source::Register(next(&mut self.draft.registers)),
                _ => Source::Private(parameter.name.offset),
            };
            let name = parameter.name.text;
            body.scopes.declare(name, Named::Source(source));
        }
        let outcome = self.read_body(root, body);
        let mut draft = std::mem::take(&mut self.draft);
        outcome?;
        let brace = Span::new(function.body.end - 1, function.body.end);
        draft.steps.push(Step::new(brace, Action::Exit));
        let queues = draft
            .steps
            .iter()
            .filter_map(|it| it.effect()?.ordering.starts);
        let shape = BlockShape::of(&function.head, draft.reads_axis, &Vec::from_iter(queues));
        let (steps, writers) = slice(draft.steps, draft.registers);
        Some(Program {
            is_kernel: function.head.kind == FunctionKind::Kernel,
            shape,
            steps,
            writers,
            variables: draft.variables.laid_out(),
        })
    }

    pub(super) fn read_body(&mut self, function: usize, mut body: Body<'a>) -> Option<()> {
        let span = self.outline.functions[function].body;
        self.draft.stack.push(function);
        let mut last_label = "";
        for statement in Parser::new(&self.outline.text[span.range()]) {
            match statement.kind {
                StatementKind::Instruction(instruction) => {
                    self.instruction(&instruction, span.start, &mut body)?;
                }
                StatementKind::Label(name) => {
                    let label = next(&mut self.draft.labels);
                    last_label = name.text;
                    (body.scopes).declare_label(name.text, vec![Target::Label(label)]);
                    self.draft.steps.push(Step::new(span, Action::Label(label)));
                }
                StatementKind::Open => body.scopes.open()?,
                StatementKind::Close => body.scopes.close(),
                StatementKind::Directive { directive, .. } => match directive {
                    Directive::Variables(it) => self.declare(&it, span.start, &mut body.scopes),
                    Directive::BranchTargets(list) if list.len() <= MOST_BRANCH_TARGETS => {
                        let targets = list.iter().map(|it| Target::Named(it.label.text));
                        body.scopes.declare_label(last_label, targets.collect());
                    }
                    Directive::BranchTargets(_) => return None,
                    _ => {}
                },
                StatementKind::Invalid => return None,
            }
        }
        for (step, scope, name) in body.branches {
            self.draft.steps[step].action = Action::Jump(body.scopes.labels(scope, name)?);
        }
        self.draft.stack.pop();
        Some(())
    }

    fn declare(&mut self, variables: &Variables<'a>, start: usize, scopes: &mut Scopes<'a>) {
        for declarator in &variables.declarators {
            let name = declarator.name.text;
            let named = match (variables.specifiers.space, declarator.count) {
                (StateSpace::Reg, Some(count)) => {
                    scopes.declare_run(name, count);
                    continue;
                }
                (StateSpace::Reg, None) => {
                    Named::Source(Source::Register(next(&mut self.draft.registers)))
                }
                (StateSpace::Param, _) => Named::Argument(next(&mut self.draft.arguments)),
                _ => Named::Variable(Variable::new(variables, declarator, start)),
            };
            scopes.declare(name, named);
        }
    }

    fn instruction(
        &mut self,
        instruction: &Instruction<'a>,
        start: usize,
        body: &mut Body<'a>,
    ) -> Option<()> {
        let (span, operands) = (instruction.spelling_span, &instruction.operands);
        let mut step = Step::new(
            Span::new(start + span.start, start + span.end),
            Action::Exit,
        );
        step.guard = instruction.guard.map(|guard| Input {
            is_negated: guard.is_negated,
            ..self.named_input(&guard.predicate, &mut body.scopes)
        });
        match (instruction.spelling().opcode(), body.end) {
            ("call", _) => return self.call(instruction.call()?, step, &mut body.scopes),
            ("bra" | "brx", _) => {
                let (label, index) = operands.split_last()?;
                let place = self.draft.steps.len();
                (body.branches).push((place, body.scopes.current, label.name()?.text));
                let index = index.iter().map(|it| self.input(it, &mut body.scopes));
                step.inputs.extend(index);
            }
            ("ret", Some(end)) => step.action = Action::Jump(vec![end]),
            ("ret" | "exit", _) => {}
            ("trap", _) => step.action = Action::Trap,
            _ if self.move_argument(instruction, &step, &mut body.scopes) => return Some(()),
            _ => self.bind(instruction, &mut step, &mut body.scopes),
        }
        self.draft.steps.push(step);
        Some(())
    }

    /// Gives a step the action, the results and the inputs of an ordinary instruction.
    fn bind(&mut self, instruction: &Instruction<'a>, step: &mut Step, scopes: &mut Scopes<'a>) {
        let spelling = instruction.spelling();
        step.action = match self.actions.get(spelling.as_str()) {
            Some(action) => action.clone(),
            None => {
                let entry = self.actions.entry(spelling.as_str().to_owned());
                entry.or_insert(Action::of(spelling)).clone()
            }
        };
        let (has_result, is_plain_access) = match step.effect() {
            Some(effect) => (effect.has_result, Some(effect.is_plain_access())),
            None => (!WITHOUT_RESULT.contains(&spelling.opcode()), None),
        };
        for (place, operand) in instruction.operands.iter().enumerate() {
            let is_address = matches!(operand.kind, OperandKind::Address { .. });
            let is_constant = matches!(operand.kind, OperandKind::Constant(_));
            if place == 0 && has_result && !is_address && !is_constant {
                for term in terms(operand) {
                    let whole = term.name().map(|name| self.source(name, scopes));
                    step.results
                        .push(whole.and_then(|it| Input::of(it).register()));
                }
                step.inputs
                    .extend(is_plain_access.map(|_| Input::of(Source::Unknown)));
            } else if is_plain_access.is_none() && !is_address {
                let inputs = terms(operand).iter().map(|it| self.input(it, scopes));
                step.inputs.extend(inputs);
            } else if is_address || (is_plain_access == Some(false) && operand.parts().is_empty()) {
                step.inputs.push(self.input(operand, scopes));
            } else {
                step.inputs.push(Input::of(Source::Unknown));
                let inputs = terms(operand).iter().map(|it| self.input(it, scopes));
                step.data.extend(inputs.filter_map(|it| it.register()));
            }
        }
        // A write of one element spoils what is known of a vector register.
        let first = instruction.operands.first().and_then(Operand::name);
        if first.is_some_and(|it| it.selector.is_some()) && step.effect().is_none() {
            step.action = Action::Compute(Computation::UNKNOWN);
        }
    }

    pub(super) fn input(&mut self, operand: &Operand<'a>, scopes: &mut Scopes<'a>) -> Input {
        match &operand.kind {
            OperandKind::Name(name) => self.named_input(name, scopes),
            OperandKind::Constant(Constant::Integer(number)) => {
                Input::of(Source::Constant(*number))
            }
            OperandKind::Address { parts, .. } if !parts.is_empty() => Input {
                is_in_brackets: true,
                ..self.input(&parts[0], scopes)
            },
            _ => Input::of(Source::Unknown),
        }
    }

    fn named_input(&mut self, name: &Name<'a>, scopes: &mut Scopes<'a>) -> Input {
        let source = self.source(name, scopes);
        let is_element = name.selector.is_some() && !matches!(source, Source::Special(_));
        if is_element || name.sign == Some(Sign::Minus) {
            return Input::of(Source::Unknown);
        }
        Input {
            offset: offset_of(name),
            is_negated: name.sign == Some(Sign::Not),
            ..Input::of(source)
        }
    }

    fn source(&mut self, name: &Name<'a>, scopes: &mut Scopes<'a>) -> Source {
        let of_module = || Some(Named::Variable(*self.outline.variables.get(name.text)?));
        let named = scopes.get(name.text, &mut self.draft.registers);
        match named.or_else(of_module) {
            Some(Named::Source(source)) => source,
            Some(Named::Variable(variable)) => self.draft.variables.address_of(variable),
            Some(Named::Argument(_)) => Source::Unknown,
            None => self.special(name).map_or(Source::Unknown, Source::Special),
        }
    }

    fn special(&mut self, name: &Name<'a>) -> Option<Special> {
        let axis = (["x", "y", "z"].iter()).position(|&it| name.selector == Some(it));
        Some(match name.text {
            "%tid" => {
                self.draft.reads_axis[axis?] = true;
                Special::Thread(axis?)
            }
            "%ntid" => Special::BlockSize(axis?),
            "%laneid" => Special::Lane,
            "%warpid" => Special::Warp,
            "%cluster_ctarank" => Special::Rank,
            other if other.contains("ctaid") || other.contains("cluster") => {
                let count = self.draft.fixed_specials.len();
                let entry = self.draft.fixed_specials.entry(name.word.text);
                Special::Fixed(*entry.or_insert(count))
            }
            _ => return None,
        })
    }
}

pub(super) fn offset_of(name: &Name<'_>) -> i64 {
    match name.offset {
        Some(Constant::Integer(offset)) => offset,
        _ => 0,
    }
}

/// The elements of a vector or a pair, or else the operand itself.
pub(super) fn terms<'o, 'a>(operand: &'o Operand<'a>) -> &'o [Operand<'a>] {
    match operand.kind {
        OperandKind::Vector(_) | OperandKind::Pair(_) => operand.parts(),
        _ => std::slice::from_ref(operand),
    }
}
