//! Follows the steps that access memory or order accesses.

use std::ops::Range;

use ptxgen_isa_model::ordering::{self, Locator, Proxy, Queue, Restriction, Role};

use super::access::{Access, Memory};
use super::descriptor::Descriptor;
use super::event::{Awaited, Channel, Signal, Start, What};
use super::path::{Content, Path};
use super::walker::Walker;
use crate::program::{Effect, Extent, Source, Space, Step};
use crate::values::{Context, MOST_THREADS, Operator, Origin, Threads, Value, WARP_SIZE};

/// A bulk copy moves pieces of so many bytes.
const BULK_UNIT: i64 = 16;
const TENSOR_COPY_ALIGNMENT: i64 = 128;
/// With no swizzle, a tile starts with a matrix of eight rows of 16 bytes.
const FIRST_MATRIX_BYTES: i64 = 128;
/// An address of tensor memory has its column, and its lane within a warp, in these bits.
const COLUMN_AND_LANE: i64 = 0x1f_ffff;
/// A shared address with higher bits names a block of the cluster.
const OWN_ADDRESSES: Range<i64> = 0..1 << 24;

/// The values of a step's operands.
struct Operands {
    all: Vec<Option<Value>>,
    /// The places of the operands in brackets.
    addresses: Vec<usize>,
}

impl Operands {
    fn get(&self, place: usize) -> Option<Value> {
        *self.all.get(place)?
    }

    fn address(&self, number: usize) -> Option<Value> {
        self.get(*self.addresses.get(number)?)
    }

    fn after_address(&self, number: usize) -> Option<Value> {
        self.get(self.addresses.get(number)? + 1)
    }
}

impl Walker<'_, '_> {
    pub fn effect(&mut self, step: &Step, path: &mut Path) {
        let guard = step.guard.map(|guard| self.read(&guard, path));
        let Some(context) = self.assume(path, guard.unwrap_or(Value::number(1)), true) else {
            return;
        };
        // A product may add to the sums of one that is still in flight.
        if step.effect().is_none_or(|it| !it.has_late_results()) {
            let is_spill = self.may_store_locally(step, path);
            self.record_uses(step, is_spill, &context, path);
        }
        let content = match step.effect() {
            Some(effect) => self.record_effect(effect, step, &context, path),
            None => {
                self.record(What::UnknownCall, step.spelling, &context, path);
                None
            }
        };
        for &register in step.results.iter().flatten() {
            let content = content.unwrap_or_else(|| Content::Unknown(self.trace.values.new_name()));
            path.registers.set(register, content);
        }
    }

    fn may_store_locally(&mut self, step: &Step, path: &Path) -> bool {
        let (Some(effect), Some(target)) = (step.effect(), step.inputs.first()) else {
            return false;
        };
        if effect.spaces != [Space::Generic] || !target.is_in_brackets || step.data.is_empty() {
            return false;
        }
        let address = self.read(target, path);
        self.memory_at(address, Space::Generic).is_none()
    }

    /// Returns what the step's results hold, if anything is known of that.
    fn record_effect(
        &mut self,
        effect: &Effect,
        step: &Step,
        context: &Context,
        path: &mut Path,
    ) -> Option<Content> {
        let (mut all, mut addresses) = (Vec::new(), Vec::new());
        for (place, input) in step.inputs.iter().enumerate() {
            all.push((input.source != Source::Unknown).then(|| self.read(input, path)));
            addresses.extend(input.is_in_brackets.then_some(place));
        }
        let (operands, threads) = (Operands { all, addresses }, &context.threads);

        // Tensor memory is followed as if each allocation started at zero.
        if effect.is_plain_access()
            && let Some(slot) = self.number(operands.address(0), threads)
        {
            if effect.allocates_tensor_memory {
                self.allocations.insert(slot);
                return None;
            }
            if step.results.len() == 1 && self.allocations.contains(&slot) {
                let origin = Some(Origin::Tensor(slot as u32));
                return Some(Content::Value(Value::number(0).with_origin(origin)));
            }
        }
        let mut last = None;
        for what in self.events_of(effect, step, &operands, threads) {
            last = Some(self.record(what, step.spelling, context, path));
        }
        let (event, is_copy) = (last?, false);
        effect
            .has_late_results()
            .then_some(Content::Late { event, is_copy })
    }

