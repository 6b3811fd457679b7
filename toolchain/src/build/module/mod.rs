//! Turns what LLVM wrote into the module that the user asked for.
//!
//! Rust cannot say everything that PTX can, so the `ptx` crate leaves markers in its inline assembly.

mod attributes;
mod items;
mod parameters;
mod symbols;

use std::path::PathBuf;

use itertools::Itertools;
use ptxgen_isa_db::{Target, Version};

use self::items::{Function, Item};
use super::BuildError;
use super::cargo::Compiled;

/// A kernel crate, compiled.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Module {
    /// The text, ready for ptxas or the driver.
    pub ptx: String,
    pub target: Target,
    pub version: Version,
    /// The names of its kernels.
    pub kernels: Vec<String>,
    /// rustc's warnings, then the builder's.
    pub warnings: Vec<String>,
    /// The files that it was made from.
    pub inputs: Vec<PathBuf>,
}

impl Module {
    pub(super) fn finish(compiled: Compiled, target: Target, version: Version) -> Result<Self, BuildError> {
        let Compiled { ptx, mut warnings, inputs } = compiled;
        let mut items = items::read(&ptx);
        symbols::resolve(&mut items)?;
        let mut kernels = Vec::new();
        for item in &mut items {
            match item {
                Item::Line(line) if line.starts_with(".version ") => *line = format!(".version {version}"),
                Item::Line(line) if line.starts_with(".target ") => *line = format!(".target {target}"),
                Item::Function(function) => {
                    let edited = attributes::hoist(function).and_then(|()| parameters::take_addresses(function));
                    edited.map_err(|problem| BuildError::Function { function: function.rust_name(), problem })?;
                    if function.is_kernel() {
                        kernels.push(function.name.clone());
                    } else {
                        warnings.extend(collectives_in(function));
                    }
                }
                Item::Line(_) | Item::Assembly(_) => {}
            }
        }
        if kernels.is_empty() {
            warnings.push("the module has no kernel: write `#[unsafe(no_mangle)] extern \"ptx-kernel\" fn`".into());
        }
        Ok(Self { ptx: items::write(&items), target, version, kernels, warnings, inputs })
    }
}

/// LLVM may copy or merge a call whatever is inside it, which changes the threads that meet at a collective.
fn collectives_in(function: &Function) -> Option<String> {
    let marked = function.body.iter().filter_map(|line| line.split_once("/* collective ")?.1.split_once(" */"));
    let spellings = marked.map(|(spelling, _)| spelling).unique().join(", ");
    (!spellings.is_empty()).then(|| {
        format!(
            "`{}` was not inlined, and holds the collective {spellings}. The compiler may copy a call to it into \
             the arms of a branch, so that the threads no longer run it together: mark it #[inline(always)]",
            function.rust_name()
        )
    })
}
