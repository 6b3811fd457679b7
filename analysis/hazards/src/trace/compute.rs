//! Follows the steps that only compute.

use itertools::Itertools;

use super::event::What;
use super::path::{Content, Path};
use super::walker::Walker;
use crate::program::{Comparison, Computation, Half, Input, Operation, Source, Special, Step};
use crate::values::{Context, Fixed, Integer, Operator, Origin, Value};

impl Walker<'_, '_> {
    pub fn compute(&mut self, step: &Step, computation: Computation, path: &mut Path) {
        let guard = step.guard.map(|guard| self.read(&guard, path));
        if guard
            .and_then(Value::as_number)
            .is_some_and(|it| it & 1 == 0)
        {
            return;
        }
        // ptxas drops the moves of a result that is in flight, so they are no use of it.
        let mut late = step.registers_read().map(|it| path.registers.get(it));
        let late = late.find(|it| matches!(it, Content::Late { .. }));
        if let (Operation::Move, Some(Content::Late { event, .. })) = (computation.operation, late)
        {
            let is_copy = true;
            for &register in step.results.iter().flatten() {
                path.registers
                    .set(register, Content::Late { event, is_copy });
            }
            return;
        }
        if computation.operation != Operation::Move {
            let context = match guard {
                Some(guard) if late.is_some() => self.assume(path, guard, true),
                _ => Some(path.context.clone()),
            };
            if let Some(context) = context {
                let is_spill = computation == Computation::SPILL;
                self.record_uses(step, is_spill, &context, path);
            }
        }
        let results = self.evaluate(step, computation, path).unwrap_or_default();
        for (place, result) in step.results.iter().enumerate() {
            if let Some(register) = *result {
                self.write(register, results.get(place).copied(), guard, path);
            }
        }
    }

    fn write(
        &mut self,
        register: usize,
        value: Option<Value>,
        guard: Option<Value>,
        path: &mut Path,
    ) {
        let values = &mut self.trace.values;
        let content = match (value, guard, path.registers.get(register)) {
            (None, ..) => Content::Unknown(values.new_name()),
            (Some(new), Some(guard), Content::Value(old)) => {
                Content::Value(values.select(guard, new, old))
            }
            (Some(new), Some(guard), Content::Unknown(old)) => {
                let old = values.named(old);
                Content::Value(values.select(guard, new, old))
            }
            (Some(new), ..) => Content::Value(new),
        };
        path.registers.set(register, content);
    }

    /// Records a step's uses of results that may be in flight.
    pub fn record_uses(&mut self, step: &Step, is_spill: bool, context: &Context, path: &mut Path) {
        let event_in = |register: usize, is_read: bool| match path.registers.get(register) {
            Content::Late { event, is_copy } if is_read || !is_copy => Some(event),
            _ => None,
        };
        let read = step.registers_read().filter_map(|it| event_in(it, true));
        let written = step.results.iter().filter_map(|it| event_in((*it)?, false));
        for start in read.chain(written).dedup().collect_vec() {
            let last = self.last_event().map(|it| &it.what);
            if !matches!(last, Some(&What::Use { start: earlier, .. }) if earlier == start) {
                self.record(What::Use { start, is_spill }, step.spelling, context, path);
            }
        }
    }

    pub fn read(&mut self, input: &Input, path: &Path) -> Value {
        let values = &mut self.trace.values;
        let mut value = match input.source {
            Source::Register(register) => match path.registers.get(register) {
                Content::Value(value) => value,
                Content::Unknown(name) => values.named(name),
                Content::Unwritten | Content::Late { .. } => values.unknown(),
            },
            Source::Constant(number) => Value::number(number),
            Source::Shared(index) => {
                let start = Value::number(self.trace.program.variables[index].start);
                start.with_origin(Some(Origin::Shared(index as u32)))
            }
            Source::Global(place, align) => values
                .fixed(Fixed::Address { place, align })
                .with_origin(Some(Origin::Global)),
            Source::Private(place) => values
                .fixed(Fixed::Address { place, align: 1 })
                .with_origin(Some(Origin::Private)),
            Source::Special(special) => self.special(special),
            Source::Unknown => values.unknown(),
        };
        value.constant = value.constant.wrapping_add(input.offset);
        if input.is_negated {
            value = self.trace.values.not(value);
        }
        value
    }

    pub fn with_number(&mut self, operator: Operator, value: Value, number: i64) -> Value {
        (self.trace.values).apply(operator, Integer::WORD, value, Value::number(number))
    }

