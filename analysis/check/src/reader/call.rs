//! The operands of `call`, which the callee's declaration decides and no form.

use ptxgen_binding::space::Space;
use ptxgen_isa_model::Symbol;
use ptxgen_syntax::{self as syntax, Content, Operand};

use super::function::{Function, Parameter};
use super::names::Declared;
use super::operands::Value;
use super::problem::{Checked, Problem};
use super::resolver::{Resolver, Scope};
use super::variable::{Role, Variable};

/// One entry in a call's results or arguments.
struct Passed<'a> {
    offset: usize,
    value: Value<'a>,
    variable: Option<Variable>,
}

pub(super) struct Call<'a> {
    results: Vec<Passed<'a>>,
    arguments: Vec<Passed<'a>>,
    offset: usize,
    /// The place of the function or prototype that the call must agree with.
    pub signature: Option<usize>,
}

impl<'a> Call<'a> {
    /// Leaves in `resolver` one [`Value::List`] for each list.
    pub fn resolve(
        call: syntax::Call<'_, 'a>,
        resolver: &mut Resolver<'a>,
        scope: Scope<'_, 'a>,
    ) -> Checked<Self> {
        let results = list(call.results, resolver, scope)?;
        let callee = single(call.callee, resolver, scope)?;
        let arguments = list(call.arguments, resolver, scope)?;
        let mut targets = None;
        if let Some(operand) = call.targets {
            targets = Some(match single(operand, resolver, scope)? {
                // A table of functions in memory serves as a list.
                Value::Variable(Space::Global | Space::Const, _) => {
                    Value::Symbol(Symbol::FunctionList)
                }
                value => value,
            });
        }

        let listed = |list: &[Passed<'_>]| (!list.is_empty()).then_some(Value::List);
        // Every form with results has arguments too.
        let (results_list, arguments_list) =
            (listed(&results), listed(&results).or(listed(&arguments)));
        let values = [results_list, Some(callee), arguments_list, targets];
        for (index, value) in values.into_iter().flatten().enumerate() {
            if index > 0 {
                resolver.operands.skeleton.push(',');
            }
            resolver.push(value);
        }
        let signature = match declared(call.targets.unwrap_or(call.callee), scope) {
            Some(Declared::Callable(symbol, place)) if symbol != Symbol::Kernel => Some(place),
            _ => None,
        };
        Ok(Self {
            results,
            arguments,
            offset: call.callee.span.start,
            signature,
        })
    }

    pub fn check(&self, callee: &Function<'_>) -> Checked<()> {
        let mut parameters = &callee.parameters[..];
        // A last array of no stated length can be left out.
        if let [others @ .., last] = parameters
            && last.variable.length == Some(0)
            && self.arguments.len() == others.len()
        {
            parameters = others;
        }
        for (are_results, given, wanted) in [
            (true, &self.results, &callee.results[..]),
            (false, &self.arguments, parameters),
        ] {
            let noun = if are_results { "results" } else { "arguments" };
            if given.len() != wanted.len() {
                let (given, wanted) = (given.len(), wanted.len());
                let message = format!(
                    "the number of {noun} is {given} here, and {wanted} in the declaration"
                );
                return Err(Problem::operands(self.offset, message));
            }
            for (passed, parameter) in given.iter().zip(wanted) {
                passed.check(parameter, are_results)?;
            }
        }
        Ok(())
    }
}

impl Passed<'_> {
    fn check(&self, parameter: &Parameter<'_>, is_result: bool) -> Checked<()> {
        let wanted = parameter.variable;
        let agrees = |given: Variable| match (given.content, wanted.content) {
            (Content::Data(one), Content::Data(other)) => {
                one.agrees_with(other)
                    && given.lanes == wanted.lanes
                    && (given.length == wanted.length || wanted.length == Some(0))
                    && (given.align == wanted.align || wanted.length.is_none())
            }
            (one, other) => one == other,
        };
        let fits = match (self.value, self.variable) {
            (Value::Register(_) | Value::Variable(_, Some(Role::Argument)), Some(given)) => {
                agrees(given)
            }
            (Value::Variable(..) | Value::Symbol(_) | Value::Special(_), _) => {
                let message = "a call takes registers, constants, and `.param` variables that are declared for it";
                return Err(Problem::operands(self.offset, message));
            }
            (Value::Constant(_), _) if is_result => {
                return Err(Problem::operands(
                    self.offset,
                    "a constant cannot take a result",
                ));
            }
            (Value::Constant(_), _) => wanted.length.is_none(),
            (Value::Sink, _) => is_result,
            _ => true,
        };
        if fits {
            return Ok(());
        }
        let name = parameter.name;
        let message =
            format!("this differs from the parameter `{name}` in type, size or alignment");
        Err(Problem::operands(self.offset, message))
    }
}

fn declared(operand: &Operand<'_>, scope: Scope<'_, '_>) -> Option<Declared> {
    scope.names.get(operand.name()?.word.text)
}

/// The value of one operand, of which no term is left in `resolver`.
fn single<'a>(
    operand: &Operand<'a>,
    resolver: &mut Resolver<'a>,
    scope: Scope<'_, 'a>,
) -> Checked<Value<'a>> {
    resolver.add_term(operand, scope)?;
    let term = resolver.operands.terms.drain(..).next();
    Ok(term.map_or(Value::Unknown, |term| term.value))
}

fn list<'a>(
    operands: &[Operand<'a>],
    resolver: &mut Resolver<'a>,
    scope: Scope<'_, 'a>,
) -> Checked<Vec<Passed<'a>>> {
    let passed = |operand: &Operand<'a>| {
        Ok(Passed {
            offset: operand.span.start,
            value: single(operand, resolver, scope)?,
            variable: match declared(operand, scope) {
                Some(Declared::Variable(variable)) => Some(variable),
                _ => None,
            },
        })
    };
    operands.iter().map(passed).collect()
}
