//! Cuts tokens into pieces that end where a statement must, so that an error spoils only its piece.

use std::borrow::Cow;

use crate::error::{ErrorKind, Parsed, SyntaxError};
use crate::instruction::{Guard, Instruction};
use crate::lexer::{Lexer, Span, Token, TokenKind};
use crate::operand::Name;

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

pub(crate) enum Piece<'a> {
    /// An instruction whose operands are still in [`Pieces::tokens`].
    Instruction(Instruction<'a>),
    /// [`Pieces::tokens`] holds a directive, or several of which only the last has a semicolon.
    Directives,
    Label(Token<'a>),
    Open,
    Close,
}

#[derive(Debug)]
pub(crate) struct Pieces<'a> {
    lexer: Lexer<'a>,
    pub next: Option<Token<'a>>,
    /// The tokens of the last piece, without its semicolon and the plain numbers of an initializer.
    pub tokens: Vec<Token<'a>>,
    /// The semicolon that ended the last piece.
    pub semicolon: Option<Token<'a>>,
    /// Where the last piece ends.
    pub end: usize,
}

impl<'a> Pieces<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lexer = Lexer::new(text);
        Self {
            next: lexer.next(),
            lexer,
            tokens: Vec::new(),
            semicolon: None,
            end: 0,
        }
    }

    fn take(&mut self) -> Option<Token<'a>> {
        self.next?;
        self.end = self.lexer.offset();
        std::mem::replace(&mut self.next, self.lexer.next())
    }

    fn take_if(&mut self, wanted: impl FnOnce(&Token<'a>) -> bool) -> Option<Token<'a>> {
        self.next.filter(wanted)?;
        self.take()
    }

    fn eat(&mut self, mark: u8) -> bool {
        self.take_if(|token| token.is(mark)).is_some()
    }

    /// Cuts the piece that starts with `first`, which is the next token.
    pub fn cut(&mut self, first: Token<'a>) -> Parsed<Piece<'a>> {
        self.tokens.clear();
        self.semicolon = None;
        self.take();
        match first.kind {
            TokenKind::Mark(b'{') => Ok(Piece::Open),
            TokenKind::Mark(b'}') => Ok(Piece::Close),
            TokenKind::Word if self.eat(b':') => Ok(Piece::Label(first)),
            TokenKind::Word => self.instruction(None, first),
            TokenKind::Dotted if UNTERMINATED.contains(&first.text) => Ok(self.unterminated(first)),
            TokenKind::Dotted if DATA_BLOCKS.contains(&first.text) => self.data_block(first),
            TokenKind::Dotted => self.directives(first),
            TokenKind::Mark(b'@') if self.next.is_some_and(|next| next.is(b'@')) => {
                Ok(self.dwarf(first))
            }
            TokenKind::Mark(b'@') => self.guarded(first),
            TokenKind::Mark(b';') => Err(ErrorKind::StraySemicolon.at(first.span())),
            TokenKind::Mark(b'#') => Err(ErrorKind::Preprocessor.at(first.span())),
            TokenKind::Unclosed => Err(unclosed(first)),
            _ => Err(self.recover(first, "an instruction, a directive or a label")),
        }
    }

    fn guarded(&mut self, at: Token<'a>) -> Parsed<Piece<'a>> {
        let is_negated = self.eat(b'!');
        let mut word = || self.take_if(|token| token.kind == TokenKind::Word);
        let (Some(predicate), Some(first)) = (word(), word()) else {
            return Err(self.recover(at, "a predicate and an instruction after `@`"));
        };
        let predicate = Name::new(predicate);
        self.instruction(
            Some(Guard {
                predicate,
                is_negated,
            }),
            first,
        )
    }

    fn instruction(&mut self, guard: Option<Guard<'a>>, first: Token<'a>) -> Parsed<Piece<'a>> {
        let mut spelling = Cow::Borrowed(first.text);
        while let Some(qualifier) = self.take_if(|token| token.kind == TokenKind::Dotted) {
            spelling.to_mut().push_str(qualifier.text);
        }
        let spelling_span = Span::new(first.offset, self.end);
        self.gather_plain();
        if !self.gather(|_, _| false) {
            return Err(self.cut_short(first));
        }
        Ok(Piece::Instruction(Instruction {
            guard,
            spelling,
            spelling_span,
            operands: Vec::with_capacity(4),
        }))
    }

    fn directives(&mut self, first: Token<'a>) -> Parsed<Piece<'a>> {
        self.tokens.push(first);
        let opens_block = |token: &Token<'_>, initialized: bool| token.is(b'{') && !initialized;
        // A function's prototype needs no semicolon, even at the end of the text.
        let is_prototype =
            |tokens: &[Token<'_>]| tokens.iter().take(2).any(|it| it.text == ".func");
        if self.gather(opens_block) || (self.next.is_none() && is_prototype(&self.tokens)) {
            Ok(Piece::Directives)
        } else {
            Err(self.cut_short(first))
        }
    }

    /// Gathers the tokens up to the first that [`Self::gather`] must look at, and is quicker.
    fn gather_plain(&mut self) {
        let (mut next, mut end) = (self.next, self.end);
        while let Some(token) = next
            && !matches!(
                token.kind,
                TokenKind::Mark(b';' | b'{' | b'}' | b'=') | TokenKind::Unclosed
            )
        {
            self.tokens.push(token);
            end = self.lexer.offset();
            next = self.lexer.next();
        }
        (self.next, self.end) = (next, end);
    }

    /// Gathers a statement's tokens, and says whether it ended as it should: at `;`, or where
    /// `ends` says.
    fn gather(&mut self, ends: impl Fn(&Token<'a>, bool) -> bool) -> bool {
        let (mut depth, mut initialized) = (0usize, false);
        while let Some(token) = self.next {
            if token.is(b';') || ends(&token, initialized) {
                self.semicolon = self.take_if(|token| token.is(b';'));
                return true;
            }
            match token.kind {
                TokenKind::Mark(b'}') if depth == 0 => return false,
                TokenKind::Mark(b'}') => depth -= 1,
                TokenKind::Mark(b'{') => depth += 1,
                TokenKind::Mark(b'=') => initialized = true,
                TokenKind::Unclosed => return false,
                _ => {}
            }
            // An initializer can hold millions of numbers.
            let in_table = initialized && depth > 0 && token.is(b',');
            if in_table {
                self.lexer.skip_listed_numbers();
            }
            self.take();
            let is_number = |last: &mut Token<'_>| last.kind == TokenKind::Number;
            if !in_table || self.tokens.pop_if(is_number).is_none() {
                self.tokens.push(token);
            }
        }
        false
    }

    fn unterminated(&mut self, first: Token<'a>) -> Piece<'a> {
        self.tokens.push(first);
        let mut wants_name = true;
        let belongs = |token: &Token<'_>, wants_name: bool| match token.kind {
            TokenKind::Word | TokenKind::Dotted => wants_name,
            TokenKind::Number | TokenKind::String | TokenKind::Mark(b',' | b'+' | b'-') => true,
            _ => false,
        };
        while let Some(token) = self.take_if(|token| belongs(token, wants_name)) {
            wants_name = matches!(token.kind, TokenKind::Mark(_)) || token.text == "function_name";
            self.tokens.push(token);
        }
        Piece::Directives
    }

    /// The whole block is one directive, without the source text that it quotes.
    fn data_block(&mut self, first: Token<'a>) -> Parsed<Piece<'a>> {
        self.tokens.push(first);
        let mut depth = 0usize;
        while let Some(token) = self.next {
            if token.text == ".source_begin" {
                self.lexer.skip_to(".source_end");
            }
            self.take();
            self.tokens.push(token);
            match token.kind {
                TokenKind::Mark(b'{') => depth += 1,
                TokenKind::Mark(b'}') if depth > 1 => depth -= 1,
                TokenKind::Mark(b'}') if depth == 1 => return Ok(Piece::Directives),
                TokenKind::Unclosed => return Err(unclosed(token)),
                _ if depth == 0 => return Err(self.recover(token, "`{`")),
                _ => {}
            }
        }
        Err(ErrorKind::UnclosedBlock.at(first.span()))
    }

    /// `@@DWARF` takes the rest of its line.
    fn dwarf(&mut self, first: Token<'a>) -> Piece<'a> {
        self.lexer.skip_line();
        self.take();
        self.tokens.push(Token {
            kind: TokenKind::Dotted,
            text: "@@dwarf",
            ..first
        });
        Piece::Directives
    }

    fn cut_short(&mut self, first: Token<'a>) -> SyntaxError {
        match self.take_if(|token| token.kind == TokenKind::Unclosed) {
            Some(token) => unclosed(token),
            None => ErrorKind::NoSemicolon.at(first.span()),
        }
    }

    /// Goes to where a statement may start again.
    fn recover(&mut self, blamed: Token<'a>, expected: &'static str) -> SyntaxError {
        self.gather(|token, _| token.kind == TokenKind::Dotted || token.is(b'{'));
        ErrorKind::Expected(expected).at(blamed.span())
    }
}

fn unclosed(token: Token<'_>) -> SyntaxError {
    if token.text.starts_with('"') {
        ErrorKind::UnclosedString.at(token.span())
    } else {
        ErrorKind::UnclosedComment.at(token.span())
    }
}
