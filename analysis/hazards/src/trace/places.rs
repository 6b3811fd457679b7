//! The values that depend on a thread's place in its warp, its block and its cluster.

use super::walker::Walker;
use crate::program::Special;
use crate::values::{Fixed, Operator, Origin, Value, WARP_SIZE};

const LANES: i64 = WARP_SIZE as i64;

impl Walker<'_, '_> {
    pub fn special(&mut self, special: Special) -> Value {
        let (shape, thread) = (self.trace.program.shape, self.thread);
        match (special, shape.required) {
            (Special::Thread(axis), Some(sizes)) => {
                let stride: usize = sizes[..axis].iter().product();
                let rows = self.with_number(Operator::Divide, thread, stride as i64);
                self.with_number(Operator::Remainder, rows, sizes[axis] as i64)
            }
            (Special::BlockSize(axis), Some(sizes)) => Value::number(sizes[axis] as i64),
            (Special::Thread(0), None) => thread,
            (Special::Thread(_), None) if shape.is_flat => Value::number(0),
            (Special::BlockSize(1..), None) if shape.is_flat => Value::number(1),
            (Special::Thread(axis), None) => self.trace.values.fixed(Fixed::Thread(axis)),
            (Special::BlockSize(axis), None) => self.trace.values.fixed(Fixed::BlockSize(axis)),
            (Special::Lane, _) => self.with_number(Operator::And, thread, LANES - 1),
            (Special::Warp, None) if !shape.is_flat => self.trace.values.unknown(),
            (Special::Warp, _) => {
                self.with_number(Operator::ShiftRight, thread, LANES.ilog2().into())
            }
            (Special::Rank, _) => self.trace.values.fixed(Fixed::Rank),
            (Special::Fixed(number), _) => self.trace.values.fixed(Fixed::Special(number)),
        }
    }

    pub fn map_to_peer(&mut self, address: Value, rank: Value) -> Value {
        if self.trace.values.may_be_rank(rank) {
            return address;
        }
        let rank = rank.as_number().and_then(|it| u8::try_from(it).ok());
        address.with_origin(Some(Origin::Peer(rank)))
    }

    /// Compilers use a broadcast to show that a value is the same in a whole warp.
    pub fn broadcast(&mut self, value: Value, lane: Value, clamp: Value) -> Option<Value> {
        if value.table.is_none() {
            return Some(value);
        }
        let lane = (lane.as_number()? & (LANES - 1)) as usize;
        if clamp.as_number()? != LANES - 1 {
            return None;
        }
        let last = self.trace.program.shape.most_threads - 1;
        let source = |thread: usize| (thread / WARP_SIZE * WARP_SIZE + lane).min(last);
        let values = &mut self.trace.values;
        let known = values.by_thread(|values, thread| values.at(value, source(thread)));
        let (table, constant) = (None, 0);
        Some(values.add(
            known,
            Value {
                table,
                constant,
                ..value
            },
        ))
    }
}
