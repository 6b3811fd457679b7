//! What a caller gives a parameter.

use std::fmt;
use std::sync::Arc;

use ptxgen_forms::number::Type;

use super::tensor_map::TensorMap;
use super::view::View;

#[derive(Debug, Clone)]
pub enum Argument {
    Null,
    Integer(i128),
    Float(f64),
    /// A number that has a type of its own, by its bits.
    Typed(Type, u64),
    /// An address that is passed on unchecked.
    Address(u64),
    Array(View),
    Bytes(Vec<u8>),
    /// The bytes of a struct, with its layout.
    Record(Vec<u8>, Vec<RecordField>),
    /// The fields of a struct or the elements of an array, in their order.
    Fields(Vec<Argument>),
    NamedFields(Vec<(String, Argument)>),
    /// A map, and the array that it was made for.
    TensorMap(Arc<TensorMap>, View),
}

/// A field of a struct that the caller has laid out.
#[derive(Debug, Clone)]
pub struct RecordField {
    pub name: String,
    pub offset: usize,
    /// The one type of number that the field is or is made of.
    pub element: Option<Type>,
    /// The fields of a field that is a struct itself.
    pub fields: Vec<RecordField>,
}

impl Argument {
    /// Whether the argument is or holds a view of only a part of an array.
    pub fn has_partial_view(&self) -> bool {
        let mut is_partial = false;
        self.for_each_view(&mut |view| is_partial |= view.reach(true) != view.span());
        is_partial
    }

    /// Calls `visit` with each array that the argument is or holds.
    pub(super) fn for_each_view<'a>(&'a self, visit: &mut impl FnMut(&'a View)) {
        match self {
            Self::Array(view) | Self::TensorMap(_, view) => visit(view),
            Self::Fields(fields) => fields.iter().for_each(|it| it.for_each_view(visit)),
            Self::NamedFields(fields) => fields.iter().for_each(|it| it.1.for_each_view(visit)),
            _ => {}
        }
    }
}

/// Writes what kind of argument this is, with its article.
impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("a null pointer"),
            Self::Integer(integer) => write!(f, "the integer {integer}"),
            Self::Float(float) => write!(f, "the float {float:?}"),
            Self::Typed(element, _) => write!(f, "a number of the type {element}"),
            Self::Address(_) => f.write_str("an address"),
            Self::Array(_) => f.write_str("an array"),
            Self::Bytes(_) => f.write_str("raw bytes"),
            Self::Record(..) => f.write_str("a struct"),
            Self::Fields(_) => f.write_str("a list of fields"),
            Self::NamedFields(_) => f.write_str("fields with names"),
            Self::TensorMap(..) => f.write_str("a tensor map"),
        }
    }
}