    fn events_of(
        &mut self,
        effect: &Effect,
        step: &Step,
        operands: &Operands,
        threads: &Threads,
    ) -> Vec<What> {
        let (ordering, mut events) = (&effect.ordering, Vec::new());
        let rules = ordering.accesses.iter().zip(&effect.spaces);
        let accesses =
            rules.filter_map(|(rule, &space)| self.access(effect, rule, space, operands, threads));
        let accesses: Vec<Access> = accesses.collect();
        let signal = ordering
            .signals
            .map(|it| self.signal(operands.address(it), threads));
        if let Some(queue) = ordering.starts {
            let bytes = match effect.extent {
                Extent::Operand if !effect.is_multicast => {
                    self.number(operands.after_address(1), threads)
                }
                _ => None,
            };
            events.push(What::Start(Start {
                queue,
                is_of_async_proxy: ordering.proxy == Some(Proxy::Async),
                accesses,
                signal,
                bytes,
            }));
            return events;
        }
        let is_strong = effect.is_plain_access() && ordering.scope.is_some();
        let is_to_a_peer = accesses
            .iter()
            .any(|it| matches!(it.memory, Memory::Peer(_)));
        let steers_a_loop = !self.loops.is_empty() && step.results.iter().any(Option::is_some);
        if is_strong && steers_a_loop && !is_to_a_peer {
            events.push(What::Poll);
        }
        events.extend(accesses.into_iter().map(What::Access));
        events.extend(ordering.commits.map(|queue| What::Commit(queue, signal)));
        if let Some(queue) = ordering.completes.filter(|&it| it != Queue::Mbarrier) {
            let groups = operands.get(0).map_or(Some(0), Value::as_number);
            events.push(What::Wait(queue, groups));
        }
        if effect.expects_bytes || ordering.role == Some(Role::Transactions) {
            let bytes = self.number(operands.after_address(0), threads);
            let known = match self.signal(operands.address(0), threads) {
                Signal::Own(address) if effect.expects_bytes => address.zip(bytes),
                _ => None,
            };
            events.push(What::Expect(known));
        }
        let channel = match ordering.role {
            Some(Role::ProxyFence) => {
                if ordering.bridges == Some(Proxy::Async)
                    && ordering.only != Some(Restriction::Global)
                {
                    events.push(What::ProxyFence);
                }
                return events;
            }
            Some(Role::WarpBarrier) => Channel::Warp,
            Some(Role::Barrier) if effect.is_of_a_cluster => Channel::Cluster,
            Some(Role::Barrier) => {
                let place = usize::from(!step.results.is_empty());
                Channel::Barrier(self.number(operands.get(place), threads))
            }
            Some(Role::Arrival | Role::Wait) if ordering.commits.is_none() => {
                match self.signal(operands.address(0), threads) {
                    Signal::Own(address) => Channel::Mbarrier(address),
                    Signal::Peer => Channel::PeerMbarrier,
                }
            }
            _ => return events,
        };
        if effect.arrives {
            events.push(What::Release(channel));
        }
        if effect.waits {
            let parity = if effect.waits_by_parity {
                operands.after_address(0)
            } else {
                None
            };
            let (parity, group) = (
                self.number(parity, threads),
                self.group(channel, step, operands, threads),
            );
            events.push(What::Acquire(channel, Awaited { parity, group }));
        }
        events
    }

    fn group(
        &self,
        channel: Channel,
        step: &Step,
        operands: &Operands,
        threads: &Threads,
    ) -> usize {
        // A reduction has its result before the barrier's number, and its predicate after the count.
        let extra = usize::from(!step.results.is_empty());
        match channel {
            Channel::Barrier(_) if operands.all.len() > 1 + 2 * extra => {
                let count = self.number(operands.get(1 + extra), threads).unwrap_or(0);
                let count = usize::try_from(count).unwrap_or(0).max(WARP_SIZE);
                if count < threads.count() {
                    count
                } else {
                    MOST_THREADS
                }
            }
            Channel::Barrier(_) | Channel::Cluster => MOST_THREADS,
            _ => WARP_SIZE,
        }
    }

