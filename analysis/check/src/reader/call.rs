//! The operands of `call`, which the callee's declaration decides and no form.

use ptxgen_binding::space::Space;
use ptxgen_isa_model::Symbol;

use super::cursor::{Cursor, Tokens};
use super::function::{Function, Parameter};
use super::lexer::Token;
use super::names::Declared;
use super::operands::{Operands, Scope, Value};
use super::problem::{Parsed, Problem};
use super::variable::{Content, Role, Variable};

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
    /// The place of the function or prototype that it must agree with.
    pub signature: Option<usize>,
}

impl<'a> Call<'a> {
    /// Leaves in `operands` one [`Value::List`] for each list.
    pub fn read(
        operands: &mut Operands<'a>,
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
        scope: Scope<'_, 'a>,
    ) -> Parsed<Self> {
        let has_results = cursor.is_at(b'(');
        let results = list(operands, cursor, scope)?;
        if has_results {
            cursor.expect(b',', "expected `,`")?;
        }
        let offset = cursor.offset();
        let (callee, mut described_by) = single(operands, cursor, scope)?;
        let mut arguments = Vec::new();
        if cursor.is_at(b',') && cursor.peek_second().is_some_and(|next| next.is(b'(')) {
            cursor.take();
            arguments = list(operands, cursor, scope)?;
        }
        let mut targets = None;
        if cursor.eat(b',') {
            let (value, name) = single(operands, cursor, scope)?;
            described_by = name;
            targets = Some(match value {
                // A table of functions in memory serves as a list.
                Value::Variable(Space::Global | Space::Const, _) => {
                    Value::Symbol(Symbol::FunctionList)
                }
                value => value,
            });
        }
        cursor.expect_end("expected `;` before this")?;

        let listed = |list: &[Passed<'_>]| (!list.is_empty()).then_some(Value::List);
        // Every form with results has arguments too.
        let (results_list, arguments_list) =
            (listed(&results), listed(&results).or(listed(&arguments)));
        let values = [results_list, Some(callee), arguments_list, targets];
        for (index, value) in values.into_iter().flatten().enumerate() {
            if index > 0 {
                operands.arguments.skeleton.push(',');
            }
            operands.push(value);
        }
        let signature = match described_by.and_then(|name| scope.names.get(name.text)) {
            Some(Declared::Callable(symbol, place)) if symbol != Symbol::Kernel => Some(place),
            _ => None,
        };
        Ok(Self {
            results,
            arguments,
            offset,
            signature,
        })
    }

    pub fn check(&self, callee: &Function<'_>) -> Parsed<()> {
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
    fn check(&self, parameter: &Parameter<'_>, is_result: bool) -> Parsed<()> {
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

/// One term, and its name if it has one.
fn single<'a>(
    operands: &mut Operands<'a>,
    cursor: &mut Cursor<'a, impl Tokens<'a>>,
    scope: Scope<'_, 'a>,
) -> Parsed<(Value<'a>, Option<Token<'a>>)> {
    let name = operands.term(cursor, scope)?;
    let term = operands.arguments.terms.drain(..).next();
    Ok((term.map_or(Value::Unknown, |term| term.value), name))
}

/// A list in parentheses, if one comes next.
fn list<'a>(
    operands: &mut Operands<'a>,
    cursor: &mut Cursor<'a, impl Tokens<'a>>,
    scope: Scope<'_, 'a>,
) -> Parsed<Vec<Passed<'a>>> {
    cursor.parenthesized(|cursor| {
        let offset = cursor.offset();
        let (value, name) = single(operands, cursor, scope)?;
        let variable = match name.and_then(|name| scope.names.get(name.text)) {
            Some(Declared::Variable(variable)) => Some(variable),
            _ => None,
        };
        Ok(Passed {
            offset,
            value,
            variable,
        })
    })
}
