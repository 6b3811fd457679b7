//! What the curated ordering rules say of a step.

use ptxgen_isa_model::ordering::{Ordering, Proxy, Queue, Restriction, Role, Scope};
use ptxgen_syntax::SpellingRef;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Effect {
    pub proxy: Proxy,
    pub scope: Option<Scope>,
    pub acquires: bool,
    pub releases: bool,
    pub is_sequential: bool,
    pub role: Option<Role>,
    pub only: Option<Restriction>,
    /// The proxy that a proxy fence orders with the generic one.
    pub bridges: Option<Proxy>,
    pub starts: Option<Queue>,
    pub commits: Option<Queue>,
    pub completes: Option<Queue>,
    /// Whether the step's read can be the start of an acquire pattern, which that of `red` cannot.
    pub observes: bool,
    /// Compilers also write `atom` where nothing uses its result. This is known only in a function that has one.
    pub has_used_result: bool,
    /// Whether all threads must be at this very statement.
    pub is_aligned: bool,
}

impl Default for Effect {
    fn default() -> Self {
        Self::new(SpellingRef::new(""), &Ordering::default())
    }
}

impl Effect {
    pub fn new(spelling: SpellingRef<'_>, ordering: &Ordering) -> Self {
        Self {
            proxy: ordering.proxy.unwrap_or(Proxy::Generic),
            scope: ordering.scope,
            acquires: ordering.acquires,
            releases: ordering.releases,
            is_sequential: ordering.sequential,
            role: ordering.role,
            only: ordering.only,
            bridges: ordering.bridges,
            starts: ordering.starts,
            commits: ordering.commits,
            completes: ordering.completes,
            observes: spelling.opcode() != "red",
            has_used_result: true,
            is_aligned: spelling.opcode() == "bar" || spelling.has(".aligned"),
        }
    }
}
