//! What the head of a kernel, a function or a prototype declares.

use std::collections::BTreeMap;
use std::ops::Range;

use ptxgen_binding::space::Space;
use ptxgen_isa_model::Symbol;
use ptxgen_syntax::{self as syntax, FunctionHead, FunctionKind, Linkage};

use super::problem::{Checked, Problem, require};
use super::variable::{Role, Variable};

/// The tuning that only a `.func` can have. All other tuning is for kernels.
const OF_FUNCTIONS: [&str; 3] = [".noreturn", ".abi_preserve", ".abi_preserve_control"];
const NEVER_ZERO: [&str; 5] = [
    ".maxnreg",
    ".maxntid",
    ".reqntid",
    ".minnctapersm",
    ".maxnctapersm",
];

#[derive(Debug, Clone, Copy)]
pub(crate) struct Tuning {
    pub offset: usize,
    /// The product of the directive's numbers.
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
    /// Where the function's head starts.
    pub offset: usize,
    /// A kernel, a function or a prototype.
    pub kind: Symbol,
    pub(super) linkage: Linkage,
    pub(super) results: Vec<Parameter<'a>>,
    pub(super) parameters: Vec<Parameter<'a>>,
    pub tuning: BTreeMap<&'a str, Tuning>,
    pub body: Option<Range<usize>>,
    /// The places, among the module's functions, of those that this one calls by name.
    pub callees: Vec<usize>,
    /// The size of each `.shared` variable that the function names, by where that is declared.
    pub shared_bytes: BTreeMap<usize, u64>,
}

impl<'a> Function<'a> {
    /// The function of a head, without its tuning. The two offsets are those of the head and of
    /// its keyword.
    pub(super) fn new(head: &FunctionHead<'a>, offset: usize, keyword: usize) -> Checked<Self> {
        let (kind, input) = match head.kind {
            FunctionKind::Kernel => (Symbol::Kernel, Role::KernelInput),
            FunctionKind::Function => (Symbol::Function, Role::FunctionInput),
            FunctionKind::Prototype => (Symbol::Prototype, Role::FunctionInput),
        };
        let message = "only a `.global` variable can be `.common`";
        require(head.linkage != Linkage::Common, keyword, message)?;
        let results = parameters(&head.results, Role::FunctionResult)?;
        let are_registers = results.iter().all(|it| it.variable.space.is_none());
        let message = "a function can have several results only if each is a `.reg`";
        require(results.len() < 2 || are_registers, keyword, message)?;
        Ok(Self {
            name: head.name.text,
            offset,
            kind,
            linkage: head.linkage,
            results,
            parameters: parameters(&head.parameters, input)?,
            tuning: BTreeMap::new(),
            body: None,
            callees: Vec::new(),
            shared_bytes: BTreeMap::new(),
        })
    }

    pub(super) fn tune(&mut self, tuning: &[syntax::Tuning<'a>]) -> Checked<()> {
        for syntax::Tuning {
            keyword: word,
            numbers,
            ..
        } in tuning
        {
            if word.text == ".language" {
                continue;
            }
            let value = numbers.iter().copied().fold(1, u64::saturating_mul);
            let is_for_kernels = !OF_FUNCTIONS.contains(&word.text);
            let fault = if is_for_kernels && self.kind != Symbol::Kernel {
                "is only for kernels"
            } else if !is_for_kernels && self.kind == Symbol::Kernel {
                "is not for kernels"
            } else if value == 0 && NEVER_ZERO.contains(&word.text) {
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
        let are_alike = |ours: &[Parameter<'_>], theirs: &[Parameter<'_>]| {
            let is_alike = |(ours, theirs): (&Parameter<'_>, &Parameter<'_>)| {
                ours.variable.is_like(&theirs.variable)
                    && ours.variable.align == theirs.variable.align
            };
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(is_alike)
        };
        self.kind == other.kind
            && are_alike(&self.results, &other.results)
            && are_alike(&self.parameters, &other.parameters)
    }
}

fn parameters<'a>(written: &[syntax::Parameter<'a>], role: Role) -> Checked<Vec<Parameter<'a>>> {
    let list = written.iter().map(|written| parameter(written, role));
    let list = list.collect::<Checked<Vec<_>>>()?;
    for Parameter { variable, .. } in list.iter().rev().skip(1) {
        let message = "only the last parameter can be an array with no length";
        require(variable.length != Some(0), variable.offset, message)?;
    }
    Ok(list)
}

fn parameter<'a>(written: &syntax::Parameter<'a>, role: Role) -> Checked<Parameter<'a>> {
    let variable = Variable::new(&written.specifiers, Linkage::Internal)?;
    let (offset, is_of_kernel) = (variable.offset, role == Role::KernelInput);
    let in_its_space = match variable.space {
        None => !is_of_kernel,
        Some(space) => space == Space::Param,
    };
    let message = "a parameter must be a `.param`, or in a `.func` a `.reg`";
    require(in_its_space, offset, message)?;
    let message = "`.ptr` is only for a kernel's parameters";
    require(written.pointee.is_none() || is_of_kernel, offset, message)?;
    let variable = variable.named(written.name, &written.dimensions)?;
    let message = "a parameter has at most one dimension";
    require(written.dimensions.len() < 2, offset, message)?;
    let is_sized = variable.length != Some(0) || role == Role::FunctionInput;
    require(is_sized, offset, "this array needs a length")?;
    Ok(Parameter {
        name: written.name.text,
        variable: Variable {
            role: variable.space.and(Some(role)),
            ..variable
        },
    })
}
