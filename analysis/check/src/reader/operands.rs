//! A statement's operands, with what each name was declared as in place of the name.

use ptxgen_binding::space::Space;
use ptxgen_isa_model::Symbol;

use super::binding::{Binding, HOLE, Holds, placeholder};
use super::constant::{Constant, expression, integer_expression, is_constant_word, out_of_range};
use super::cursor::{Cursor, Tokens};
use super::lexer::{Kind, Token};
use super::names::{Declared, Names};
use super::problem::{Parsed, Problem};
use super::types::Type;
use super::variable::{Content, Handle, Role, Variable};

/// Stands in a skeleton for `array[index]`, which is both an address and what is stored there.
pub(crate) const INDEXED: char = '@';

/// The two ways to name each element of a vector.
const COMPONENTS: [&str; 2] = ["xyzw", "rgba"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Value<'a> {
    Register(Type),
    Constant(Constant),
    Sink,
    Variable(Space, Option<Role>),
    Handle(Handle),
    Symbol(Symbol),
    /// A name that starts with `%` and has no declaration so far.
    Special(&'a str),
    /// Any other name with no declaration so far, as a label further down has none.
    Undeclared,
    /// A call's arguments or results.
    List,
    /// Something of which nothing is known, so that it fits anywhere.
    Unknown,
}

/// One register, constant or name, and how it is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Term<'a> {
    pub value: Value<'a>,
    /// The index of its operand in the skeleton. The elements of a vector share one.
    pub operand: u32,
    pub in_vector: bool,
    /// `!` or `-`.
    pub sign: Option<char>,
    /// Without its dot.
    pub selector: Option<&'a str>,
    pub has_offset: bool,
    /// Its place in the operand list of an `asm` statement.
    pub binding: Option<u16>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Arguments<'a> {
    /// The operand list with a `#` for each operand, be it a vector: `#|#,[#,#]`.
    pub skeleton: String,
    pub terms: Vec<Term<'a>>,
}

impl<'a> Arguments<'a> {
    /// The terms of each operand.
    pub fn operands(&self) -> impl Iterator<Item = &[Term<'a>]> {
        self.terms.chunk_by(|a, b| a.operand == b.operand)
    }
}

/// The index of a vector's element, given its name.
pub(crate) fn component(selector: &str) -> Option<usize> {
    let mut places = COMPONENTS.iter().filter_map(|names| names.find(selector));
    places.next().filter(|_| selector.len() == 1)
}

/// Reads operand lists into the same fields, which it keeps for the sake of their buffers.
#[derive(Debug, Default)]
pub(super) struct Operands<'a> {
    pub arguments: Arguments<'a>,
    /// The names that have no declaration so far.
    pub undeclared: Vec<Token<'a>>,
    /// The variables in memory that they name.
    pub variables: Vec<Variable>,
    /// The number of operands so far.
    count: u32,
}

/// What gives names their meaning.
#[derive(Clone, Copy)]
pub(super) struct Scope<'s, 'a> {
    pub names: &'s Names<'a>,
    /// The operand list of inline assembly; `None` in a module.
    pub bindings: Option<&'s [Binding]>,
}

impl<'a> Operands<'a> {
    pub fn clear(&mut self) {
        self.arguments.skeleton.clear();
        self.arguments.terms.clear();
        self.undeclared.clear();
        self.variables.clear();
        self.count = 0;
    }

    pub fn read(
        &mut self,
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
        scope: Scope<'_, 'a>,
    ) -> Parsed<()> {
        while cursor.peek().is_some() {
            if self.count > 0 {
                cursor.expect(b',', "expected `,` or `;` before this")?;
                self.arguments.skeleton.push(',');
            }
            if cursor.eat(b'[') {
                self.address(cursor, scope)?;
                continue;
            }
            self.operand(cursor, scope)?;
            if cursor.eat(b'|') {
                self.arguments.skeleton.push('|');
                self.operand(cursor, scope)?;
            }
        }
        Ok(())
    }

