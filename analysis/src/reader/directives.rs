//! What a directive statement declares, and the traits of it that notes set floors by.

use ptxgen_isa_model::Symbol;

use super::lexer::{Kind, Token};
use super::names::{Declaration, Declared};
use super::operands::integer;

const SPACES: [&str; 7] = [
    ".reg", ".param", ".global", ".shared", ".local", ".const", ".tex",
];

/// More than any real statement has.
const MAX_TRAITS: usize = 40;

/// The directives that make the label before them the name of a list or a prototype.
const LABELLED: [(&str, Symbol); 3] = [
    (".callprototype", Symbol::Prototype),
    (".calltargets", Symbol::FunctionList),
    (".branchtargets", Symbol::LabelList),
];

/// The words before the names in a declaration: `.param .align 8 .v2 .b32`.
#[derive(Clone, Copy)]
struct Specifiers<'a> {
    space: &'a str,
    bits: u16,
    lanes: u8,
    align: u64,
}

/// What one statement declares.
#[derive(Debug, Default)]
pub(super) struct Declarations<'a> {
    /// In the scope that the statement stands in.
    pub names: Vec<Declaration<'a>>,
    /// In the scope of the function's body, if it is a function.
    pub parameters: Option<Vec<Declaration<'a>>>,
    /// The size of those parameters.
    pub bytes: u64,
}

pub(super) fn labelled(directive: &str) -> Option<Symbol> {
    LABELLED
        .iter()
        .find(|(name, _)| *name == directive)
        .map(|&(_, symbol)| symbol)
}

pub(super) fn declarations<'a>(tokens: &[Token<'a>]) -> Declarations<'a> {
    let mut found = Declarations::default();
    let (mut function, mut specifiers) = (None, None::<Specifiers<'_>>);
    let (mut parentheses, mut braces, mut initializing) = (0usize, 0usize, false);
    for (index, token) in tokens.iter().enumerate() {
        let after = &tokens[index + 1..];
        match token.kind {
            Kind::Mark(b'(') => parentheses += 1,
            Kind::Mark(b')') => parentheses = parentheses.saturating_sub(1),
            Kind::Mark(b'{') => braces += 1,
            Kind::Mark(b'}') => braces = braces.saturating_sub(1),
            Kind::Mark(b'=') => initializing = true,
            Kind::Mark(b',') if braces == 0 => initializing = false,
            _ => {}
        }
        if initializing {
            continue;
        }
        match (token.kind, &mut specifiers) {
            (Kind::Dotted, _) if token.text == ".entry" || token.text == ".func" => {
                function = Some(if token.text == ".entry" {
                    Symbol::Kernel
                } else {
                    Symbol::Function
                });
                found.parameters = Some(Vec::new());
            }
            // The space after `.ptr` is the pointee's.
            (Kind::Dotted, _) if SPACES.contains(&token.text) && !follows_ptr(&tokens[..index]) => {
                specifiers = Some(Specifiers {
                    space: token.text,
                    bits: 0,
                    lanes: 1,
                    align: 1,
                });
            }
            (Kind::Dotted, Some(specifiers)) => specifiers.note(token.text, after),
            (Kind::Word, _)
                if parentheses == 0
                    && let Some(symbol) = function =>
            {
                found.names.push(Declaration {
                    name: token.text,
                    count: None,
                    declared: Declared::Symbol(symbol),
                });
            }
            (Kind::Word, Some(specifiers)) => {
                let count = enclosed(after, b'<');
                let declaration = Declaration {
                    name: token.text,
                    count,
                    declared: specifiers.declared(function),
                };
                found
                    .parameters
                    .as_mut()
                    .unwrap_or(&mut found.names)
                    .push(declaration);
                found.bytes = specifiers.end_after(found.bytes, enclosed(after, b'[').unwrap_or(1));
            }
            _ => {}
        }
    }
    found
}

fn follows_ptr(before: &[Token<'_>]) -> bool {
    before.last().is_some_and(|token| token.text == ".ptr")
}

/// The number that follows an opening mark.
fn enclosed(tokens: &[Token<'_>], opening: u8) -> Option<u64> {
    let [open, number, ..] = tokens else {
        return None;
    };
    if open.is(opening) {
        integer(number.text)
    } else {
        None
    }
}

impl Specifiers<'_> {
    fn note(&mut self, word: &str, after: &[Token<'_>]) {
        let (stem, digits) = word.split_at(
            word.find(|c: char| c.is_ascii_digit())
                .unwrap_or(word.len()),
        );
        let size = || {
            digits
                .split('x')
                .try_fold(1u16, |size, factor| size.checked_mul(factor.parse().ok()?))
        };
        match stem {
            // After the type, it is the alignment of what a pointer points to.
            ".align" if self.bits == 0 => {
                self.align = after
                    .first()
                    .and_then(|next| integer(next.text))
                    .unwrap_or(1)
            }
            ".pred" => self.bits = 1,
            ".v" => self.lanes = digits.parse().unwrap_or(1).max(1),
            ".b" | ".u" | ".s" | ".f" | ".bf" => self.bits = size().unwrap_or(0),
            _ => {}
        }
    }

    fn declared(self, function: Option<Symbol>) -> Declared {
        match self.space {
            ".reg" => Declared::Register {
                bits: self.bits,
                lanes: self.lanes,
            },
            ".param" if function != Some(Symbol::Kernel) => {
                Declared::Symbol(Symbol::FunctionParameter)
            }
            _ => Declared::Symbol(Symbol::Variable),
        }
    }

    /// Where an array of these ends, if it is laid out after `start`.
    fn end_after(self, start: u64, length: u64) -> u64 {
        let size = u64::from(self.bits / 8) * u64::from(self.lanes);
        let start = start
            .checked_next_multiple_of(self.align.max(size).max(1))
            .unwrap_or(u64::MAX);
        start.saturating_add(size.saturating_mul(length))
    }
}

/// Adds the words by which notes speak of this statement: its dotted words, and the names in
/// `notes.toml`.
pub(super) fn traits<'a>(tokens: &[Token<'a>], traits: &mut Vec<&'a str>) {
    let Some(head) = tokens.first().map(|token| token.text) else {
        return;
    };
    let is_data = matches!(head, ".b8" | ".b16" | ".b32" | ".b64");
    let mut add = |word: &'a str| {
        if traits.len() < MAX_TRAITS && !traits.contains(&word) {
            traits.push(word);
        }
    };
    add(head);
    for pair in tokens.windows(2) {
        let [before, token] = pair else { continue };
        if is_data {
            match (before.kind, token.kind) {
                (Kind::Word | Kind::Dotted, Kind::Mark(b'-')) if before.text != head => {
                    add("difference")
                }
                (_, Kind::Mark(b'-')) => add("negative"),
                (_, Kind::Mark(b'+')) => add("sum"),
                _ => {}
            }
            continue;
        }
        match (before.kind, token.kind) {
            (_, Kind::Dotted) => add(token.text),
            (Kind::Mark(b','), Kind::Word) if head == ".target" || head == ".loc" => {
                add(token.text)
            }
            (Kind::Mark(b','), Kind::Number) if head == ".file" => add("timestamp"),
            (Kind::Mark(b'['), Kind::Mark(b']')) => add("unsized_array"),
            (Kind::Number, Kind::Mark(b'(')) => add("mask"),
            (Kind::Mark(b'('), Kind::Number) => add("number_in_parentheses"),
            (Kind::Word, Kind::Mark(b'(')) if before.text == "generic" => add("generic"),
            _ => {}
        }
    }
}
