//! The words by which PTX is told from prose and from other assembly languages.

use ptxgen_isa_model::{Manual, SectionKind};
use rustc_hash::FxHashSet;

use crate::reader::{Item, Reader, Type};

/// Shorter qualifiers, such as `.d` and `.w`, are common in other assembly languages.
const SHORTEST_TELLING: usize = 3;

/// The default takes any plain word for an opcode.
#[derive(Debug, Default)]
pub(super) struct Lexicon<'a> {
    opcodes: FxHashSet<&'a str>,
    qualifiers: FxHashSet<&'a str>,
}

impl<'a> Lexicon<'a> {
    pub fn new(manual: &'a Manual) -> Self {
        let mut lexicon = Self::default();
        let sections = manual.sections_of(SectionKind::Instruction);
        for rule in sections.flat_map(|section| &section.rules) {
            let opcodes = rule.opcodes().filter_map(|name| name.split('.').next());
            lexicon.opcodes.extend(opcodes);
            let values = rule.grid.iter().flat_map(|slot| &slot.values);
            let qualifiers = values.flat_map(|value| value.split('.').skip(1));
            lexicon
                .qualifiers
                .extend(qualifiers.filter(|it| it.len() >= SHORTEST_TELLING));
        }
        lexicon
    }

    fn is_opcode(&self, word: &str) -> bool {
        let is_plain_word = word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.chars().all(char::is_alphanumeric);
        self.opcodes.contains(word) || (self.opcodes.is_empty() && is_plain_word)
    }

    /// Whether it is an opcode followed by a dot.
    pub fn starts_spelling(&self, word: &str) -> bool {
        word.split_once('.')
            .is_some_and(|(opcode, _)| self.is_opcode(opcode))
    }

    /// Whether the text of an `asm` statement is meant as PTX, be it wrong.
    pub fn is_ptx(&self, text: &str, is_terminated: bool) -> bool {
        let (mut reader, mut has_braces) = (Reader::new(text), false);
        while let Some(item) = reader.next_item() {
            let is_telling = match item {
                Item::Instruction {
                    spelling, operands, ..
                } => {
                    let is_telling = match &*spelling {
                        "brkpt" | "exit" => operands.is_empty(),
                        "bra" | "call" | "pmevent" => is_terminated && !operands.is_empty(),
                        bare => is_terminated && operands.is_empty() && self.is_opcode(bare),
                    };
                    is_telling || self.is_spelling(&spelling, is_terminated)
                }
                // Other assemblers have `.global` and `.local` too, but no types.
                Item::Directive(tokens) => tokens.iter().any(|word| {
                    let is_type = word.text.strip_prefix('.').and_then(Type::named).is_some();
                    is_type || matches!(word.text, ".reg" | ".pragma")
                }),
                Item::Open { .. } | Item::Close { .. } => {
                    has_braces = true;
                    false
                }
                Item::Label(_) => {
                    text.trim().matches([':', ' ', '\n']).eq([":"])
                        && text.trim_end().ends_with(':')
                        && !text.trim_start().starts_with(char::is_numeric)
                }
                Item::Fault { .. } => false,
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
        let has_qualifier = spelling
            .split('.')
            .skip(1)
            .any(|it| self.qualifiers.contains(it));
        let may_be_arm = spelling.starts_with('v') && !spelling.starts_with("vote");
        match (is_known, is_terminated) {
            (true, true) => true,
            (false, false) => false,
            _ => has_qualifier && !may_be_arm,
        }
    }
}
