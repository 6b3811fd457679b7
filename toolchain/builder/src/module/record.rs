//! The part of the record of kernels that the PTX shows. `types` adds the rest.

use std::collections::HashMap;

use ptxgen_interface::{Constant, DynamicShared, Interface, Kernel};
use ptxgen_syntax::{Linkage, StateSpace};

use super::attributes;
use super::calls::Reach;
use super::stack::Stack;
use super::tree::{Function, Tree, bytes_of};

/// The bytes of each kernel's parameters and of each constant, by name. No size is zero.
pub(crate) type Sizes = HashMap<String, Vec<u64>>;

pub(super) fn without_types(
    tree: &Tree<'_>,
    reaches: &[Reach<'_>],
    stacks: &[Stack],
) -> (Interface, Sizes) {
    let (mut record, mut sizes) = (Interface::default(), Sizes::new());
    for (reach, stack) in reaches.iter().zip(stacks) {
        let kernel = reach.kernel;
        let most_threads = dimensions(kernel, ".maxntid").map(|sides| {
            let sides = sides.into_iter().map(u64::from);
            sides.fold(1, u64::saturating_mul)
        });
        record.kernels.push(Kernel {
            name: kernel.name().to_owned(),
            parameters: None,
            block: dimensions(kernel, ".reqntid"),
            most_threads,
            cluster: dimensions(kernel, ".reqnctapercluster"),
            dynamic_shared: dynamic_shared(reach, tree),
            stack_bytes: stack.limit(),
        });
        let parameters = kernel.head.parameters.iter();
        let bytes = parameters.map(|it| bytes_of(&it.specifiers, &it.dimensions));
        sizes.insert(kernel.name().to_owned(), bytes.collect());
    }
    for variable in tree.outside.variables_in(StateSpace::Const) {
        if variable.linkage == Linkage::Visible {
            let name = variable.name().to_owned();
            sizes.insert(name.clone(), vec![variable.bytes()]);
            record.constants.push(Constant {
                name,
                type_id: None,
            });
        }
    }
    for list in sizes.values_mut() {
        list.retain(|&bytes| bytes > 0);
    }
    (record, sizes)
}

/// The three numbers of a directive such as `.reqntid 32, 4`.
fn dimensions(kernel: &Function<'_>, directive: &str) -> Option<[u32; 3]> {
    let mut tuning = kernel.head.tuning.iter();
    let numbers = &tuning.find(|it| it.keyword.text == directive)?.numbers;
    Some([0, 1, 2].map(|axis| {
        let side = numbers.get(axis).copied().unwrap_or(1);
        side.try_into().unwrap_or(u32::MAX)
    }))
}

fn dynamic_shared(reach: &Reach<'_>, tree: &Tree<'_>) -> DynamicShared {
    if let Some(bytes) = attributes::stated_bytes(reach.kernel, attributes::DYNAMIC_SHARED) {
        return DynamicShared::Bytes(bytes);
    }
    let bodies = reach.functions.values().map(|function| &function.body);
    let mut arrays = bodies
        .chain([&tree.outside])
        .flat_map(|contents| contents.variables_in(StateSpace::Shared));
    let has_array =
        arrays.any(|it| it.linkage == Linkage::Extern && reach.addressed.contains(it.name()));
    let steps = reach.functions.values().flat_map(|it| &it.body.steps);
    let mut terms = steps.flat_map(|step| step.terms());
    if has_array || terms.any(|term| term.text == "%dynamic_smem_size") {
        DynamicShared::ChosenAtLaunch
    } else {
        DynamicShared::Unused
    }
}
