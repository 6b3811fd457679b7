//! Keeps `ptx::mbarrier::wait` from slowing a kernel that has `wgmma`.
//!
//! ptxas serialises every `wgmma` of a kernel that can reach a call of `vprintf`, even one that ends in a trap. So such
//! a kernel only traps when a wait times out, unless it prints anyway.

use super::calls::Reach;
use super::edits::Edits;
use super::tree::Function;
use crate::ir::rust_name;

const REPORT: &str = "::mbarrier::report_timeout";

pub(super) fn drop_messages(reach: &Reach<'_>, edits: &mut Edits) {
    let steps = || reach.functions.values().flat_map(|it| &it.body.steps);
    let prints = |function: &&Function<'_>| {
        let mut steps = function.body.steps.iter();
        steps.any(|it| it.callee() == Some("vprintf")) && !function.rust_name().ends_with(REPORT)
    };
    if !steps().any(|it| it.opcode() == "wgmma") || reach.functions.values().any(prints) {
        return;
    }
    for step in steps() {
        if step
            .callee()
            .is_some_and(|it| rust_name(it).ends_with(REPORT))
        {
            edits.replace(step.unguarded_span(), "trap;");
        }
    }
}
