//! The head of a kernel, a function or a prototype.

use std::collections::BTreeMap;
use std::ops::Range;

use ptxgen_binding::space::Space;
use ptxgen_isa_model::Symbol;

use super::cursor::{Cursor, Tokens};
use super::lexer::{Kind, Token};
use super::problem::{Parsed, Problem, require};
use super::variable::{Linkage, Role, Variable, alignment, attribute};

/// A directive that follows a function's parameters.
struct TuningRule {
    name: &'static str,
    is_for_kernels: bool,
    most_numbers: usize,
    takes_zero: bool,
}

const fn of_kernels(name: &'static str, most_numbers: usize, takes_zero: bool) -> TuningRule {
    TuningRule {
        name,
        is_for_kernels: true,
        most_numbers,
        takes_zero,
    }
}

const fn of_functions(name: &'static str, most_numbers: usize) -> TuningRule {
    TuningRule {
        is_for_kernels: false,
        ..of_kernels(name, most_numbers, true)
    }
}

const TUNING: [TuningRule; 13] = [
    of_kernels(".maxnreg", 1, false),
    of_kernels(".maxntid", 3, false),
    of_kernels(".reqntid", 3, false),
    of_kernels(".minnctapersm", 1, false),
    of_kernels(".maxnctapersm", 1, false),
    of_kernels(".reqnctapercluster", 3, true),
    of_kernels(".maxclusterrank", 1, true),
    of_kernels(".explicitcluster", 0, true),
    of_kernels(".blocksareclusters", 0, true),
    of_kernels(".minperctamemory", 1, true),
    of_functions(".noreturn", 0),
    of_functions(".abi_preserve", 1),
    of_functions(".abi_preserve_control", 1),
];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Tuning {
    pub offset: usize,
    /// The product of its numbers.
    pub value: u64,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Parameter<'a> {
    pub name: &'a str,
    pub variable: Variable,
}

#[derive(Debug, Clone)]
pub(crate) struct Function<'a> {
    pub name: &'a str,
    /// Where its head starts.
    pub offset: usize,
    /// A kernel, a function or a prototype.
    pub kind: Symbol,
    pub(super) linkage: Linkage,
    pub(super) results: Vec<Parameter<'a>>,
    pub(super) parameters: Vec<Parameter<'a>>,
    pub tuning: BTreeMap<&'a str, Tuning>,
    pub body: Option<Range<usize>>,
    /// The places, among the module's functions, of those that it calls by name.
    pub callees: Vec<usize>,
    /// The size of each `.shared` variable that it names, by where that is declared.
    pub shared_bytes: BTreeMap<usize, u64>,
}

pub(super) fn is_tuning(word: &str) -> bool {
    TUNING.iter().any(|rule| rule.name == word)
}

impl<'a> Function<'a> {
    /// Reads what follows `keyword`, which is `.entry`, `.func` or `.callprototype`.
    pub(super) fn read(
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
        keyword: Token<'a>,
        linkage: Linkage,
    ) -> Parsed<Self> {
        let kind = match keyword.text {
            ".entry" => Symbol::Kernel,
            ".func" => Symbol::Function,
            _ => Symbol::Prototype,
        };
        let message = "only a `.global` variable can be `.common`";
        require(linkage != Linkage::Common, keyword.offset, message)?;
        attribute(cursor)?;
        let (results, input) = match kind {
            Symbol::Kernel => (Vec::new(), Role::KernelInput),
            _ => (
                parameters(cursor, Role::FunctionResult, kind)?,
                Role::FunctionInput,
            ),
        };
        let are_registers = results.iter().all(|it| it.variable.space.is_none());
        let message = "a function can have several results only if each is a `.reg`";
        require(results.len() < 2 || are_registers, keyword.offset, message)?;
        let name = match kind {
            Symbol::Prototype if cursor.eat_word("_") => "_",
            Symbol::Prototype => return cursor.fail("expected `_` in place of a name"),
            _ => cursor.name()?.text,
        };
        Ok(Self {
            name,
            offset: keyword.offset,
            kind,
            linkage,
            results,
            parameters: parameters(cursor, input, kind)?,
            tuning: BTreeMap::new(),
            body: None,
            callees: Vec::new(),
            shared_bytes: BTreeMap::new(),
        })
    }