    fn number(&self, value: Option<Value>, threads: &Threads) -> Option<i64> {
        self.trace.values.uniform(value?, threads)
    }

    fn signal(&self, address: Option<Value>, threads: &Threads) -> Signal {
        match address.and_then(|it| it.origin) {
            Some(Origin::Peer(_)) => Signal::Peer,
            _ => Signal::Own(
                self.number(address, threads)
                    .filter(|it| OWN_ADDRESSES.contains(it)),
            ),
        }
    }

    fn access(
        &mut self,
        effect: &Effect,
        rule: &ordering::Access,
        space: Space,
        operands: &Operands,
        threads: &Threads,
    ) -> Option<Access> {
        let (mut address, descriptor) = match rule.operand {
            Locator::Address(number) => (operands.address(number)?, None),
            Locator::Descriptor(place) if operands.addresses.contains(&place) => return None,
            Locator::Descriptor(place) => {
                let descriptor = Descriptor::new(effect.ordering.starts?, operands.get(place)?)?;
                (descriptor.address(&mut self.trace.values), Some(descriptor))
            }
        };
        let memory = self.memory_at(address, space)?;
        if memory == Memory::Tensor && address.is_known() {
            address = self.with_number(Operator::And, address, COLUMN_AND_LANE);
        }
        let givers = match effect.lanes {
            WARP_SIZE.. => threads.clone(),
            lanes => threads.iter().filter(|it| it % WARP_SIZE < lanes).collect(),
        };
        let writes = rule.does != ordering::Action::Read;
        let mut access = Access::new(memory, writes, address, givers);
        access.is_matrix_load = effect.is_matrix_load;
        match (descriptor, effect.extent) {
            (_, Extent::Box | Extent::Bytes(_)) if memory == Memory::Global => return Some(access),
            (None, _) if memory == Memory::Tensor => access.bytes = effect.columns,
            (Some(descriptor), _) => {
                let pattern = descriptor.pattern(threads.iter().next()?, &self.trace.values);
                access.bytes = pattern.map_or(FIRST_MATRIX_BYTES, |_| BULK_UNIT);
                (access.is_open_ended, access.descriptor) = (true, Some(descriptor));
            }
            (None, Extent::Bytes(bytes)) => access.bytes = bytes,
            (None, Extent::Box) => {
                (access.bytes, access.is_open_ended) = (BULK_UNIT, true);
                (access.is_box, access.alignment) = (true, TENSOR_COPY_ALIGNMENT);
            }
            (None, Extent::Operand) => {
                let size = self.number(operands.after_address(1), threads);
                (access.bytes, access.is_open_ended) = (size.unwrap_or(BULK_UNIT), size.is_none());
                access.alignment = match effect.ordering.starts {
                    Some(Queue::Copies) => access.bytes,
                    _ => BULK_UNIT,
                };
            }
        }
        if access.bytes <= 0 {
            return None;
        }
        self.budget.spend(threads.count() / WARP_SIZE);
        access.measure(self.trace.program, &self.trace.values);
        // Triton reuses the bytes that held the address of tensor memory.
        if writes && memory == Memory::Shared && !self.allocations.is_empty() {
            self.budget.spend(self.allocations.capacity() / 16);
            let [first, end] = access.bounds;
            self.allocations.retain(|slot| !(first..end).contains(slot));
        }
        Some(access)
    }

    fn memory_at(&self, address: Value, space: Space) -> Option<Memory> {
        match (space, address.origin) {
            (Space::Tensor, _) => Some(Memory::Tensor),
            (Space::Shared | Space::Generic, Some(Origin::Peer(rank))) => Some(Memory::Peer(rank)),
            (Space::Shared, _) | (Space::Generic, Some(Origin::Shared(_))) => Some(Memory::Shared),
            (_, Some(Origin::Private)) => None,
            (Space::Global, _) | (Space::Generic, Some(Origin::Global)) => Some(Memory::Global),
            // A kernel's parameter can point only to global memory.
            (Space::Generic, None) if self.trace.program.is_kernel => {
                self.trace.values.base_of(address).map(|_| Memory::Global)
            }
            _ => None,
        }
    }
}
