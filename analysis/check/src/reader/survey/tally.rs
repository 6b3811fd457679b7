//! Gathers the places of each distinct instruction, special register and directive.

use std::borrow::Cow;

use ptxgen_isa_model::Symbol;
use ptxgen_syntax::{Token, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::shape::Shape;
use super::traits::traits;
use crate::reader::function::Function;
use crate::reader::module::{Use, Writing};
use crate::reader::operands::Operands;

/// The directives whose other words are names or data.
const NAMED_BY_HEAD: [&str; 6] = [
    ".loc",
    ".loc_intermediate",
    ".file",
    ".section",
    ".metadata_section",
    ".nv_intermediate_source_section",
];

type Offsets = Vec<usize>;

/// The statements of one spelling.
#[derive(Default)]
struct Statements<'a> {
    read: FxHashMap<Operands<'a>, Offsets>,
    unread: Offsets,
}

#[derive(Default)]
pub(super) struct Tally<'a> {
    instructions: FxHashMap<Cow<'a, str>, Statements<'a>>,
    /// The statements that name something undeclared.
    doubted: FxHashSet<usize>,
    special_registers: FxHashMap<&'a str, Offsets>,
    /// The key is a statement's traits, followed by the directive's name.
    directives: FxHashMap<Vec<&'a str>, Offsets>,
    traits: Vec<&'a str>,
}

impl<'a> Tally<'a> {
    pub fn instruction(
        &mut self,
        spelling: Cow<'a, str>,
        operands: Option<&Operands<'a>>,
        offset: usize,
    ) {
        let statements = self.instructions.entry(spelling).or_default();
        let Some(operands) = operands else {
            return statements.unread.push(offset);
        };
        if let Some(offsets) = statements.read.get_mut(operands) {
            offsets.push(offset);
        } else {
            statements.read.insert(operands.clone(), vec![offset]);
        }
    }

    /// Keeps the operands of a statement from being judged.
    pub fn doubt(&mut self, statement: usize) {
        self.doubted.insert(statement);
    }

    pub fn special_register(&mut self, word: Token<'a>) {
        let offsets = self.special_registers.entry(word.text).or_default();
        offsets.push(word.offset);
    }

    /// Notes each dotted word of a statement, and each pragma.
    pub fn directive_words(&mut self, tokens: &[Token<'a>]) {
        self.read_traits(tokens);
        if let Some(head) = tokens
            .first()
            .filter(|head| NAMED_BY_HEAD.contains(&head.text))
        {
            return self.directive(head.text, head.offset);
        }
        for token in tokens {
            match token.kind {
                TokenKind::Dotted => self.directive(token.text, token.offset),
                TokenKind::String => self.directive(pragma_name(token.text), token.offset),
                _ => {}
            }
        }
    }

    /// Notes a statement as one use of `name`.
    pub fn directive_statement(&mut self, name: &'a str, tokens: &[Token<'a>]) {
        self.read_traits(tokens);
        self.directive(name, tokens[0].offset);
    }

    pub fn section_label(&mut self, offset: usize) {
        self.traits = vec!["label"];
        self.directive(".section", offset);
    }

    fn read_traits(&mut self, tokens: &[Token<'a>]) {
        self.traits.clear();
        traits(tokens, &mut self.traits);
    }

    fn directive(&mut self, name: &'a str, offset: usize) {
        self.traits.push(name);
        if let Some(offsets) = self.directives.get_mut(&self.traits) {
            offsets.push(offset);
        } else {
            self.directives.insert(self.traits.clone(), vec![offset]);
        }
        self.traits.pop();
    }

    /// The uses in the order of their first places.
    pub fn finish(self, functions: &[Function<'a>]) -> Vec<(Use<'a>, Offsets)> {
        let mut uses = Vec::new();
        for (spelling, statements) in self.instructions {
            for mut writings in statements.by_shape(&self.doubted) {
                writings.sort_by_key(|writing| writing.offsets[0]);
                let offsets = writings.iter().flat_map(|writing| &writing.offsets);
                let mut offsets: Offsets = offsets.copied().collect();
                offsets.sort();
                let spelling = spelling.clone();
                uses.push((Use::Instruction { spelling, writings }, offsets));
            }
        }
        for (name, offsets) in self.special_registers {
            uses.push((Use::SpecialRegister(name), offsets));
        }
        for (mut traits, offsets) in self.directives {
            if let Some(name) = traits.pop() {
                uses.push((Use::Directive { name, traits }, offsets));
            }
        }
        let mut kernels = FxHashMap::<u64, Offsets>::default();
        for kernel in functions.iter().filter(|it| it.kind == Symbol::Kernel) {
            let offsets = kernels.entry(kernel.parameter_bytes()).or_default();
            offsets.push(kernel.offset);
        }
        for (bytes, offsets) in kernels {
            uses.push((Use::Parameters { bytes }, offsets));
        }
        uses.sort_by_key(|(used, offsets)| (offsets[0], matches!(used, Use::Parameters { .. })));
        uses
    }
}

impl<'a> Statements<'a> {
    fn by_shape(mut self, doubted: &FxHashSet<usize>) -> Vec<Vec<Writing<'a>>> {
        let mut shapes = FxHashMap::<Shape<'a>, Vec<Writing<'a>>>::default();
        for (operands, mut offsets) in self.read {
            self.unread
                .extend(offsets.extract_if(.., |offset| doubted.contains(offset)));
            if !offsets.is_empty() {
                let writings = shapes.entry(Shape::of(&operands)).or_default();
                let operands = Some(operands);
                writings.push(Writing { operands, offsets });
            }
        }
        let mut shapes: Vec<_> = shapes.into_values().collect();
        if !self.unread.is_empty() {
            self.unread.sort_unstable();
            let unread = Writing {
                operands: None,
                offsets: self.unread,
            };
            shapes.push(vec![unread]);
        }
        shapes
    }
}

/// The first word in the quoted string of a pragma.
pub(super) fn pragma_name(string: &str) -> &str {
    let mut words = string.trim_matches('"').split_whitespace();
    words.next().unwrap_or_default()
}
