//! What the host passes for each type of parameter, or why it can pass nothing.

use ptxgen_interface::{
    Interface, Number, Parameter, Pointer, PointerStyle, Type, TypeId, TypeKind,
};
use serde::Serialize;

use super::names::crates_in;

#[derive(Serialize)]
pub(super) struct Argument<'a> {
    pub identifier: String,
    pub name: &'a str,
    /// The type of the value, or of the elements of the memory. It is empty for a tensor map.
    pub host_type: String,
    pub passing: Passing,
    pub is_mutable: bool,
}

/// The method of `ptx_host::generated::Call` that passes an argument.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Passing {
    /// The argument has no bytes, so the PTX has no parameter for it.
    Nothing,
    Value,
    TensorMap,
    Pointer,
    Reference,
    Slice,
    SlicePointer,
}

pub(super) struct Arguments<'a> {
    interface: &'a Interface,
    /// For each type, a part of it for which the host can make no value, if it has one.
    obstacles: Vec<Option<&'a Type>>,
}

impl<'a> Arguments<'a> {
    pub fn new(interface: &'a Interface) -> Self {
        let mut obstacles: Vec<Option<&Type>> = Vec::new();
        // A type's parts come before it.
        for each in &interface.types {
            obstacles.push(match each.kind {
                TypeKind::Opaque
                | TypeKind::Pointer(Pointer {
                    style: PointerStyle::Reference,
                    ..
                }) => Some(each),
                _ => each.kind.parts().iter().find_map(|part| obstacles[part.0]),
            });
        }
        Self {
            interface,
            obstacles,
        }
    }

    /// An error is the rest of a sentence whose subject is the parameter.
    pub fn of(&self, parameter: &'a Parameter, identifier: String) -> Result<Argument<'a>, String> {
        let id = parameter.type_id;
        let declared = &self.interface[id];
        let (host_type, passing) = match declared.kind {
            TypeKind::TensorMap => (String::new(), Passing::TensorMap),
            TypeKind::Pointer(pointer) => {
                // Memory behind any other pointer may be for the kernels alone to fill.
                if pointer.style == PointerStyle::Reference {
                    self.check_makeable(id, pointer.target)?;
                }
                let passing = match (pointer.is_slice, pointer.may_be_null) {
                    (true, true) => Passing::SlicePointer,
                    (true, false) => Passing::Slice,
                    (false, true) => Passing::Pointer,
                    (false, false) => Passing::Reference,
                };
                (self.element_type(pointer.target)?, passing)
            }
            _ if declared.size == 0 => (self.value_type(id)?, Passing::Nothing),
            _ => (self.value_type(id)?, Passing::Value),
        };
        Ok(Argument {
            identifier,
            name: &parameter.name,
            host_type,
            passing,
            is_mutable: matches!(declared.kind, TypeKind::Pointer(it) if it.is_mutable),
        })
    }

    /// The type of a value that is copied to the GPU as it is.
    pub fn value_type(&self, id: TypeId) -> Result<String, String> {
        self.check_makeable(id, id)?;
        nameable(&self.interface[id])
    }

    /// The type of a buffer's elements. Atomics and cells cannot be copied, so a buffer has their contents.
    fn element_type(&self, id: TypeId) -> Result<String, String> {
        let target = self.interface.without_cells(id);
        match &target.kind {
            TypeKind::Void => Ok("impl Sized".into()),
            TypeKind::Tuple { fields } if fields.is_empty() => Ok("impl Sized".into()),
            TypeKind::Array { element, length } => {
                Ok(format!("[{}; {length}]", self.element_type(*element)?))
            }
            _ => nameable(target),
        }
    }

    /// Checks that the host can make the `content` of a `declared` type.
    fn check_makeable(&self, declared: TypeId, content: TypeId) -> Result<(), String> {
        let Some(obstacle) = self.obstacles[content.0] else {
            return Ok(());
        };
        let name = &self.interface[declared].name;
        let holding = if obstacle.name == *name {
            format!("is a `{name}`")
        } else {
            format!("is a `{name}`, which holds a `{}`", obstacle.name)
        };
        let cure = match obstacle.kind {
            TypeKind::Pointer(_) => {
                "Use a `ptx::Global` in its place, or make the reference a parameter of its own"
            }
            _ => "Pass text as a `&[u8]`, a list as a slice, and a choice of code as an enum",
        };
        Err(format!(
            "{holding}, and one that the host makes would point into the host's memory. {cure}"
        ))
    }
}

/// The type's name, if a host on stable Rust can write it.
pub(super) fn nameable(named: &Type) -> Result<String, String> {
    if let Some(path) = &named.private_path {
        return Err(format!(
            "has the type `{path}`, which no other crate can name. \
             Make the type `pub`, in a `pub` module or with a `pub use`"
        ));
    }
    let is_unstable_float =
        named.kind == TypeKind::Number(Number::Float) && !matches!(named.size, 4 | 8);
    if is_unstable_float || crates_in(&named.name).any(|it| it == "alloc") {
        return Err(format!(
            "has the type `{}`, which a host on stable Rust cannot name. \
             Use `ptx::F16` for a half, and a slice for a collection",
            named.name
        ));
    }
    Ok(named.name.clone())
}