    /// Adds an operand that is one plain value.
    pub fn push(&mut self, value: Value<'a>) {
        self.arguments.terms.push(self.plain(value));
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
            binding: None,
        }
    }

    fn end_operand(&mut self, mark: char) {
        self.arguments.skeleton.push(mark);
        self.count = self.count.saturating_add(1);
    }

    /// Reads what follows `[`.
    fn address(
        &mut self,
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
        scope: Scope<'_, 'a>,
    ) -> Parsed<()> {
        let first = self.arguments.terms.len();
        self.arguments.skeleton.push('[');
        self.operand(cursor, scope)?;
        if cursor.is_at(b'-') {
            return cursor.fail("write a negative offset as `+-`");
        }
        while !self.arguments.terms[first].has_offset && cursor.eat(b',') {
            self.arguments.skeleton.push(',');
            self.operand(cursor, scope)?;
        }
        cursor.expect(b']', "expected `]`")?;
        self.arguments.skeleton.push(']');
        if let Some(suffix) = cursor.take_kind(Kind::Dotted) {
            self.arguments.terms[first].selector = Some(&suffix.text[1..]);
        }
        Ok(())
    }

    fn operand(
        &mut self,
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
        scope: Scope<'_, 'a>,
    ) -> Parsed<()> {
        let mut mark = '#';
        if cursor.eat(b'{') {
            self.vector(cursor, scope)?;
        } else if let Some(name) = self.term(cursor, scope)? {
            if cursor.eat(b'[') {
                self.index(name, cursor, scope)?;
                mark = INDEXED;
            } else if cursor.eat(b'+') {
                integer_expression(cursor, scope.bindings.unwrap_or_default())?;
                if let Some(term) = self.arguments.terms.last_mut() {
                    term.has_offset = true;
                }
            }
        }
        self.end_operand(mark);
        Ok(())
    }

    /// Reads what follows `{`.
    fn vector(
        &mut self,
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
        scope: Scope<'_, 'a>,
    ) -> Parsed<()> {
        loop {
            let (offset, before) = (cursor.offset(), self.arguments.terms.len());
            self.term(cursor, scope)?;
            let [element] = &mut self.arguments.terms[before..] else {
                return Err(Problem::operands(offset, "a vector cannot hold a vector"));
            };
            element.in_vector = true;
            if !cursor.eat(b',') {
                return cursor.expect(b'}', "expected `,` or `}`");
            }
        }
    }

    /// Reads what follows `array[`.
    fn index(
        &mut self,
        array: Token<'a>,
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
        scope: Scope<'_, 'a>,
    ) -> Parsed<()> {
        match scope.names.get(array.text) {
            None => {}
            Some(Declared::Variable(variable)) if variable.length.is_some() => {}
            Some(_) => {
                let message = format!("`{}` is no array; is a `,` missing?", array.text);
                return Err(Problem::operands(array.offset, message));
            }
        }
        let before = self.arguments.terms.len();
        if self.term(cursor, scope)?.is_some() && cursor.eat(b'+') {
            integer_expression(cursor, scope.bindings.unwrap_or_default())?;
        }
        self.arguments.terms.truncate(before);
        cursor.expect(b']', "expected `]`")
    }

    /// Reads a constant, or a name with its sign and its selector. Gives the name.
    pub fn term(
        &mut self,
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
        scope: Scope<'_, 'a>,
    ) -> Parsed<Option<Token<'a>>> {
        let bindings = scope.bindings.unwrap_or_default();
        let is_name =
            |token: &Token<'_>| token.kind == Kind::Word && !is_constant_word(token.text, bindings);
        let mut term = self.plain(Value::Unknown);
        if (cursor.is_at(b'!') || cursor.is_at(b'-'))
            && cursor.peek_second().is_some_and(|it| is_name(&it))
        {
            term.sign = cursor.take().and_then(|sign| sign.text.chars().next());
        }
        let Some(word) = cursor.peek().filter(is_name) else {
            let index = cursor.peek().and_then(|first| placeholder(first.text));
            term.binding = index.and_then(|index| index.try_into().ok());
            term.value = Value::Constant(expression(cursor, bindings)?);
            self.arguments.terms.push(term);
            return Ok(None);
        };
        cursor.take();
        let dot = word.text.bytes().position(|byte| byte == b'.');
        let name = dot.map_or(word.text, |dot| &word.text[..dot]);
        term.selector = match dot {
            Some(dot) => Some(&word.text[dot + 1..]),
            None => cursor.take_kind(Kind::Dotted).map(|it| &it.text[1..]),
        };
        term.value = match scope.names.get(name) {
            Some(Declared::Variable(variable)) => {
                self.variable(variable, term, word)?;
                return Ok(Some(word));
            }
            Some(Declared::Callable(symbol, _) | Declared::Symbol(symbol)) => Value::Symbol(symbol),
            None if name == "_" => Value::Sink,
            None => self.unnamed(word, name, scope, &mut term)?,
        };
        self.arguments.terms.push(term);
        Ok(Some(word))
    }

    /// What a word stands for that no declaration in the text names.
    fn unnamed(
        &mut self,
        word: Token<'a>,
        name: &'a str,
        scope: Scope<'_, 'a>,
        term: &mut Term<'a>,
    ) -> Parsed<Value<'a>> {
        if let Some(bindings) = scope.bindings
            && let Some(index) = placeholder(name)
        {
            let binding = bindings.get(index);
            let binding = binding.ok_or_else(|| out_of_range(word, bindings))?;
            term.binding = index.try_into().ok();
            return Ok(match binding.holds {
                Holds::Register(held) => Value::Register(held),
                Holds::Constant(_) | Holds::Unknown => Value::Unknown,
            });
        }
        if word.text.contains(HOLE) {
            return Ok(Value::Unknown);
        }
        self.undeclared.push(word);
        Ok(if name.starts_with('%') {
            Value::Special(name)
        } else if scope.bindings.is_some() {
            // Another statement may declare it.
            Value::Unknown
        } else {
            Value::Undeclared
        })
    }

    fn variable(&mut self, variable: Variable, mut term: Term<'a>, word: Token<'a>) -> Parsed<()> {
        term.value = match (variable.space, variable.content) {
            (_, Content::Handle(handle)) => Value::Handle(handle),
            (Some(space), _) => {
                self.variables.push(variable);
                Value::Variable(space, variable.role)
            }
            (None, Content::Data(data)) => Value::Register(data),
        };
        let lanes = usize::from(variable.lanes);
        if variable.space.is_some() || lanes == 1 {
            self.arguments.terms.push(term);
        } else if let Some(selector) = term.selector.take() {
            if component(selector).is_none_or(|index| index >= lanes) {
                let message = format!("a vector of {lanes} has no element `.{selector}`");
                return Err(Problem::operands(word.offset, message));
            }
            self.arguments.terms.push(term);
        } else {
            term.in_vector = true;
            self.arguments
                .terms
                .extend(std::iter::repeat_n(term, lanes));
        }
        Ok(())
    }
}
