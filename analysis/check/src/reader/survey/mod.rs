//! The pass over a text that follows its blocks and its declarations.

mod declarations;
mod directives;
mod instructions;
mod tally;

use ptxgen_isa_model::Symbol;

use super::binding::Binding;
use super::cursor::is_name;
use super::debug::Debugging;
use super::function::Function;
use super::items::{Item, Reader, Surroundings};
use super::lexer::Token;
use super::module::{Details, Fault, Fragment, Level, Module};
use super::names::{Declaration, Declared, Names};
use super::operands::Operands;
use super::problem::{Flaw, Parsed, Problem};
use directives::Stage;
use tally::Tally;

/// A name that had no declaration where it was used.
#[derive(Debug, Clone, Copy)]
struct Reference<'a> {
    word: Token<'a>,
    /// Where its statement starts.
    statement: usize,
}

/// What the next `{` would open.
#[derive(Debug)]
enum Awaiting<'a> {
    Body(Function<'a>),
    Section(usize),
    /// The body of a function whose head could not be read.
    UnreadBody,
}

pub(super) struct Survey<'a> {
    text: &'a str,
    /// The operand list, if the text is inline assembly.
    bindings: Option<&'a [Binding]>,
    names: Names<'a>,
    stage: Stage,
    awaiting: Option<Awaiting<'a>>,
    /// The place of the function whose body is open.
    function: Option<usize>,
    in_section: bool,
    /// The label that came last, until it is known what it names.
    label: Option<Token<'a>>,
    references: Vec<Reference<'a>>,
    debugging: Debugging<'a>,
    operands: Operands<'a>,
    tally: Tally<'a>,
    version: Option<Token<'a>>,
    target: Option<Token<'a>>,
    details: Details<'a>,
}

impl<'a> Survey<'a> {
    pub fn new(text: &'a str, bindings: Option<&'a [Binding]>) -> Self {
        Self {
            text,
            bindings,
            names: Names::default(),
            stage: Stage::Start,
            awaiting: None,
            function: None,
            in_section: false,
            label: None,
            references: Vec::new(),
            debugging: Debugging::default(),
            operands: Operands::default(),
            tally: Tally::default(),
            version: None,
            target: None,
            details: Details {
                fragment: bindings.map(|bindings| Fragment {
                    bindings,
                    ..Fragment::default()
                }),
                ..Details::default()
            },
        }
    }

