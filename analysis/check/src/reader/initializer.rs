//! The value after a variable's `=`.

use ptxgen_binding::space::Space;
use ptxgen_isa_model::Symbol;

use super::constant::{Constant, expression, integer_expression, is_constant_word};
use super::cursor::{Cursor, Tokens};
use super::lexer::Kind;
use super::names::{Declared, Names};
use super::problem::{Parsed, Problem, require};
use super::types::{Class, Type};
use super::variable::{Content, Linkage, Variable};

/// More than any real array has.
const MOST_DIMENSIONS: usize = 64;

/// Reads it, and gives the number of elements in its outermost list.
pub(super) fn read_initializer<'a>(
    cursor: &mut Cursor<'a, impl Tokens<'a>>,
    variable: &Variable,
    dimensions: &[u64],
    names: &Names<'a>,
) -> Parsed<u64> {
    let may_have_one = matches!(variable.space, Some(Space::Global | Space::Const))
        && variable.linkage != Linkage::Extern;
    let message = "only a `.global` or `.const` variable that is not `.extern` can have a value";
    require(may_have_one, variable.offset, message)?;
    let too_many = "this array has too many dimensions";
    require(
        dimensions.len() <= MOST_DIMENSIONS,
        variable.offset,
        too_many,
    )?;
    let Content::Data(data) = variable.content else {
        return read_fields(cursor).map(|()| 1);
    };
    let mut lengths = dimensions.to_vec();
    if variable.lanes > 1 {
        lengths.push(variable.lanes.into());
    }
    let mut initializer = Initializer {
        cursor,
        data,
        is_vector: variable.lanes > 1,
        names,
    };
    initializer.list(&lengths)
}

/// `{ width = 16, filter_mode = nearest }`.
fn read_fields<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<()> {
    cursor.expect(b'{', "expected `{`")?;
    loop {
        cursor.name()?;
        cursor.expect(b'=', "expected `=`")?;
        if cursor.take_kind(Kind::Word).is_none() {
            expression(cursor, &[])?;
        }
        if !cursor.eat(b',') {
            return cursor.expect(b'}', "expected `,` or `}`");
        }
    }
}

struct Initializer<'c, 'a, I> {
    cursor: &'c mut Cursor<'a, I>,
    data: Type,
    is_vector: bool,
    names: &'c Names<'a>,
}

impl<'a, I: Tokens<'a>> Initializer<'_, 'a, I> {
    fn list(&mut self, lengths: &[u64]) -> Parsed<u64> {
        let [length, inner @ ..] = lengths else {
            return self.scalar().map(|()| 1);
        };
        let offset = self.cursor.offset();
        self.cursor.expect(b'{', "expected a list in braces")?;
        let mut count = 0;
        while !self.cursor.eat(b'}') {
            if count > 0 {
                self.cursor.expect(b',', "expected `,` or `}`")?;
            }
            self.list(inner)?;
            count += 1;
        }
        let is_short_vector = self.is_vector && inner.is_empty() && count < *length;
        if is_short_vector || (*length > 0 && count > *length) {
            let message = format!("this list has {count} values, for {length} elements");
            return Err(Problem::declaration(offset, message));
        }
        Ok(count)
    }

    fn scalar(&mut self) -> Parsed<()> {
        let offset = self.cursor.offset();
        let is_hex = self
            .cursor
            .peek()
            .is_some_and(|it| it.text.starts_with("0x") || it.text.starts_with("0X"));
        // `0xFF00(x)` picks one byte of `x`.
        if is_hex && self.cursor.peek_second().is_some_and(|it| it.is(b'(')) {
            self.cursor.number()?;
            self.cursor.take();
            if !self.address()? {
                integer_expression(self.cursor, &[])?;
            }
            return self.cursor.expect(b')', "expected `)`");
        }
        let Type { class, bits } = self.data;
        let fits = if self.address()? {
            !self.data.is_float() && bits >= 32
        } else {
            match expression(self.cursor, &[])? {
                Constant::Single | Constant::Double => !self.data.is_integer() && bits >= 32,
                Constant::Integer(_) | Constant::SomeInteger => !self.data.is_float(),
            }
        };
        if fits && class != Class::HalfPair {
            return Ok(());
        }
        let message = format!("this value does not suit the type `{}`", self.data);
        Err(Problem::declaration(offset, message))
    }

    /// Whether an address came next: `name`, `generic(name)`, or either with an offset.
    fn address(&mut self) -> Parsed<bool> {
        let word = self.cursor.peek().filter(|token| token.kind == Kind::Word);
        let Some(word) = word.filter(|word| !is_constant_word(word.text, &[])) else {
            return Ok(false);
        };
        let is_generic =
            word.text == "generic" && self.cursor.peek_second().is_some_and(|it| it.is(b'('));
        if is_generic {
            self.cursor.take();
            self.cursor.take();
        }
        let name = self.cursor.name()?;
        let has_address = match self.names.get(name.text) {
            None => return Err(Problem::undeclared(name.offset, name.text)),
            Some(Declared::Variable(variable)) => {
                matches!(variable.space, Some(Space::Global | Space::Const))
            }
            Some(Declared::Callable(Symbol::Function | Symbol::Kernel, _)) => true,
            Some(_) => false,
        };
        let message = "a value can name only a function, or a `.global` or `.const` variable";
        require(has_address, name.offset, message)?;
        if is_generic {
            self.cursor.expect(b')', "expected `)`")?;
        }
        if self.cursor.eat(b'+') {
            integer_expression(self.cursor, &[])?;
        }
        Ok(true)
    }
}
