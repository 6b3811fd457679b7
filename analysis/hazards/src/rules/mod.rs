//! Finds the hazards among the events of a trace.

mod alignment;
mod channels;
mod cluster;
mod fences;
mod findings;
mod flow;
mod grids;
mod mbarriers;
mod overlap;
mod pending;
mod roles;
mod waits;
mod words;

pub(crate) use findings::Finding;

use crate::budget::Budget;
use crate::trace::{Trace, What};
use findings::Findings;

pub(crate) fn findings(trace: &Trace<'_>, budget: &Budget) -> Vec<Finding> {
    let mut findings = Findings::default();
    alignment::check(trace, &mut findings);
    flow::check(trace, budget, &mut findings);
    // A function that is not followed may hold the missing statement.
    if trace.program.is_kernel && !trace.has(|it| matches!(it, What::UnknownCall)) {
        cluster::check(trace, budget, &mut findings);
        mbarriers::check(trace, budget, &mut findings);
    }
    findings.into_list()
}
