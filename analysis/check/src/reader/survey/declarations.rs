//! The survey of the statements that declare variables and functions.

use ptxgen_binding::space::Space;
use ptxgen_isa_model::Symbol;

use super::{Awaiting, Reference, Survey};
use crate::reader::cursor::{Cursor, Tokens};
use crate::reader::function::Function;
use crate::reader::initializer::read_initializer;
use crate::reader::lexer::{Kind, Lexer, Token};
use crate::reader::names::{Declaration, Declared};
use crate::reader::problem::{Parsed, Problem, require};
use crate::reader::variable::{Linkage, Role, Variable};

pub(super) fn declared_twice(name: &str, offset: usize) -> Problem {
    let message =
        format!("`{name}` is declared twice in one scope; rename one, or put it in braces");
    Problem::declaration(offset, message)
}

impl<'a> Survey<'a> {
    pub(super) fn declare(&mut self, declaration: Declaration<'a>) {
        let Declaration { name, offset, .. } = declaration;
        if let Some(fragment) = &mut self.details.fragment {
            let word = Token {
                kind: Kind::Word,
                text: name,
                offset,
            };
            fragment.declared.push((word, self.names.depth() == 0));
        }
        let is_allowed = match (self.names.declare(declaration), declaration.declared) {
            (None, _) => true,
            // One of two declarations of the same storage can be `.extern`.
            (Some(Declared::Variable(earlier)), Declared::Variable(later)) => {
                let linkages = [earlier.linkage, later.linkage];
                linkages.contains(&Linkage::Extern)
                    && !linkages.contains(&Linkage::Internal)
                    && earlier.is_like(&later)
            }
            _ => false,
        };
        if !is_allowed {
            self.details.problems.push(declared_twice(name, offset));
        }
    }

    /// Reads the statement that starts at `offset` anew, since an item has no plain numbers of an
    /// initializer.
    pub(super) fn variables(&mut self, offset: usize) -> Parsed<()> {
        let cursor = &mut Cursor::new(Lexer::at(self.text, offset), offset);
        let linkage = Linkage::read(cursor);
        let mut specified = Variable::read_specifiers(cursor, linkage)?;
        if specified.space == Some(Space::Param) {
            specified.role = Some(Role::Argument);
        }
        loop {
            self.variable(cursor, specified)?;
            if !cursor.eat(b',') {
                break;
            }
        }
        cursor.expect(b';', "expected `,` or `;` before this")?;
        if self.in_body() {
            let message = "a variable with a linkage must be declared outside all functions";
            // Inline assembly can stand outside them too.
            require(
                linkage == Linkage::Internal || self.bindings.is_some(),
                offset,
                message,
            )
        } else {
            let is_static = !matches!(specified.space, None | Some(Space::Local | Space::Param));
            let message = "a `.reg`, `.local` or `.param` must be declared inside a function";
            require(is_static, offset, message)
        }
    }

    fn variable(
        &mut self,
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
        specified: Variable,
    ) -> Parsed<()> {
        let name = cursor.name()?;
        let mut declaration = Declaration {
            name: name.text,
            offset: name.offset,
            count: None,
            declared: Declared::Variable(specified),
        };
        if cursor.eat(b'<') {
            declaration.count = Some(cursor.number()?);
            self.declare(declaration);
            return cursor.expect(b'>', "expected `>`");
        }
        let (mut variable, dimensions) = specified.read_dimensions(name, cursor)?;
        declaration.declared = Declared::Variable(variable);
        self.declare(declaration);
        if cursor.eat(b'=') {
            let count = read_initializer(cursor, &variable, &dimensions, &self.names)?;
            if let [0, inner @ ..] = &dimensions[..] {
                variable.length = Some(inner.iter().copied().fold(count, u64::saturating_mul));
            }
        }
        if variable.linkage == Linkage::Extern {
            return Ok(());
        }
        if variable.space == Some(Space::Const) {
            self.details.constants.push((name.offset, variable.bytes()));
        }
        let message = "an array that is not `.extern` needs a length, or values";
        require(variable.length != Some(0), name.offset, message)
    }