    /// Reads the directives that come next and speak of it.
    pub(super) fn read_tuning(&mut self, cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<()> {
        while let Some(word) = cursor.peek() {
            if word.text == ".language" {
                cursor.take();
                languages(cursor)?;
                continue;
            }
            let Some(rule) = TUNING.iter().find(|rule| rule.name == word.text) else {
                break;
            };
            cursor.take();
            let mut value: u64 = 1;
            for index in 0..rule.most_numbers {
                if index > 0 && !cursor.eat(b',') {
                    break;
                }
                value = value.saturating_mul(cursor.number()?);
            }
            let fault = if rule.is_for_kernels && self.kind != Symbol::Kernel {
                "is only for kernels"
            } else if !rule.is_for_kernels && self.kind == Symbol::Kernel {
                "is not for kernels"
            } else if value == 0 && !rule.takes_zero {
                "cannot be 0"
            } else if word.text == ".noreturn" && !self.results.is_empty() {
                "is not for a function with a result"
            } else {
                let offset = word.offset;
                self.tuning.insert(word.text, Tuning { offset, value });
                continue;
            };
            let message = format!("`{}` {fault}", word.text);
            return Err(Problem::declaration(word.offset, message));
        }
        Ok(())
    }

    pub fn parameter_bytes(&self) -> u64 {
        let variables = self.parameters.iter().map(|parameter| parameter.variable);
        variables.fold(0, |end, variable| variable.end_after(end))
    }

    /// Whether the two have the same results and parameters, whatever their names.
    pub(super) fn has_signature_of(&self, other: &Self) -> bool {
        let are_alike = |own: &[Parameter<'_>], theirs: &[Parameter<'_>]| {
            let is_alike = |(own, theirs): (&Parameter<'_>, &Parameter<'_>)| {
                own.variable.is_like(&theirs.variable)
                    && own.variable.align == theirs.variable.align
            };
            own.len() == theirs.len() && own.iter().zip(theirs).all(is_alike)
        };
        self.kind == other.kind
            && are_alike(&self.results, &other.results)
            && are_alike(&self.parameters, &other.parameters)
    }
}

fn languages<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<()> {
    loop {
        if cursor.take_kind(Kind::String).is_none() {
            cursor.number()?;
        }
        if !cursor.eat(b',') {
            return Ok(());
        }
    }
}

/// A list in parentheses, if one comes next.
fn parameters<'a>(
    cursor: &mut Cursor<'a, impl Tokens<'a>>,
    role: Role,
    owner: Symbol,
) -> Parsed<Vec<Parameter<'a>>> {
    let list = cursor.parenthesized(|cursor| parameter(cursor, role, owner))?;
    for Parameter { variable, .. } in list.iter().rev().skip(1) {
        let message = "only the last parameter can be an array with no length";
        require(variable.length != Some(0), variable.offset, message)?;
    }
    Ok(list)
}

fn parameter<'a>(
    cursor: &mut Cursor<'a, impl Tokens<'a>>,
    role: Role,
    owner: Symbol,
) -> Parsed<Parameter<'a>> {
    let variable = Variable::read_specifiers(cursor, Linkage::Internal)?;
    let (offset, is_of_kernel) = (variable.offset, owner == Symbol::Kernel);
    let in_its_space = match variable.space {
        None => !is_of_kernel,
        Some(space) => space == Space::Param,
    };
    let message = "a parameter must be a `.param`, or in a `.func` a `.reg`";
    require(in_its_space, offset, message)?;
    // The space and the alignment after the type are those of what a pointer points to.
    if cursor.eat_word(".ptr") {
        require(
            is_of_kernel,
            offset,
            "`.ptr` is only for a kernel's parameters",
        )?;
        cursor.take_one_of(&[".global", ".shared", ".local", ".const"]);
    }
    alignment(cursor)?;
    let sink = (owner == Symbol::Prototype).then(|| cursor.take_one_of(&["_"]));
    let name = match sink.flatten() {
        Some(sink) => sink,
        None => cursor.name()?,
    };
    let (variable, dimensions) = variable.read_dimensions(name, cursor)?;
    require(
        dimensions.len() < 2,
        offset,
        "a parameter has at most one dimension",
    )?;
    let is_sized = variable.length != Some(0) || role == Role::FunctionInput;
    require(is_sized, offset, "this array needs a length")?;
    Ok(Parameter {
        name: name.text,
        variable: Variable {
            role: variable.space.map(|_| role),
            ..variable
        },
    })
}
