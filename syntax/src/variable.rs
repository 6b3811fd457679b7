//! The declaration of registers and variables.

use crate::cursor::{Cursor, Tokens};
use crate::error::{ErrorKind, Parsed};
use crate::initializer::Initializer;
use crate::lexer::{Span, Token, TokenKind};
use crate::types::Type;

/// A statement such as `.visible .global .align 4 .b32 a[2] = {1, 2}, b;`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variables<'a> {
    pub linkage: Linkage,
    pub specifiers: Specifiers,
    pub declarators: Vec<Declarator<'a>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Linkage {
    /// No word states a linkage.
    Internal,
    Extern,
    Visible,
    Weak,
    Common,
}

/// The words before a name: `.param .align 8 .v2 .b32`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Specifiers {
    pub span: Span,
    pub space: StateSpace,
    pub align: Option<u64>,
    pub attributes: Vec<Attribute>,
    /// The number of elements of a vector, or else 1.
    pub lanes: u8,
    pub content: Content,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum StateSpace {
    Reg,
    Param,
    Global,
    Shared,
    Local,
    Const,
    Tex,
}

/// An entry in `.attribute(…)`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Attribute {
    Managed,
    /// The attribute `.unified`, with the two halves of its identifier.
    Unified([u64; 2]),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Content {
    Data(Type),
    Handle(Handle),
}

/// The opaque types.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Handle {
    Texture,
    Sampler,
    Surface,
}

/// A name that is declared, with what follows it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Declarator<'a> {
    pub name: Token<'a>,
    /// The 4 in `%r<4>`, which declares `%r0` to `%r3`.
    pub count: Option<u64>,
    /// The lengths of an array. Only the first can be left open.
    pub dimensions: Vec<Option<u64>>,
    pub initializer: Option<Initializer<'a>>,
}

impl Linkage {
    pub(crate) fn named(word: &str) -> Option<Self> {
        Some(match word {
            ".extern" => Self::Extern,
            ".visible" => Self::Visible,
            ".weak" => Self::Weak,
            ".common" => Self::Common,
            _ => return None,
        })
    }
}

impl StateSpace {
    /// Each state space, with the word that names it.
    pub const ALL: [(&str, Self); 7] = [
        (".reg", Self::Reg),
        (".param", Self::Param),
        (".global", Self::Global),
        (".shared", Self::Shared),
        (".local", Self::Local),
        (".const", Self::Const),
        (".tex", Self::Tex),
    ];

    pub(crate) fn named(word: &str) -> Option<Self> {
        Some(Self::ALL.iter().find(|(name, _)| *name == word)?.1)
    }
}

/// Whether a word can start the declaration of a variable.
pub(crate) fn is_specifier(word: &str) -> bool {
    matches!(word, ".align" | ".attribute" | ".v2" | ".v4")
        || StateSpace::named(word).is_some()
        || word.strip_prefix('.').and_then(Type::named).is_some()
}

impl<'a> Variables<'a> {
    /// Reads what follows the linkage, including the semicolon. The tokens are those of `text`.
    pub(crate) fn read(
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
        linkage: Linkage,
        text: &'a str,
    ) -> Parsed<Self> {
        let specifiers = Specifiers::read(cursor)?;
        let declarators = cursor.list(|cursor| {
            let mut declarator = Declarator {
                name: cursor.name()?,
                count: cursor.count()?,
                dimensions: Vec::new(),
                initializer: None,
            };
            if declarator.count.is_some() {
                return Ok(declarator);
            }
            declarator.dimensions = dimensions(cursor)?;
            if cursor.eat(b'=') {
                let levels = declarator.dimensions.len() + usize::from(specifiers.lanes > 1);
                let has_fields = matches!(specifiers.content, Content::Handle(_));
                declarator.initializer = Some(Initializer::skip(cursor, text, levels, has_fields));
            }
            Ok(declarator)
        });
        cursor.keep(|cursor| cursor.expect(b';', "`,` or `;` before this"));
        Ok(Self {
            linkage,
            specifiers,
            declarators,
        })
    }
}

impl Specifiers {
    pub(crate) fn read<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<Self> {
        let start = cursor.span();
        let (mut space, mut align, mut all_attributes) = (None, None, Vec::new());
        loop {
            if let Some(found) = alignment(cursor)? {
                align = Some(found);
            } else if let Some(found) = attributes(cursor)? {
                all_attributes.extend(found);
            } else if space.is_none()
                && let Some(found) = cursor.take_as(StateSpace::named)
            {
                space = Some(found);
            } else {
                break;
            }
        }
        let Some(space) = space else {
            return cursor.expected("a state space, such as `.reg` or `.param`");
        };
        let lanes = cursor.take_as(|word| match word {
            ".v2" => Some(2),
            ".v4" => Some(4),
            _ => None,
        });
        Ok(Self {
            content: content(cursor)?,
            span: cursor.since(start),
            space,
            align,
            attributes: all_attributes,
            lanes: lanes.unwrap_or(1),
        })
    }
}

pub(crate) fn dimensions<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<Vec<Option<u64>>> {
    let mut dimensions = Vec::new();
    while cursor.eat(b'[') {
        let is_open = dimensions.is_empty() && cursor.is_at(b']');
        dimensions.push(if is_open {
            None
        } else {
            Some(cursor.number()?)
        });
        cursor.expect(b']', "`]`")?;
    }
    Ok(dimensions)
}

fn content<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<Content> {
    let word = cursor.expect_kind(TokenKind::Dotted, "a type, such as `.b32`")?;
    Ok(match word.text {
        ".texref" => Content::Handle(Handle::Texture),
        ".samplerref" => Content::Handle(Handle::Sampler),
        ".surfref" => Content::Handle(Handle::Surface),
        name => match Type::named(&name[1..]) {
            Some(data) => Content::Data(data),
            None => return Err(ErrorKind::UnknownType(name.into()).at(word.span())),
        },
    })
}

/// Reads `.align 8`, if that comes next.
pub(crate) fn alignment<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<Option<u64>> {
    if !cursor.eat_word(".align") {
        return Ok(None);
    }
    let span = cursor.span();
    match cursor.number()? {
        align if align.is_power_of_two() => Ok(Some(align)),
        _ => Err(ErrorKind::BadAlignment.at(span)),
    }
}

/// Reads `.attribute(…)`, if that comes next.
pub(crate) fn attributes<'a>(
    cursor: &mut Cursor<'a, impl Tokens<'a>>,
) -> Parsed<Option<Vec<Attribute>>> {
    if !cursor.eat_word(".attribute") {
        return Ok(None);
    }
    cursor.expect(b'(', "`(`")?;
    let attributes = cursor.list(|cursor| {
        if cursor.eat_word(".managed") {
            return Ok(Attribute::Managed);
        }
        if !cursor.eat_word(".unified") {
            return cursor.expected("`.managed` or `.unified`");
        }
        cursor.expect(b'(', "`(`")?;
        let upper = cursor.number()?;
        cursor.expect(b',', "`,`")?;
        let lower = cursor.number()?;
        cursor.expect(b')', "`)`")?;
        Ok(Attribute::Unified([upper, lower]))
    });
    cursor.expect(b')', "`)`")?;
    Ok(Some(attributes))
}
