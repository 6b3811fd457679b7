//! The checks, at the host's compile time, that its types are laid out as the GPU's are.

use std::collections::BTreeSet;

use itertools::Itertools;
use ptxgen_interface::{Field, Interface, Tag, Type, TypeId, TypeKind, Variant};
use serde::Serialize;

use super::arguments::nameable;
use super::names::{crates_in, escaped};

/// The crates that every host can name. Their types are the same on both sides.
const LIBRARIES: [&str; 2] = ["core", "ptx"];

/// The types of those crates whose layouts depend on the values that a user's type can have.
const PACKING_ENUMS: [&str; 2] = ["core::option::Option<", "core::result::Result<"];

const MOST_FIELDS_IN_MESSAGE: usize = 12;

#[derive(Serialize)]
pub(super) struct Check {
    name: String,
    size: u64,
    align: u64,
    /// The GPU's layout, in words.
    layout: String,
    parts: Vec<Part>,
}

/// The fields of a struct or a tuple, or one variant of an enum.
#[derive(Serialize)]
struct Part {
    variant: Option<VariantCheck>,
    places: Vec<Place>,
}

#[derive(Serialize)]
struct VariantCheck {
    name: String,
    path: String,
    /// The names of its fields, which the pattern binds as `field_0` and so on.
    fields: Vec<String>,
    /// Whether the check can make a value of this variant. If not, only the types of the fields are checked.
    can_be_made: bool,
    tag: Option<Tag>,
    bits: Option<u64>,
}

/// A field, or a field within one whose type the host cannot name.
#[derive(Serialize)]
struct Place {
    label: String,
    expression: String,
    offset: u64,
    size: u64,
    type_name: Option<String>,
}

/// The checks for the `used` types and all that they hold or point to. The host depends on `crates`.
pub(super) fn of(interface: &Interface, used: &[TypeId], crates: &BTreeSet<String>) -> Vec<Check> {
    let (mut reached, mut pending) = (BTreeSet::new(), used.to_vec());
    while let Some(id) = pending.pop() {
        if reached.insert(id) {
            pending.extend(interface[id].kind.parts());
            pending.extend(interface[id].kind.target());
        }
    }
    let checker = Checker { interface, crates };
    let types = reached.into_iter().map(|id| &interface[id]);
    types.filter_map(|it| checker.check(it)).collect()
}

struct Checker<'a> {
    interface: &'a Interface,
    crates: &'a BTreeSet<String>,
}

impl Checker<'_> {
    fn check(&self, checked: &Type) -> Option<Check> {
        let name = self.host_name(checked)?;
        let root = name.split("::").next().unwrap_or_default();
        if LIBRARIES.contains(&root) && !PACKING_ENUMS.iter().any(|it| name.starts_with(it)) {
            return None;
        }
        let mut layout = format!("size {} and alignment {}", checked.size, checked.align);
        let parts = match &checked.kind {
            TypeKind::Tuple { fields } if fields.is_empty() => return None,
            TypeKind::Struct { fields }
            | TypeKind::Tuple { fields }
            | TypeKind::Union { fields } => {
                layout += &self.in_words(fields);
                let mut places = Vec::new();
                for field in fields.iter().filter(|field| field.is_public) {
                    let expression = format!("(*value).{}", escaped(&field.name));
                    self.add_places(
                        &field.name,
                        &expression,
                        field.offset,
                        field.type_id,
                        &mut places,
                    );
                }
                let variant = None;
                vec![Part { variant, places }]
            }
            TypeKind::Enum { tag, variants } => {
                let path = name.split('<').next().unwrap_or_default();
                let part = |variant| self.variant(path, *tag, variant, variants.len());
                variants.iter().map(part).collect()
            }
            _ => return None,
        };
        Some(Check {
            name,
            size: checked.size,
            align: checked.align,
            layout,
            parts,
        })
    }

    /// The name of a type, unless it is private or of a crate that the host may not depend on.
    fn host_name(&self, named: &Type) -> Option<String> {
        let is_at_hand = |it: String| self.crates.contains(&it) || LIBRARIES.contains(&it.as_str());
        nameable(named)
            .ok()
            .filter(|name| crates_in(name).all(is_at_hand))
    }

    fn variant(&self, path: &str, tag: Option<Tag>, variant: &Variant, count: usize) -> Part {
        let mut places = Vec::new();
        for (index, field) in variant.fields.iter().enumerate() {
            let label = format!("{}.{}", variant.name, field.name);
            let expression = format!("(*field_{index})");
            self.add_places(
                &label,
                &expression,
                field.offset,
                field.type_id,
                &mut places,
            );
        }
        let has_values = variant.fields.iter().all(|field| {
            !matches!(&self.interface[field.type_id].kind, TypeKind::Enum { variants, .. } if variants.is_empty())
        });
        let variant = Some(VariantCheck {
            name: variant.name.clone(),
            path: format!("{path}::{}", escaped(&variant.name)),
            fields: variant.fields.iter().map(|it| escaped(&it.name)).collect(),
            can_be_made: has_values && (variant.tag.is_some() || tag.is_none() && count == 1),
            tag,
            bits: variant.tag,
        });
        Part { variant, places }
    }

    /// Adds a place. If its type has no check of its own, this also adds the places within it.
    fn add_places(
        &self,
        label: &str,
        expression: &str,
        offset: u64,
        id: TypeId,
        places: &mut Vec<Place>,
    ) {
        let held = &self.interface[id];
        let type_name = self.host_name(held);
        let has_own_check = type_name.is_some();
        places.push(Place {
            label: label.to_owned(),
            expression: expression.to_owned(),
            offset,
            size: held.size,
            type_name,
        });
        if has_own_check || held.size == 0 {
            return;
        }
        match &held.kind {
            TypeKind::Array { element, .. } => {
                let (label, expression) = (format!("{label}[0]"), format!("{expression}[0]"));
                self.add_places(&label, &expression, offset, *element, places);
            }
            TypeKind::Struct { fields } | TypeKind::Tuple { fields } => {
                for field in fields.iter().filter(|field| field.is_public) {
                    let label = format!("{label}.{}", field.name);
                    let expression = format!("{expression}.{}", escaped(&field.name));
                    let offset = offset + field.offset;
                    self.add_places(&label, &expression, offset, field.type_id, places);
                }
            }
            _ => {}
        }
    }

    fn in_words(&self, fields: &[Field]) -> String {
        let describe = |field: &Field| {
            let type_name = &self.interface[field.type_id].name;
            format!(", `{}: {type_name}` at {}", field.name, field.offset)
        };
        let first = fields.iter().take(MOST_FIELDS_IN_MESSAGE);
        let mut words = first.map(describe).join("");
        if fields.len() > MOST_FIELDS_IN_MESSAGE {
            words += ", and more";
        }
        words
    }
}
