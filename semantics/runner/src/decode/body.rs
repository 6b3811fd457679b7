//! A function's statements, with its declarations gathered and its frame laid out.

use std::cell::OnceCell;

use ptxgen_syntax::{
    BranchTarget, Constant, Declarator, Directive, FunctionHead, FunctionKind, Inlining,
    Instruction, Location, Name, Parameter, Parser, Specifiers, StateSpace, StatementKind, Token,
    Tuning,
};
use rustc_hash::FxHashMap;

use super::scopes::{Declared, Home, Register, RegisterId, Scopes};
use crate::memory::layout::{Extent, FrameLayout, Variable, aligned, clamped};
use crate::module::variable::{Flaw, Size, names_of, scalar_type};
use crate::module::{Outline, Symbol};
use crate::source::Loc;

/// The gap before a local variable catches an access just outside its neighbour.
const LOCAL_GAP: u64 = 64;
/// A call takes at least this much of the stack, as it does for its return address on a GPU.
const LEAST_FRAME_BYTES: u64 = 16;
const DEEPEST_SCOPE: usize = 1000;

pub(super) struct Item<'a> {
    pub instruction: Instruction<'a>,
    pub scope: usize,
    pub loc: Option<usize>,
}

/// The offsets of its tokens count from `start`.
pub(super) struct Body<'a> {
    outline: &'a Outline,
    pub start: usize,
    pub name: &'a str,
    pub parameters: Vec<Parameter<'a>>,
    pub results: Vec<Parameter<'a>>,
    pub tuning: Vec<Tuning<'a>>,
    pub items: Vec<Item<'a>>,
    scopes: Scopes<'a>,
    branch_targets: Vec<Vec<BranchTarget<'a>>>,
    locals: Vec<Variable>,
    /// Where the next variable of each home can start. Sibling scopes share the room for parameters.
    ends: [u64; 3],
    pub most_parameter_bytes: u64,
    /// The size of a parameter that is declared with none, which holds a variadic function's arguments.
    open_bytes: u64,
    align: u64,
    /// The registers that hold a constant, which are found only if a statement asks for one.
    pub constant_registers: OnceCell<FxHashMap<RegisterId, Constant>>,
}

impl<'a> Body<'a> {
    /// Reads the text of a function, which starts at `start` in its module, and adds its `.loc` directives to `locs`.
    pub fn read(
        text: &'a str,
        start: usize,
        outline: &'a Outline,
        locs: &mut Vec<Loc>,
        open_bytes: u64,
    ) -> Result<Self, Flaw> {
        let mut body = Self {
            outline,
            start,
            name: "",
            parameters: Vec::new(),
            results: Vec::new(),
            tuning: Vec::new(),
            items: Vec::new(),
            scopes: Scopes::new(),
            branch_targets: Vec::new(),
            locals: Vec::new(),
            ends: [0; 3],
            most_parameter_bytes: 0,
            open_bytes,
            constant_registers: OnceCell::new(),
            align: LEAST_FRAME_BYTES,
        };
        let outcome = body.read_statements(text, locs);
        outcome.map_err(|Flaw(offset, message)| Flaw(start + offset, message))?;
        Ok(body)
    }

