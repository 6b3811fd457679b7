//! Turns what LLVM wrote into the module that the user asked for.
//!
//! Rust cannot say everything that PTX can, so the `ptx` crate leaves markers in its inline
//! assembly. And LLVM gets some ordinary Rust wrong, which its IR shows and this module corrects.

mod atomics;
mod attributes;
mod calls;
mod collectives;
mod definitions;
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
mod zeros;

use std::collections::HashSet;

use itertools::Itertools;
use ptxgen_isa_model::{Target, Version};

use self::calls::Reach;
use self::items::{Function, Item};
use self::lines::Lines;
pub(super) use self::stack::Stack;
use super::BuildError;
use super::cargo::Compiled;
use super::inputs::Inputs;
use super::ir::{Ir, rust_name};

/// A kernel crate, compiled.
#[derive(Debug, Clone)]
pub struct Module {
    /// The text, ready for ptxas or the driver.
    pub ptx: String,
    pub target: Target,
    pub version: Version,
    /// The names of its kernels.
    pub kernels: Vec<String>,
    /// rustc's warnings, then the builder's.
    pub warnings: Vec<String>,
    pub inputs: Inputs,
    /// Whether the text maps its statements to lines of the crate.
    pub(super) has_lines: bool,
    /// The stack of each kernel.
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
        let mut faults = Vec::new();
        for item in &mut items {
            match item {
                Item::Line(line) if line.starts_with(".version ") => {
                    *line = format!(".version {version}")
                }
                Item::Line(line) if line.starts_with(".target ") => {
                    *line = format!(".target {target}")
                }
                Item::Function(function) if !function.body.is_empty() => {
                    if let Err(problem) = correct(function, &ir, target) {
                        faults.push(format!("in `{}`: {problem}", function.rust_name()));
                    }
                }
                _ => {}
            }
        }
        remainder::define_functions(&mut items, arithmetic);
        faults.extend(lost_functions(&items, &ir));

        let reaches = Reach::of_kernels(&items);
        let stacks = reaches.iter().map(Stack::of).collect_vec();
        for (reach, stack) in reaches.iter().zip(&stacks) {
            warnings.extend(stack.warning());
            warnings.extend(stack_addresses::atomic_warning(reach));
            faults.extend(stack_addresses::tensor_map_fault(reach));
            faults.extend(variables::overlap_fault(reach, &items));
        }
        faults.extend(variables::section_faults(&reaches, &ir));
        faults.extend(collectives::pointer_faults(&reaches));
        if !faults.is_empty() {
            return Err(BuildError::Faults(faults));
        }
        warnings.extend(items::definitions(&items).filter_map(collectives::call_warning));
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
            has_lines: keeps_lines,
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

/// Acts on a function's markers, and corrects what LLVM got wrong in it.
fn correct(function: &mut Function, ir: &Ir, target: Target) -> Result<(), String> {
    attributes::hoist(function)?;
    parameters::take_addresses(function)?;
    if let Some(operations) = ir.functions.get(&function.name) {
        atomics::restore_orderings(function, &operations.atomics, target)?;
        remainder::make_exact(function, operations)?;
        zeros::keep_signs(function, operations)?;
    }
    signs::keep_other_bits(function);
    if function.is_kernel() {
        local_memory::read_parameter_in_place(function);
    }
    Ok(())
}

/// A later LLVM may name or lay out its functions in a way that the builder does not follow.
fn lost_functions(items: &[Item], ir: &Ir) -> Vec<String> {
    let found: HashSet<&str> = items::definitions(items).map(|it| &*it.name).collect();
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
