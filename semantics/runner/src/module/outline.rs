//! One pass over a module, which finds its functions and puts its variables in memory.

use std::ops::Range;

use ptxgen_isa_model::Target;
use ptxgen_syntax::{
    Directive, FunctionKind, Linkage, Parser, StateSpace, StatementKind, Token, Type, Variables,
};
use rustc_hash::FxHashMap;

use super::initializer::{Initialised, open_length};
use super::variable::{Flaw, Size, names_of, scalar_type};
use crate::error::Error;
use crate::memory::global::{Area, Global};
use crate::memory::space::WITHIN_WINDOW;
use crate::source::error_at;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    Function(usize),
    Variable(usize),
}

#[derive(Debug)]
pub(crate) struct Function {
    pub name: String,
    pub is_kernel: bool,
    /// The head and the body, if the module has a body.
    pub text: Option<Range<usize>>,
}

/// A variable in `.global`, `.const` or `.shared`, wherever it is declared.
#[derive(Debug)]
pub(crate) struct Variable {
    pub name: String,
    pub space: StateSpace,
    pub element: Type,
    pub size: Size,
    pub is_extern: bool,
    /// The generic address. A shared variable has none here, nor has one that another module defines.
    pub address: Option<u64>,
    /// What the variable's first value points to.
    pub mentions: Vec<Symbol>,
}

#[derive(Debug, Default)]
pub(crate) struct Outline {
    pub target: Option<Target>,
    pub files: FxHashMap<u64, String>,
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    /// The names that are declared outside all functions.
    pub names: FxHashMap<String, Symbol>,
    /// The variables that each declarator within a function makes, by the declarator's offset.
    pub inner_variables: FxHashMap<usize, Range<usize>>,
}

/// The address of a function is in no memory, and fits in 32 bits.
pub(crate) fn function_address(index: usize) -> u64 {
    0x4000_0000 + 16 * index as u64
}

impl Outline {
    pub fn read(text: &str, global: &mut Global) -> Result<Self, Error> {
        let mut outline = Self::default();
        let (mut depth, mut head, mut initialised) = (0usize, None, Vec::new());
        for statement in Parser::new(text) {
            if let Some(error) = statement.error {
                return Err(error_at(text, error.span.start, error.kind));
            }
            let start = statement.span.start;
            match statement.kind {
                StatementKind::Open => depth += 1,
                StatementKind::Close => {
                    depth = depth.saturating_sub(1);
                    if depth == 0
                        && let Some((index, start)) = head.take()
                    {
                        let function: &mut Function = &mut outline.functions[index];
                        function.text = Some(start..statement.span.end);
                    }
                }
                StatementKind::Directive { directive, .. } => match directive {
                    Directive::Function(function) if function.kind != FunctionKind::Prototype => {
                        let index = outline.function(function.name.text, function.kind);
                        if depth == 0 && !function.has_semicolon {
                            head = Some((index, start));
                        }
                    }
                    Directive::Variables(variables) => {
                        initialised.extend(outline.declare(*variables, depth > 0, text, global)?);
                    }
                    other => outline
                        .note(other)
                        .map_err(|it| error_at(text, start, it))?,
                },
                _ => {}
            }
        }
        if depth > 0 {
            return Err(error_at(text, text.len(), "a `{` is never closed"));
        }
        for variable in initialised {
            outline
                .initialise(&variable, global)
                .map_err(|it| it.of(text))?;
        }
        Ok(outline)
    }

