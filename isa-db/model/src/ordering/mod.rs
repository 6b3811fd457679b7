//! How a form accesses memory, what it leaves in flight, and what it orders.

mod rules;

use serde::{Deserialize, Serialize};

pub use rules::{ORDERING, OrderingRules};

/// What `data/curated/ordering.toml` says of one spelling. Most forms have the default, which says nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Ordering {
    pub proxy: Option<Proxy>,
    pub accesses: Vec<Access>,
    /// The mbarrier that is told of the form's completion, counted among the operands in brackets.
    pub signals: Option<usize>,
    /// An access with no scope is weak.
    pub scope: Option<Scope>,
    pub acquires: bool,
    pub releases: bool,
    pub only: Option<Restriction>,
    pub role: Option<Role>,
    /// The proxy that a proxy fence orders with the generic one.
    pub bridges: Option<Proxy>,
    pub starts: Option<Queue>,
    pub commits: Option<Queue>,
    pub completes: Option<Queue>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Access {
    pub operand: Locator,
    pub does: Action,
    /// A state space as the rules' expressions give it, such as `generic`, `shared::cta` or `tmem`.
    pub space: String,
}

/// Which operand says where an access goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Locator {
    /// The operand with this number among those in brackets.
    Address(usize),
    /// The matrix descriptor at this place. A form that has registers or an address there lacks the access.
    Descriptor(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Read,
    Write,
    /// Reads and writes as one operation.
    Update,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Proxy {
    Generic,
    Async,
    Readonly,
    Tensormap,
    Alias,
    Fabric,
}

/// A wider scope sorts later.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    Cta,
    Cluster,
    Gpu,
    Sys,
}

/// What a fence or a wait is restricted to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Restriction {
    Shared,
    Global,
    MbarrierInit,
    /// The wait ends once the sources have been read.
    Reads,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Fence,
    ProxyFence,
    /// Orders a thread's use of registers with the products that follow.
    RegisterFence,
    /// A barrier of a block or a cluster.
    Barrier,
    WarpBarrier,
    /// The three operations on an mbarrier.
    Init,
    Arrival,
    Wait,
}

/// A kind of work that stays in flight, and that has its own way to be waited for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Queue {
    /// `cp.async`.
    Copies,
    BulkCopies,
    /// Whatever counts its bytes on an mbarrier.
    Mbarrier,
    /// `wgmma.mma_async`.
    Products,
    TensorLoads,
    TensorStores,
    /// The products, copies and shifts of `tcgen05`.
    TensorOperations,
    /// The grids that a programmatic launch lets this one overlap.
    EarlierGrids,
}
