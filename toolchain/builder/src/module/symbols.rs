//! Defines the C functions that `core` calls, and refuses a module that would need a linker.

use super::BuildError;
use super::items::{self, Function, Item};
use crate::runtime::MEMORY;

/// Functions that do no more than another one does.
const SYNONYMS: [(&str, &str); 2] = [("bcmp", "memcmp"), ("memcpy", "memmove")];

/// PTX's system calls, which the driver supplies.
const SYSTEM_CALLS: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

pub(super) fn resolve(items: &mut [Item]) -> Result<(), BuildError> {
    let mut unresolved = Vec::new();
    for item in items {
        match item {
            Item::Function(function)
                if function.is_extern() && !SYSTEM_CALLS.contains(&function.name.as_str()) =>
            {
                match definition(&function.name) {
                    Some(definition) => *function = definition,
                    None => unresolved.push(format!("`{}`", function.rust_name())),
                }
            }
            Item::Line(line) if line.starts_with(".extern .global") => {
                let name = line
                    .rsplit(' ')
                    .next()
                    .and_then(|name| name.split(['[', ';']).next());
                unresolved.extend(name.map(|name| format!("`{name}`")));
            }
            _ => {}
        }
    }
    if unresolved.is_empty() {
        Ok(())
    } else {
        Err(BuildError::Unresolved(unresolved))
    }
}

fn definition(name: &str) -> Option<Function> {
    let model = SYNONYMS
        .iter()
        .find(|(synonym, _)| *synonym == name)
        .map_or(name, |(_, model)| model);
    let text = MEMORY.replace(&format!(" {model}("), &format!(" {name}("));
    items::definition(&text, name)
}