    fn read_statements(&mut self, text: &'a str, locs: &mut Vec<Loc>) -> Result<(), Flaw> {
        let (mut scope, mut outer) = (0, Vec::new());
        let (mut loc, mut known_locs, mut label) = (None, FxHashMap::default(), "");
        for statement in Parser::new(text) {
            let parameters_end = &mut self.ends[Home::FrameParameters as usize];
            let directive = match statement.kind {
                StatementKind::Directive { directive, .. } => directive,
                StatementKind::Instruction(instruction) => {
                    self.items.push(Item {
                        instruction,
                        scope,
                        loc,
                    });
                    continue;
                }
                StatementKind::Label(name) => {
                    label = name.text;
                    self.scopes
                        .declare(scope, label, 0, Declared::Label(self.items.len()));
                    continue;
                }
                StatementKind::Open if outer.len() >= DEEPEST_SCOPE => {
                    let message = format!("the runner allows {DEEPEST_SCOPE} levels of braces");
                    return Err(Flaw(statement.span.start, message));
                }
                StatementKind::Open => {
                    outer.push((scope, *parameters_end));
                    scope = self.scopes.open(scope);
                    continue;
                }
                StatementKind::Close => {
                    (scope, *parameters_end) = outer.pop().unwrap_or_default();
                    continue;
                }
                StatementKind::Invalid => continue,
            };
            match directive {
                Directive::Function(head) if self.name.is_empty() => self.read_head(*head),
                Directive::Tuning(tuning) => self.tuning.extend(tuning),
                Directive::Variables(variables) => {
                    for declarator in &variables.declarators {
                        self.declare(scope, &variables.specifiers, declarator)?;
                    }
                }
                Directive::BranchTargets(targets) => {
                    let list = Declared::Targets(self.branch_targets.len());
                    self.scopes.declare(scope, label, 0, list);
                    self.branch_targets.push(targets);
                }
                Directive::Loc { location, inlining } => {
                    loc = Some(add_loc(location, inlining, locs, &mut known_locs));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn read_head(&mut self, head: FunctionHead<'a>) {
        let home = match head.kind {
            FunctionKind::Kernel => Home::KernelParameters,
            _ => Home::FrameParameters,
        };
        for Parameter {
            specifiers,
            name,
            dimensions,
            ..
        } in head.results.iter().chain(&head.parameters)
        {
            let declared = match specifiers.space {
                StateSpace::Reg => Declared::Register(register(specifiers, *name)),
                _ => self.place(
                    home,
                    name.text,
                    Size::of(specifiers, dimensions, self.open_bytes),
                ),
            };
            self.scopes.declare(0, name.text, 0, declared);
        }
        self.name = head.name.text;
        (self.parameters, self.results, self.tuning) = (head.parameters, head.results, head.tuning);
    }

    fn declare(
        &mut self,
        scope: usize,
        specifiers: &Specifiers,
        declarator: &Declarator<'a>,
    ) -> Result<(), Flaw> {
        let Token { text, offset, .. } = declarator.name;
        let home = match (specifiers.space, declarator.count) {
            (StateSpace::Reg, count) => {
                let register = register(specifiers, declarator.name);
                match count {
                    Some(count) => self.scopes.declare_run(scope, text, register, count),
                    None => self
                        .scopes
                        .declare(scope, text, offset, Declared::Register(register)),
                }
                return Ok(());
            }
            (StateSpace::Local, _) => Home::Locals,
            (StateSpace::Param, _) => Home::FrameParameters,
            _ => {
                let made = self.outline.inner_variables.get(&(self.start + offset));
                for index in made.cloned().unwrap_or_default() {
                    let name = self.outline.variables[index].name.as_str();
                    self.scopes.declare(
                        scope,
                        name,
                        offset,
                        Declared::Symbol(Symbol::Variable(index)),
                    );
                }
                return Ok(());
            }
        };
        for name in names_of(declarator)? {
            let declared = self.place(home, &name, Size::of(specifiers, &declarator.dimensions, 0));
            self.scopes.declare(scope, name, offset, declared);
        }
        Ok(())
    }

    fn place(&mut self, home: Home, name: &str, size: Size) -> Declared {
        let gap = if home == Home::Locals { LOCAL_GAP } else { 0 };
        let offset = aligned(self.ends[home as usize].saturating_add(gap), size.align);
        let end = offset.saturating_add(size.bytes);
        self.ends[home as usize] = end;
        match home {
            Home::KernelParameters => return Declared::Variable { home, offset, size },
            Home::FrameParameters => self.most_parameter_bytes = self.most_parameter_bytes.max(end),
            Home::Locals => {
                let (start, bytes) = (clamped(offset), clamped(size.bytes));
                let (name, extent) = (name.to_owned(), Extent { start, bytes });
                self.locals.push(Variable { name, extent });
            }
        }
        self.align = self.align.max(size.align);
        Declared::Variable { home, offset, size }
    }

    pub fn is_variadic(&self) -> bool {
        let last = self.parameters.last();
        last.is_some_and(|parameter| parameter.dimensions.contains(&None))
    }

    /// Where the parameters start in the frame, which is after the local variables.
    pub fn parameters_start(&self) -> u64 {
        match self.ends[Home::Locals as usize] {
            0 => 0,
            end => aligned(end.saturating_add(LOCAL_GAP), self.align),
        }
    }

    pub fn frame(&self) -> FrameLayout {
        let (start, bytes) = (
            clamped(self.parameters_start()),
            clamped(self.most_parameter_bytes),
        );
        let (mut variables, extent) = (self.locals.clone(), Extent { start, bytes });
        if bytes > 0 {
            let name = format!("the parameters in {}", self.name);
            variables.push(Variable { name, extent });
        }
        FrameLayout {
            variables,
            bytes: extent.end().max(LEAST_FRAME_BYTES as u32),
            align: clamped(self.align),
            register_names: Vec::new(),
        }
    }

    /// What a name stands for at an offset in a scope. Special registers have no declaration.
    pub fn find(&self, scope: usize, name: &str, offset: usize) -> Option<Declared> {
        let outer = || self.outline.names.get(name).copied().map(Declared::Symbol);
        self.scopes.find(scope, name, offset).or_else(outer)
    }

    pub fn resolve(&self, item: &Item<'_>, name: &Name<'_>) -> Option<Declared> {
        self.find(item.scope, name.text, name.word.offset)
    }

    /// The instructions that a `bra` or a `brx` can go to. Gives `None` if a label is missing.
    pub fn targets_of(&self, item: &Item<'_>) -> Option<Vec<usize>> {
        let label = |name: &str| match self.find(item.scope, name, 0)? {
            Declared::Label(index) => Some(index),
            _ => None,
        };
        let name = item.instruction.operands.last()?.name()?;
        let Declared::Targets(list) = self.resolve(item, name)? else {
            return Some(vec![label(name.text)?]);
        };
        let mut targets = Vec::new();
        for target in &self.branch_targets[list] {
            let prefix = target.label.text;
            match target.count {
                None => targets.push(label(prefix)?),
                Some(count) => {
                    for number in 0..count {
                        targets.push(label(&format!("{prefix}{number}"))?);
                    }
                }
            }
        }
        Some(targets)
    }
}

fn register(specifiers: &Specifiers, name: Token<'_>) -> Register {
    Register {
        id: (name.offset, 0),
        element: scalar_type(specifiers),
        elements: specifiers.lanes.into(),
    }
}

/// `known` has the latest entry for each location, which is the one that `inlined_at` means.
fn add_loc(
    location: Location,
    inlining: Option<Inlining<'_>>,
    locs: &mut Vec<Loc>,
    known: &mut FxHashMap<Location, usize>,
) -> usize {
    let caller = inlining.map(|Inlining { caller, .. }| match known.get(&caller) {
        Some(&index) => index,
        None => add_loc(caller, None, locs, known),
    });
    known.insert(location, locs.len());
    locs.push(Loc { location, caller });
    locs.len() - 1
}
