//! Puts what each name was declared as in the place of the name.

use ptxgen_syntax::{
    AsmOperand, Constant, Content, ErrorKind, HOLE, Holds, Lexer, Name, Operand, OperandKind, Sign,
    Token, placeholder,
};

use super::names::{Declared, Names};
use super::operands::{INDEXED, Operands, Term, Value, component};
use super::problem::{Checked, Problem};
use super::variable::Variable;

/// What gives names their meaning.
#[derive(Clone, Copy)]
pub(super) struct Scope<'s, 'a> {
    pub text: &'a str,
    pub names: &'s Names<'a>,
    /// The operand list of inline assembly; `None` in a module.
    pub asm_operands: Option<&'s [AsmOperand]>,
}

/// Resolves one statement after another into the same fields, for the sake of their buffers.
#[derive(Debug, Default)]
pub(super) struct Resolver<'a> {
    pub operands: Operands<'a>,
    /// The names that have no declaration so far.
    pub undeclared: Vec<Token<'a>>,
    /// The variables in memory that the operands name.
    pub variables: Vec<Variable>,
    /// The number of operands so far.
    count: u32,
}

impl<'a> Resolver<'a> {
    pub fn clear(&mut self) {
        self.operands.skeleton.clear();
        self.operands.terms.clear();
        self.undeclared.clear();
        self.variables.clear();
        self.count = 0;
    }

