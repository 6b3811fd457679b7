//! One pass over a module, which finds each distinct thing that it uses and where.

use std::borrow::Cow;

use ptxgen_isa_model::Symbol;
use rustc_hash::FxHashMap;

use super::directives::{declarations, labelled, traits};
use super::items::{Item, Reader};
use super::lexer::{Kind, Token};
use super::names::{Declaration, Declared, Names};
use super::operands::{Operands, Shape};
use super::text::NotPtx;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Use<'a> {
    Instruction {
        spelling: Cow<'a, str>,
        shape: Shape<'a>,
    },
    /// A name that starts with `%` and has no declaration.
    SpecialRegister(&'a str),
    /// A dotted word or a pragma in a directive statement, with the statement's other words and its
    /// traits.
    Directive { name: &'a str, traits: Vec<&'a str> },
    /// A kernel, by the size of its parameters.
    Parameters { bytes: u64 },
}

/// Text that is no PTX.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fault {
    pub offset: usize,
    pub message: &'static str,
}

#[derive(Debug)]
pub struct Module<'a> {
    pub text: &'a str,
    /// The argument of `.version`.
    pub version: Option<Token<'a>>,
    /// The target that `.target` names.
    pub target: Option<Token<'a>>,
    /// Each with the offsets where it stands, in the order of the first.
    pub uses: Vec<(Use<'a>, Vec<usize>)>,
    pub faults: Vec<Fault>,
}

impl<'a> Module<'a> {
    pub fn read(text: &'a str) -> Result<Self, NotPtx> {
        let mut reader = Reader::new(text);
        let mut survey = Survey::default();
        match reader.next_item().ok_or(NotPtx::Empty)? {
            first @ Item::Directive(_) => survey.item(first),
            _ => return Err(NotPtx::NoDirective),
        }
        while let Some(item) = reader.next_item() {
            survey.item(item);
        }
        Ok(survey.finish(text))
    }

    /// The distinct spellings of its instructions and special registers.
    pub fn spellings(&self) -> Vec<&str> {
        let spellings = self.uses.iter().filter_map(|(used, _)| match used {
            Use::Instruction { spelling, .. } => Some(spelling.as_ref()),
            Use::SpecialRegister(name) => Some(*name),
            _ => None,
        });
        let mut spellings: Vec<&str> = spellings.collect();
        spellings.sort_unstable();
        spellings.dedup();
        spellings
    }
}

#[derive(Default)]
struct Survey<'a> {
    names: Names<'a>,
    /// Those of the last function, until its body opens.
    parameters: Vec<Declaration<'a>>,
    label: Option<&'a str>,
    in_section: bool,
    operands: Operands<'a>,
    traits: Vec<&'a str>,
    instructions: FxHashMap<Cow<'a, str>, FxHashMap<Shape<'a>, Vec<usize>>>,
    special_registers: FxHashMap<&'a str, Vec<usize>>,
    /// By a statement's traits, followed by the name.
    directives: FxHashMap<Vec<&'a str>, Vec<usize>>,
    kernels: FxHashMap<u64, Vec<usize>>,
    version: Option<Token<'a>>,
    target: Option<Token<'a>>,
    faults: Vec<Fault>,
}

impl<'a> Survey<'a> {
    fn item(&mut self, item: Item<'_, 'a>) {
        let label = self.label.take();
        match item {
            Item::Instruction {
                spelling,
                offset,
                operands,
            } => self.instruction(spelling, offset, operands),
            Item::Directive(tokens) => self.directive(tokens, label),
            Item::Label(token) if self.in_section => {
                self.traits.clear();
                self.traits.push("label");
                self.note_directive(".section", token.offset);
            }
            Item::Label(token) => self.label = Some(token.text),
            Item::Open { offset } => {
                self.names.open(offset);
                for parameter in self.parameters.drain(..) {
                    self.names.declare(parameter);
                }
            }
            Item::Close { offset } => {
                self.in_section = false;
                if !self.names.close() {
                    self.faults.push(Fault {
                        offset,
                        message: "this `}` closes no block",
                    });
                }
            }
            Item::Fault { offset, message } => self.faults.push(Fault { offset, message }),
        }
    }

