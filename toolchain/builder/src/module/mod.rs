//! Turns what LLVM wrote into the module that the user asked for.
//!
//! Rust cannot say everything that PTX can, so the `ptx` crate leaves markers in its inline
//! assembly. And LLVM gets some ordinary Rust wrong, which its IR shows and this module corrects.
//!
//! Each round parses the text into a [`Tree`], and gives [`Edits`] of its spans to the next.

mod atomics;
mod attributes;
mod authors;
mod calls;
mod collectives;
mod definitions;
mod edits;
mod formatting;
mod hazards;
mod lines;
mod local_memory;
mod parameters;
mod record;
mod remainder;
mod shared_arrays;
mod signs;
mod stack;
mod stack_addresses;
mod step;
mod symbols;
mod tidy;
mod timeouts;
mod tree;
mod variables;
mod zeros;

use std::collections::HashSet;

use itertools::Itertools;
use ptxgen_interface::Interface;
use ptxgen_isa_model::{Target, Version};

use self::calls::Reach;
use self::edits::Edits;
use self::lines::Lines;
pub(super) use self::record::Sizes;
pub(super) use self::stack::Stack;
use self::tree::{Function, Tree};
use super::cargo::Compiled;
use super::inputs::Inputs;
use super::ir::{Ir, rust_name};
use super::{BuildError, Builder};

/// A kernel crate, compiled.
#[derive(Debug, Clone)]
pub struct Module {
    /// The text, ready for ptxas or the driver.
    pub ptx: String,
    pub target: Target,
    pub version: Version,
    /// The names of its kernels.
    pub kernels: Vec<String>,
    /// The record of its kernels, which the comments at the end of the text hold too.
    pub interface: Interface,
    /// rustc's warnings, then the builder's.
    pub warnings: Vec<String>,
    pub inputs: Inputs,
    /// Whether the text maps its statements to lines of the crate.
    pub(super) has_lines: bool,
    pub(super) sizes: Sizes,
    /// The stack of each kernel.
    pub(super) stacks: Vec<Stack>,
    /// How many of the user's lines index local memory at run time.
    pub(super) slow_places: usize,
    /// Whether any instruction makes threads meet.
    pub(super) has_collectives: bool,
}

impl Module {
    /// Corrects and checks what LLVM wrote. `arithmetic` is the PTX of `runtime/arithmetic.rs`.
    pub(super) fn finish(
        compiled: Compiled,
        arithmetic: &str,
        builder: &Builder,
    ) -> Result<Self, BuildError> {
        let (target, version) = (builder.target, builder.version);
        let Compiled {
            ptx,
            ir,
            mut warnings,
            inputs,
            sources,
            keeps_lines,
        } = compiled;
        let (mut lines, mut faults) = (Lines::new(&sources), Vec::new());
        let ptx = tidy::tidy(&ptx, &mut lines, target, version)?;
        let ptx = correct(&Tree::read(&ptx)?, &ir, target, &mut faults)?;
        let ptx = complete(&Tree::read(&ptx)?, arithmetic)?;
        let tree = Tree::read(&ptx)?;
        faults.extend(lost_functions(&tree, &ir));

        let reaches = Reach::of_kernels(&tree);
        let stacks = reaches
            .iter()
            .map(|reach| Stack::of(reach, builder.has_generated_host))
            .collect_vec();
        for (reach, stack) in reaches.iter().zip(&stacks) {
            warnings.extend(stack.warning());
            warnings.extend(stack_addresses::atomic_warning(reach));
            warnings.extend(variables::size_warning(reach, &tree, builder.target));
            faults.extend(stack_addresses::tensor_map_fault(reach));
            faults.extend(variables::overlap_fault(reach, &tree));
        }
        faults.extend(variables::section_faults(&reaches, &ir));
        faults.extend(collectives::pointer_faults(&reaches));
        if !faults.is_empty() {
            return Err(BuildError::Faults(faults));
        }
        warnings.extend(tree.definitions().filter_map(collectives::call_warning));
        warnings.extend(hazards::warnings(&tree, &lines));
        let slow_places = local_memory::indexed_places(&reaches, &lines);
        warnings.extend(local_memory::warnings(&slow_places));
        let kernels = reaches
            .iter()
            .map(|reach| reach.kernel.name().to_owned())
            .collect_vec();
        if kernels.is_empty() {
            warnings
                .push("the module has no kernel: put `#[ptx::kernel]` on an `unsafe fn`".into());
        }
        let (interface, sizes) = record::without_types(&tree, &reaches, &stacks);
        let mut edits = Edits::default();
        if !builder.panic_messages {
            for reach in &reaches {
                timeouts::drop_messages(reach, &mut edits);
            }
        }
        for &mark in &tree.authors.global_marks {
            edits.remove(mark);
        }
        if !keeps_lines {
            for &location in &tree.locations {
                edits.remove(location);
            }
        }
        let ptx = edits.apply(&ptx)?;
        Ok(Self {
            ptx: if keeps_lines {
                lines.with_files(ptx)
            } else {
                ptx
            },
            target,
            version,
            kernels,
            interface,
            warnings,
            inputs,
            has_lines: keeps_lines,
            sizes,
            stacks,
            slow_places: slow_places.len(),
            has_collectives: collectives::are_in(&tree),
        })
    }
}

/// Acts on the markers, and corrects what the IR shows to be wrong. A function whose correction
/// cannot be placed adds a fault.
fn correct(
    tree: &Tree<'_>,
    ir: &Ir,
    target: Target,
    faults: &mut Vec<String>,
) -> Result<String, BuildError> {
    let mut edits = Edits::default();
    shared_arrays::hoist(tree, &mut edits);
    symbols::resolve(tree, &mut edits)?;
    for function in tree.definitions() {
        if let Err(problem) = correct_function(function, ir, target, &mut edits) {
            faults.push(format!("in `{}`: {problem}", function.rust_name()));
        }
    }
    edits.apply(tree.text)
}

fn correct_function(
    function: &Function<'_>,
    ir: &Ir,
    target: Target,
    edits: &mut Edits,
) -> Result<(), String> {
    attributes::hoist(function, edits)?;
    parameters::take_addresses(function, edits)?;
    if let Some(operations) = ir.functions.get(function.name()) {
        atomics::restore_orderings(function, &operations.atomics, target, edits)?;
        remainder::make_exact(function, operations, edits)?;
        zeros::keep_signs(function, operations, edits)?;
    }
    Ok(())
}

/// Makes the changes that depend on those of [`correct`], which adds calls, reads the bits of
/// floats, and realigns parameters.
fn complete(tree: &Tree<'_>, arithmetic: &str) -> Result<String, BuildError> {
    let mut edits = Edits::default();
    remainder::define_functions(tree, arithmetic, &mut edits)?;
    for function in tree.definitions() {
        signs::keep_other_bits(function, &mut edits);
        if function.is_kernel() {
            local_memory::read_parameter_in_place(function, &mut edits);
        }
    }
    edits.apply(tree.text)
}

/// A later LLVM may name or lay out its functions in a way that the builder does not follow.
fn lost_functions(tree: &Tree<'_>, ir: &Ir) -> Vec<String> {
    let found: HashSet<&str> = tree.definitions().map(Function::name).collect();
    let mut faults = Vec::new();
    for (name, operations) in &ir.functions {
        if operations.need_corrections() && !found.contains(name.as_str()) {
            faults.push(format!(
                "`{}` was not found in the PTX, so the builder cannot correct its atomics or its floats: \
                 use a Rust release that ptxgen's README names",
                rust_name(name)
            ));
        }
    }
    faults
}

#[cfg(test)]
mod tests;
