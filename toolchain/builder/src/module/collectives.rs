//! Finds collectives, above all in functions that were not inlined.

use itertools::Itertools;

use super::calls::Reach;
use super::tree::{Function, Tree};

/// LLVM's `activemask` stands beside each convergent form of the `ptx` crate, and the other words
/// find the collectives in a user's assembly.
const WORDS: [&str; 7] = [
    "activemask",
    "aligned",
    "bar",
    "barrier",
    "shfl",
    "sync",
    "vote",
];

/// Whether any instruction makes threads meet.
pub(super) fn are_in(tree: &Tree<'_>) -> bool {
    let mut words = tree
        .steps()
        .flat_map(|it| it.instruction.spelling().words());
    words.any(|word| WORDS.contains(&word))
}

/// LLVM takes a call through a pointer for ordinary code. It may copy or merge the call, which
/// changes the threads that meet at a collective inside it.
pub(super) fn pointer_faults(reaches: &[Reach<'_>]) -> Vec<String> {
    let functions = reaches.iter().flat_map(Reach::behind_pointers);
    let fault = |function: &Function<'_>| {
        Some(format!(
            "`{}` holds the collective {}, and is reached through a function pointer or a trait object. The compiler \
             may copy such a call into the arms of a branch, so that the threads no longer run it together: call the \
             function directly or through a generic parameter, and mark it #[inline(always)]",
            function.rust_name(),
            collectives_in(function)?
        ))
    };
    functions.filter_map(fault).unique().collect()
}

/// A direct call keeps its threads together, since every function starts out marked convergent.
pub(super) fn call_warning(function: &Function<'_>) -> Option<String> {
    Some(format!(
        "`{}` was not inlined, and holds the collective {}. The call costs time and registers: \
         mark it #[inline(always)]",
        function.rust_name(),
        collectives_in(function)?
    ))
}

/// The spellings that the `ptx` crate has marked in a function other than a kernel, if there are any.
fn collectives_in(function: &Function<'_>) -> Option<String> {
    if function.is_kernel() {
        return None;
    }
    let comments = function.body.comments.iter();
    let marked = comments.filter_map(|it| it.strip_prefix("/* collective ")?.strip_suffix(" */"));
    let spellings = marked.unique().join(", ");
    (!spellings.is_empty()).then_some(spellings)
}
