//! What a parameter, a field or a variable accepts. That follows from its Rust type, or else from its PTX.

use std::sync::Arc;

use itertools::Itertools;
use ptxgen_forms::number::{Element, Format, Type};
use ptxgen_interface::{self as rust, Interface, PointerStyle};
use ptxgen_runner::{Role, Usage};

use super::pointer::{Pointee, Pointer};
use crate::run::number;

pub(super) const POINTER_BYTES: usize = 8;

#[derive(Debug)]
pub(super) struct Slot {
    /// The type, as its source declares it.
    pub type_name: String,
    pub bytes: usize,
    pub kind: SlotKind,
    /// The one type of number that the value is known to be made of.
    pub leaf: Option<Type>,
}

#[derive(Debug)]
pub(super) enum SlotKind {
    Number(Type),
    Char,
    /// A number whose declaration may not be its true type. One of 64 bits may be a pointer.
    Untyped {
        declared: Type,
        usage: Usage,
    },
    Pointer(Pointer),
    TensorMap,
    Struct(Vec<Field>),
    Array {
        element: Arc<Slot>,
        length: usize,
    },
    /// An enum whose variants have no fields, with their names and values.
    Choice(Vec<(String, u64)>),
    /// A struct whose fields are not known.
    Unknown {
        align: usize,
    },
}

#[derive(Debug)]
pub(super) struct Field {
    pub name: String,
    pub offset: usize,
    pub slot: Arc<Slot>,
}

impl Slot {
    pub fn of_parameter(parameter: &ptxgen_runner::Parameter) -> Self {
        let (element, bytes, align) = (parameter.element, parameter.bytes, parameter.align);
        let usage = parameter.usage;
        let (type_name, kind) = if parameter.is_array {
            let length = bytes / usize::from(element.bits.div_ceil(8));
            // Compilers declare a half as bytes, as they do a pair such as `float2`.
            let is_one_float = matches!(usage, Usage::Float(it) if it.lanes == 1 && it.bits() as usize == 8 * bytes);
            let kind = if is_one_float {
                let declared = Type::scalar(Element::Bits, 8 * bytes as u32);
                SlotKind::Untyped { declared, usage }
            } else {
                SlotKind::Unknown { align }
            };
            (format!(".align {align} {element}[{length}]"), kind)
        } else if bytes == POINTER_BYTES
            && (parameter.is_pointer || parameter.role == Role::Address)
        {
            (format!("{element} .ptr"), SlotKind::Pointer(Pointer::ANY))
        } else if parameter.role == Role::Count && usage == Usage::Integer {
            let either_sign = Type::scalar(Element::Bits, element.bits.into());
            (element.to_string(), SlotKind::Number(either_sign))
        } else {
            let declared = number::of_declaration(element);
            (element.to_string(), SlotKind::Untyped { declared, usage })
        };
        Self {
            type_name,
            bytes,
            kind,
            leaf: None,
        }
    }

    pub fn of_variable(element: ptxgen_syntax::Type, bytes: usize) -> Self {
        let (declared, usage) = (number::of_declaration(element), Usage::Unused);
        let length = bytes / declared.bits().div_ceil(8) as usize;
        let (type_name, kind) = match length {
            1 => (element.to_string(), SlotKind::Untyped { declared, usage }),
            _ => (
                format!("{element}[{length}]"),
                SlotKind::Unknown { align: 1 },
            ),
        };
        Self {
            type_name,
            bytes,
            kind,
            leaf: (declared.element != Element::Bits).then_some(declared),
        }
    }

    /// A slot for each type of a module's record, in the record's order.
    pub fn of_record(record: &Interface) -> Vec<Arc<Self>> {
        let (mut slots, leaves) = (Vec::new(), leaves_of(record));
        for (declared, &leaf) in record.types.iter().zip(&leaves) {
            let kind = kind_of(declared, record, &slots, &leaves);
            slots.push(Arc::new(Self {
                type_name: declared.name.clone(),
                bytes: declared.size as usize,
                kind,
                leaf,
            }));
        }
        slots
    }
}

