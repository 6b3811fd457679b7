//! The registers of `wgmma.mma_async`, which no other statement may use from its fence until its wait.
//!
//! Compilers emit `mov`s between such registers, which ptxas removes by giving both the same register. So a `mov` is no
//! use of its source: its result takes over the source's state.

use super::report::{self, Cause, register_name};
use crate::context::Context;
use crate::hazards::{Finding, Gravity, HazardKind};
use crate::memory::space::Location;
use crate::program::dataflow::{Derivation, Flow, Pipeline, Rule};
use crate::stop::Outcome;

#[derive(Debug, Default)]
pub(super) struct Products {
    /// There is one for each row of all frames.
    rows: Vec<RowState>,
    commits: u64,
    /// So many of the groups have been waited for.
    completed: u64,
    fences: u64,
    /// Whether the warp has run a fence since its last commit or wait.
    is_fenced: bool,
    /// The step of the first product since the last commit.
    first_of_group: Option<u32>,
}

#[derive(Debug, Clone, Copy, Default)]
struct RowState {
    loan: Option<Loan>,
    touch: Option<Touch>,
}

/// The latest product that has a register.
#[derive(Debug, Clone, Copy)]
struct Loan {
    /// How many groups had been committed before the product.
    group: u64,
    step: u32,
    /// The register's row in the product's frame.
    row: u32,
    is_accumulator: bool,
    /// Whether a `mov` has read or written the row, so that the product may have another register in its place.
    is_moved: bool,
}

