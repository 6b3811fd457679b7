//! Defines the C functions that `core` calls, and refuses a module that would need a linker.

use ptxgen_syntax::{Linkage, StateSpace};

use super::authors::Author;
use super::edits::Edits;
use super::tree::Tree;
use crate::BuildError;
use crate::runtime::MEMORY;

/// Functions that do no more than another one does.
const SYNONYMS: [(&str, &str); 2] = [("bcmp", "memcmp"), ("memcpy", "memmove")];

/// PTX's system calls, which the driver supplies.
const SYSTEM_CALLS: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

pub(super) fn resolve(tree: &Tree<'_>, edits: &mut Edits) -> Result<(), BuildError> {
    let library = Tree::read(MEMORY)?;
    let mut unresolved = Vec::new();
    for function in &tree.functions {
        let name = function.name();
        if function.head.linkage != Linkage::Extern || SYSTEM_CALLS.contains(&name) {
            continue;
        }
        let synonym = SYNONYMS.iter().find(|(synonym, _)| *synonym == name);
        match library.copy_of(synonym.map_or(name, |(_, model)| model), name) {
            Some(definition) => edits.replace(function.span, definition),
            None => unresolved.push(format!("`{}`", function.rust_name())),
        }
    }
    for variable in tree.outside.variables_in(StateSpace::Global) {
        if variable.linkage == Linkage::Extern && variable.author == Author::Llvm {
            unresolved.push(format!("`{}`", variable.name()));
        }
    }
    if unresolved.is_empty() {
        Ok(())
    } else {
        Err(BuildError::Unresolved(unresolved))
    }
}
