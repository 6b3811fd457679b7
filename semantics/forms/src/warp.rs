//! Operations across the threads of a warp, all of which are active.

use crate::columns::{Columns, Thread};
use crate::float::extremes::Choice;
use crate::number::{Element, Integer, Type};
use crate::ports::Ports;
use crate::semantics::{Decoded, Semantics};
use crate::statement::Statement;
use crate::{Error, Remark};

pub const WARP_SIZE: usize = 32;

#[derive(Debug, Clone, Copy)]
enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

#[derive(Debug, Clone, Copy)]
enum Vote {
    All,
    Any,
    Uniform,
    Ballot,
}

#[derive(Debug, Clone, Copy)]
enum Reduction {
    Add,
    And,
    Or,
    Xor,
    Least(Integer),
    Greatest(Integer),
    Float(Choice),
}

#[derive(Debug, Clone, Copy)]
enum Operator {
    Shuffle(Shuffle),
    Vote {
        vote: Vote,
        is_negated: bool,
    },
    /// `match` compares these bits of its input.
    MatchAny(u64),
    MatchAll(u64),
    Reduce(Reduction),
    Elect,
    ActiveMask,
    /// `movmatrix` transposes a matrix of 8 by 8 halves, of which four threads hold a row.
    Transpose,
}

#[derive(Debug)]
struct Collective {
    operator: Operator,
    /// Whether the last input says which threads take part. Otherwise all do.
    has_member_mask: bool,
}

pub(crate) fn decode(statement: &mut Statement<'_>) -> Decoded {
    let (operator, mut ports) = match statement.opcode {
        "elect" => (Operator::Elect, Ports::giving("d", Type::U32)),
        _ => {
            let value_type = statement.take_type()?;
            if value_type.bits() > 64 || value_type.lanes > 1 {
                return Err(Error::Needs("one value of at most 64 bits"));
            }
            decode_typed(statement, value_type)?
        }
    };
    let can_give_p = matches!(operator, Operator::Shuffle(_) | Operator::MatchAll(_));
    if matches!(operator, Operator::Elect) || can_give_p && statement.has_operand("p") {
        ports.add_result("p", Type::PREDICATE, 1);
    }
    let has_member_mask = statement.take("sync") && !matches!(operator, Operator::Transpose);
    if has_member_mask {
        ports.add_input("membermask", Type::B32, 1);
    }
    let collective = Collective {
        operator,
        has_member_mask,
    };
    Ok((Box::new(collective), ports))
}

fn decode_typed(
    statement: &mut Statement<'_>,
    value_type: Type,
) -> Result<(Operator, Ports), Error> {
    let giving_word = Ports::giving("d", Type::B32);
    let opcode = statement.opcode;
    Ok(match opcode {
        "shfl" => {
            let shuffle = statement.choose(&[
                ("up", Shuffle::Up),
                ("down", Shuffle::Down),
                ("bfly", Shuffle::Butterfly),
                ("idx", Shuffle::Index),
            ]);
            let shuffle = shuffle.ok_or(Error::Needs("a mode"))?;
            (
                Operator::Shuffle(shuffle),
                giving_word.from(&["a", "b", "c"], Type::B32),
            )
        }
        "vote" => {
            let vote = statement.choose(&[
                ("all", Vote::All),
                ("any", Vote::Any),
                ("uni", Vote::Uniform),
                ("ballot", Vote::Ballot),
            ]);
            let vote = vote.ok_or(Error::Needs("a mode"))?;
            let result = if matches!(vote, Vote::Ballot) {
                Type::B32
            } else {
                Type::PREDICATE
            };
            let is_negated = statement.take_negation("a");
            let ports = Ports::giving("d", result).from(&["a"], Type::PREDICATE);
            (Operator::Vote { vote, is_negated }, ports)
        }
        "match" => {
            let mask = value_type.lane_mask();
            let modes = [
                ("any", Operator::MatchAny(mask)),
                ("all", Operator::MatchAll(mask)),
            ];
            let operator = statement.choose(&modes).ok_or(Error::Needs("a mode"))?;
            (operator, giving_word.from(&["a"], value_type))
        }
        "redux" if value_type.bits() == 32 => {
            let ports = Ports::giving("dst", value_type).from(&["src"], value_type);
            (
                Operator::Reduce(Reduction::take(statement, value_type)?),
                ports,
            )
        }
        "activemask" => (Operator::ActiveMask, giving_word),
        "movmatrix"
            if ["aligned", "m8n8", "trans"]
                .iter()
                .all(|it| statement.take(it)) =>
        {
            let pair = Type {
                lanes: 2,
                ..Type::scalar(Element::Bits, 16)
            };
            (
                Operator::Transpose,
                Ports::giving("d", pair).from(&["a"], pair),
            )
        }
        _ => return Err(Error::NotComputed),
    })
}

