//! Reads each `asm` statement of a preprocessed file, in each way that undecided conditions allow.

use std::cell::Cell;
use std::ops::Range;

use itertools::Itertools;
use ptxgen_syntax::HOLE;
use rustc_hash::FxHashSet;

use super::branches;
use super::expand::{Expander, Mode, Stop};
use super::macros::{Choice, admits};
use super::preprocess::Preprocessed;
use super::statement::{self, MOST_QUALIFIERS};
use super::unit::{Macro, is_asm_keyword};
use crate::lexer::Token;
use crate::reading::Reading;
use crate::snippet::{Extraction, Origin, Snippet, Truth};

/// The most ways in which one statement is read.
const MOST_VARIANTS: usize = 64;
/// The number of tokens that the macros of a file may make, and how many more for each of its own.
const FUEL: usize = 4_000_000;
const FUEL_PER_TOKEN: usize = 100;

pub(super) struct Finder<'f, 'p> {
    file: &'f Preprocessed<'p>,
    reading: &'f Reading<'f>,
    leads_to_asm: &'f dyn Fn(&str) -> bool,
    fuel: Cell<usize>,
    /// The macros that were expanded, by their addresses.
    used: FxHashSet<*const Macro<'p>>,
    /// The offsets of the literals that are part of a statement.
    pub taken: FxHashSet<usize>,
    pub found: Extraction,
}

/// One way to read a statement.
struct Variant<'p> {
    tokens: Vec<Token<'p>>,
    /// How many conditions had to be chosen for this variant.
    choices: usize,
}

impl<'f, 'p> Finder<'f, 'p> {
    pub fn new(
        file: &'f Preprocessed<'p>,
        reading: &'f Reading<'f>,
        leads_to_asm: &'f dyn Fn(&str) -> bool,
    ) -> Self {
        Self {
            file,
            reading,
            leads_to_asm,
            fuel: Cell::new(FUEL + FUEL_PER_TOKEN * file.tokens.len()),
            used: FxHashSet::default(),
            taken: FxHashSet::default(),
            found: Extraction::default(),
        }
    }

    /// Reads the `asm` statement, or the use of a macro, that starts at a token.
    pub fn statement(&mut self, index: usize, truth: Truth) {
        let (file, first) = (self.file, &self.file.tokens[index]);
        let origin = if is_asm_keyword(&first.text) {
            Origin::Assembly
        } else {
            Origin::Expansion
        };
        let mut end = first.end();
        let variants = self.variants(&file.guards[index], first.offset, &[], |finder, choices| {
            let tokens = finder.written(index, choices)?;
            end = tokens.last().map_or(end, Token::end).max(end);
            Ok(tokens)
        });
        self.add(variants, first.offset..end, origin, truth);
    }

