//! What a register, a variable or a parameter was declared as.

use ptxgen_binding::space::Space;
use ptxgen_syntax::{Content, Linkage, Specifiers, StateSpace, Token, Type};

use super::problem::{Checked, require};

const WIDEST_VECTOR: u16 = 128;

/// What a name in `.param` space is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    KernelInput,
    FunctionInput,
    FunctionResult,
    /// A name that is declared in a body, for a call.
    Argument,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Variable {
    /// A register has no space.
    pub space: Option<Space>,
    pub content: Content,
    /// A vector has more than one lane.
    pub lanes: u8,
    pub align: u64,
    /// The number of elements, if it is an array; 0 if that is left open.
    pub length: Option<u64>,
    pub linkage: Linkage,
    pub role: Option<Role>,
    /// Where the name stands, which tells the variable from others of that name.
    pub offset: usize,
}

impl Variable {
    /// What the words before a name declare.
    pub fn new(specifiers: &Specifiers, linkage: Linkage) -> Checked<Self> {
        let Specifiers {
            align,
            lanes,
            content,
            ..
        } = *specifiers;
        let (offset, has_attribute) = (specifiers.span.start, !specifiers.attributes.is_empty());
        let space = match specifiers.space {
            StateSpace::Reg => None,
            StateSpace::Param => Some(Space::Param),
            StateSpace::Shared => Some(Space::Shared),
            StateSpace::Local => Some(Space::Local),
            StateSpace::Const => Some(Space::Const),
            StateSpace::Global | StateSpace::Tex => Some(Space::Global),
        };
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

    fn check_content(&self) -> Checked<()> {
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

    /// The variable that `name` declares, with the dimensions that follow the name.
    pub fn named(self, name: Token<'_>, dimensions: &[Option<u64>]) -> Checked<Self> {
        let may_be_array = self.space.is_some() || dimensions.is_empty();
        require(may_be_array, name.offset, "a register cannot be an array")?;
        let lengths = dimensions.iter().map(|length| length.unwrap_or(0));
        Ok(Self {
            length: lengths.reduce(u64::saturating_mul),
            offset: name.offset,
            ..self
        })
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

    /// Where the variable ends, if it is laid out after `start`.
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
