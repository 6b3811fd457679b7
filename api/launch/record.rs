//! Compares a struct that the caller has laid out, as NumPy and ctypes do, with the kernel's.

use anyhow::{Result, bail};
use ptxgen_forms::number::Type;

use super::argument::RecordField;
use super::pointer::holds;
use super::slot::{Field, Slot, SlotKind};
use crate::mistake::Mistake;
use crate::words::quoted;

/// Each of the kernel's fields must start where one of the caller's does. Names may differ, but may not be swapped.
pub(super) fn check(given: &[RecordField], slot: &Slot) -> Result<()> {
    let SlotKind::Struct(fields) = &slot.kind else {
        return Ok(());
    };
    for field in fields {
        if let Some(problem) = difference(given, field)? {
            let (name, declared) = (quoted(&field.name), quoted(&field.slot.type_name));
            bail!(Mistake::WrongKind(format!(
                "`{name}: {declared}` is at offset {}, and the argument has {problem}; \
                 match the layout, or give the fields as a dict",
                field.offset
            )));
        }
    }
    Ok(())
}

/// What the caller has in place of a field, if that does not match.
fn difference(given: &[RecordField], field: &Field) -> Result<Option<String>> {
    let by_name = given.iter().find(|it| it.name == field.name);
    let Some(found) = by_name.or(given.iter().find(|it| it.offset == field.offset)) else {
        return Ok(Some("no field there".to_owned()));
    };
    if found.offset != field.offset {
        return Ok(Some(format!("it at offset {}", found.offset)));
    }
    if !found.fields.is_empty() {
        check(&found.fields, &field.slot)?;
    }
    let Some(element) = found.element else {
        return Ok(None);
    };
    let fits = match (&field.slot.kind, field.slot.leaf) {
        (SlotKind::Pointer(_), _) => element.format().is_none() && element.bits() == 64,
        (_, Some(wanted)) => holds(wanted, element) || stands_for_small_float(element, wanted),
        _ => true,
    };
    Ok((!fits).then(|| format!("{element} there")))
}

/// ctypes has no float of 8 or 16 bits.
fn stands_for_small_float(given: Type, wanted: Type) -> bool {
    given.format().is_none() && given.bits() == wanted.bits() && wanted.bits() <= 16
}
