//! Carries each access forward until its fence or its wait, and reports the accesses that meet it on the way.

use ptxgen_isa_model::ordering::Queue;
use rustc_hash::{FxHashMap, FxHashSet};

use super::findings::Findings;
use super::overlap::Overlaps;
use super::pending::{Fact, Flight, Lack, Pending};
use super::roles::Roles;
use crate::budget::Budget;
use crate::trace::{Channel, Event, Memory, Start, Trace, What};
use crate::values::{Fixed, WARP_SIZE};

pub(super) fn check(trace: &Trace<'_>, budget: &Budget, findings: &mut Findings) {
    let mut flow = Flow {
        trace,
        budget,
        findings,
        overlaps: Overlaps::new(trace, budget),
        roles: Roles::new(trace, budget),
        uses_async_proxy: trace.has(|it| matches!(it, What::Start(it) if it.is_of_async_proxy)),
        loads_matrices: trace.has(|it| matches!(it, What::Access(it) if it.is_matrix_load)),
        serials: 0,
        exports: FxHashMap::default(),
        is_importing: false,
        early_bases: FxHashSet::default(),
    };
    flow.run();
    // The second run knows what each role leaves pending when it lets another go on.
    if flow.has_imports() {
        flow.is_importing = true;
        flow.run();
    }
}

pub(super) struct Flow<'t> {
    pub trace: &'t Trace<'t>,
    pub budget: &'t Budget,
    pub findings: &'t mut Findings,
    pub overlaps: Overlaps<'t>,
    pub roles: Roles<'t>,
    pub uses_async_proxy: bool,
    pub loads_matrices: bool,
    serials: usize,
    /// The facts that are pending at the releases of each phase of a channel.
    pub exports: FxHashMap<(Channel, i64), Vec<Fact>>,
    pub is_importing: bool,
    /// The pointers whose early loads have been reported.
    pub early_bases: FxHashSet<Option<Fixed>>,
}

impl Flow<'_> {
    fn run(&mut self) {
        let nodes = &self.trace.nodes;
        let mut successors = vec![0_usize; nodes.len()];
        for &predecessor in nodes.iter().flat_map(|it| &it.predecessors) {
            successors[predecessor] += 1;
        }
        let mut states: Vec<Pending> = Vec::new();
        self.serials = 0;
        for node in nodes {
            let mut state: Option<Pending> = None;
            for &predecessor in &node.predecessors {
                successors[predecessor] -= 1;
                let (earlier, is_last) = (&mut states[predecessor], successors[predecessor] == 0);
                self.budget.spend(2 * earlier.size());
                match &mut state {
                    Some(state) => state.join(earlier),
                    None if is_last => state = Some(std::mem::take(earlier)),
                    None => state = Some(earlier.clone()),
                }
                if is_last {
                    *earlier = Pending::default();
                }
            }
            let mut state = state.unwrap_or_default();
            for event in node.events.clone() {
                self.budget.spend(state.size());
                if self.budget.is_spent() {
                    return;
                }
                self.apply(event, &mut state);
            }
            let is_needed = successors[states.len()] > 0;
            states.push(if is_needed { state } else { Pending::default() });
        }
    }

    fn apply(&mut self, index: usize, state: &mut Pending) {
        let event = &self.trace.events[index];
        match &event.what {
            What::Access(_) | What::Start(_) => self.access(index, state),
            &What::Commit(queue, signal) => self.commit(event, queue, signal, state),
            What::Wait(Queue::EarlierGrids, _) => self.wait_for_grids(index, state),
            &What::Wait(queue, groups) => self.wait(index, queue, groups, state),
            &What::Use { start, is_spill } => self.use_result(start, is_spill, event, state),
            What::ProxyFence => state.fence(&event.threads),
            What::Release(_) if self.is_importing => {}
            What::Release(_) => self.release(index, state),
            &What::Acquire(channel, awaited) => self.acquire(index, channel, awaited.group, state),
            What::Gap => state.settle(|fact| {
                if let Lack::Wait(flight) = &mut fact.lack {
                    flight.later_groups = flight.later_groups.map(|_| u32::MAX);
                }
                false
            }),
            What::UnknownCall => {
                state.settle(|_| true);
                state.follows_grids = true;
            }
            // A flag may pass on the wait of other threads.
            What::Poll => state.settle(|fact| self.may_be_passed_on(fact, event)),
            What::Expect(_) | What::Exit => {}
        }
    }

    pub fn next_serial(&mut self) -> usize {
        self.serials += 1;
        self.serials
    }

    fn access(&mut self, index: usize, state: &mut Pending) {
        let event = &self.trace.events[index];
        let is_of_async_proxy = event.start().is_some_and(|it| it.is_of_async_proxy);
        let mut lacks = Vec::new();
        for access in event.accesses() {
            if access.memory == Memory::Global {
                if !access.writes && !state.follows_grids && self.roles.has_grid_wait() {
                    lacks.push(Lack::GridWait);
                }
                continue;
            }
            self.check_waits(event, access, state);
            if access.memory == Memory::Shared && is_of_async_proxy {
                self.check_fences(event, access, state);
            } else if access.memory == Memory::Shared && self.uses_async_proxy {
                lacks.push(Lack::Fence {
                    threads: event.threads.clone(),
                    is_synchronised: false,
                });
            }
        }
        if let Some(&Start { queue, signal, .. }) = event.start() {
            lacks.push(Lack::Wait(Flight {
                queue,
                later_groups: None,
                signal,
                is_awaited_elsewhere: signal
                    .is_some_and(|it| self.roles.is_awaited_elsewhere(it, event)),
            }));
        }
        if event.is_doubtful {
            return;
        }
        for lack in lacks {
            state.add(Fact {
                serial: self.next_serial(),
                event: index,
                informed: event.threads.clone(),
                group: WARP_SIZE,
                import: None,
                lack,
            });
        }
    }

    /// Whether some launch surely has `later` after the fact's event.
    pub fn surely_follows(&self, fact: &Fact, later: &Event) -> bool {
        let mut events = std::iter::once(fact.event).chain(fact.import);
        let conditions = &self.trace.conditions;
        fact.informed.meets(&later.threads)
            && events.all(|it| {
                conditions.are_compatible(self.trace.events[it].condition, later.condition)
            })
    }
}
