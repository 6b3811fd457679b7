//! Rust types, with the layouts that they have on the GPU. Sizes and offsets are in bytes.

use serde::{Deserialize, Serialize};

/// A position in [`Interface::types`](crate::Interface::types). Types can point to one another in a circle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TypeId(pub usize);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Type {
    /// The type as another crate writes it, without lifetimes: `ptx::Global<shared::Particle>`.
    pub name: String,
    /// A path within the name that no other crate can use, if the name has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub private_path: Option<String>,
    pub size: u64,
    pub align: u64,
    pub kind: TypeKind,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TypeKind {
    /// A primitive number. Its width is the type's size.
    Number(Number),
    Bool,
    Char,
    Pointer(Pointer),
    /// `ptx::kernel::TensorMap`.
    TensorMap,
    Array {
        element: TypeId,
        length: u64,
    },
    /// A tuple, whose fields are called `0`, `1` and so on.
    Tuple {
        fields: Vec<Field>,
    },
    /// A struct, with its fields in the order of their declaration. `ptx::Bf16` and `half::f16` are
    /// structs that hold a `u16`.
    Struct {
        fields: Vec<Field>,
    },
    Union {
        fields: Vec<Field>,
    },
    Enum {
        /// Where a value says which variant it is. An enum of one variant may have no such place.
        tag: Option<Tag>,
        variants: Vec<Variant>,
    },
    /// A type of `core` that has just the bytes of its content: an atomic, a cell or a `MaybeUninit`.
    Cell {
        content: TypeId,
    },
    /// `core::ffi::c_void`, which stands for any type behind a pointer.
    Void,
    /// A type that has a meaning only on the GPU, or no layout: a function pointer, or a pointer to
    /// a `str` or a trait object.
    Opaque,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Number {
    Unsigned,
    Signed,
    Float,
}

/// An address of 8 bytes. A slice has its length, in elements, in 8 more bytes after the address.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pointer {
    pub style: PointerStyle,
    /// The type that is pointed to, or that of a slice's elements.
    pub target: TypeId,
    pub is_slice: bool,
    /// Whether the type is `*mut`, `&mut` or `NonNull`. A kernel can also write through a `Global` or a cell.
    pub is_mutable: bool,
    /// Whether the address may be 0, as in a `Global`, a raw pointer or an `Option`.
    pub may_be_null: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PointerStyle {
    /// `ptx::Global<T>`.
    Global,
    /// `*const T`, `*mut T` or `NonNull<T>`, or an `Option` of the last.
    Raw,
    /// `&T` or `&mut T`, or an `Option` of one.
    Reference,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// The name, without any `r#`, or the position in a tuple.
    pub name: String,
    #[serde(rename = "type")]
    pub type_id: TypeId,
    pub offset: u64,
    pub is_public: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tag {
    pub offset: u64,
    pub size: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variant {
    pub name: String,
    /// The bits of the tag. It is `None` for a variant whose own fields lie there, and for bits past the 64th.
    pub tag: Option<u64>,
    /// The fields, with offsets from the start of the enum.
    pub fields: Vec<Field>,
}

impl TypeKind {
    /// The types that a value holds within its own bytes.
    pub fn parts(&self) -> Vec<TypeId> {
        let types_of = |fields: &[Field]| fields.iter().map(|field| field.type_id).collect();
        match self {
            Self::Array { element: part, .. } | Self::Cell { content: part } => vec![*part],
            Self::Tuple { fields } | Self::Struct { fields } | Self::Union { fields } => {
                types_of(fields)
            }
            Self::Enum { variants, .. } => variants
                .iter()
                .flat_map(|variant| types_of(&variant.fields))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// The type that a pointer leads to.
    pub fn target(&self) -> Option<TypeId> {
        match self {
            Self::Pointer(pointer) => Some(pointer.target),
            _ => None,
        }
    }
}