    pub fn run(mut self) -> Module<'a> {
        let mut reader = Reader::new(self.text);
        while let Some((item, surroundings)) = reader.next_in_surroundings() {
            let outcome = self.item(item, surroundings);
            self.report(outcome);
        }
        self.finish()
    }

    fn report(&mut self, outcome: Parsed<()>) {
        if let Err(problem) = outcome {
            self.details.problems.push(problem);
        }
    }

    fn in_body(&self) -> bool {
        self.bindings.is_some() || (self.names.depth() > 0 && !self.in_section)
    }

    fn level(&self) -> Level {
        match self
            .function
            .map(|place| self.details.functions[place].kind)
        {
            Some(Symbol::Function) => Level::Function,
            _ if self.in_body() => Level::Kernel,
            _ => Level::Module,
        }
    }

    fn item(&mut self, item: Item<'_, 'a>, surroundings: Surroundings<'a>) -> Parsed<()> {
        if !matches!(item, Item::Directive(_)) {
            self.declare_label(Declared::Symbol(Symbol::Label));
        }
        if !matches!(item, Item::Directive(_) | Item::Open { .. }) {
            self.stop_awaiting();
        }
        match item {
            Item::Instruction { offset, .. } if !self.in_body() => {
                let message = "an instruction must stand in the body of a kernel or a function";
                Err(Problem::syntax(offset, message))
            }
            Item::Instruction {
                spelling,
                offset,
                operands,
            } => self.instruction(spelling, offset, operands, surroundings.guard),
            Item::Directive(tokens) => self.directives(tokens, surroundings.is_terminated),
            Item::Label(token) => self.label(token),
            Item::Open { offset } => self.open(offset),
            Item::Close { offset } => self.close(offset),
            Item::Fault { offset, message } => Err(Problem::syntax(offset, message)),
        }
    }

    fn label(&mut self, token: Token<'a>) -> Parsed<()> {
        if !is_name(token.text) {
            return Err(Problem::syntax(
                token.offset,
                "a label must be a plain name",
            ));
        }
        if self.in_section {
            self.tally.section_label(token.offset);
            if !self.debugging.declare_label(token.text) {
                return Err(declarations::declared_twice(token.text, token.offset));
            }
        } else if self.in_body() {
            self.label = Some(token);
        } else {
            let message = "a label must stand in a body or a section";
            return Err(Problem::syntax(token.offset, message));
        }
        Ok(())
    }

    /// Gives the label that came last a meaning, if there is one.
    fn declare_label(&mut self, declared: Declared) {
        if let Some(label) = self.label.take() {
            self.declare(Declaration {
                name: label.text,
                offset: label.offset,
                count: None,
                declared,
            });
        }
    }

    fn open(&mut self, offset: usize) -> Parsed<()> {
        let is_expected = self.awaiting.is_some() || self.in_body();
        let mut parameters = Vec::new();
        match self.awaiting.take() {
            Some(Awaiting::Body(mut function)) => {
                function.body = Some(offset..self.text.len());
                parameters = [&function.results[..], &function.parameters[..]].concat();
                self.function = Some(self.declare_function(function));
            }
            Some(Awaiting::Section(_)) => self.in_section = true,
            Some(Awaiting::UnreadBody) | None => {}
        }
        self.names.open(offset);
        for parameter in parameters {
            self.declare(Declaration {
                name: parameter.name,
                offset: parameter.variable.offset,
                count: None,
                declared: Declared::Variable(parameter.variable),
            });
        }
        if let Some(fragment) = &mut self.details.fragment {
            fragment.balance += 1;
        }
        if !is_expected {
            let message = "this `{` follows no head of a kernel, a function or a section";
            return Err(Problem::syntax(offset, message));
        }
        Ok(())
    }

    fn close(&mut self, offset: usize) -> Parsed<()> {
        self.resolve_labels();
        self.in_section = false;
        let was_open = self.names.close();
        if self.names.depth() == 0
            && let Some(place) = self.function.take()
            && let Some(body) = &mut self.details.functions[place].body
        {
            body.end = offset;
        }
        if let Some(fragment) = &mut self.details.fragment {
            fragment.balance -= 1;
            fragment.unopened = fragment.unopened.or((!was_open).then_some(offset));
        } else if !was_open {
            return Err(Problem::syntax(offset, "this `}` closes no block"));
        }
        Ok(())
    }

    /// Drops the references in the innermost block that name something which may follow its use.
    fn resolve_labels(&mut self) {
        if !self.names.block_has_symbols() {
            return;
        }
        let start = self.names.innermost_block().unwrap_or(0);
        let outer = self.references.partition_point(|it| it.statement < start);
        let mut inner = self.references.split_off(outer);
        inner.retain(|reference| {
            !matches!(
                self.names.get(reference.word.text),
                Some(Declared::Symbol(Symbol::Label | Symbol::MetadataLabel))
            )
        });
        self.references.append(&mut inner);
    }

    fn finish(mut self) -> Module<'a> {
        self.declare_label(Declared::Symbol(Symbol::Label));
        self.stop_awaiting();
        let unclosed = self.names.outermost_block();
        if let Some(fragment) = &mut self.details.fragment {
            fragment.unclosed = unclosed;
        } else {
            let message = "this block is never closed; is the file cut short?";
            self.report(unclosed.map_or(Ok(()), |offset| Err(Problem::syntax(offset, message))));
            self.check_whole_module();
        }
        loop {
            self.resolve_labels();
            if !self.names.close() {
                break;
            }
        }
        for Reference { word, statement } in self.references {
            if word.text.starts_with('%') {
                self.tally.special_register(word);
                continue;
            }
            let undeclared = Problem::undeclared(word.offset, word.text);
            self.details.problems.push(undeclared);
            if self.bindings.is_none() {
                self.tally.doubt(statement);
            }
        }
        let mut faults = Vec::new();
        self.details
            .problems
            .retain(|&Problem { offset, ref flaw }| {
                let Flaw::Syntax(message) = *flaw else {
                    return true;
                };
                faults.push(Fault { offset, message });
                false
            });
        let (uses, writings) = self.tally.finish(&self.details.functions);
        Module {
            text: self.text,
            version: self.version,
            target: self.target,
            uses,
            faults,
            details: Details {
                writings,
                ..self.details
            },
        }
    }
}
