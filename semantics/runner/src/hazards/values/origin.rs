//! Where an undefined value comes from.

use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::memory::space::{Location, STACK_START};
use crate::program::dataflow::ALL_COPIED;
use crate::registers::LANES;
use crate::stop::Outcome;

/// So many bytes of memory share an origin.
const WORD_BYTES: u64 = 4;

#[derive(Debug, Clone, Copy)]
pub(super) struct Origin {
    pub reading: Reading,
    /// Whether arithmetic has been done with the value. Otherwise it has only been copied, as padding is.
    pub is_computed: bool,
    /// A number that only the copies of this value have.
    pub name: u32,
}

/// The read that first gave an undefined value.
#[derive(Debug, Clone, Copy)]
pub(super) struct Reading {
    pub source: Source,
    pub step: u32,
    pub rank: u8,
    pub warp: u8,
    pub lane: u8,
    /// Whether it read memory in which padding could be: less than 8 bytes after a defined one that is aligned to 8.
    pub is_in_gap: bool,
    /// So many low bits of the register are copies. The others come from a mask, a shift or a widening.
    pub copied_bits: u8,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Source {
    Register {
        function: u32,
        row: u32,
    },
    /// So far into the frame of a function.
    Local {
        function: u32,
        offset: u32,
    },
    /// A generic address in shared memory or in the heap.
    Memory(u64),
    /// A shuffle read this lane, which took no part.
    AbsentLane(u8),
}

/// The origins of the undefined values that have been stored, by their words, and by their threads in local memory.
/// An entry counts only while its bytes are undefined.
#[derive(Debug, Default)]
pub(super) struct StoredOrigins(FxHashMap<Key, Origin>);

type Key = (u64, usize);

/// A number for a thread that no other of its cluster has.
fn thread(context: &Context<'_>, lane: usize) -> usize {
    (context.warp.rank * LANES + context.warp.number) * LANES + lane
}

/// A name that has no simple relation to those of other numbers.
#[inline(always)]
pub(super) fn scrambled(number: u32, salt: u32) -> u32 {
    let bits = (number ^ 0x9e37_79b9).wrapping_mul(0x85eb_ca6b);
    let bits = (bits ^ bits >> 15 ^ salt).wrapping_mul(0xc2b2_ae35);
    bits ^ bits >> 16
}

/// The first of 32 numbers that no other computed values have.
pub(super) fn serial_numbers(context: &mut Context<'_>) -> u32 {
    let values = &mut context.cluster.values;
    values.computed = values.computed.wrapping_add(LANES as u32);
    values.computed
}

fn key(context: &Context<'_>, generic: u64, lane: usize) -> Key {
    let thread = match Location::of(generic) {
        Location::Local(_) => thread(context, lane),
        _ => 0,
    };
    (generic / WORD_BYTES, thread)
}

impl Origin {
    /// A read by a lane at the running step.
    pub fn here(context: &Context<'_>, lane: usize, source: Source) -> Self {
        let thread = thread(context, lane) as u32;
        Self {
            reading: Reading {
                source,
                step: context.step as u32,
                rank: context.warp.rank as u8,
                warp: context.warp.number as u8,
                lane: lane as u8,
                is_in_gap: false,
                copied_bits: ALL_COPIED,
            },
            is_computed: false,
            name: match source {
                Source::Memory(address) => scrambled(address as u32, (address >> 32) as u32),
                Source::Register { row, .. } => scrambled(row, thread),
                Source::Local { offset, .. } => scrambled(STACK_START.wrapping_add(offset), thread),
                Source::AbsentLane(_) => scrambled(!(context.step as u32), thread),
            },
        }
    }

    /// The origin of a lane's undefined bits in a row.
    pub fn of_row(context: &Context<'_>, row: u32, lane: usize) -> Self {
        let known = context.warp.values.shadow.origins(row);
        known.and_then(|it| it.get(lane)).unwrap_or_else(|| {
            let function = context.memory.frame().function as u32;
            Self::here(context, lane, Source::Register { function, row })
        })
    }

    /// The origin of an undefined byte that a lane reads.
    pub fn of_byte(context: &Context<'_>, generic: u64, lane: usize) -> Self {
        let stored = &context.cluster.values.stored.0;
        if let Some(&origin) = stored.get(&key(context, generic, lane)) {
            return origin;
        }
        let mut source = Source::Memory(generic);
        if let Location::Local(address) = Location::of(generic) {
            let offset = address.wrapping_sub(STACK_START);
            let mut frames = context.memory.frames.iter();
            if let Some(frame) = frames.rfind(|frame| frame.base <= offset) {
                let (function, offset) = (frame.function as u32, offset - frame.base);
                source = Source::Local { function, offset };
            }
        }
        let mut origin = Self::here(context, lane, source);
        origin.reading.is_in_gap = context.memory.mark(generic & !7, lane) != 0;
        origin
    }

    /// Remembers this as the origin of the undefined bits among some bytes that a lane stores.
    pub fn store(
        self,
        context: &mut Context<'_>,
        generic: u64,
        lane: usize,
        undefined: &[u8],
    ) -> Outcome {
        let (before, mut last) = (context.cluster.values.stored.0.capacity(), None);
        for (address, _) in (generic..).zip(undefined).filter(|&(_, &bits)| bits != 0) {
            let key = key(context, address, lane);
            if last.replace(key) != Some(key) {
                let origin = self.of_word(((address - generic) / WORD_BYTES) as usize);
                context.cluster.values.stored.0.insert(key, origin);
            }
        }
        let entries = context
            .cluster
            .values
            .stored
            .0
            .capacity()
            .saturating_sub(before);
        let growth = entries * size_of::<(Key, Self)>();
        context.cluster.budget.take_aside_for(growth as u64)
    }

    /// Forgets what a lane has stored in a run of bytes.
    pub fn forget(context: &mut Context<'_>, generic: u64, lane: usize, bytes: u64) {
        if context.cluster.values.stored.0.is_empty() {
            return;
        }
        for address in (generic..generic + bytes).step_by(WORD_BYTES as usize) {
            let key = key(context, address, lane);
            context.cluster.values.stored.0.remove(&key);
        }
    }

    /// The origin of a new value that comes from this one.
    pub fn renamed(self, context: &mut Context<'_>) -> Self {
        let name = scrambled(serial_numbers(context), u32::MAX);
        Self { name, ..self }
    }

    /// The origin of one of the words that are copied together. The first keeps the name.
    pub fn of_word(self, place: usize) -> Self {
        let name = match place {
            0 => self.name,
            _ => scrambled(self.name, place as u32),
        };
        Self { name, ..self }
    }

    pub fn computed(self) -> Self {
        Self {
            is_computed: true,
            ..self
        }
    }

    /// Keeps the first origin that is offered, unless a later one is computed and that one is not.
    pub fn offer_to(self, kept: &mut Option<Self>) {
        if kept.is_none_or(|kept| self.is_computed && !kept.is_computed) {
            *kept = Some(self);
        }
    }
}
