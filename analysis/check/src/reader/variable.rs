//! The declaration of a register, a variable or a parameter, up to its initializer.

use ptxgen_binding::space::Space;

use super::cursor::{Cursor, Tokens};
use super::lexer::{Kind, Token};
use super::problem::{Parsed, Problem, require};
use super::types::Type;

pub(crate) const SPACES: [&str; 7] = [
    ".reg", ".param", ".global", ".shared", ".local", ".const", ".tex",
];
const WIDEST_VECTOR: u16 = 128;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Linkage {
    Internal,
    Extern,
    Visible,
    Weak,
    Common,
}

/// What a name in `.param` space is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    KernelInput,
    FunctionInput,
    FunctionResult,
    /// Declared in a body, for a call.
    Argument,
}

/// The opaque types.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Handle {
    Texture,
    Sampler,
    Surface,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Content {
    Data(Type),
    Handle(Handle),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Variable {
    /// `None` for a register.
    pub space: Option<Space>,
    pub content: Content,
    /// Over 1 for a vector.
    pub lanes: u8,
    pub align: u64,
    /// The number of elements, if it is an array; 0 if that is left open.
    pub length: Option<u64>,
    pub linkage: Linkage,
    pub role: Option<Role>,
    /// Where its name stands, which tells it from others of that name.
    pub offset: usize,
}

impl Linkage {
    pub fn read<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Self {
        let word = cursor.take_one_of(&[".extern", ".visible", ".weak", ".common"]);
        match word.map(|token| token.text) {
            None => Self::Internal,
            Some(".extern") => Self::Extern,
            Some(".visible") => Self::Visible,
            Some(".weak") => Self::Weak,
            Some(_) => Self::Common,
        }
    }
}

impl Variable {
    /// Reads the words before the name: `.param .align 8 .v2 .b32`.
    pub fn read_specifiers<'a>(
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
        linkage: Linkage,
    ) -> Parsed<Self> {
        let offset = cursor.offset();
        let (mut space, mut align, mut has_attribute) = (None, None, false);
        loop {
            if let Some(found) = alignment(cursor)? {
                align = Some(found);
            } else if attribute(cursor)? {
                has_attribute = true;
            } else if space.is_none()
                && let Some(word) = cursor.take_one_of(&SPACES)
            {
                space = Some(word.text);
            } else {
                break;
            }
        }
        let space = match space {
            None => return cursor.fail("expected a state space, such as `.reg` or `.param`"),
            Some(".reg") => None,
            Some(".param") => Some(Space::Param),
            Some(".shared") => Some(Space::Shared),
            Some(".local") => Some(Space::Local),
            Some(".const") => Some(Space::Const),
            Some(_) => Some(Space::Global),
        };
        let lanes = match cursor.take_one_of(&[".v2", ".v4"]).map(|token| token.text) {
            None => 1,
            Some(".v2") => 2,
            Some(_) => 4,
        };
        let content = content(cursor)?;
        let mut variable = Self {
            space,
            content,
            lanes,
            align: 1,
            length: None,
            linkage,
            role: None,
            offset,
        };
        variable.align = align.unwrap_or(variable.element_bytes().max(1));
        let is_global = space == Some(Space::Global);
        let only_global = "only a `.global` variable can be `.common` or have an `.attribute`";
        require(
            is_global || !(has_attribute || linkage == Linkage::Common),
            offset,
            only_global,
        )?;
        variable.check_content()?;
        Ok(variable)
    }

    fn check_content(&self) -> Parsed<()> {
        let (holds, message) = match self.content {
            Content::Data(Type::PREDICATE) => (
                self.space.is_none() && self.lanes == 1,
                "a predicate must be a `.reg`, and no vector",
            ),
            Content::Data(data) if self.space == Some(Space::Param) => (
                self.lanes == 1 && Some(data) != Type::named("f16x2"),
                "a `.param` cannot be a vector or `.f16x2`; declare an array of `.b8`",
            ),
            Content::Data(data) => (
                data.bits * u16::from(self.lanes) <= WIDEST_VECTOR,
                "a vector holds at most 128 bits",
            ),
            Content::Handle(_) => (
                matches!(self.space, Some(Space::Global | Space::Param)),
                "a texture, a sampler or a surface must be `.global`, or a parameter",
            ),
        };
        require(holds, self.offset, message)
    }

    /// This, as the variable called `name`, with the dimensions that follow the name.
    pub fn read_dimensions<'a>(
        self,
        name: Token<'a>,
        cursor: &mut Cursor<'a, impl Tokens<'a>>,
    ) -> Parsed<(Self, Vec<u64>)> {
        let mut dimensions = Vec::new();
        while cursor.eat(b'[') {
            let is_open = dimensions.is_empty() && cursor.is_at(b']');
            dimensions.push(if is_open { 0 } else { cursor.number()? });
            cursor.expect(b']', "expected `]`")?;
        }
        let may_be_array = self.space.is_some() || dimensions.is_empty();
        require(may_be_array, name.offset, "a register cannot be an array")?;
        let variable = Self {
            length: dimensions.iter().copied().reduce(u64::saturating_mul),
            offset: name.offset,
            ..self
        };
        Ok((variable, dimensions))
    }

    fn element_bytes(&self) -> u64 {
        match self.content {
            Content::Data(data) => u64::from(data.bits / 8) * u64::from(self.lanes),
            Content::Handle(_) => 0,
        }
    }

    pub fn bytes(&self) -> u64 {
        let length = self.length.unwrap_or(1);
        self.element_bytes().saturating_mul(length)
    }

    /// Where it ends, if it is laid out after `start`.
    pub fn end_after(&self, start: u64) -> u64 {
        let align = self.align.max(self.element_bytes());
        let start = start.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        start.saturating_add(self.bytes())
    }

    /// Whether two declarations describe the same storage.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_open = self.length == Some(0) || other.length == Some(0);
        (self.space, self.content, self.lanes) == (other.space, other.content, other.lanes)
            && (self.length == other.length || is_open)
    }
}

