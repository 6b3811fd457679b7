//! A form's rules of ordering, as `show`, the wrappers' comments and the export state them.

mod sentences;

use itertools::Itertools;
use ptxgen_isa_model::Form;
use ptxgen_isa_model::ordering::{
    Action, ORDERING, Ordering, Proxy, ProxyDirection, Queue, Restriction, Role, Scope,
};
use serde::Serialize;

/// The fields are those of `ordering` in `show`'s JSON, which `docs/export.md` documents.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct StatedOrdering {
    pub proxy: Option<Proxy>,
    pub accesses: Vec<StatedAccess>,
    /// The statements that order earlier work before the form.
    pub fences: Vec<&'static str>,
    pub in_flight: Option<Queue>,
    /// The statement that commits what the form leaves in flight.
    pub commit: Option<&'static str>,
    /// The statement that completes what the form leaves in flight.
    pub completion: Option<&'static str>,
    pub commits: Option<Queue>,
    pub completes: Option<Queue>,
    pub orders: Orders,
    pub sentences: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct StatedAccess {
    pub does: Action,
    pub space: String,
    pub proxy: Option<Proxy>,
}

/// What a form orders, and for which threads.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Orders {
    pub role: Option<Role>,
    pub scope: Option<Scope>,
    pub acquires: bool,
    pub releases: bool,
    pub sequential: bool,
    pub only: Option<Restriction>,
    pub bridges: Option<Proxy>,
    pub direction: Option<ProxyDirection>,
}

/// The rules of a form, if it has any. They were written for the reviewed forms, so others get none.
pub fn rules_of(form: &Form) -> Option<Ordering> {
    let ordering = ORDERING.of(form.spelling.as_str());
    (form.contract.reviewed && ordering != Ordering::default()).then_some(ordering)
}

impl StatedOrdering {
    pub fn of(form: &Form) -> Option<Self> {
        rules_of(form).as_ref().map(Self::new)
    }

    pub fn new(ordering: &Ordering) -> Self {
        let statements = ordering.starts.map(|queue| ORDERING.statements(queue));
        let accesses = accesses(ordering);
        let map_proxy = ordering.tensor_map.map(|_| Proxy::Tensormap);
        let proxies = accesses.iter().filter_map(|it| it.proxy).chain(map_proxy);
        let proxy_fences = proxies.unique().filter_map(|it| ORDERING.fence_for(it));
        let queue_fence = statements.and_then(|it| it.fence.as_deref());
        Self {
            proxy: ordering.proxy,
            fences: proxy_fences.chain(queue_fence).collect(),
            in_flight: ordering.starts,
            commit: statements.and_then(|it| it.commit.as_deref()),
            completion: statements.map(|it| it.wait.as_str()),
            commits: ordering.commits,
            completes: ordering.completes,
            orders: Orders {
                role: ordering.role,
                scope: ordering.scope,
                acquires: ordering.acquires,
                releases: ordering.releases,
                sequential: ordering.sequential,
                only: ordering.only,
                bridges: ordering.bridges,
                direction: ordering.direction,
            },
            sentences: sentences::of(ordering, &accesses),
            accesses,
        }
    }
}

/// The distinct accesses, with the reads first. An update stands for a read of its space too.
fn accesses(ordering: &Ordering) -> Vec<StatedAccess> {
    let updates = |space: &str| {
        let mut all = ordering.accesses.iter();
        all.any(|it| it.does == Action::Update && it.space == space)
    };
    let kept = ordering
        .accesses
        .iter()
        .filter(|it| it.does != Action::Read || !updates(&it.space));
    let stated = kept.map(|access| StatedAccess {
        does: access.does,
        space: access.space.clone(),
        proxy: ordering.proxy_of(access),
    });
    let reads_first = |access: &StatedAccess| access.does != Action::Read;
    stated.unique().sorted_by_key(reads_first).collect()
}
