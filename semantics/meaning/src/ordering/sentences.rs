//! The rules of ordering in words. The statements that the sentences name come from the table.

use itertools::Itertools;
use ptxgen_isa_model::ordering::{
    Action, ORDERING, Ordering, Proxy, Queue, Restriction, Role, Scope,
};

use super::StatedAccess;

/// The sentences go from a form's accesses, through what it leaves in flight, to what it orders.
pub(super) fn of(ordering: &Ordering, accesses: &[StatedAccess]) -> Vec<String> {
    let mut sentences = Vec::new();
    for proxy in accesses.iter().map(|it| it.proxy).unique() {
        let through_it = accesses.iter().filter(|it| it.proxy == proxy);
        sentences.push(of_accesses(&through_it.collect_vec(), proxy));
    }
    if ordering.tensor_map.is_some() {
        sentences.push(format!(
            "It reads its tensor map through the tensormap proxy, so a map that was written to global memory needs `{}`.",
            ORDERING.fence_for(Proxy::Tensormap).unwrap_or_default()
        ));
    }
    if let Some(queue) = ordering.starts {
        sentences.extend(of_starting(queue));
    }
    if ordering.unawaited {
        sentences.push("It stays in flight, and no statement waits for it.".to_owned());
    }
    sentences.extend(of_commit_or_wait(ordering));
    match ordering.role {
        Some(role) => sentences.extend(of_role(role, ordering)),
        None => sentences.extend(of_strength(ordering)),
    }
    sentences.extend(
        ordering
            .only
            .map(|it| of_restriction(it, ordering).to_owned()),
    );
    sentences
}

/// The accesses through one proxy, and the fence that they need.
fn of_accesses(accesses: &[&StatedAccess], proxy: Option<Proxy>) -> String {
    let clause = |access: &&StatedAccess| {
        let verb = match access.does {
            Action::Read => "reads",
            Action::Write => "writes",
            Action::Update => "updates",
        };
        format!("{verb} {}", space_name(&access.space))
    };
    let does = accesses.iter().map(clause).join(" and ");
    let Some(proxy) = proxy else {
        return format!("It {does}.");
    };
    let start = format!("It {does} through the {} proxy", proxy_name(proxy));
    if proxy == Proxy::Generic {
        return format!("{start}.");
    }
    let only_reads = accesses.iter().all(|it| it.does == Action::Read);
    let earlier = if only_reads { "write" } else { "read or write" };
    match ORDERING.fence_for(proxy) {
        Some(fence) => format!("{start}, so it needs `{fence}` after an ordinary {earlier} there."),
        None => format!("{start}, which no fence orders with this launch's ordinary accesses."),
    }
}

/// What commits and completes the work that a form leaves in a queue.
fn of_starting(queue: Queue) -> Vec<String> {
    let statements = ORDERING.statements(queue);
    let wait = &statements.wait;
    let mut sentences = Vec::new();
    if let Some(fence) = &statements.fence {
        let earlier = match queue {
            Queue::Products => "earlier uses of its registers",
            _ => "the `tcgen05` work of a thread that this one has synchronised with",
        };
        sentences.push(format!("`{fence}` orders it after {earlier}."));
    }
    let until = match &statements.commit {
        Some(commit) => format!("`{commit}` commits it and `{wait}`"),
        None => format!("`{wait}`"),
    };
    let ends = if *wait == ORDERING.statements(Queue::Mbarrier).wait {
        "sees its mbarrier's phase complete"
    } else {
        "completes it"
    };
    sentences.push(format!("It stays in flight until {until} {ends}."));
    if queue == Queue::Copies {
        let others = "`cp.async.wait_all` does both, and `cp.async.mbarrier.arrive` has an mbarrier track it instead.";
        sentences.push(others.to_owned());
    }
    sentences
}