fn content<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<Content> {
    let Some(word) = cursor.take_kind(Kind::Dotted) else {
        return cursor.fail("expected a type, such as `.b32`");
    };
    Ok(match word.text {
        ".texref" => Content::Handle(Handle::Texture),
        ".samplerref" => Content::Handle(Handle::Sampler),
        ".surfref" => Content::Handle(Handle::Surface),
        name => Content::Data(Type::named(&name[1..]).ok_or_else(|| {
            let message = format!(
                "nothing can be declared as `{name}`; use a `.b`, `.u`, `.s` or `.f` type, or `.pred`"
            );
            Problem::declaration(word.offset, message)
        })?),
    })
}

/// `.align 8`, if that comes next.
pub(super) fn alignment<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<Option<u64>> {
    if !cursor.eat_word(".align") {
        return Ok(None);
    }
    let offset = cursor.offset();
    let align = cursor.number()?;
    let message = "an alignment must be a power of two";
    require(align.is_power_of_two(), offset, message)?;
    Ok(Some(align))
}

/// Whether `.attribute(…)` came next.
pub(super) fn attribute<'a>(cursor: &mut Cursor<'a, impl Tokens<'a>>) -> Parsed<bool> {
    if !cursor.eat_word(".attribute") {
        return Ok(false);
    }
    cursor.expect(b'(', "expected `(`")?;
    loop {
        if cursor.eat_word(".unified") {
            cursor.expect(b'(', "expected `(`")?;
            cursor.number()?;
            cursor.expect(b',', "expected `,`")?;
            cursor.number()?;
            cursor.expect(b')', "expected `)`")?;
        } else if !cursor.eat_word(".managed") {
            return cursor.fail("expected `.managed` or `.unified`");
        }
        if !cursor.eat(b',') {
            cursor.expect(b')', "expected `)`")?;
            return Ok(true);
        }
    }
}