/// `earlier` has the slots of all the type's parts.
fn kind_of(
    declared: &rust::Type,
    record: &Interface,
    earlier: &[Arc<Slot>],
    leaves: &[Option<Type>],
) -> SlotKind {
    if declared.kind == rust::TypeKind::Char {
        return SlotKind::Char;
    }
    if let Some(element) = element_of_vector(declared, record) {
        let element = earlier[element.0].clone();
        let length = declared.size as usize / element.bytes.max(1);
        return SlotKind::Array { element, length };
    }
    if let Some(number) = number_of(declared).filter(|it| it.lanes == 1) {
        return SlotKind::Number(number);
    }
    let field = |name: &str, offset: u64, id: rust::TypeId| Field {
        name: name.to_owned(),
        offset: offset as usize,
        slot: earlier[id.0].clone(),
    };
    match &declared.kind {
        rust::TypeKind::Pointer(pointer) => {
            let target = &record[pointer.target];
            let pointee = Pointee {
                name: target.name.clone(),
                bytes: target.size,
                align: target.align,
                leaf: leaves[pointer.target.0],
            };
            let is_any = matches!(target.kind, rust::TypeKind::Void | rust::TypeKind::Opaque);
            SlotKind::Pointer(Pointer {
                pointee: (!is_any).then_some(pointee),
                is_slice: pointer.is_slice,
                is_reference: pointer.style == PointerStyle::Reference,
                is_mutable: pointer.is_mutable,
                may_be_null: pointer.may_be_null,
            })
        }
        rust::TypeKind::TensorMap => SlotKind::TensorMap,
        rust::TypeKind::Struct { fields } | rust::TypeKind::Tuple { fields } => {
            let fields = fields.iter().filter(|it| record[it.type_id].size > 0);
            SlotKind::Struct(
                fields
                    .map(|it| field(&it.name, it.offset, it.type_id))
                    .collect(),
            )
        }
        &rust::TypeKind::Cell { content } => SlotKind::Struct(vec![field("value", 0, content)]),
        &rust::TypeKind::Array { element, length } => SlotKind::Array {
            element: earlier[element.0].clone(),
            length: length as usize,
        },
        rust::TypeKind::Enum { variants, .. }
            if declared.size <= 8 && variants.iter().all(|it| it.fields.is_empty()) =>
        {
            let named = |it: &rust::Variant| Some((it.name.clone(), it.tag?));
            SlotKind::Choice(variants.iter().filter_map(named).collect())
        }
        _ => SlotKind::Unknown {
            align: declared.align as usize,
        },
    }
}

/// For each type, the one type of number that it is made of, if there is one.
fn leaves_of(record: &Interface) -> Vec<Option<Type>> {
    let mut leaves: Vec<Option<Type>> = Vec::new();
    for declared in &record.types {
        if let Some(element) = element_of_vector(declared, record) {
            leaves.push(leaves[element.0]);
            continue;
        }
        let leaf = match (number_of(declared), &declared.kind) {
            (Some(number), _) => Some(Type { lanes: 1, ..number }),
            (None, rust::TypeKind::Enum { .. }) => None,
            (None, kind) => {
                let parts = kind.parts().into_iter().filter(|&it| record[it].size > 0);
                parts
                    .map(|it| leaves[it.0])
                    .all_equal_value()
                    .ok()
                    .flatten()
            }
        };
        leaves.push(leaf);
    }
    leaves
}

/// The `T` of a `ptx::Vector<T>`. That struct holds plain words, and an empty array of `T`.
fn element_of_vector(declared: &rust::Type, record: &Interface) -> Option<rust::TypeId> {
    let rust::TypeKind::Struct { fields } = &declared.kind else {
        return None;
    };
    if !declared.name.starts_with("ptx::") {
        return None;
    }
    fields
        .iter()
        .find_map(|field| match record[field.type_id].kind {
            rust::TypeKind::Array { element, length: 0 } => Some(element),
            _ => None,
        })
}

/// PTX's type for a primitive number, or for one of the small floats of the crates `ptx` and `half`.
fn number_of(declared: &rust::Type) -> Option<Type> {
    let bits = match declared.size {
        size @ (1 | 2 | 4 | 8 | 16) => 8 * size as u32,
        _ => return None,
    };
    match declared.kind {
        rust::TypeKind::Bool => Some(Type::PREDICATE),
        rust::TypeKind::Char | rust::TypeKind::Number(rust::Number::Unsigned) => {
            Some(Type::scalar(Element::Unsigned, bits))
        }
        rust::TypeKind::Number(rust::Number::Signed) => Some(Type::scalar(Element::Signed, bits)),
        rust::TypeKind::Number(rust::Number::Float) => Type::named(&format!("f{bits}")),
        rust::TypeKind::Struct { .. } => {
            let path = declared.name.split("::").collect_vec();
            let ["ptx" | "half", .., name] = path[..] else {
                return None;
            };
            let named = Type::named(&name.to_ascii_lowercase())?;
            match named.format()? {
                Format::Tf32 => Some(Type::float(Format::F32)),
                _ => (named.bits() == bits).then_some(named),
            }
        }
        _ => None,
    }
}
