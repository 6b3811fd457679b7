//! The hazards that follow values through registers: `uninitialized`, and the registers of a product in flight.
//!
//! Every bit of a register, and of shared memory, local memory and the heap, is defined or not. Undefined bits may be
//! loaded, copied and computed with. They are reported when they reach a result, an address or a branch.

mod branches;
mod calls;
mod copies;
mod follow;
mod operands;
mod origin;
mod origins;
mod padding;
mod products;
mod report;
mod shadow;
mod shortcuts;
mod shuffle;
mod stores;
mod sums;
mod trial;

pub(crate) use branches::check_guard;
pub(crate) use calls::{check_arguments, enter, pass, undefined_in};
pub(crate) use copies::{follow_copy, follow_words};
pub(crate) use follow::{check_control, run};
pub(crate) use operands::{begin, define_results};

use rustc_hash::FxHashSet;

#[derive(Debug, Default)]
pub(crate) struct WarpValues {
    shadow: shadow::Shadow,
    products: products::Products,
    doubts: Vec<branches::Doubt>,
}

#[derive(Debug, Default)]
pub(crate) struct ClusterValues {
    stored: origin::StoredOrigins,
    /// The latest serial number of an undefined value that has been computed.
    computed: u32,
    has_errors: bool,
    /// Only the first use of each cause is reported, since one mistake often reaches hundreds of statements.
    reported: FxHashSet<(report::Cause, super::Gravity)>,
}
