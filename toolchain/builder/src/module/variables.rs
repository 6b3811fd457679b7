//! Finds variables that would not lie where the programmer meant them to.

use itertools::Itertools;
use ptxgen_isa_model::{Flavor, Target};
use ptxgen_syntax::{Linkage, StateSpace};

use super::calls::Reach;
use super::tree::Tree;
use crate::ir::{Ir, rust_name};
use crate::words::kernel_list;

/// LLVM drops `link_section` on nvptx64. That changes nothing for a function.
pub(super) fn section_faults(reaches: &[Reach<'_>], ir: &Ir) -> Vec<String> {
    let fault = |(symbol, section): &(String, String)| {
        let uses = |reach: &&Reach<'_>| reach.addressed.contains(symbol.as_str());
        let mut users = reaches.iter().filter(uses).collect_vec();
        // LLVM may have put the variable's value in place of every use.
        if users.is_empty() {
            users = reaches.iter().collect();
        }
        format!(
            "`link_section = \"{section}\"` on `{}` would be ignored, in the module of {}. A static lies in global memory, \
             and if it is immutable a kernel may never see what the host writes to it. Remove the attribute; for values \
             that the host sets, use `ptx::constant!` or a kernel parameter, \
             and for shared memory use `ptx::shared!`",
            rust_name(symbol),
            kernel_list(&users.iter().map(|reach| reach.kernel.name()).collect_vec()),
        )
    };
    let sections = ir.sections.iter();
    let of_variables = sections.filter(|(symbol, _)| !ir.functions.contains_key(symbol));
    of_variables.map(fault).collect()
}

/// A block has one piece of dynamic shared memory, and every array without a length starts there.
pub(super) fn overlap_fault(reach: &Reach<'_>, tree: &Tree<'_>) -> Option<String> {
    let arrays = tree.outside.variables_in(StateSpace::Shared);
    let used = arrays
        .filter(|it| it.linkage == Linkage::Extern && reach.addressed.contains(it.name()))
        .collect_vec();
    if used.len() < 2 {
        return None;
    }
    Some(format!(
        "the kernel `{}` uses several shared arrays without a length, and they all start at the same address: `{}`. \
         Declare one, and divide it with `byte_add` and `cast`",
        reach.kernel.name(),
        used.iter().map(|it| array_name(it.name())).join("`, `"),
    ))
}

/// ptxas refuses more static shared memory than this, except on the targets that are tied to a chip or a family.
const MOST_STATIC_SHARED_BYTES: u64 = 48 << 10;

pub(super) fn size_warning(reach: &Reach<'_>, tree: &Tree<'_>, target: Target) -> Option<String> {
    let arrays = tree.outside.variables_in(StateSpace::Shared);
    let used = arrays.filter(|it| reach.addressed.contains(it.name()));
    let bytes: u64 = used
        .filter_map(|it| it.length())
        .fold(0, u64::saturating_add);
    if bytes <= MOST_STATIC_SHARED_BYTES || target.flavor != Flavor::Plain {
        return None;
    }
    Some(format!(
        "the shared arrays of the kernel `{}` take {bytes} bytes, and {target} allows {MOST_STATIC_SHARED_BYTES} for arrays \
         with a length. Declare the largest without one, and state its size with `attributes!(dynamic_shared = …)`",
        reach.kernel.name(),
    ))
}

/// `shared!` makes the symbol `shared_NAME_UNIQUE`.
fn array_name(symbol: &str) -> &str {
    symbol
        .strip_prefix("shared_")
        .and_then(|rest| rest.rsplit_once('_'))
        .map_or(symbol, |(name, _)| name)
}