impl Reduction {
    fn take(statement: &mut Statement<'_>, value_type: Type) -> Result<Self, Error> {
        let reduction = match value_type.format() {
            Some(format) => statement
                .choose(&[("min", false), ("max", true)])
                .map(|is_greatest| Self::Float(Choice::take(statement, format, is_greatest))),
            None => statement.choose(&[
                ("add", Self::Add),
                ("and", Self::And),
                ("or", Self::Or),
                ("xor", Self::Xor),
                ("min", Self::Least(value_type.integer())),
                ("max", Self::Greatest(value_type.integer())),
            ]),
        };
        reduction.ok_or(Error::Needs("an operation"))
    }

    fn of(self, values: impl Iterator<Item = u64>) -> u64 {
        let total = match self {
            Self::Add => values.reduce(u64::wrapping_add),
            Self::And => values.reduce(|a, b| a & b),
            Self::Or => values.reduce(|a, b| a | b),
            Self::Xor => values.reduce(|a, b| a ^ b),
            Self::Least(integer) => values.min_by_key(|&word| integer.value(word)),
            Self::Greatest(integer) => values.max_by_key(|&word| integer.value(word)),
            // Choosing between a value and itself applies `.abs`, and replaces a NaN, even for one thread.
            Self::Float(choice) => values
                .map(|word| choice.between(word, word))
                .reduce(|a, b| choice.between(a, b)),
        };
        total.unwrap_or(0) & Type::B32.lane_mask()
    }
}

impl Shuffle {
    /// The lane that a thread reads, or `None` if that is out of range and the thread keeps its value.
    #[inline(always)]
    fn source(self, thread: usize, b: u64, c: u64) -> Option<usize> {
        let (lane, b, c) = ((thread % WARP_SIZE) as i32, b as i32 & 31, c as i32);
        let segment_mask = c >> 8 & 31;
        let first = lane & segment_mask;
        let bound = first | c & 31 & !segment_mask;
        let source = match self {
            Self::Up => lane - b,
            Self::Down => lane + b,
            Self::Butterfly => lane ^ b,
            Self::Index => first | b & !segment_mask,
        };
        let is_in_range = match self {
            Self::Up => source >= bound,
            _ => source <= bound,
        };
        is_in_range.then_some(source as usize)
    }

    fn source_of(self, thread: Thread<'_>) -> Option<usize> {
        self.source(thread.index, thread.input(1), thread.input(2))
    }

    /// Most shuffles have no predicate, and this loop is quicker for them.
    fn run(self, inputs: &[&[u64]], results: &mut [u64]) {
        let [a, b, c] = [0, 1, 2].map(|word| inputs[word].as_chunks::<WARP_SIZE>().0);
        for (warp, results) in results
            .as_chunks_mut::<WARP_SIZE>()
            .0
            .iter_mut()
            .enumerate()
        {
            let (a, b, c) = (&a[warp], &b[warp], &c[warp]);
            for (lane, result) in results.iter_mut().enumerate() {
                let source = self.source(lane, b[lane], c[lane]).unwrap_or(lane);
                *result = a[source % WARP_SIZE] & Type::B32.lane_mask();
            }
        }
    }
}

impl Collective {
    fn members(&self, thread: Thread<'_>) -> u32 {
        match thread.inputs.last() {
            Some(column) if self.has_member_mask => column[thread.index] as u32,
            _ => u32::MAX,
        }
    }

