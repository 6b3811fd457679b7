//! Reads what `ptx::attributes!` left in a kernel's body, and moves its directives to the kernel's head.

use itertools::Itertools;

use super::edits::Edits;
use super::tree::Function;

/// The start of a comment such as `// attribute .maxntid 384, 1, 1` or `// attribute stack 4096`.
const MARKER: &str = "// attribute ";

pub(super) const DYNAMIC_SHARED: &str = "dynamic_shared";
pub(super) const STACK: &str = "stack";

/// The attributes that are for the host, each with the most bytes that it can state. A thread has
/// at most 512 KiB of local memory. The limit on shared memory depends on the GPU, so the launch checks it.
const SIZES: [(&str, u32); 2] = [(DYNAMIC_SHARED, u32::MAX), (STACK, 512 << 10)];

pub(super) fn hoist(function: &Function<'_>, edits: &mut Edits) -> Result<(), String> {
    let attributes = attributes_of(function);
    if !attributes.is_empty() && !function.is_kernel() {
        return Err("attributes belong to a kernel: \
             move `attributes!` into the kernel's own function"
            .into());
    }
    for [(name, first), (other, second)] in attributes.iter().array_combinations() {
        if name == other {
            return Err(format!(
                "the attributes `{name} {first}` and `{name} {second}` conflict: keep one"
            ));
        }
    }
    for (name, value) in attributes {
        if let Some(&(_, most)) = SIZES.iter().find(|it| it.0 == name) {
            if !value.parse().is_ok_and(|bytes: u32| bytes <= most) {
                return Err(format!(
                    "the attribute `{name}` is {value}: give a number of bytes from 0 to {most}"
                ));
            }
            continue;
        }
        let body = function
            .body
            .blocks
            .last()
            .ok_or("the kernel's body never ends")?;
        edits.insert(body.start, format!("{name} {value}\n"));
    }
    Ok(())
}

/// The value of [`DYNAMIC_SHARED`] or [`STACK`], if the kernel states one.
pub(super) fn stated_bytes(kernel: &Function<'_>, name: &str) -> Option<u32> {
    let (_, value) = attributes_of(kernel).into_iter().find(|it| it.0 == name)?;
    value.parse().ok()
}

/// The name and the value of each attribute. A directive's name starts with a dot.
fn attributes_of<'a>(function: &Function<'a>) -> Vec<(&'a str, &'a str)> {
    let comments = function.body.comments.iter();
    comments
        .filter_map(|comment| comment.trim_end().strip_prefix(MARKER))
        .map(|text| text.split_once(' ').unwrap_or((text, "")))
        .filter(|(name, _)| name.starts_with('.') || SIZES.iter().any(|it| it.0 == *name))
        .unique()
        .collect()
}