    /// Reads the statements in the body of a macro, whose parameters are then not known.
    pub fn definition(&mut self, definition: &'p Macro<'p>, offset: usize, guard: &[Choice]) {
        let body = &definition.body;
        let has_statement =
            (0..body.len()).any(|index| statement::qualifiers(&body[index..]).is_some());
        let has_text = body.iter().any(Token::is_string)
            && body.iter().any(|it| (self.leads_to_asm)(&it.text));
        if !has_statement && !has_text {
            return;
        }
        let is_used = self.used.contains(&std::ptr::from_ref(definition));
        let opaque = |token: &Token<'p>| {
            let is_parameter = definition.parameters.iter().flatten().contains(&token.text);
            let text = if is_parameter {
                HOLE.into()
            } else {
                token.text.clone()
            };
            Token { text, ..*token }
        };
        let variants = self.variants(guard, offset, &[&definition.name], |_, _| {
            Ok(body.iter().map(opaque).collect())
        });
        let span = offset..body.last().map_or(offset, Token::end);
        self.add(variants, span, Origin::Definition { is_used }, Truth::Maybe);
    }

    /// Returns the tokens from `start` to the end of the parentheses that follow it, given `choices`.
    fn written(&mut self, start: usize, choices: &[Choice]) -> Result<Vec<Token<'p>>, Stop> {
        let (mut tokens, mut depth) = (Vec::new(), 0);
        for (token, guard) in self.file.tokens[start..]
            .iter()
            .zip(&self.file.guards[start..])
        {
            self.fuel
                .set(self.fuel.get().checked_sub(1).ok_or(Stop::TooLong)?);
            let is_qualifier = token.is_word() && tokens.len() <= MOST_QUALIFIERS;
            let admitted = admits(choices, guard);
            if depth == 0 && admitted != Ok(false) && !is_qualifier && !token.is("(") {
                break;
            }
            if !admitted.map_err(Stop::Undecided)? {
                continue;
            }
            tokens.push(token.clone());
            depth = depth + usize::from(token.is("(")) - usize::from(token.is(")"));
            if depth == 0 && token.is(")") {
                break;
            }
        }
        Ok(tokens)
    }

    /// Returns the expansion of some tokens under each choice of the conditions that it depends on, or `None` if
    /// there are too many, or if one is too long.
    fn variants(
        &mut self,
        guard: &[Choice],
        at: usize,
        active: &[&'p str],
        mut written: impl FnMut(&mut Self, &[Choice]) -> Result<Vec<Token<'p>>, Stop>,
    ) -> Option<Vec<Variant<'p>>> {
        let (mut pending, mut variants) = (vec![guard.to_vec()], Vec::new());
        while let Some(choices) = pending.pop() {
            let expanded = written(self, &choices).and_then(|tokens| {
                let mut expander = Expander {
                    macros: &self.file.macros,
                    at,
                    choices: &choices,
                    fuel: &self.fuel,
                    active: active.to_vec(),
                    used: Vec::new(),
                };
                let expanded = expander.expand(&tokens, Mode::Statement(self.leads_to_asm), 0)?;
                self.used
                    .extend(expander.used.into_iter().map(std::ptr::from_ref));
                Ok(expanded)
            });
            match expanded {
                Ok(tokens) => {
                    let choices = choices.len() - guard.len();
                    variants.push(Variant { tokens, choices });
                }
                Err(Stop::Undecided(condition))
                    if variants.len() + pending.len() < MOST_VARIANTS =>
                {
                    pending.extend(
                        [false, true].map(|holds| [&choices[..], &[(condition, holds)]].concat()),
                    );
                }
                Err(_) => return None,
            }
        }
        Some(variants)
    }

    fn add(
        &mut self,
        variants: Option<Vec<Variant<'p>>>,
        span: Range<usize>,
        origin: Origin,
        truth: Truth,
    ) {
        let Some(variants) = variants else {
            let why = "its macros and conditions give too much text; decide some with -D or -U";
            return self.found.unread.push((span, why));
        };
        let by_variant = variants
            .iter()
            .map(|it| self.snippets(it, &span, origin))
            .collect_vec();
        // A statement that only some variants have may not be compiled.
        let truth = truth.min(if by_variant.iter().map(Vec::len).all_equal() {
            Truth::Yes
        } else {
            Truth::Maybe
        });
        for mut snippet in by_variant.into_iter().flatten() {
            snippet.presence[0] = snippet.presence[0].min(truth);
            // Its uses show what fills the holes.
            let is_shown_by_uses = origin == Origin::Definition { is_used: true }
                && !(snippet.is_complete() && snippet.has_known_operands);
            if !is_shown_by_uses {
                self.found.add_assembly(snippet, self.reading.lexicon);
            }
        }
    }

    fn snippets(
        &mut self,
        variant: &Variant<'p>,
        span: &Range<usize>,
        origin: Origin,
    ) -> Vec<Snippet> {
        let tokens = &variant.tokens;
        let reach = match origin {
            Origin::Assembly => None,
            _ => Some(branches::reach(tokens, &self.file.macros)),
        };
        let (mut snippets, mut index) = (Vec::new(), 0);
        while index < tokens.len() {
            // A statement among a macro's arguments is read where it stands.
            let is_argument = origin == Origin::Expansion && !tokens[index].is_expanded;
            if is_argument || statement::qualifiers(&tokens[index..]).is_none() {
                index += 1;
                continue;
            }
            let Some((snippet, after)) = statement::read(&tokens[index..], origin) else {
                self.found
                    .unread
                    .push((span.clone(), "its parentheses do not match"));
                break;
            };
            let end = tokens.len() - after.len();
            let literals = tokens[index..end].iter().filter(|token| token.is_string());
            self.taken.extend(literals.map(|token| token.offset));
            let truth = reach.as_ref().map_or(Truth::Yes, |reach| reach[index]);
            if truth != Truth::No {
                snippets.push(Snippet {
                    span: span.clone(),
                    ordinal: snippets.len(),
                    is_guess: variant.choices > 1,
                    presence: vec![truth],
                    ..snippet
                });
            }
            index = end;
        }
        snippets
    }
}