/// What a commit commits, or a wait completes.
fn of_commit_or_wait(ordering: &Ordering) -> Option<String> {
    let queue = ordering.commits.or(ordering.completes)?;
    let (work, statements) = (work_name(queue), ORDERING.statements(queue));
    let wait = &statements.wait;
    let sentence = match (
        ordering.commits.is_some(),
        ordering.completes.is_some(),
        queue,
    ) {
        (true, true, _) => format!("It commits and completes all of the thread's earlier {work}."),
        (true, false, _) if ordering.signals.is_some() => format!(
            "It arrives on its mbarrier once the thread's earlier {work} are complete, which `{}` then sees.",
            ORDERING.statements(Queue::Mbarrier).wait
        ),
        (true, false, Queue::Fabric) => {
            format!("It commits the thread's earlier {work}, which `{wait}` then sees complete.")
        }
        (true, false, _) => {
            format!("It commits the thread's earlier {work} as a group, which `{wait}` completes.")
        }
        (false, _, Queue::Mbarrier) => format!("A true result completes the {work}."),
        (false, _, Queue::EarlierGrids) => {
            format!(
                "It completes the {work}, and orders their accesses before the thread's later ones."
            )
        }
        (false, _, Queue::Fabric) => format!("It waits for the thread's older groups of {work}."),
        (false, _, _) => match &statements.commit {
            Some(commit) => format!(
                "It completes the {work} that `{commit}` has committed, except the newest `N` groups, and no uncommitted ones."
            ),
            None => format!("It completes all of the thread's earlier {work}."),
        },
    };
    Some(sentence)
}

/// Whether an access is weak or strong. The memory model says neither of textures, surfaces and tensor memory.
fn of_strength(ordering: &Ordering) -> Option<String> {
    if !matches!(ordering.proxy, Some(Proxy::Generic | Proxy::Async)) {
        return None;
    }
    let Some(scope) = ordering.scope else {
        return Some("It is weak, and orders no other access.".to_owned());
    };
    let (threads, sides) = (threads(scope), sides(ordering));
    Some(format!("It is strong for {threads}, and {sides}."))
}

fn of_role(role: Role, ordering: &Ordering) -> Vec<String> {
    let (threads, sides) = (ordering.scope.map_or("", threads), sides(ordering));
    let first = match role {
        Role::Fence => format!("It is a fence for {threads}, and {sides}."),
        Role::ProxyFence => return of_proxy_fence(ordering),
        Role::RegisterFence => {
            "It orders earlier uses of registers before later products, and does not order shared memory.".to_owned()
        }
        Role::Barrier => format!("It is a barrier for {threads}, and {sides}."),
        Role::WarpBarrier => format!("It is a barrier for the threads of its mask, and {sides}."),
        Role::Init => {
            "It writes the mbarrier through the generic proxy. Other threads may use the mbarrier after a barrier.".to_owned()
        }
        Role::Invalidation => {
            "It writes the mbarrier through the generic proxy, and does not wait for its other users.".to_owned()
        }
        // The sentence on the commit has told of this arrival.
        Role::Arrival if ordering.commits.is_some() => return Vec::new(),
        Role::Arrival | Role::Wait | Role::Transactions => {
            format!("It uses the mbarrier through the generic proxy, for {threads}, and {sides}.")
        }
        Role::TensorFence if ordering.releases => {
            "It orders the thread's earlier `tcgen05` work before its next synchronisation.".to_owned()
        }
        Role::TensorFence => {
            "It orders the thread's later `tcgen05` work after its last synchronisation.".to_owned()
        }
        Role::Launch => format!(
            "It orders no access: a dependent grid needs `{}` to see this one's writes.",
            ORDERING.statements(Queue::EarlierGrids).wait
        ),
        Role::Hint => "It is a hint to a cache, and orders no access.".to_owned(),
    };
    let mut sentences = vec![first];
    if ordering.sequential {
        sentences.push("All such fences of that scope take effect in one order.".to_owned());
    }
    if matches!(role, Role::Fence | Role::Barrier | Role::WarpBarrier) {
        sentences.push("It completes no work in flight, and is no proxy fence.".to_owned());
    }
    sentences
}

