//! Finds the code that runs only to format a value. Its speed does not matter, and it is not expected to panic.

use std::collections::BTreeSet;

use super::calls::Reach;
use crate::ir::rust_name;

/// Whether a function is a `fmt`, a part of `core::fmt` or a method of a `Write`.
fn formats(function: &str) -> bool {
    rust_name(function).contains("core::fmt::")
}

/// The functions that format, and those that only they call.
pub(super) fn functions<'a>(reach: &Reach<'a>) -> BTreeSet<&'a str> {
    let mut left: BTreeSet<&str> = reach.functions.keys().copied().collect();
    let mut pending = Vec::from_iter(reach.addressed.iter().copied());
    pending.push(reach.kernel.name());
    while let Some(name) = pending.pop() {
        if !formats(name) && left.remove(name) {
            let steps = reach.functions[name].body.steps.iter();
            pending.extend(steps.filter_map(|step| step.callee()));
        }
    }
    left
}
