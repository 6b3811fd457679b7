//! Every memory that a warp can reach, and the checks of its accesses.

mod access;
pub(crate) mod budget;
mod explain;
pub(crate) mod global;
pub(crate) mod layout;
pub(crate) mod local;
pub(crate) mod marks;
mod mbarriers;
pub(crate) mod overlay;
mod region;
pub(crate) mod space;
mod view;

pub(crate) use explain::quoted;
pub(crate) use view::{Access, Memory};
