//! The words by which PTX is told from prose and from other assembly languages.

use ptxgen_isa_model::{Manual, SectionKind};
use ptxgen_syntax::{Parser, SpellingRef, StatementKind, Type};
use rustc_hash::FxHashSet;

/// Shorter qualifiers, such as `.d` and `.w`, are common in other assembly languages.
const SHORTEST_TELLING: usize = 3;

#[derive(Debug)]
pub struct Lexicon<'a> {
    opcodes: FxHashSet<&'a str>,
    qualifiers: FxHashSet<&'a str>,
}

impl<'a> Lexicon<'a> {
    /// The qualifiers are given without their dots.
    pub fn new(
        opcodes: impl IntoIterator<Item = &'a str>,
        qualifiers: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let qualifiers = qualifiers.into_iter();
        Self {
            opcodes: opcodes.into_iter().collect(),
            qualifiers: qualifiers
                .filter(|it| it.len() >= SHORTEST_TELLING)
                .collect(),
        }
    }

    pub fn of(manual: &'a Manual) -> Self {
        let rules = || {
            manual
                .sections_of(SectionKind::Instruction)
                .flat_map(|it| &it.rules)
        };
        let opcodes = rules().flat_map(|rule| rule.opcodes());
        let values = rules()
            .flat_map(|rule| &rule.grid)
            .flat_map(|slot| &slot.values);
        Self::new(
            opcodes.map(|name| SpellingRef::new(name).opcode()),
            values.flat_map(|value| SpellingRef::new(value).qualifier_names()),
        )
    }

    fn is_opcode(&self, word: &str) -> bool {
        self.opcodes.contains(word)
    }

    /// Whether `word` starts with an opcode and a dot.
    pub(crate) fn starts_spelling(&self, word: &str) -> bool {
        word.split_once('.')
            .is_some_and(|(opcode, _)| self.is_opcode(opcode))
    }

    /// Whether the text of an `asm` statement is meant as PTX. The text may still be wrong.
    pub(crate) fn is_ptx(&self, text: &str, is_terminated: bool) -> bool {
        let (mut parser, mut has_braces) = (Parser::new(text), false);
        while let Some(statement) = parser.next() {
            // Directives with no semicolon between them are judged as one.
            parser.skip_rest();
            let is_telling = match statement.kind {
                StatementKind::Instruction(instruction) => {
                    let (spelling, operands) = (instruction.spelling, parser.tokens());
                    let is_telling = match &*spelling {
                        "brkpt" | "exit" => operands.is_empty(),
                        "bra" | "call" | "pmevent" => is_terminated && !operands.is_empty(),
                        bare => is_terminated && operands.is_empty() && self.is_opcode(bare),
                    };
                    is_telling || self.is_spelling(&spelling, is_terminated)
                }
                // Other assemblers have `.global` and `.local` too, but no types.
                StatementKind::Directive { .. } => parser.tokens().iter().any(|word| {
                    let is_type = word.text.strip_prefix('.').and_then(Type::named).is_some();
                    is_type || matches!(word.text, ".reg" | ".pragma")
                }),
                StatementKind::Open | StatementKind::Close => {
                    has_braces = true;
                    false
                }
                StatementKind::Label(_) => {
                    text.trim().matches([':', ' ', '\n']).eq([":"])
                        && text.trim_end().ends_with(':')
                        && !text.trim_start().starts_with(char::is_numeric)
                }
                StatementKind::Invalid => false,
            };
            if is_telling {
                return true;
            }
        }
        has_braces
    }

    /// Arm's vector instructions have PTX's types, but start with `v` and have no semicolon.
    fn is_spelling(&self, spelling: &str, is_terminated: bool) -> bool {
        let is_known = self.starts_spelling(spelling);
        let has_qualifier = SpellingRef::new(spelling)
            .qualifier_names()
            .any(|it| self.qualifiers.contains(it));
        let may_be_arm = spelling.starts_with('v') && !spelling.starts_with("vote");
        match (is_known, is_terminated) {
            (true, true) => true,
            (false, false) => false,
            _ => has_qualifier && !may_be_arm,
        }
    }
}