    fn note(&mut self, directive: Directive<'_>) -> Result<(), &'static str> {
        match directive {
            Directive::Target(words) => {
                self.target = words.iter().find_map(|word| word.text.parse().ok());
            }
            Directive::AddressSize(32) => {
                return Err("no current GPU runs a module with `.address_size 32`");
            }
            Directive::File { number, name, .. } => {
                self.files
                    .insert(number, name.text.trim_matches('"').to_owned());
            }
            Directive::Alias { alias, original } => {
                let original = self.names.get(original.text).copied();
                self.names
                    .extend(original.map(|it| (alias.text.to_owned(), it)));
            }
            _ => {}
        }
        Ok(())
    }

    fn function(&mut self, name: &str, kind: FunctionKind) -> usize {
        if let Some(&Symbol::Function(index)) = self.names.get(name) {
            return index;
        }
        let index = self.functions.len();
        self.names.insert(name.to_owned(), Symbol::Function(index));
        self.functions.push(Function {
            name: name.to_owned(),
            is_kernel: kind == FunctionKind::Kernel,
            text: None,
        });
        index
    }

    fn declare<'a>(
        &mut self,
        variables: Variables<'a>,
        is_in_function: bool,
        text: &str,
        global: &mut Global,
    ) -> Result<Vec<Initialised<'a>>, Error> {
        let (specifiers, is_extern) = (variables.specifiers, variables.linkage == Linkage::Extern);
        let area = match specifiers.space {
            StateSpace::Global | StateSpace::Tex => Some(Area::Variables),
            StateSpace::Const => Some(Area::Constants),
            StateSpace::Shared => None,
            StateSpace::Reg | StateSpace::Param | StateSpace::Local => return Ok(Vec::new()),
        };
        let mut initialised = Vec::new();
        for declarator in variables.declarators {
            let (first, offset) = (self.variables.len(), declarator.name.offset);
            let length = open_length(&declarator).map_err(|it| it.of(text))?;
            let size = Size::of(&specifiers, &declarator.dimensions, length);
            for name in names_of(&declarator).map_err(|it| it.of(text))? {
                let address = match area {
                    Some(area) if !is_extern => {
                        Some(global.add_zeros(area, &name, size.bytes, size.align)?)
                    }
                    _ => None,
                };
                let repeats_a_name = is_extern && self.names.contains_key(&name);
                if !is_in_function && !repeats_a_name {
                    let symbol = Symbol::Variable(self.variables.len());
                    self.names.insert(name.clone(), symbol);
                }
                self.variables.push(Variable {
                    name,
                    space: specifiers.space,
                    element: scalar_type(&specifiers),
                    size,
                    is_extern,
                    address,
                    mentions: Vec::new(),
                });
            }
            if is_in_function {
                self.inner_variables
                    .insert(offset, first..self.variables.len());
            }
            if declarator.initializer.is_some() {
                initialised.push(Initialised {
                    variable: first,
                    specifiers: specifiers.clone(),
                    declarator,
                });
            }
        }
        Ok(initialised)
    }

    fn initialise(&mut self, first: &Initialised<'_>, global: &mut Global) -> Result<(), Flaw> {
        let address = self.variables[first.variable].address;
        let bytes = address.and_then(|address| global.starting_at_mut(address));
        let mut mentions = Vec::new();
        first.write(bytes.unwrap_or_default(), |name, is_generic| {
            let symbol = self.symbol_before(first.variable, name)?;
            mentions.push(symbol);
            let index = match symbol {
                Symbol::Function(index) => return Ok(function_address(index)),
                Symbol::Variable(index) => index,
            };
            let variable = &self.variables[index];
            let address = variable
                .address
                .ok_or_else(|| Flaw::undefined(name.text, name.offset))?;
            let is_in_window = variable.space == StateSpace::Const && !is_generic;
            Ok(if is_in_window {
                address & WITHIN_WINDOW
            } else {
                address
            })
        })?;
        self.variables[first.variable].mentions = mentions;
        Ok(())
    }

    /// What a name in a variable's first value stands for. It may be an earlier variable of the same function.
    fn symbol_before(&self, variable: usize, name: Token<'_>) -> Result<Symbol, Flaw> {
        if let Some(&symbol) = self.names.get(name.text) {
            return Ok(symbol);
        }
        let earlier = self.variables[..=variable]
            .iter()
            .rposition(|it| it.name == name.text);
        earlier
            .map(Symbol::Variable)
            .ok_or_else(|| Flaw::undefined(name.text, name.offset))
    }
}
