//! A text as a stream of statements.

use std::ops::Range;

use crate::cursor::{Cursor, is_name};
use crate::directive::{Directive, Ending};
use crate::error::{ErrorKind, SyntaxError};
use crate::inline::AsmOperand;
use crate::instruction::Instruction;
use crate::lexer::{Span, Token, TokenKind};
use crate::pieces::{Piece, Pieces};
use crate::variable::{Linkage, Variables, is_specifier};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Statement<'a> {
    /// The whole statement, with its guard and its semicolon. Spans follow each other, and only
    /// blanks, comments and line markers lie between them.
    pub span: Span,
    /// What the statement is. If there is an error, this holds what was read before the error.
    pub kind: StatementKind<'a>,
    pub error: Option<SyntaxError>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum StatementKind<'a> {
    Instruction(Instruction<'a>),
    Directive {
        /// The first word after any linkage.
        keyword: Token<'a>,
        directive: Directive<'a>,
    },
    Label(Token<'a>),
    /// The `{` of a body, a section or an inner scope.
    Open,
    Close,
    /// Text that is no statement.
    Invalid,
}

/// Where the parser is with respect to a `.section`, whose data looks like declarations.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Section {
    Outside,
    Named,
    Inside,
}

/// An iterator over the statements of a module, or of any part of one. It keeps none of them.
#[derive(Debug)]
pub struct Parser<'a> {
    text: &'a str,
    asm_operands: &'a [AsmOperand],
    pieces: Pieces<'a>,
    /// The places, among the tokens of the last piece, of those of the last statement.
    current: Range<usize>,
    /// Whether more directives follow in the last piece.
    has_more: bool,
    /// Where the last statement ends.
    end: usize,
    section: Section,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            asm_operands: &[],
            pieces: Pieces::new(text),
            current: 0..0,
            has_more: false,
            end: 0,
            section: Section::Outside,
        }
    }

    /// Reads inline assembly, in which `%0` is a constant if the first of `operands` holds one.
    pub fn with_asm_operands(mut self, operands: &'a [AsmOperand]) -> Self {
        self.asm_operands = operands;
        self
    }

    /// The tokens of the last instruction's operands, or of the last directive, whether or not
    /// they could be parsed. The semicolon and the plain numbers of an initializer are left out.
    pub fn tokens(&self) -> &[Token<'a>] {
        &self.pieces.tokens[self.current.clone()]
    }

    /// Recovers as from an error of syntax: the directives between the last one and the next `;`
    /// or `{` are not given, and count among its [`Self::tokens`].
    pub fn skip_rest(&mut self) {
        self.current.end = self.pieces.tokens.len();
        self.has_more = false;
        self.end = self.pieces.end;
    }

    fn piece(&mut self) -> Option<Statement<'a>> {
        let first = self.pieces.next?;
        let piece = self.pieces.cut(first);
        let (kind, error) = match piece {
            Ok(Piece::Directives) if self.section == Section::Inside => {
                let mut cursor = Cursor::new(self.pieces.tokens.iter().copied(), first.span());
                let directive = cursor
                    .keep(Directive::read_data)
                    .unwrap_or(Directive::Malformed);
                (
                    StatementKind::Directive {
                        keyword: first,
                        directive,
                    },
                    cursor.error,
                )
            }
            Ok(Piece::Directives) => return Some(self.directive(0)),
            Ok(Piece::Instruction(mut instruction)) => {
                let tokens = self.pieces.tokens.iter().copied();
                let mut cursor = Cursor::new(tokens, instruction.spelling_span);
                cursor.keep(|cursor| instruction.read_operands(cursor, self.asm_operands));
                (StatementKind::Instruction(instruction), cursor.error)
            }
            Ok(Piece::Label(name)) if is_name(name.text) => (StatementKind::Label(name), None),
            Ok(Piece::Label(name)) => (
                StatementKind::Label(name),
                Some(ErrorKind::BadLabel.at(name.span())),
            ),
            Ok(Piece::Open) => (StatementKind::Open, None),
            Ok(Piece::Close) => (StatementKind::Close, None),
            Err(error) => (StatementKind::Invalid, Some(error)),
        };
        self.section = match (self.section, &kind) {
            (_, StatementKind::Close) => Section::Outside,
            (Section::Named, StatementKind::Open) | (Section::Inside, _) => Section::Inside,
            _ => Section::Outside,
        };
        self.current = 0..self.pieces.tokens.len();
        self.end = self.pieces.end;
        let span = Span::new(first.offset, self.end);
        Some(Statement { span, kind, error })
    }

    /// Reads the directive that starts at this place among the tokens of the last piece.
    fn directive(&mut self, start: usize) -> Statement<'a> {
        let tokens = &self.pieces.tokens[start..];
        let first = tokens[0];
        let (keyword, mut directive, mut error, read) = self.read_directive(tokens);
        let ending = directive.ending();
        let is_whole = error.is_some() || ending == Ending::Taken;
        let count = if is_whole { tokens.len() } else { read };
        let (last, next) = (tokens[count - 1], tokens.get(count));
        let has_semicolon = next.is_none() && self.pieces.semicolon.is_some();
        if !is_whole {
            let kind = match (ending, next) {
                (Ending::Semicolon, _) if !has_semicolon => Some(ErrorKind::Expected("`;`")),
                (Ending::Bare, _) if has_semicolon => Some(ErrorKind::NeedlessSemicolon),
                (_, Some(next)) if next.kind != TokenKind::Dotted => {
                    Some(ErrorKind::Expected("a directive here"))
                }
                _ => None,
            };
            error = kind.map(|kind| kind.at(next.unwrap_or(&last).span()));
        }
        if let Directive::Function(head) = &mut directive {
            head.has_semicolon = has_semicolon;
        }
        self.has_more = next.is_some() && error.is_none();
        self.current = start..start + count;
        self.end = if self.has_more {
            last.span().end
        } else {
            self.pieces.end
        };
        let is_unknown =
            matches!(&error, Some(it) if matches!(it.kind, ErrorKind::UnknownDirective(_)));
        if !is_unknown {
            self.section = if keyword.text == ".section" {
                Section::Named
            } else {
                Section::Outside
            };
        }
        Statement {
            span: Span::new(first.offset, self.end),
            kind: StatementKind::Directive { keyword, directive },
            error,
        }
    }

    /// Gives the keyword of the first directive in `tokens`, the directive, its error, and the
    /// number of tokens that were read.
    fn read_directive(
        &self,
        tokens: &[Token<'a>],
    ) -> (Token<'a>, Directive<'a>, Option<SyntaxError>, usize) {
        let (linkage, rest) = match Linkage::named(tokens[0].text) {
            Some(linkage) => (linkage, &tokens[1..]),
            None => (Linkage::Internal, tokens),
        };
        let Some(&keyword) = rest.first() else {
            let error = ErrorKind::Expected("a declaration after this").at(tokens[0].span());
            return (tokens[0], Directive::Malformed, Some(error), 1);
        };
        let declares_variables = match linkage {
            Linkage::Internal => is_specifier(keyword.text),
            _ => !matches!(keyword.text, ".entry" | ".func"),
        };
        // A declaration reads its semicolon, so that an error can point there.
        let mut after = None;
        if declares_variables {
            after = self.pieces.semicolon.or(self.pieces.next);
        }
        let mut cursor = Cursor::new(rest.iter().copied().chain(after), keyword.span());
        let directive = cursor.keep(|cursor| {
            if declares_variables {
                let variables = Variables::read(cursor, linkage, self.text)?;
                Ok(Directive::Variables(Box::new(variables)))
            } else {
                Directive::read(cursor, keyword, linkage)
            }
        });
        let read = cursor.peek().map_or(tokens.len(), |next| {
            tokens.partition_point(|token| token.offset < next.offset)
        });
        (
            keyword,
            directive.unwrap_or(Directive::Malformed),
            cursor.error,
            read,
        )
    }
}

impl<'a> Iterator for Parser<'a> {
    type Item = Statement<'a>;

    fn next(&mut self) -> Option<Statement<'a>> {
        if self.has_more {
            return Some(self.directive(self.current.end));
        }
        self.piece()
    }
}
