//! The names and the size of a variable, and the bits of a constant.

use ptxgen_syntax::{Class, Constant, Content, Declarator, Specifiers, SyntaxError, Type};

use crate::error::Error;
use crate::source::error_at;

/// The most variables that a declaration such as `.global .b32 v<4>` may make.
const MOST_IN_A_RUN: u64 = 1 << 12;

/// What is wrong at an offset in some text.
#[derive(Debug)]
pub(crate) struct Flaw(pub usize, pub String);

impl Flaw {
    pub fn undefined(name: &str, offset: usize) -> Self {
        let message = format!(
            "the module uses `{name}` and does not define it; link the module with its definition first"
        );
        Self(offset, message)
    }

    pub fn of(self, text: &str) -> Error {
        error_at(text, self.0, self.1)
    }
}

impl From<SyntaxError> for Flaw {
    fn from(error: SyntaxError) -> Self {
        Self(error.span.start, error.kind.to_string())
    }
}

pub(crate) fn names_of(declarator: &Declarator<'_>) -> Result<Vec<String>, Flaw> {
    let name = declarator.name.text;
    match declarator.count {
        None => Ok(vec![name.to_owned()]),
        Some(count @ ..=MOST_IN_A_RUN) => Ok((0..count).map(|it| format!("{name}{it}")).collect()),
        Some(_) => {
            let message = format!(
                "the runner allows {MOST_IN_A_RUN} variables in a declaration; use an array"
            );
            Err(Flaw(declarator.name.offset, message))
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Size {
    pub bytes: u64,
    pub align: u64,
    /// The size of one entry of an array, which may be a vector.
    pub element_bytes: u64,
}

impl Size {
    /// A dimension with no length counts as `open_length`.
    pub fn of(specifiers: &Specifiers, dimensions: &[Option<u64>], open_length: u64) -> Self {
        let element_bytes = scalar_bytes(specifiers) * u64::from(specifiers.lanes);
        let lengths = dimensions.iter().map(|it| it.unwrap_or(open_length));
        Self {
            bytes: lengths.fold(element_bytes, u64::saturating_mul),
            align: specifiers.align.unwrap_or(1).max(element_bytes),
            element_bytes,
        }
    }
}

/// A texture, a sampler or a surface is held as a handle of 64 bits.
pub(crate) fn scalar_type(specifiers: &Specifiers) -> Type {
    match specifiers.content {
        Content::Data(data) => data,
        Content::Handle(_) => Type::new(Class::Bits, 64),
    }
}

pub(crate) fn scalar_bytes(specifiers: &Specifiers) -> u64 {
    scalar_type(specifiers).bits.div_ceil(8).into()
}

/// The bits of a constant as a value of some width. ptxas converts only an f64 to an f32, and otherwise keeps a float's
/// bits, so `0f3F800000` is not 1 as an f64.
pub(crate) fn bits_of(constant: Constant, width: u32) -> Option<u64> {
    match constant {
        Constant::Integer(value) => Some(value as u64),
        Constant::Single(bits) => Some(bits.into()),
        Constant::Double(bits) if width == 32 => {
            Some((f64::from_bits(bits) as f32).to_bits().into())
        }
        Constant::Double(bits) => Some(bits),
        Constant::UnknownInteger | Constant::UnknownDouble => None,
    }
}