    /// A thread's result, and its predicate if the form has one.
    fn results(&self, thread: Thread<'_>) -> (u64, bool) {
        let (lane, members) = (thread.index % WARP_SIZE, self.members(thread));
        let value_in = |other: usize| thread.inputs[0][thread.index - lane + other];
        let members_with = |mask: u64, value: u64| -> u32 {
            let equal = lanes_of(members).filter(|&other| value_in(other) & mask == value & mask);
            equal.map(|other| 1 << other).sum()
        };
        match self.operator {
            Operator::Shuffle(shuffle) => {
                let source = shuffle.source_of(thread);
                (
                    value_in(source.unwrap_or(lane)) & Type::B32.lane_mask(),
                    source.is_some(),
                )
            }
            Operator::Vote { vote, is_negated } => {
                let ballot = members_with(1, u64::from(!is_negated));
                let result = match vote {
                    Vote::All => (ballot == members).into(),
                    Vote::Any => (ballot != 0).into(),
                    Vote::Uniform => (ballot == 0 || ballot == members).into(),
                    Vote::Ballot => ballot.into(),
                };
                (result, false)
            }
            Operator::MatchAny(mask) => (members_with(mask, value_in(lane)).into(), false),
            Operator::MatchAll(mask) if members_with(mask, value_in(lane)) == members => {
                (members.into(), true)
            }
            Operator::MatchAll(_) => (0, false),
            Operator::Reduce(reduction) => {
                let values = lanes_of(members).map(|other| value_in(other) & Type::B32.lane_mask());
                (reduction.of(values), false)
            }
            Operator::Elect => {
                let leader = members.trailing_zeros();
                (leader.into(), leader as usize == lane)
            }
            Operator::ActiveMask => (members.into(), false),
            Operator::Transpose => {
                let (row, first_column) = (lane / 4, lane % 4 * 2);
                let transposed =
                    |column: usize| value_in(4 * column + row / 2) >> (row % 2 * 16) & 0xffff;
                (
                    transposed(first_column + 1) << 16 | transposed(first_column),
                    false,
                )
            }
        }
    }
}

impl Semantics for Collective {
    fn run(&self, columns: &mut Columns<'_, '_>) {
        let inputs = columns.inputs;
        if let (Operator::Shuffle(shuffle), [results]) = (self.operator, &mut *columns.results) {
            return shuffle.run(inputs, results);
        }
        let is_same_for_members = matches!(
            self.operator,
            Operator::Vote { .. } | Operator::MatchAll(_) | Operator::Reduce(_)
        );
        let mut latest = (0, false);
        for index in 0..columns.threads {
            let thread = Thread { inputs, index };
            let repeats = is_same_for_members
                && !index.is_multiple_of(WARP_SIZE)
                && self.members(thread)
                    == self.members(Thread {
                        inputs,
                        index: index - 1,
                    });
            if !repeats {
                latest = self.results(thread);
            }
            let (result, predicate) = latest;
            columns.results[0][index] = result;
            if let Some(column) = columns.results.get_mut(1) {
                column[index] = predicate.into();
            }
        }
    }

    fn remark(&self, thread: Thread<'_>) -> Option<Remark> {
        let (lane, members) = (thread.index % WARP_SIZE, self.members(thread));
        let is_member = |other: usize| members >> other & 1 == 1;
        let agrees = |other: usize| {
            let index = thread.index - lane + other;
            self.members(Thread { index, ..thread }) == members
        };
        if !is_member(lane) || !lanes_of(members).all(agrees) {
            return Some(Remark::varies(
                "A thread must be in its `membermask`, and all the threads of a mask must give the same one.",
            ));
        }
        match self.operator {
            Operator::Shuffle(shuffle) if !shuffle.source_of(thread).is_none_or(is_member) => Some(
                Remark::varies("A thread reads a lane that is not in its `membermask`."),
            ),
            Operator::Elect => Some(Remark::open("PTX does not say which thread is elected.")),
            Operator::ActiveMask => Some(Remark::open(
                "Which threads are active together is the choice of the compiler and the scheduler.",
            )),
            _ => None,
        }
    }

    fn is_warp_wide(&self) -> bool {
        true
    }
}

fn lanes_of(mask: u32) -> impl Iterator<Item = usize> {
    (0..WARP_SIZE).filter(move |lane| mask >> lane & 1 == 1)
}