    fn instruction(&mut self, spelling: Cow<'a, str>, offset: usize, tokens: &[Token<'a>]) {
        if let Err(Token { offset, kind, .. }) = self.operands.read(tokens, &self.names) {
            let message = if kind == Kind::Word {
                "expected `,` or `;` before this"
            } else {
                "expected an operand"
            };
            return self.faults.push(Fault { offset, message });
        }
        let shapes = self.instructions.entry(spelling).or_default();
        if let Some(offsets) = shapes.get_mut(&self.operands.shape) {
            offsets.push(offset);
        } else {
            shapes.insert(self.operands.shape.clone(), vec![offset]);
        }
        for register in &self.operands.special_registers {
            self.special_registers
                .entry(register.text)
                .or_default()
                .push(register.offset);
        }
    }

    fn directive(&mut self, tokens: &[Token<'a>], label: Option<&'a str>) {
        let [head, arguments @ ..] = tokens else {
            return;
        };
        self.traits.clear();
        traits(tokens, &mut self.traits);
        if self.in_section {
            return self.note_directive(".section", head.offset);
        }
        match head.text {
            ".loc" | ".loc_intermediate" | ".file" | ".nv_intermediate_source_section" => {
                return self.note_directive(head.text, head.offset);
            }
            ".metadata_section" => {
                self.declare_metadata_labels(tokens);
                return self.note_directive(head.text, head.offset);
            }
            ".section" => {
                self.in_section = true;
                return self.note_directive(head.text, head.offset);
            }
            ".version" => self.version = self.version.or(arguments.first().copied()),
            ".target" => {
                let names_target = |token: &&Token<'_>| {
                    ["sm_", "compute_"]
                        .iter()
                        .any(|prefix| token.text.starts_with(prefix))
                };
                self.target = arguments.iter().find(names_target).copied().or(self.target);
            }
            _ => self.declare(tokens, label),
        }
        for token in tokens {
            match token.kind {
                Kind::Dotted => self.note_directive(token.text, token.offset),
                Kind::String => {
                    let mut pragma = token.text.trim_matches('"').split_whitespace();
                    self.note_directive(pragma.next().unwrap_or_default(), token.offset);
                }
                _ => {}
            }
        }
    }

    fn declare(&mut self, tokens: &[Token<'a>], label: Option<&'a str>) {
        if let Some(symbol) = labelled(tokens[0].text) {
            if let Some(name) = label {
                self.names.declare(Declaration {
                    name,
                    count: None,
                    declared: Declared::Symbol(symbol),
                });
            }
            return;
        }
        let found = declarations(tokens);
        if found
            .names
            .iter()
            .any(|name| name.declared == Declared::Symbol(Symbol::Kernel))
        {
            self.kernels
                .entry(found.bytes)
                .or_default()
                .push(tokens[0].offset);
        }
        for declaration in found.names {
            self.names.declare(declaration);
        }
        if let Some(parameters) = found.parameters {
            self.parameters = parameters;
        }
    }

    fn declare_metadata_labels(&mut self, tokens: &[Token<'a>]) {
        for pair in tokens
            .windows(2)
            .filter(|pair| pair[0].text == ".metadata_label")
        {
            self.names.declare(Declaration {
                name: pair[1].text.trim_matches('"'),
                count: None,
                declared: Declared::Symbol(Symbol::MetadataLabel),
            });
        }
    }

    fn note_directive(&mut self, name: &'a str, offset: usize) {
        self.traits.push(name);
        if let Some(offsets) = self.directives.get_mut(&self.traits) {
            offsets.push(offset);
        } else {
            self.directives.insert(self.traits.clone(), vec![offset]);
        }
        self.traits.pop();
    }

    fn finish(mut self, text: &'a str) -> Module<'a> {
        let unclosed = |offset| Fault {
            offset,
            message: "this block is never closed; is the file cut short?",
        };
        self.faults.extend(self.names.open_block().map(unclosed));
        let mut uses = Vec::new();
        for (spelling, shapes) in self.instructions {
            let used = |shape| Use::Instruction {
                spelling: spelling.clone(),
                shape,
            };
            uses.extend(
                shapes
                    .into_iter()
                    .map(|(shape, offsets)| (used(shape), offsets)),
            );
        }
        uses.extend(
            self.special_registers
                .into_iter()
                .map(|(name, offsets)| (Use::SpecialRegister(name), offsets)),
        );
        for (mut traits, offsets) in self.directives {
            if let Some(name) = traits.pop() {
                uses.push((Use::Directive { name, traits }, offsets));
            }
        }
        uses.extend(
            self.kernels
                .into_iter()
                .map(|(bytes, offsets)| (Use::Parameters { bytes }, offsets)),
        );
        uses.sort_by_key(|(used, offsets)| {
            (
                offsets.first().copied(),
                matches!(used, Use::Parameters { .. }),
            )
        });
        Module {
            text,
            version: self.version,
            target: self.target,
            uses,
            faults: self.faults,
        }
    }
}