    /// The values of the first results. Any further ones are not known.
    fn evaluate(
        &mut self,
        step: &Step,
        computation: Computation,
        path: &Path,
    ) -> Option<Vec<Value>> {
        let Computation { operation, integer } = computation;
        let is_unknown = |input: &Input| input.source == Source::Unknown;
        if operation == Operation::Unknown || step.inputs.iter().all(is_unknown) {
            return None;
        }
        let inputs = step
            .inputs
            .iter()
            .map(|it| self.read(it, path))
            .collect_vec();
        let values = &mut self.trace.values;
        let mut result = match (operation, &inputs[..]) {
            (Operation::Move, _) => return self.moved(&inputs, step.results.len(), computation),
            (Operation::Compare(test, join), &[a, b, ref rest @ ..]) => {
                let holds = self.compare(test, integer, a, b);
                let values = &mut self.trace.values;
                let both = [holds, values.not(holds)]
                    .into_iter()
                    .take(step.results.len());
                let joined = |it| match (join, rest) {
                    (Some(join), &[other]) => values.apply(join, Integer::PREDICATE, it, other),
                    _ => it,
                };
                return Some(both.map(joined).collect());
            }
            (Operation::Elect, [members]) => {
                let leader = members.as_number()?.trailing_zeros().into();
                let lane = self.special(Special::Lane);
                return Some(vec![
                    Value::number(leader),
                    self.with_number(Operator::Equal, lane, leader),
                ]);
            }
            (Operation::ReadParameter, &[address]) => {
                let bytes = Value::number((integer.bits / 8).into());
                let addresses =
                    std::iter::successors(Some(address), |&it| Some(values.add(it, bytes)));
                let addresses = addresses.take(step.results.len()).collect_vec();
                return Some(
                    addresses
                        .into_iter()
                        .map(|it| values.fixed(Fixed::Contents(it)))
                        .collect(),
                );
            }
            (Operation::Convert(to), &[a]) => {
                let wide = values.extend(a, integer);
                return Some(vec![if to.bits < integer.bits {
                    values.extend(wide, to)
                } else {
                    wide
                }]);
            }
            (Operation::Multiply(half), &[a, b, ref rest @ ..]) => {
                let product = self.multiply(half, integer, a, b);
                let sum = rest
                    .iter()
                    .fold(product, |sum, &it| self.trace.values.add(sum, it));
                if half == Half::Both {
                    return Some(vec![sum]);
                }
                sum
            }
            (Operation::ChangeSpace(None), &[a]) => a,
            (Operation::ChangeSpace(_), &[a]) if a.origin == Some(Origin::Private) => a,
            (Operation::ChangeSpace(origin), &[a]) => a.with_origin(origin),
            (Operation::MapToPeer, &[address, rank]) => self.map_to_peer(address, rank),
            (Operation::Add, &[a, b]) => values.add(a, b),
            (Operation::Subtract, &[a, b]) => values.subtract(a, b),
            (Operation::Negate, &[a]) => values.scale(a, -1),
            (Operation::Not, &[a]) if integer == Integer::PREDICATE => values.not(a),
            (Operation::Not, &[a]) => values.subtract(Value::number(-1), a),
            (Operation::Binary(operator), &[a, b]) => values.apply(operator, integer, a, b),
            (Operation::Select, &[a, b, predicate]) => values.select(predicate, a, b),
            (Operation::ExtractBits, &[a, first, count]) => {
                self.extract_bits(a, first.as_number()?, count.as_number()?, integer)?
            }
            (Operation::Broadcast, &[a, lane, clamp, ..]) => self.broadcast(a, lane, clamp)?,
            _ => return None,
        };
        if integer != Integer::PREDICATE {
            result.constant = integer.signed().extend(result.constant);
        }
        Some(vec![result])
    }

    fn moved(
        &mut self,
        inputs: &[Value],
        results: usize,
        computation: Computation,
    ) -> Option<Vec<Value>> {
        let values = &mut self.trace.values;
        let half = Integer::new(computation.integer.bits / 2, false);
        match (inputs, results) {
            (&[only], 1) => Some(vec![only]),
            (&[low, high], 1) if half.bits > 0 => {
                let (low, high) = (values.extend(low, half), values.scale(high, 1 << half.bits));
                Some(vec![values.add(low, high)])
            }
            (&[whole], 2) if half.bits > 0 => {
                let places = Value::number(half.bits.into());
                let high = values.apply(Operator::ShiftRight, computation.integer, whole, places);
                Some(vec![values.extend(whole, half), high.with_origin(None)])
            }
            _ => None,
        }
    }

    fn compare(&mut self, test: Comparison, integer: Integer, a: Value, b: Value) -> Value {
        let (operator, a, b, is_negated) = match test {
            Comparison::Equal => (Operator::Equal, a, b, false),
            Comparison::Unequal => (Operator::Equal, a, b, true),
            Comparison::Less => (Operator::Less, a, b, false),
            Comparison::AtLeast => (Operator::Less, a, b, true),
            Comparison::Greater => (Operator::Less, b, a, false),
            Comparison::AtMost => (Operator::Less, b, a, true),
        };
        let values = &mut self.trace.values;
        let holds = values.apply(operator, integer, a, b);
        if is_negated { values.not(holds) } else { holds }
    }

    fn multiply(&mut self, half: Half, integer: Integer, a: Value, b: Value) -> Value {
        let values = &mut self.trace.values;
        match half {
            Half::Low => values.apply(Operator::Multiply, integer, a, b),
            Half::High => values.apply(Operator::MultiplyHigh, integer, a, b),
            Half::Both => {
                let [a, b] = [a, b].map(|it| values.extend(it, integer));
                values.apply(Operator::Multiply, Integer::WIDEST, a, b)
            }
        }
    }

    fn extract_bits(
        &mut self,
        value: Value,
        first: i64,
        count: i64,
        integer: Integer,
    ) -> Option<Value> {
        let bits = i64::from(integer.bits);
        if !(0..bits).contains(&first) || !(1..=bits - first).contains(&count) {
            return None;
        }
        let values = &mut self.trace.values;
        let field = values.apply(Operator::ShiftRight, integer, value, Value::number(first));
        if !value.is_known() {
            let mask = Value::number(Integer::new(count as u32, false).extend(-1));
            return (!integer.is_signed).then(|| values.apply(Operator::And, integer, field, mask));
        }
        Some(values.extend(field, Integer::new(count as u32, integer.is_signed)))
    }
}
