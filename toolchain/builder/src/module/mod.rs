//! Turns what LLVM wrote into the module that the user asked for.
//!
//! Rust cannot say everything that PTX can, so the `ptx` crate leaves markers in its inline
//! assembly. And LLVM gets some ordinary Rust wrong, which its IR shows and this module mends.

mod atomics;
mod attributes;
mod calls;
mod items;
mod lines;
mod local_memory;
mod parameters;
mod remainder;
mod shared_arrays;
mod signs;
mod stack;
mod stack_addresses;
mod statement;
mod symbols;
mod variables;

use std::path::PathBuf;

use itertools::Itertools;
use ptxgen_isa_model::{Target, Version};

use self::calls::Reach;
use self::items::{Function, Item};
use self::lines::Lines;
pub(super) use self::stack::Stack;
use super::BuildError;
use super::cargo::Compiled;
use super::ir::{Ir, rust_name};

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
    /// Of each kernel.
    pub(super) stacks: Vec<Stack>,
    /// How many of the user's lines index local memory at run time.
    pub(super) slow_places: usize,
}

impl Module {
    /// `arithmetic` is the PTX of `runtime/arithmetic.rs`.
    pub(super) fn finish(
        compiled: Compiled,
        arithmetic: &str,
        target: Target,
        version: Version,
    ) -> Result<Self, BuildError> {
        let Compiled {
            ptx,
            ir,
            mut warnings,
            inputs,
            sources,
            keeps_lines,
        } = compiled;
        let (lines, ptx) = Lines::read(&ptx, &sources);
        let mut items = items::read(&ptx);
        shared_arrays::hoist(&mut items);
        symbols::resolve(&mut items)?;
        for item in &mut items {
            match item {
                Item::Line(line) if line.starts_with(".version ") => {
                    *line = format!(".version {version}")
                }
                Item::Line(line) if line.starts_with(".target ") => {
                    *line = format!(".target {target}")
                }
                Item::Function(function) if !function.body.is_empty() => {
                    let edited = attributes::hoist(function)
                        .and_then(|()| parameters::take_addresses(function));
                    edited.map_err(|problem| BuildError::Function {
                        function: function.rust_name(),
                        problem,
                    })?;
                    if let Some(operations) = ir.functions.get(&function.name) {
                        atomics::restore_orderings(function, &operations.ordered_atomics, target);
                        warnings.extend(remainder::make_exact(function, operations));
                    }
                    signs::keep_other_bits(function);
                    if function.is_kernel() {
                        local_memory::read_parameter_in_place(function);
                    } else {
                        warnings.extend(collectives_in(function));
                    }
                }
                _ => {}
            }
        }
        remainder::define_functions(&mut items, arithmetic);
        warnings.extend(unmended_functions(&items, &ir));

        let reaches = Reach::of_kernels(&items);
        let stacks = reaches.iter().map(Stack::of).collect_vec();
        for (reach, stack) in reaches.iter().zip(&stacks) {
            warnings.extend(stack.warning());
            warnings.extend(stack_addresses::warnings(reach));
            warnings.extend(variables::overlap_warning(reach, &items));
        }
        warnings.extend(variables::section_warnings(&reaches, &ir));
        let slow_places = local_memory::indexed_places(&reaches, &lines);
        warnings.extend(local_memory::warnings(&slow_places));
        let kernels = reaches
            .iter()
            .map(|reach| reach.kernel.name.clone())
            .collect_vec();
        if kernels.is_empty() {
            warnings
                .push("the module has no kernel: put `#[ptx::kernel]` on an `unsafe fn`".into());
        }
        let ptx = items::write(&items);
        Ok(Self {
            ptx: if keeps_lines {
                lines.with_files(ptx)
            } else {
                lines::without_lines(&ptx)
            },
            target,
            version,
            kernels,
            warnings,
            inputs,
            stacks,
            slow_places: slow_places.len(),
        })
    }

    /// Whether any statement makes threads meet. LLVM's `activemask` stands beside each convergent
    /// form of the `ptx` crate, and the other words find those of a user's own assembly.
    pub(super) fn has_collectives(&self) -> bool {
        const WORDS: [&str; 7] = [
            "activemask",
            "aligned",
            "bar",
            "barrier",
            "shfl",
            "sync",
            "vote",
        ];
        statement::words(&self.ptx).any(|word| WORDS.contains(&word))
    }
}

/// A later LLVM may name or lay out its functions in a way that the builder does not follow.
fn unmended_functions(items: &[Item], ir: &Ir) -> Vec<String> {
    let needing = ir
        .functions
        .iter()
        .filter(|(_, operations)| operations.need_mending());
    let lost = needing
        .filter(|(name, _)| !items::definitions(items).any(|function| function.name == **name));
    let warning = |name: &str| {
        format!(
            "`{}` was not found in the PTX, so its atomics may have lost their ordering and its `%` on floats may be \
             inexact: use a Rust release that ptxgen's README names",
            rust_name(name)
        )
    };
    lost.map(|(name, _)| warning(name)).collect()
}

/// LLVM may copy or merge a call whatever is inside it, which changes the threads that meet at a
/// collective.
fn collectives_in(function: &Function) -> Option<String> {
    let marked = function
        .body
        .iter()
        .filter_map(|line| line.split_once("/* collective ")?.1.split_once(" */"));
    let spellings = marked.map(|(spelling, _)| spelling).unique().join(", ");
    (!spellings.is_empty()).then(|| {
        format!(
            "`{}` was not inlined, and holds the collective {spellings}. The compiler may copy a call to it into \
             the arms of a branch, so that the threads no longer run it together: mark it #[inline(always)]",
            function.rust_name()
        )
    })
}

/// Names some kernels in a sentence.
pub(super) fn kernel_list(names: &[impl AsRef<str>]) -> String {
    const MOST_NAMED: usize = 4;
    let named = names
        .iter()
        .take(MOST_NAMED)
        .map(|name| format!("`{}`", name.as_ref()))
        .join(", ");
    match names.len() {
        0 => "the module".to_owned(),
        1 => format!("the kernel {named}"),
        2..=MOST_NAMED => format!("the kernels {named}"),
        count => format!("the kernels {named} and {} more", count - MOST_NAMED),
    }
}
