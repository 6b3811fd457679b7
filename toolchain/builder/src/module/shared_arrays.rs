//! Gives each array of `ptx::shared_array!` a name in the module.
//!
//! The macro declares its array in a closure that is never inlined, so that each generic instance
//! has exactly one. A call costs time, and makes ptxas wait for every `wgmma`, so each call becomes
//! a `mov` of the array's address.

use std::collections::HashMap;

use itertools::Itertools;
use ptxgen_syntax::{Span, StateSpace};

use super::edits::Edits;
use super::step::Step;
use super::tree::{Function, Tree};

/// The macro writes `{ .shared .align 4 .b8 array[64]; mov.u32 %r1, array; }`.
const NAME_IN_CLOSURE: &str = "array";

pub(super) fn hoist(tree: &Tree<'_>, edits: &mut Edits) {
    // Each closure has the name of its array here.
    let (mut arrays, mut count) = (HashMap::new(), 0);
    for function in tree.definitions() {
        for variable in function.body.variables_in(StateSpace::Shared) {
            if variable.name() == NAME_IN_CLOSURE
                && let Some(length) = variable.length()
                && let Some((block, [step])) = function.body.block_around(variable.span)
                && let ("mov.u32", &[result, source]) = (step.spelling(), &step.terms()[..])
                && source.text == NAME_IN_CLOSURE
            {
                let array = format!("shared_array_{count}");
                count += 1;
                let specifiers = &tree.text[variable.specifiers.span.range()];
                let declaration = format!("{specifiers} {array}[{length}];\n");
                edits.insert(tree.start_of_functions(), declaration);
                edits.replace(block, format!("mov.u32 {result}, {array};"));
                arrays.entry(function.name()).or_insert(array);
            }
        }
    }
    for function in tree.definitions() {
        for step in function.compiled_steps() {
            if let Some(array) = step.callee().and_then(|callee| arrays.get(callee)) {
                replace_call(function, step, array, edits);
            }
        }
    }
}

/// LLVM writes a call as a block, in which a load takes the result, and a comment follows the block.
fn replace_call(function: &Function<'_>, call: &Step<'_>, array: &str, edits: &mut Edits) {
    let Some((block, steps)) = function.body.block_around(call.span) else {
        return;
    };
    // A call that has no block to itself stays, and gives the same address.
    if function.body.blocks.last() == Some(&block) {
        return;
    }
    let loads = steps.iter().filter(|it| it.span.start >= call.span.end);
    let mut moves = loads
        .flat_map(Step::results)
        .map(|it| format!("mov.u32 {it}, {array};"));
    let comment_length = call.module[block.end..].find('\n').unwrap_or(0);
    edits.replace(
        Span::new(block.start, block.end + comment_length),
        moves.join("\n\t"),
    );
}
