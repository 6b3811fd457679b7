//! Tokens as statements, labels and the braces of blocks.

use std::borrow::Cow;

use super::lexer::{Kind, Lexer, Token};

/// Directives that end with their last argument, and have no semicolon. The types are a debug
/// section's data.
const UNTERMINATED: [&str; 11] = [
    ".loc",
    ".loc_intermediate",
    ".b8",
    ".b16",
    ".b32",
    ".b64",
    ".file",
    ".section",
    ".version",
    ".target",
    ".address_size",
];

/// Directives whose block holds no statements.
const DATA_BLOCKS: [&str; 2] = [".metadata_section", ".nv_intermediate_source_section"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Item<'r, 'a> {
    /// Without its guard and its semicolon. `offset` is that of the spelling.
    Instruction {
        spelling: Cow<'a, str>,
        offset: usize,
        operands: &'r [Token<'a>],
    },
    /// A directive or a declaration, from its first word up to its semicolon or its block.
    /// The plain numbers in an initializer are left out.
    Directive(&'r [Token<'a>]),
    Label(Token<'a>),
    Open {
        offset: usize,
    },
    Close {
        offset: usize,
    },
    /// Something that is no PTX. Reading goes on after it.
    Fault {
        offset: usize,
        message: &'static str,
    },
}

/// What stands around an item.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Surroundings<'a> {
    /// The predicate that guards an instruction.
    pub guard: Option<Token<'a>>,
    /// Whether a semicolon of its own ended it.
    pub is_terminated: bool,
}

/// Gives the items of a text one at a time, and keeps none.
#[derive(Debug)]
pub struct Reader<'a> {
    lexer: Lexer<'a>,
    next: Option<Token<'a>>,
    tokens: Vec<Token<'a>>,
    surroundings: Surroundings<'a>,
}

impl<'a> Reader<'a> {
    pub(crate) const NO_SEMICOLON: &'static str = "this statement has no `;`";

    pub fn new(text: &'a str) -> Self {
        let mut lexer = Lexer::new(text);
        Self {
            next: lexer.next(),
            lexer,
            tokens: Vec::new(),
            surroundings: Surroundings::default(),
        }
    }