    /// Adds operands that have `separator` between them.
    pub fn add_all(
        &mut self,
        operands: &[Operand<'a>],
        separator: char,
        scope: Scope<'_, 'a>,
    ) -> Checked<()> {
        for (index, operand) in operands.iter().enumerate() {
            if index > 0 {
                self.operands.skeleton.push(separator);
            }
            self.add(operand, scope)?;
        }
        Ok(())
    }

    fn add(&mut self, operand: &Operand<'a>, scope: Scope<'_, 'a>) -> Checked<()> {
        let first = self.operands.terms.len();
        match &operand.kind {
            OperandKind::Pair(pair) => self.add_all(&pair[..], '|', scope)?,
            OperandKind::Address { parts, suffix } => {
                self.operands.skeleton.push('[');
                self.add_all(parts, ',', scope)?;
                self.operands.skeleton.push(']');
                if let (Some(base), Some(_)) = (self.operands.terms.get_mut(first), suffix) {
                    base.selector = *suffix;
                }
            }
            OperandKind::Vector(elements) => {
                for element in elements {
                    self.add_element(element, scope)?;
                }
                self.end_operand('#');
            }
            OperandKind::Element(parts) => {
                let [array, index] = &**parts;
                self.add_term(array, scope)?;
                if let Some(array) = array.name() {
                    require_array(array.word, scope)?;
                }
                let length = self.operands.terms.len();
                self.add_term(index, scope)?;
                self.operands.terms.truncate(length);
                self.end_operand(INDEXED);
            }
            OperandKind::Name(_) | OperandKind::Constant(_) | OperandKind::List(_) => {
                self.add_term(operand, scope)?;
                self.end_operand('#');
            }
        }
        Ok(())
    }

    /// Adds an operand that is one plain value.
    pub fn push(&mut self, value: Value<'a>) {
        self.operands.terms.push(self.plain(value));
        self.end_operand('#');
    }

    fn plain(&self, value: Value<'a>) -> Term<'a> {
        Term {
            value,
            operand: self.count,
            in_vector: false,
            sign: None,
            selector: None,
            has_offset: false,
            asm_operand: None,
        }
    }

    fn end_operand(&mut self, mark: char) {
        self.operands.skeleton.push(mark);
        self.count = self.count.saturating_add(1);
    }

    fn add_element(&mut self, element: &Operand<'a>, scope: Scope<'_, 'a>) -> Checked<()> {
        let before = self.operands.terms.len();
        self.add_term(element, scope)?;
        let [term] = &mut self.operands.terms[before..] else {
            return Err(Problem::operands(
                element.span.start,
                "a vector cannot hold a vector",
            ));
        };
        term.in_vector = true;
        Ok(())
    }

    /// Adds the term of a name or a constant, or one for each element of a vector register.
    pub fn add_term(&mut self, operand: &Operand<'a>, scope: Scope<'_, 'a>) -> Checked<()> {
        let constant = match &operand.kind {
            OperandKind::Name(name) => return self.add_name(name, scope),
            // No check reads the value of a float, and without it more statements are equal.
            OperandKind::Constant(Constant::Single(_)) => Constant::Single(0),
            OperandKind::Constant(Constant::Double(_)) => Constant::UnknownDouble,
            OperandKind::Constant(constant) => *constant,
            _ => return Err(ErrorKind::Expected("an operand").at(operand.span).into()),
        };
        let mut term = self.plain(Value::Constant(constant));
        if scope.asm_operands.is_some()
            && let Some(first) = Lexer::at(scope.text, operand.span.start).next()
        {
            term.asm_operand = placeholder(first.text).and_then(|index| index.try_into().ok());
        }
        self.operands.terms.push(term);
        Ok(())
    }

    pub fn add_name(&mut self, name: &Name<'a>, scope: Scope<'_, 'a>) -> Checked<()> {
        let mut term = Term {
            sign: name.sign.map(|sign| match sign {
                Sign::Not => '!',
                Sign::Minus => '-',
            }),
            selector: name.selector,
            has_offset: name.offset.is_some(),
            ..self.plain(Value::Unknown)
        };
        term.value = match scope.names.get(name.text) {
            Some(Declared::Variable(variable)) => {
                return self.add_variable(variable, term, name.word);
            }
            Some(Declared::Callable(symbol, _) | Declared::Symbol(symbol)) => Value::Symbol(symbol),
            None if name.text == "_" => Value::Sink,
            None => self.undeclared_value(name, scope, &mut term)?,
        };
        self.operands.terms.push(term);
        Ok(())
    }

    /// What a name stands for that has no declaration in the text.
    fn undeclared_value(
        &mut self,
        name: &Name<'a>,
        scope: Scope<'_, 'a>,
        term: &mut Term<'a>,
    ) -> Checked<Value<'a>> {
        if let Some(asm_operands) = scope.asm_operands
            && let Some(index) = placeholder(name.text)
        {
            let Some(bound) = asm_operands.get(index) else {
                let (word, count) = (name.word.text.into(), asm_operands.len());
                return Err(ErrorKind::NoSuchOperand { word, count }
                    .at(name.word.span())
                    .into());
            };
            term.asm_operand = index.try_into().ok();
            return Ok(match bound.holds {
                Holds::Register(held) => Value::Register(held),
                Holds::Constant(_) if name.selector.is_none() => {
                    Value::Constant(Constant::UnknownInteger)
                }
                Holds::Constant(_) | Holds::Unknown => Value::Unknown,
            });
        }
        if name.word.text.contains(HOLE) {
            return Ok(Value::Unknown);
        }
        self.undeclared.push(name.word);
        Ok(if name.text.starts_with('%') {
            Value::Special(name.text)
        } else if scope.asm_operands.is_some() {
            // Another statement may declare it.
            Value::Unknown
        } else {
            Value::Undeclared
        })
    }

    fn add_variable(
        &mut self,
        variable: Variable,
        mut term: Term<'a>,
        word: Token<'a>,
    ) -> Checked<()> {
        term.value = match (variable.space, variable.content) {
            (_, Content::Handle(handle)) => Value::Handle(handle),
            (Some(space), _) => {
                self.variables.push(variable);
                Value::Variable(space, variable.role)
            }
            (None, Content::Data(data)) => Value::Register(data),
        };
        let (terms, lanes) = (&mut self.operands.terms, usize::from(variable.lanes));
        if variable.space.is_some() || lanes == 1 {
            terms.push(term);
        } else if let Some(selector) = term.selector.take() {
            if component(selector).is_none_or(|index| index >= lanes) {
                let message = format!("a vector of {lanes} has no element `.{selector}`");
                return Err(Problem::operands(word.offset, message));
            }
            terms.push(term);
        } else {
            term.in_vector = true;
            terms.extend(std::iter::repeat_n(term, lanes));
        }
        Ok(())
    }
}

fn require_array(word: Token<'_>, scope: Scope<'_, '_>) -> Checked<()> {
    match scope.names.get(word.text) {
        None => Ok(()),
        Some(Declared::Variable(variable)) if variable.length.is_some() => Ok(()),
        Some(_) => {
            let message = format!("`{}` is no array; is a `,` missing?", word.text);
            Err(Problem::operands(word.offset, message))
        }
    }
}