    /// Reads the head of a kernel or a function. What comes next shows whether it has a body.
    pub(super) fn function_head(&mut self, cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<()> {
        self.awaiting = Some(Awaiting::UnreadBody);
        let (offset, linkage) = (cursor.offset(), Linkage::read(cursor));
        let Some(keyword) = cursor.take() else {
            return cursor.fail("expected `.entry` or `.func`");
        };
        let mut function = Function::read(cursor, keyword, linkage)?;
        function.offset = offset;
        let tuned = function.read_tuning(cursor);
        self.awaiting = Some(Awaiting::Body(function));
        tuned
    }

    /// Notes that no `{` follows the head that came last.
    pub(super) fn stop_awaiting(&mut self) {
        match self.awaiting.take() {
            Some(Awaiting::Body(function)) => {
                self.declare_function(function);
            }
            Some(Awaiting::Section(offset)) => {
                self.report(Err(Problem::syntax(
                    offset,
                    "expected `{` after this section's name",
                )));
            }
            Some(Awaiting::UnreadBody) | None => {}
        }
    }

    /// Gives its place among the module's functions.
    pub(super) fn declare_function(&mut self, function: Function<'a>) -> usize {
        let (name, offset) = (function.name, function.offset);
        let mut fault = None;
        if function.body.is_some() && function.linkage == Linkage::Extern {
            fault = Some("is `.extern`, so it can have no body");
        } else if function.body.is_some() && self.names.depth() > 0 {
            fault = Some("is defined inside another function; is a `}` missing?");
        }
        let functions = &mut self.details.functions;
        let place = match self.names.get(name) {
            Some(Declared::Callable(Symbol::Function | Symbol::Kernel, place)) => {
                let earlier = &functions[place];
                let keeps_linkage = function.linkage == earlier.linkage
                    || (function.linkage == Linkage::Internal
                        && earlier.linkage != Linkage::Extern);
                if earlier.body.is_some() {
                    fault = Some("is already defined");
                } else if !function.has_signature_of(earlier) {
                    fault = Some("was declared with other parameters or results");
                } else if !keeps_linkage {
                    fault = Some("was declared with another linkage");
                }
                functions[place] = function;
                place
            }
            _ => {
                let (kind, place) = (function.kind, functions.len());
                functions.push(function);
                self.declare(Declaration {
                    name,
                    offset,
                    count: None,
                    declared: Declared::Callable(kind, place),
                });
                place
            }
        };
        if let Some(fault) = fault {
            self.report(Err(Problem::declaration(
                offset,
                format!("`{name}` {fault}"),
            )));
        }
        place
    }

    /// Reads a directive that the label before it names.
    pub(super) fn labelled(
        &mut self,
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
        keyword: Token<'a>,
    ) -> Parsed<()> {
        if self.label.is_none() {
            return Err(Problem::syntax(
                keyword.offset,
                "expected a label before this",
            ));
        }
        if keyword.text == ".callprototype" {
            let mut prototype = Function::read(cursor, keyword, Linkage::Internal)?;
            prototype.read_tuning(cursor)?;
            let place = self.details.functions.len();
            self.details.functions.push(prototype);
            self.declare_label(Declared::Callable(Symbol::Prototype, place));
            return Ok(());
        }
        loop {
            if keyword.text == ".calltargets" {
                let place = self.function_named(cursor)?;
                self.declare_label(Declared::Callable(Symbol::FunctionList, place));
            } else {
                self.declare_label(Declared::Symbol(Symbol::LabelList));
                self.branch_target(cursor, keyword.offset)?;
            }
            if !cursor.eat(b',') {
                return Ok(());
            }
        }
    }

    /// A label, or a run of them such as `L<4>`.
    fn branch_target(
        &mut self,
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
        statement: usize,
    ) -> Parsed<()> {
        let word = cursor.name()?;
        if cursor.eat(b'<') {
            cursor.number()?;
            return cursor.expect(b'>', "expected `>`");
        }
        self.references.push(Reference { word, statement });
        Ok(())
    }

    /// Reads what follows `.alias`.
    pub(super) fn alias(&mut self, cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<()> {
        let offset = cursor.offset();
        let alias = self.function_named(cursor)?;
        cursor.expect(b',', "expected `,`")?;
        let original = self.function_named(cursor)?;
        let functions = &mut self.details.functions;
        functions[alias].callees.push(original);
        let agrees = functions[alias].body.is_none()
            && functions[alias].has_signature_of(&functions[original]);
        let message =
            "an alias must have no body, and the parameters of the function that it names";
        require(agrees, offset, message)
    }

    fn function_named(&self, cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<usize> {
        let name = cursor.name()?;
        match self.names.get(name.text) {
            Some(Declared::Callable(Symbol::Function, place)) => Ok(place),
            Some(_) => Err(Problem::declaration(
                name.offset,
                format!("`{}` is no `.func`", name.text),
            )),
            None => Err(Problem::undeclared(name.offset, name.text)),
        }
    }

    pub(super) fn declare_metadata_labels(&mut self, tokens: &[Token<'a>]) {
        for pair in tokens
            .windows(2)
            .filter(|pair| pair[0].text == ".metadata_label")
        {
            self.declare(Declaration {
                name: pair[1].text.trim_matches('"'),
                offset: pair[1].offset,
                count: None,
                declared: Declared::Symbol(Symbol::MetadataLabel),
            });
        }
    }

    /// The functions that are declared as this module's own, and that it never defines.
    pub(super) fn undefined_functions(&self) -> impl Iterator<Item = Problem> {
        let is_undefined = |function: &&Function<'_>| {
            let is_alias = !function.callees.is_empty();
            function.kind != Symbol::Prototype
                && function.linkage != Linkage::Extern
                && function.body.is_none()
                && !is_alias
        };
        self.details
            .functions
            .iter()
            .filter(is_undefined)
            .map(|function| {
                let message = format!(
                    "`{}` has no body; define it, or declare it `.extern`",
                    function.name
                );
                Problem::declaration(function.offset, message)
            })
    }
}