    fn take(&mut self) -> Option<Token<'a>> {
        std::mem::replace(&mut self.next, self.lexer.next())
    }

    fn take_if(&mut self, wanted: impl FnOnce(&Token<'a>) -> bool) -> Option<Token<'a>> {
        self.next.filter(wanted).and_then(|_| self.take())
    }

    fn eat(&mut self, mark: u8) -> bool {
        self.take_if(|token| token.is(mark)).is_some()
    }

    /// It passes over a semicolon that ends nothing.
    pub fn next_item(&mut self) -> Option<Item<'_, 'a>> {
        while self.eat(b';') {}
        Some(self.next_in_surroundings()?.0)
    }

    /// A semicolon that ends nothing is a fault, as it is to ptxas.
    pub(super) fn next_in_surroundings(&mut self) -> Option<(Item<'_, 'a>, Surroundings<'a>)> {
        self.tokens.clear();
        self.surroundings = Surroundings::default();
        let first = self.take()?;
        let item = match self.cut(first) {
            Item::Directive(_) => Item::Directive(&self.tokens),
            Item::Instruction {
                spelling, offset, ..
            } => Item::Instruction {
                spelling,
                offset,
                operands: &self.tokens,
            },
            other => other,
        };
        Some((item, self.surroundings))
    }

    /// The item that starts with `first`. Its tokens are left in `self.tokens`, and not in it.
    fn cut(&mut self, first: Token<'a>) -> Item<'a, 'a> {
        let offset = first.offset;
        match first.kind {
            Kind::Mark(b'{') => Item::Open { offset },
            Kind::Mark(b'}') => Item::Close { offset },
            Kind::Word if self.eat(b':') => Item::Label(first),
            Kind::Word => self.instruction(first),
            Kind::Dotted if UNTERMINATED.contains(&first.text) => self.unterminated(first),
            Kind::Dotted if DATA_BLOCKS.contains(&first.text) => self.data_block(first),
            Kind::Dotted => self.directive(first),
            Kind::Mark(b'@') if self.next.is_some_and(|next| next.is(b'@')) => self.dwarf(first),
            Kind::Mark(b'@') => self.guarded(offset),
            Kind::Mark(b';') => Item::Fault {
                offset,
                message: "this `;` ends no statement; remove it",
            },
            Kind::Mark(b'#') => Item::Fault {
                offset,
                message: "ptxas runs no preprocessor; run `cpp` on the file first",
            },
            Kind::Unclosed => unclosed(first),
            _ => self.fault(offset, "expected an instruction, a directive or a label"),
        }
    }

    fn guarded(&mut self, offset: usize) -> Item<'a, 'a> {
        self.eat(b'!');
        let mut word = || self.take_if(|token| token.kind == Kind::Word);
        match (word(), word()) {
            (guard @ Some(_), Some(spelling)) => {
                self.surroundings.guard = guard;
                self.instruction(spelling)
            }
            _ => self.fault(offset, "expected a predicate and an instruction after `@`"),
        }
    }

    fn instruction(&mut self, first: Token<'a>) -> Item<'a, 'a> {
        let mut spelling = Cow::Borrowed(first.text);
        while let Some(qualifier) = self.take_if(|token| token.kind == Kind::Dotted) {
            spelling.to_mut().push_str(qualifier.text);
        }
        if !self.gather(|_, _| false) {
            return self.cut_short(first);
        }
        Item::Instruction {
            spelling,
            offset: first.offset,
            operands: &[],
        }
    }

    fn directive(&mut self, first: Token<'a>) -> Item<'a, 'a> {
        self.tokens.push(first);
        let opens_block = |token: &Token<'_>, initialized: bool| token.is(b'{') && !initialized;
        // A function's prototype needs no semicolon, even at the end of the text.
        let is_prototype =
            |tokens: &[Token<'_>]| tokens.iter().take(2).any(|it| it.text == ".func");
        if self.gather(opens_block) || (self.next.is_none() && is_prototype(&self.tokens)) {
            Item::Directive(&[])
        } else {
            self.cut_short(first)
        }
    }

    /// Gathers a statement's tokens, and says whether it ended as it should: at `;`, or where
    /// `ends` says.
    fn gather(&mut self, ends: impl Fn(&Token<'a>, bool) -> bool) -> bool {
        let (mut depth, mut initialized) = (0usize, false);
        while let Some(token) = self.next {
            if token.is(b';') || ends(&token, initialized) {
                self.surroundings.is_terminated = self.eat(b';');
                return true;
            }
            match token.kind {
                Kind::Mark(b'}') if depth == 0 => return false,
                Kind::Mark(b'}') => depth -= 1,
                Kind::Mark(b'{') => depth += 1,
                Kind::Mark(b'=') => initialized = true,
                Kind::Unclosed => return false,
                _ => {}
            }
            // An initializer can hold millions of numbers.
            let in_table = initialized && depth > 0 && token.is(b',');
            if in_table {
                self.lexer.skip_listed_numbers();
            }
            self.take();
            let follows_number = self
                .tokens
                .last()
                .is_some_and(|last| last.kind == Kind::Number);
            if in_table && follows_number {
                self.tokens.pop();
            } else {
                self.tokens.push(token);
            }
        }
        false
    }

    fn unterminated(&mut self, first: Token<'a>) -> Item<'a, 'a> {
        self.tokens.push(first);
        let mut wants_name = true;
        let belongs = |token: &Token<'_>, wants_name: bool| match token.kind {
            Kind::Word | Kind::Dotted => wants_name,
            kind => matches!(
                kind,
                Kind::Number | Kind::String | Kind::Mark(b',' | b'+' | b'-')
            ),
        };
        while let Some(token) = self.take_if(|token| belongs(token, wants_name)) {
            wants_name = matches!(token.kind, Kind::Mark(_)) || token.text == "function_name";
            self.tokens.push(token);
        }
        Item::Directive(&[])
    }

    /// The whole block is one directive, without the source text that it quotes.
    fn data_block(&mut self, first: Token<'a>) -> Item<'a, 'a> {
        self.tokens.push(first);
        let mut depth = 0usize;
        while let Some(token) = self.next {
            if token.text == ".source_begin" {
                self.lexer.skip_to(".source_end");
            }
            self.take();
            self.tokens.push(token);
            match token.kind {
                Kind::Mark(b'{') => depth += 1,
                Kind::Mark(b'}') if depth > 1 => depth -= 1,
                Kind::Mark(b'}') if depth == 1 => return Item::Directive(&[]),
                Kind::Unclosed => return unclosed(token),
                _ if depth == 0 => return self.fault(token.offset, "expected `{`"),
                _ => {}
            }
        }
        Item::Fault {
            offset: first.offset,
            message: "this block is never closed; is the file cut short?",
        }
    }

    /// `@@DWARF` takes the rest of its line.
    fn dwarf(&mut self, first: Token<'a>) -> Item<'a, 'a> {
        self.lexer.skip_line();
        self.take();
        self.tokens.push(Token {
            kind: Kind::Dotted,
            text: "@@dwarf",
            ..first
        });
        Item::Directive(&[])
    }

    fn cut_short(&mut self, first: Token<'a>) -> Item<'a, 'a> {
        match self.take_if(|token| token.kind == Kind::Unclosed) {
            Some(token) => unclosed(token),
            None => Item::Fault {
                offset: first.offset,
                message: Self::NO_SEMICOLON,
            },
        }
    }

    fn fault(&mut self, offset: usize, message: &'static str) -> Item<'a, 'a> {
        self.gather(|token, _| token.kind == Kind::Dotted || token.is(b'{'));
        Item::Fault { offset, message }
    }
}

fn unclosed(token: Token<'_>) -> Item<'_, '_> {
    let message = if token.text.starts_with('"') {
        "this string never ends"
    } else {
        "this comment never ends"
    };
    Item::Fault {
        offset: token.offset,
        message,
    }
}
