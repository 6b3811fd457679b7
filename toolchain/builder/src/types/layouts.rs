//! Turns the debug information of types into the record's. The names have the paths of the definitions.

use std::collections::HashMap;

use ptxgen_interface::{
    Field, Number, Pointer, PointerStyle, Tag, Type, TypeId, TypeKind, Variant,
};

use super::node::Node;

pub(super) const GLOBAL: &str = "ptx::address::Global";
pub(super) const TENSOR_MAP: &str = "ptx::kernel::tensor_map::TensorMap";

/// The module of the atomics. Each is an alias of `Atomic<T>` from Rust 1.96, and a struct before.
const ATOMICS: &str = "core::sync::atomic::";

/// The types that `core` promises to lay out as their argument.
const CELLS: [&str; 5] = [
    "core::cell::Cell",
    "core::cell::SyncUnsafeCell",
    "core::cell::UnsafeCell",
    "core::mem::maybe_uninit::MaybeUninit",
    "core::sync::atomic::Atomic",
];

pub(super) struct Layouts<'a> {
    types: Vec<Type>,
    /// The type of each node that has been added.
    ids: HashMap<&'a str, TypeId>,
    /// The pointers whose targets have yet to be added, since a struct can point to itself.
    unfinished: Vec<(TypeId, Node<'a>)>,
}

impl<'a> Layouts<'a> {
    /// Continues a list of types, with those of one crate's IR.
    pub fn after(types: Vec<Type>) -> Self {
        Self {
            types,
            ids: HashMap::new(),
            unfinished: Vec::new(),
        }
    }

    /// Adds a type, after the types that it holds.
    pub fn add(&mut self, node: Node<'a>) -> TypeId {
        if let Some(&id) = self.ids.get(node.id) {
            return id;
        }
        let pointer = pointer_of(node);
        let kind = match pointer {
            Some((pointer, _)) => TypeKind::Pointer(pointer),
            None => self.kind_of(node).unwrap_or(TypeKind::Opaque),
        };
        let name = match kind {
            TypeKind::Array { element, length } => {
                format!("[{}; {length}]", self.types[element.0].name)
            }
            _ => node.path(),
        };
        let size = node.bytes("size");
        let id = self.push(Type {
            name,
            private_path: None,
            size,
            // Only a primitive states no alignment.
            align: match node.bytes("align") {
                0 => size.max(1),
                stated => stated,
            },
            kind,
        });
        self.ids.insert(node.id, id);
        self.unfinished
            .extend(pointer.map(|(_, target)| (id, target)));
        id
    }

    pub fn finish(mut self) -> Vec<Type> {
        while let Some((id, target)) = self.unfinished.pop() {
            let target = self.add(target);
            if let TypeKind::Pointer(pointer) = &mut self.types[id.0].kind {
                pointer.target = target;
            }
        }
        self.types
    }

    fn push(&mut self, added: Type) -> TypeId {
        self.types.push(added);
        TypeId(self.types.len() - 1)
    }

    fn kind_of(&mut self, node: Node<'a>) -> Option<TypeKind> {
        if node.has("!DIBasicType(") {
            return primitive(node);
        }
        let definition = node.definition();
        let elements = node.children("elements");
        let kind = if definition == TENSOR_MAP {
            TypeKind::TensorMap
        } else if definition == "core::ffi::c_void" {
            TypeKind::Void
        } else if CELLS.contains(&definition.as_str()) {
            let content = self.add(*node.type_arguments().first()?);
            TypeKind::Cell { content }
        } else if definition.starts_with(&format!("{ATOMICS}Atomic")) {
            let content = self.content_of_atomic_struct(node)?;
            TypeKind::Cell { content }
        } else if definition.starts_with(['&', '*']) || definition.starts_with("alloc::") {
            // The pointers that are left have no sized target, and `alloc`'s types own the GPU's heap.
            return None;
        } else if node.has("DW_TAG_array_type") {
            TypeKind::Array {
                element: self.add(node.child("baseType")?),
                length: elements.first()?.number("count")?.try_into().ok()?,
            }
        } else if node.has("DW_TAG_enumeration_type") {
            enum_without_fields(node)?
        } else if node.has("DW_TAG_union_type") {
            let fields = self.fields_of(node)?;
            TypeKind::Union { fields }
        } else if !node.has("DW_TAG_structure_type") {
            return None;
        } else if let [variants] = elements[..]
            && variants.has("DW_TAG_variant_part")
        {
            self.enum_with_fields(variants)?
        } else if definition.starts_with('(') {
            let mut fields = self.fields_of(node)?;
            for field in &mut fields {
                field.is_public = true;
            }
            TypeKind::Tuple { fields }
        } else {
            let fields = self.fields_of(node)?;
            TypeKind::Struct { fields }
        };
        Some(kind)
    }

