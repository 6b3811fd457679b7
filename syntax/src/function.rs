//! The head of a kernel, a function or a prototype.

use crate::cursor::{Cursor, Tokens};
use crate::error::Parsed;
use crate::lexer::{Span, Token, TokenKind};
use crate::variable::{
    Attribute, Linkage, Specifiers, StateSpace, alignment, attributes, dimensions,
};

/// The directives that can follow a function's parameters, each with the most numbers it takes.
const TUNING: [(&str, usize); 13] = [
    (".maxnreg", 1),
    (".maxntid", 3),
    (".reqntid", 3),
    (".minnctapersm", 1),
    (".maxnctapersm", 1),
    (".reqnctapercluster", 3),
    (".maxclusterrank", 1),
    (".explicitcluster", 0),
    (".blocksareclusters", 0),
    (".minperctamemory", 1),
    (".noreturn", 0),
    (".abi_preserve", 1),
    (".abi_preserve_control", 1),
];

/// If the function has a body, that follows as a block. A kernel's `.pragma`, and any tuning after
/// that, can come between the two as statements.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FunctionHead<'a> {
    pub kind: FunctionKind,
    pub linkage: Linkage,
    pub attributes: Vec<Attribute>,
    pub results: Vec<Parameter<'a>>,
    /// The name, which is `_` in a prototype.
    pub name: Token<'a>,
    pub parameters: Vec<Parameter<'a>>,
    pub tuning: Vec<Tuning<'a>>,
    /// Whether a semicolon ends the head, so that no body follows.
    pub has_semicolon: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FunctionKind {
    /// An `.entry`.
    Kernel,
    /// A `.func`.
    Function,
    /// A `.callprototype`, which the label before it names.
    Prototype,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Parameter<'a> {
    pub span: Span,
    pub specifiers: Specifiers,
    /// What the parameter points to, if it has `.ptr`.
    pub pointee: Option<Pointee>,
    pub name: Token<'a>,
    pub dimensions: Vec<Option<u64>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pointee {
    pub space: Option<StateSpace>,
    pub align: Option<u64>,
}

/// A directive that follows a function's parameters: `.maxntid 256, 1, 1`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tuning<'a> {
    pub span: Span,
    pub keyword: Token<'a>,
    pub numbers: Vec<u64>,
    /// The strings of `.language`.
    pub strings: Vec<Token<'a>>,
}

/// The most numbers that a word takes, if it starts a [`Tuning`].
pub(crate) fn tuning_numbers(word: &str) -> Option<usize> {
    Some(TUNING.iter().find(|(name, _)| *name == word)?.1)
}

impl<'a> FunctionHead<'a> {
    /// Reads what follows `.entry`, `.func` or `.callprototype`.
    pub(crate) fn read(
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
        kind: FunctionKind,
        linkage: Linkage,
    ) -> Parsed<Self> {
        let attributes = attributes(cursor)?.unwrap_or_default();
        let results = match kind {
            FunctionKind::Kernel => Vec::new(),
            _ => cursor.parenthesized(|cursor| parameter(cursor, kind))?,
        };
        let name = match (kind, sink(cursor, kind)) {
            (_, Some(sink)) => sink,
            (FunctionKind::Prototype, None) => return cursor.expected("`_` in place of a name"),
            _ => cursor.name()?,
        };
        Ok(Self {
            kind,
            linkage,
            attributes,
            results,
            name,
            parameters: cursor.parenthesized(|cursor| parameter(cursor, kind))?,
            tuning: read_tuning(cursor),
            has_semicolon: false,
        })
    }
}

/// Takes the `_` that a prototype can have for a name.
fn sink<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>, owner: FunctionKind) -> Option<Token<'a>> {
    match cursor.peek() {
        Some(word) if owner == FunctionKind::Prototype && word.text == "_" => cursor.take(),
        _ => None,
    }
}

fn parameter<'a>(
    cursor: &mut Cursor<'a, impl Tokens<'a>>,
    owner: FunctionKind,
) -> Parsed<Parameter<'a>> {
    let specifiers = Specifiers::read(cursor)?;
    let mut pointee = None;
    if cursor.eat_word(".ptr") {
        use StateSpace::{Const, Global, Local, Shared};
        let is_memory = |space: &StateSpace| matches!(space, Global | Shared | Local | Const);
        pointee = Some(Pointee {
            space: cursor.take_as(|word| StateSpace::named(word).filter(is_memory)),
            align: alignment(cursor)?,
        });
    } else {
        // ptxas accepts an alignment here even without `.ptr`.
        alignment(cursor)?;
    }
    Ok(Parameter {
        name: sink(cursor, owner).map_or_else(|| cursor.name(), Ok)?,
        dimensions: dimensions(cursor)?,
        span: cursor.since(specifiers.span),
        specifiers,
        pointee,
    })
}

/// Reads the tuning that comes next, and keeps what precedes an error.
pub(crate) fn read_tuning<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Vec<Tuning<'a>> {
    std::iter::from_fn(|| cursor.keep(one_tuning).flatten()).collect()
}

fn one_tuning<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<Option<Tuning<'a>>> {
    let Some(keyword) = cursor.peek() else {
        return Ok(None);
    };
    let is_language = keyword.text == ".language";
    let most = match tuning_numbers(keyword.text) {
        Some(most) => most,
        None if is_language => usize::MAX,
        None => return Ok(None),
    };
    cursor.take();
    let (mut numbers, mut strings) = (Vec::new(), Vec::new());
    for index in 0..most {
        if index > 0 && !cursor.eat(b',') {
            break;
        }
        if is_language && let Some(string) = cursor.take_kind(TokenKind::String) {
            strings.push(string);
        } else {
            numbers.push(cursor.number()?);
        }
    }
    let span = cursor.since(keyword.span());
    Ok(Some(Tuning {
        span,
        keyword,
        numbers,
        strings,
    }))
}
