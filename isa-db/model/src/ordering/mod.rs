//! How a form accesses memory, what it leaves in flight, and what it orders.

mod audit;
mod queues;
mod rules;

use serde::{Deserialize, Serialize};

pub use queues::{Completion, Statements};
pub use rules::{ORDERING, OrderingRules};

/// What `data/curated/ordering.toml` says of one spelling. Most forms have the default, which says nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Ordering {
    pub proxy: Option<Proxy>,
    pub accesses: Vec<Access>,
    /// The address that is a tensor map, which is read through the tensormap proxy. An access that has
    /// the same address goes to the tensor.
    pub tensor_map: Option<usize>,
    /// The mbarrier that is told of the form's completion, counted among the operands in brackets.
    pub signals: Option<usize>,
    /// An access with no scope is weak.
    pub scope: Option<Scope>,
    pub acquires: bool,
    pub releases: bool,
    /// All such fences of a scope take effect in one order.
    pub sequential: bool,
    pub only: Option<Restriction>,
    pub role: Option<Role>,
    /// The proxy that a proxy fence orders with the generic one.
    pub bridges: Option<Proxy>,
    /// A proxy fence with no direction works both ways.
    pub direction: Option<ProxyDirection>,
    pub starts: Option<Queue>,
    pub commits: Option<Queue>,
    pub completes: Option<Queue>,
    /// The form leaves work in flight that no statement waits for.
    pub unawaited: bool,
}

impl Ordering {
    /// The proxy of one of the accesses. Tensor memory has none, and an endpoint has its own.
    pub fn proxy_of(&self, access: &Access) -> Option<Proxy> {
        match access.space.as_str() {
            "tmem" => None,
            "endpoint" => Some(Proxy::Fabric),
            _ => self.proxy,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Access {
    pub operand: Locator,
    pub does: Action,
    /// A state space as the rules' expressions give it, such as `generic`, `shared::cta` or `tmem`; or else
    /// `texture`, `surface`, or the fabric's `endpoint`.
    pub space: String,
}

/// Which operand says where an access goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Locator {
    /// The operand with this number among those in brackets. A form that has fewer lacks the access.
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
    Texture,
    Surface,
}

/// The proxies of the accesses that a one-way proxy fence orders.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct ProxyDirection {
    pub earlier: Proxy,
    pub later: Proxy,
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

/// What a fence, a commit or a wait is restricted to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Restriction {
    Shared,
    Global,
    MbarrierInit,
    /// The wait ends once the sources have been read, or the fence orders only earlier reads.
    Reads,
    /// The fence orders only earlier reads of shared memory.
    SharedReads,
    /// The wait orders the work only before later accesses of the async proxy.
    AsyncProxy,
    /// The commit is only of the fabric operations that fetch.
    Fetches,
    /// The commit signals once the products have read A from shared memory.
    ReadsOfA,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Fence,
    ProxyFence,
    /// Orders a thread's use of registers with the products that follow.
    RegisterFence,
    /// A barrier of a block or a cluster.
    Barrier,
    WarpBarrier,
    /// Starts an mbarrier.
    Init,
    /// Arrives on an mbarrier. A form that also commits arrives when the committed work is complete.
    Arrival,
    /// Tests an mbarrier's phase.
    Wait,
    /// Changes an mbarrier's count of transactions, and does not arrive.
    Transactions,
    /// Ends an mbarrier.
    Invalidation,
    /// Orders a thread's `tcgen05` work with its synchronisation with other threads.
    TensorFence,
    /// Lets dependent grids start.
    Launch,
    /// Affects only the caches.
    Hint,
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
    /// The operations on a fabric endpoint.
    Fabric,
}