    fn content_of_atomic_struct(&mut self, atomic: Node<'a>) -> Option<TypeId> {
        // This one holds a `u8`.
        if atomic.name() == "AtomicBool" {
            return Some(self.push(Type {
                name: "bool".into(),
                private_path: None,
                size: 1,
                align: 1,
                kind: TypeKind::Bool,
            }));
        }
        let cell = atomic.first_field_type()?;
        Some(self.add(*cell.type_arguments().first()?))
    }

    /// The fields of a struct, a tuple, a union or a variant. Those of a union have no visibility.
    fn fields_of(&mut self, node: Node<'a>) -> Option<Vec<Field>> {
        let mut fields = Vec::new();
        for (position, member) in node.children("elements").into_iter().enumerate() {
            let mut name = member.name();
            if name == format!("__{position}") {
                name = position.to_string();
            }
            fields.push(Field {
                name,
                type_id: self.add(member.child("baseType")?),
                offset: member.bytes("offset"),
                is_public: member.has("DIFlagPublic"),
            });
        }
        Some(fields)
    }

    fn enum_with_fields(&mut self, variant_part: Node<'a>) -> Option<TypeKind> {
        let tag = variant_part.child("discriminator").map(|member| Tag {
            offset: member.bytes("offset"),
            size: member.bytes("size"),
        });
        let mut variants = Vec::new();
        for member in variant_part.children("elements") {
            variants.push(Variant {
                name: member.name(),
                tag: tag.and_then(|tag| tag_bits(member.number("extraData")?, tag)),
                fields: self.fields_of(member.child("baseType")?)?,
            });
        }
        Some(TypeKind::Enum { tag, variants })
    }
}

fn primitive(node: Node<'_>) -> Option<TypeKind> {
    Some(match node.name().as_str() {
        "()" => TypeKind::Tuple { fields: Vec::new() },
        "bool" => TypeKind::Bool,
        "char" => TypeKind::Char,
        name if name.starts_with('u') => TypeKind::Number(Number::Unsigned),
        name if name.starts_with('i') => TypeKind::Number(Number::Signed),
        name if name.starts_with('f') => TypeKind::Number(Number::Float),
        _ => return None,
    })
}

fn enum_without_fields(node: Node<'_>) -> Option<TypeKind> {
    let tag = Tag {
        offset: 0,
        size: node.child("baseType")?.bytes("size"),
    };
    let variant = |node: Node<'_>| Variant {
        name: node.name(),
        tag: node.number("value").and_then(|value| tag_bits(value, tag)),
        fields: Vec::new(),
    };
    Some(TypeKind::Enum {
        tag: Some(tag),
        variants: node.children("elements").into_iter().map(variant).collect(),
    })
}

/// LLVM may write a tag as a negative number.
fn tag_bits(value: i128, tag: Tag) -> Option<u64> {
    (1..=8)
        .contains(&tag.size)
        .then(|| value as u64 & u64::MAX >> (64 - 8 * tag.size))
}

/// The pointer that a type is, if it is one, and the node of its target. The pointer's own `target` is not yet set.
fn pointer_of(node: Node<'_>) -> Option<(Pointer, Node<'_>)> {
    match node.definition().as_str() {
        GLOBAL => {
            let pointer = unfinished_pointer(PointerStyle::Global, false);
            Some((pointer, *node.type_arguments().first()?))
        }
        "core::ptr::non_null::NonNull" => {
            let (mut pointer, target) = pointer_of(node.first_field_type()?)?;
            (pointer.is_mutable, pointer.may_be_null) = (true, false);
            Some((pointer, target))
        }
        "core::option::Option" => {
            let variants = node.children("elements").first()?.children("elements");
            let some = variants.iter().find(|it| it.name() == "Some")?;
            let (mut pointer, target) = pointer_of(some.child("baseType")?.first_field_type()?)?;
            if pointer.may_be_null {
                return None;
            }
            pointer.may_be_null = true;
            Some((pointer, target))
        }
        _ => primitive_pointer_of(node),
    }
}

fn primitive_pointer_of(node: Node<'_>) -> Option<(Pointer, Node<'_>)> {
    let name = node.name();
    let starts = [
        ("*const ", PointerStyle::Raw, false),
        ("*mut ", PointerStyle::Raw, true),
        ("&mut ", PointerStyle::Reference, true),
        ("&", PointerStyle::Reference, false),
    ];
    let (start, style, is_mutable) = starts.into_iter().find(|it| name.starts_with(it.0))?;
    let mut pointer = unfinished_pointer(style, is_mutable);
    if node.has("DW_TAG_pointer_type") {
        return Some((pointer, node.child("baseType")?));
    }
    // Any other pointer is a struct, of an address and a length or a vtable.
    if !name[start.len()..].starts_with('[') {
        return None;
    }
    pointer.is_slice = true;
    Some((pointer, node.first_field_type()?.child("baseType")?))
}

fn unfinished_pointer(style: PointerStyle, is_mutable: bool) -> Pointer {
    Pointer {
        style,
        target: TypeId(usize::MAX),
        is_slice: false,
        is_mutable,
        may_be_null: style != PointerStyle::Reference,
    }
}