/// The latest access to a register by a statement that is no product.
#[derive(Debug, Clone, Copy)]
struct Touch {
    /// How many fences had come before the access.
    fences: u64,
    step: u32,
    lane: u8,
    kind: TouchKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TouchKind {
    /// A `mov` of a constant or a load from local memory, which compilers put wherever they like.
    Placed,
    Read,
    Write,
}

impl Products {
    /// Forgets the registers of the frames that have ended.
    pub fn forget_from(&mut self, first_row: usize) {
        self.rows.truncate(first_row);
    }
}

fn state<'c>(context: &'c mut Context<'_>, row: u32) -> &'c mut RowState {
    let values = &mut context.warp.values;
    &mut values.products.rows[values.shadow.place(row)]
}

fn in_flight(context: &mut Context<'_>, row: u32) -> Option<Loan> {
    let completed = context.warp.values.products.completed;
    state(context, row)
        .loan
        .filter(|loan| loan.group >= completed)
}

/// Takes account of a step that has run.
pub(super) fn follow(context: &mut Context<'_>, flow: &Flow) -> Outcome {
    let values = &mut context.warp.values;
    let (rows, products) = (
        values.shadow.place(0) + context.registers.rows.len(),
        &mut values.products,
    );
    if products.rows.len() < rows {
        let growth = rows.saturating_sub(products.rows.capacity()) * size_of::<RowState>();
        context.cluster.budget.take_aside_for(growth as u64)?;
        products.rows.resize(rows, RowState::default());
    }
    match (&flow.pipeline, &flow.rule) {
        (Some(Pipeline::Fence), _) => {
            products.fences += 1;
            products.is_fenced = true;
        }
        (Some(Pipeline::Commit), _) => {
            products.commits += 1;
            products.first_of_group = None;
            products.is_fenced = false;
        }
        (Some(Pipeline::Wait(pending)), _) => {
            let covered = products.commits.saturating_sub(*pending);
            products.completed = products.completed.max(covered);
            products.is_fenced = false;
        }
        (Some(Pipeline::Product(factor)), _) => {
            products.first_of_group.get_or_insert(context.step as u32);
            issue(context, flow, factor);
        }
        (None, Rule::Pure(Derivation::Move)) => pass_on(context, flow),
        (None, _) => {
            let is_local = is_local(context, flow);
            if is_local {
                spill(context, flow);
            }
            for row in flow.rows_read() {
                access(context, row, TouchKind::Read);
            }
            let kind = if is_local {
                TouchKind::Placed
            } else {
                TouchKind::Write
            };
            for write in &flow.writes {
                access(context, write.row, kind);
            }
        }
    }
    Ok(())
}

fn is_local(context: &Context<'_>, flow: &Flow) -> bool {
    flow.address.is_some_and(|address| {
        let own = address.of_lane(&context.registers, context.active().first());
        let generic = address.space.to_generic(own, context.warp.rank);
        matches!(Location::of(generic), Location::Local(_))
    })
}

/// Unoptimised code stores the accumulators to local memory straight after their product, and ptxas adds a wait there.
fn spill(context: &mut Context<'_>, flow: &Flow) {
    if let Some(loan) = flow.reads.iter().find_map(|it| in_flight(context, it.row)) {
        report_early_use(context, loan, false, Gravity::Tolerated);
        for state in &mut context.warp.values.products.rows {
            state.loan = None;
        }
    }
}

/// An access by a statement that is no product.
#[inline]
fn access(context: &mut Context<'_>, row: u32, kind: TouchKind) {
    let is_write = kind != TouchKind::Read;
    if let Some(loan) = in_flight(context, row) {
        check_early_use(context, loan, is_write);
    }
    let touch = Touch {
        fences: context.warp.values.products.fences,
        step: context.step as u32,
        lane: context.active().first() as u8,
        kind,
    };
    let state = state(context, row);
    if (state.touch).is_none_or(|last| (last.fences, last.kind) <= (touch.fences, kind)) {
        state.touch = Some(touch);
    }
    if is_write {
        state.loan = None;
    }
}

/// A `mov`.
fn pass_on(context: &mut Context<'_>, flow: &Flow) {
    let mut passed = RowState::default();
    for read in &flow.reads {
        let loan = in_flight(context, read.row);
        let source = state(context, read.row);
        passed.touch = passed.touch.or(source.touch);
        if let Some(loan) = loan {
            passed.loan = Some(Loan {
                is_moved: true,
                ..loan
            });
            if loan.is_accumulator {
                source.loan = passed.loan;
            }
        }
    }
    for write in &flow.writes {
        if flow.reads.is_empty() {
            access(context, write.row, TouchKind::Placed);
        } else if flow.reads.iter().all(|read| read.row != write.row) {
            if passed.loan.is_none()
                && let Some(loan) = in_flight(context, write.row)
            {
                check_early_use(context, loan, true);
            }
            *state(context, write.row) = passed;
        }
    }
}

fn issue(context: &mut Context<'_>, flow: &Flow, factor: &[u32]) {
    if context.warp.values.products.fences == 0 {
        report_missing_fence(context, None, Gravity::Fault);
    }
    let accumulators = flow.writes.iter().map(|write| (write.row, true));
    for (row, is_accumulator) in accumulators.chain(factor.iter().map(|&row| (row, false))) {
        // Products may share their accumulators, and they may share A.
        if let Some(loan) = in_flight(context, row)
            && loan.is_accumulator != is_accumulator
        {
            check_early_use(context, loan, is_accumulator);
        }
        check_fence(context, row, is_accumulator);
        let loan = Some(Loan {
            group: context.warp.values.products.commits,
            step: context.step as u32,
            row,
            is_accumulator,
            is_moved: false,
        });
        *state(context, row) = RowState { loan, touch: None };
    }
}

/// Compilers move arithmetic and constants past the fence that their source has, and libraries leave out the fence
/// after a read. ptxas puts those right. So only a write before a group that has no fence at all is a fault.
fn check_fence(context: &mut Context<'_>, row: u32, is_accumulator: bool) {
    let Products {
        fences, is_fenced, ..
    } = context.warp.values.products;
    let Some(touch) = state(context, row).touch.filter(|it| it.fences == fences) else {
        return;
    };
    let gravity = match (touch.kind, is_fenced) {
        (TouchKind::Write, true) | (TouchKind::Placed, false) => Gravity::Tolerated,
        (TouchKind::Write, false) => Gravity::Fault,
        (TouchKind::Read, false) if is_accumulator => Gravity::Tolerated,
        (TouchKind::Read | TouchKind::Placed, _) => return,
    };
    if fences > 0 {
        report_missing_fence(context, Some((row, touch)), gravity);
    }
}

#[cold]
fn report_missing_fence(context: &mut Context<'_>, touch: Option<(u32, Touch)>, gravity: Gravity) {
    let group = context.warp.values.products.first_of_group;
    let cause = Cause::Fence(if touch.is_some() { group } else { None });
    report::add(context, cause, HazardKind::InFlight, gravity, |context| {
        let mut finding = Finding {
            message: "no `wgmma.fence` comes before the warp's first product".to_owned(),
            cure: "put `wgmma.fence.sync.aligned` before the product, after the last other access to its registers".to_owned(),
            access: context.party(0, context.step, "product"),
            other: None,
        };
        if let Some((row, touch)) = touch {
            let name = register_name(context, context.memory.frame().function, row);
            let (verb, noun) = access_words(touch.kind != TouchKind::Read);
            finding.message = format!(
                "{name} is {verb} and then given to a product, with no `wgmma.fence` between"
            );
            finding.other = Some(context.party(touch.lane.into(), touch.step as usize, noun));
        }
        finding
    });
}

fn access_words(is_write: bool) -> (&'static str, &'static str) {
    if is_write {
        ("written", "write")
    } else {
        ("read", "read")
    }
}

#[cold]
fn check_early_use(context: &mut Context<'_>, loan: Loan, is_write: bool) {
    if is_write && loan.is_moved {
        return;
    }
    // A product does not change A.
    let gravity = if is_write || loan.is_accumulator {
        Gravity::Fault
    } else {
        Gravity::Tolerated
    };
    report_early_use(context, loan, is_write, gravity);
}

#[cold]
fn report_early_use(context: &mut Context<'_>, loan: Loan, is_write: bool, gravity: Gravity) {
    let cause = Cause::Product(loan.step);
    report::add(context, cause, HazardKind::InFlight, gravity, |context| {
        let name = register_name(context, context.memory.frame().function, loan.row);
        let role = if loan.is_accumulator {
            "an accumulator"
        } else {
            "a fragment of A"
        };
        let ((verb, noun), lane) = (access_words(is_write), context.active().first());
        let commits = context.warp.values.products.commits;
        let (state, cure) = match commits.checked_sub(loan.group + 1) {
            Some(newer) => (
                "that has not been waited for",
                format!("put `wgmma.wait_group.sync.aligned {newer}` before the {noun}"),
            ),
            None => (
                "that has not been committed, so that no wait covers it",
                format!(
                    "put `wgmma.commit_group.sync.aligned` after the product, and then `wgmma.wait_group.sync.aligned 0` before the {noun}"
                ),
            ),
        };
        Finding {
            message: format!("{name} is {verb} while it is {role} of a product {state}"),
            cure,
            access: context.party(lane, context.step, noun),
            other: Some(context.party(lane, loan.step as usize, "product")),
        }
    });
}
