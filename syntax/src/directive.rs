//! The statements that start with a dot.

use crate::cursor::{Cursor, Tokens};
use crate::error::{ErrorKind, Parsed};
use crate::function::{FunctionHead, FunctionKind, Tuning, read_tuning, tuning_numbers};
use crate::lexer::{Token, TokenKind};
use crate::types::{Class, Type};
use crate::variable::{Linkage, Variables};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Directive<'a> {
    Version(Token<'a>),
    /// A `.target`, with the target and its options.
    Target(Vec<Token<'a>>),
    AddressSize(u64),
    Variables(Box<Variables<'a>>),
    Function(Box<FunctionHead<'a>>),
    /// Tuning that something, such as a `.pragma`, parts from its function's head.
    Tuning(Vec<Tuning<'a>>),
    /// A `.pragma`, whose strings have their quotes.
    Pragma(Vec<Token<'a>>),
    Alias {
        alias: Token<'a>,
        original: Token<'a>,
    },
    /// A `.calltargets`, which the label before it names.
    CallTargets(Vec<Token<'a>>),
    /// A `.branchtargets`, which the label before it names.
    BranchTargets(Vec<BranchTarget<'a>>),
    File {
        number: u64,
        /// The file's name, with its quotes.
        name: Token<'a>,
        timestamp: Option<u64>,
        size: Option<u64>,
    },
    Loc {
        location: Location,
        inlining: Option<Inlining<'a>>,
    },
    /// A `.section` with its name. A block of labels and [`Self::Data`] follows.
    Section(Token<'a>),
    Data(Type, SectionData<'a>),
    /// A `.metadata_section` with its whole block, and the labels that the block declares.
    Metadata(Vec<Token<'a>>),
    /// A directive whose contents the manual does not describe: `@@DWARF`, `.loc_intermediate`, or
    /// `.nv_intermediate_source_section` with its block.
    Opaque,
    /// A directive that could not be read. Its statement has the error.
    Malformed,
}

/// A label, or with a count a run of labels such as `L<4>`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BranchTarget<'a> {
    pub label: Token<'a>,
    pub count: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location {
    /// The number of a `.file`.
    pub file: u64,
    pub line: u64,
    pub column: u64,
}

/// The `function_name label+4, inlined_at 1 2 3` of a `.loc`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Inlining<'a> {
    pub function_name: Token<'a>,
    pub name_offset: u64,
    pub caller: Location,
    /// Where the first number of `caller` stands.
    pub caller_offset: usize,
}

/// A line of a section, after its type. A label here can also be a section's name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SectionData<'a> {
    Numbers(Vec<i128>),
    Address { label: Token<'a>, offset: i128 },
    Difference(Token<'a>, Token<'a>),
}

/// How a directive ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Semicolon,
    /// The directive ends with its last argument, so that another can follow at once.
    Bare,
    /// A function's head ends in either way, or with a body.
    Either,
    /// The directive takes all the tokens up to the next statement.
    Taken,
}

impl<'a> Directive<'a> {
    /// Reads any directive but variables and data. The cursor is at `keyword`.
    pub(crate) fn read(
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
        keyword: Token<'a>,
        linkage: Linkage,
    ) -> Parsed<Self> {
        if tuning_numbers(keyword.text).is_some() {
            return Ok(Self::Tuning(read_tuning(cursor)));
        }
        cursor.take();
        let mut function = |kind| {
            Ok(Self::Function(Box::new(FunctionHead::read(
                cursor, kind, linkage,
            )?)))
        };
        Ok(match keyword.text {
            ".entry" => function(FunctionKind::Kernel)?,
            ".func" => function(FunctionKind::Function)?,
            ".callprototype" => function(FunctionKind::Prototype)?,
            ".version" => {
                Self::Version(cursor.expect_kind(TokenKind::Number, "a version, such as 8.7")?)
            }
            ".target" => Self::Target(cursor.list(Cursor::name)),
            ".address_size" => Self::AddressSize(cursor.number()?),
            ".pragma" => Self::Pragma(cursor.list(|cursor| {
                cursor.expect_kind(TokenKind::String, "a string, such as `\"nounroll\"`")
            })),
            ".alias" => {
                let alias = cursor.name()?;
                cursor.expect(b',', "`,`")?;
                let original = cursor.name()?;
                Self::Alias { alias, original }
            }
            ".calltargets" => Self::CallTargets(cursor.list(Cursor::name)),
            ".branchtargets" => Self::BranchTargets(cursor.list(|cursor| {
                let (label, count) = (cursor.name()?, cursor.count()?);
                Ok(BranchTarget { label, count })
            })),
            ".file" => Self::File {
                number: cursor.number()?,
                name: cursor.expect_kind(TokenKind::String, "a file's name, in quotes")?,
                timestamp: number_after(cursor, b',')?,
                size: number_after(cursor, b',')?,
            },
            ".loc" => Self::Loc {
                location: location(cursor)?,
                inlining: cursor.keep(inlining).flatten(),
            },
            ".section" => match cursor.take_kind(TokenKind::Dotted) {
                Some(name) if Type::named(&name.text[1..]).is_none() => Self::Section(name),
                _ => return cursor.expected("a section's name, such as `.debug_info`"),
            },
            ".metadata_section" => Self::Metadata(metadata_labels(cursor)),
            "@@dwarf" | ".loc_intermediate" | ".nv_intermediate_source_section" => Self::Opaque,
            unknown => return Err(ErrorKind::UnknownDirective(unknown.into()).at(keyword.span())),
        })
    }

    /// Reads a whole line of a section.
    pub(crate) fn read_data(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<Self> {
        let is_data = |data: &Type| data.class == Class::Bits && data.bits <= 64;
        let Some(data) = cursor.take_as(|word| Type::named(word.get(1..)?).filter(is_data)) else {
            return cursor.expected("`.b8`, `.b16`, `.b32`, `.b64` or a label");
        };
        let values = match cursor.peek().map(|token| token.kind) {
            Some(TokenKind::Word | TokenKind::Dotted) => label_data(cursor, data)?,
            _ => SectionData::Numbers(cursor.list(|cursor| number_of(cursor, data))),
        };
        cursor.expect_end("`,` or a new line of data")?;
        Ok(Self::Data(data, values))
    }

    pub(crate) fn ending(&self) -> Ending {
        match self {
            Self::Function(head) if head.kind == FunctionKind::Prototype => Ending::Semicolon,
            Self::Function(_) => Ending::Either,
            Self::Pragma(_)
            | Self::Alias { .. }
            | Self::CallTargets(_)
            | Self::BranchTargets(_) => Ending::Semicolon,
            Self::Version(_)
            | Self::Target(_)
            | Self::AddressSize(_)
            | Self::Tuning(_)
            | Self::File { .. }
            | Self::Loc { .. }
            | Self::Section(_) => Ending::Bare,
            Self::Variables(_)
            | Self::Data(..)
            | Self::Metadata(_)
            | Self::Opaque
            | Self::Malformed => Ending::Taken,
        }
    }
}

fn number_after<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>, mark: u8) -> Parsed<Option<u64>> {
    if cursor.eat(mark) {
        cursor.number().map(Some)
    } else {
        Ok(None)
    }
}

fn location<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<Location> {
    Ok(Location {
        file: cursor.number()?,
        line: cursor.number()?,
        column: cursor.number()?,
    })
}

fn inlining<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<Option<Inlining<'a>>> {
    if !cursor.eat(b',') {
        return Ok(None);
    }
    if !cursor.eat_word("function_name") {
        return cursor.expected("`function_name`");
    }
    let function_name = label(cursor)?;
    let name_offset = number_after(cursor, b'+')?.unwrap_or(0);
    if !(cursor.eat(b',') && cursor.eat_word("inlined_at")) {
        return cursor.expected("`, inlined_at`");
    }
    Ok(Some(Inlining {
        function_name,
        name_offset,
        caller_offset: cursor.span().start,
        caller: location(cursor)?,
    }))
}

/// Reads a label or a section's name.
fn label<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<Token<'a>> {
    match cursor.take_kind(TokenKind::Dotted) {
        Some(section) => Ok(section),
        None => cursor.name(),
    }
}

fn label_data<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>, data: Type) -> Parsed<SectionData<'a>> {
    let first = label(cursor)?;
    let values = if cursor.eat(b'-') {
        SectionData::Difference(first, label(cursor)?)
    } else {
        let offset = if cursor.eat(b'+') {
            signed_number(cursor)?
        } else {
            0
        };
        SectionData::Address {
            label: first,
            offset,
        }
    };
    if data.bits < 32 {
        return Err(ErrorKind::NarrowLabel.at(first.span()));
    }
    Ok(values)
}

fn signed_number<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<i128> {
    let sign = if cursor.eat(b'-') { -1 } else { 1 };
    Ok(sign * i128::from(cursor.number()?))
}

fn number_of<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>, data: Type) -> Parsed<i128> {
    let start = cursor.span();
    let number = signed_number(cursor)?;
    if !(-(1 << (data.bits - 1))..1 << data.bits).contains(&number) {
        return Err(ErrorKind::DoesNotFit(data).at(cursor.since(start)));
    }
    Ok(number)
}

fn metadata_labels<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Vec<Token<'a>> {
    let mut labels = Vec::new();
    while let Some(token) = cursor.take() {
        if token.text == ".metadata_label" {
            labels.extend(cursor.peek());
        }
    }
    labels
}
