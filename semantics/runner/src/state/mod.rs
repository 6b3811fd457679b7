//! What warps, blocks and clusters keep beside their registers and memory.

pub(crate) mod block;
pub(crate) mod cluster;
pub(crate) mod mbarrier;
pub(crate) mod order;
pub(crate) mod reduction;
pub(crate) mod rework;
pub(crate) mod transfer;
pub(crate) mod warp;