fn of_proxy_fence(ordering: &Ordering) -> Vec<String> {
    let orders = match (ordering.direction, ordering.bridges) {
        (Some(direction), _) => format!(
            "It orders earlier accesses through the {} proxy before later ones through the {} proxy.",
            proxy_name(direction.earlier),
            proxy_name(direction.later)
        ),
        (None, Some(Proxy::Alias) | None) => {
            "It orders accesses to one location through different addresses.".to_owned()
        }
        (None, Some(proxy)) => format!(
            "It orders accesses through the generic proxy and the {} proxy, in both directions.",
            proxy_name(proxy)
        ),
    };
    let reach = match ordering.scope.map(threads) {
        Some(threads) if ordering.releases => {
            format!(
                "It is the releasing side, for {threads}, and needs an acquiring fence after it."
            )
        }
        Some(threads) => format!("It is the acquiring side, for {threads}."),
        None => "It does not synchronise threads, and completes no work in flight.".to_owned(),
    };
    vec![orders, reach]
}

fn of_restriction(restriction: Restriction, ordering: &Ordering) -> &'static str {
    match restriction {
        Restriction::Shared => "It covers only shared memory.",
        Restriction::Global => "It covers only global memory.",
        Restriction::MbarrierInit => "It covers only the thread's earlier `mbarrier.init`.",
        Restriction::Reads if ordering.completes.is_some() => {
            "It covers only their reads: the sources may be reused, but the writes may still be in flight."
        }
        Restriction::Reads => "It covers only earlier reads.",
        Restriction::SharedReads => "It covers only earlier reads of shared memory.",
        Restriction::AsyncProxy => {
            "It completes them only for later accesses through the async proxy."
        }
        Restriction::Fetches => "It covers only the operations that fetch.",
        Restriction::ReadsOfA => "It covers only the products' reads of A from shared memory.",
    }
}

fn sides(ordering: &Ordering) -> &'static str {
    match (ordering.releases, ordering.acquires) {
        (true, true) => {
            "orders the thread's earlier accesses before it and its later ones after it"
        }
        (true, false) => "orders the thread's earlier accesses before it",
        (false, true) => "orders the thread's later accesses after it",
        (false, false) => "orders no other access",
    }
}

fn threads(scope: Scope) -> &'static str {
    match scope {
        Scope::Cta => "the threads of the block",
        Scope::Cluster => "the threads of the cluster",
        Scope::Gpu => "the threads of the GPU",
        Scope::Sys => "the threads of the whole system",
    }
}

fn space_name(space: &str) -> &'static str {
    match space {
        "global" => "global memory",
        "shared::cta" => "shared memory",
        "shared::cluster" => "the cluster's shared memory",
        "tmem" => "tensor memory",
        "texture" => "a texture",
        "surface" => "a surface",
        "endpoint" => "an endpoint",
        _ => "memory",
    }
}

fn proxy_name(proxy: Proxy) -> &'static str {
    match proxy {
        Proxy::Generic => "generic",
        Proxy::Async => "async",
        Proxy::Readonly => "read-only",
        Proxy::Tensormap => "tensormap",
        Proxy::Alias => "alias",
        Proxy::Fabric => "fabric",
        Proxy::Texture => "texture",
        Proxy::Surface => "surface",
    }
}

fn work_name(queue: Queue) -> &'static str {
    match queue {
        Queue::Copies => "`cp.async` copies",
        Queue::BulkCopies => "bulk operations with `.bulk_group`",
        Queue::Mbarrier => "work in flight that the phase tracked",
        Queue::Products => "`wgmma.mma_async` products",
        Queue::TensorLoads => "`tcgen05.ld` loads",
        Queue::TensorStores => "`tcgen05.st` stores",
        Queue::TensorOperations => "`tcgen05` products, copies and shifts",
        Queue::EarlierGrids => "grids that this one depends on",
        Queue::Fabric => "fabric operations",
    }
}
