//! `cp.async`, the groups of asynchronous copies, and `st.async` and `red.async`.

use ptxgen_forms::number::Type;

use super::mbarrier::for_each_lane;
use super::words::Shape;
use crate::context::Context;
use crate::decode::{Address, Decoded, Decoder, unsupported};
use crate::hazards::{MbarrierUse, values};
use crate::memory::Access;
use crate::program::Op;
use crate::registers::{Input, Lanes, Registers};
use crate::state::reduction::{Operator, Reduction};
use crate::state::transfer::{Group, Landing, Origin, Piece, Signal, Transfer};
use crate::stop::{Outcome, Stop};

/// How many of a copy's bytes come from its source. The rest are zeros.
#[derive(Clone, Copy)]
enum SourceSize {
    Whole,
    Given(Input),
    NoneIf(Input),
}

impl SourceSize {
    fn of_lane(self, registers: &Registers<'_>, lane: usize, whole: usize) -> usize {
        match self {
            Self::NoneIf(ignores) if registers.read(ignores)[lane] != 0 => 0,
            Self::NoneIf(_) | Self::Whole => whole,
            Self::Given(size) => registers.read(size)[lane] as usize,
        }
    }
}

pub(super) fn decode(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder.qualifiers.take("async");
    if decoder.qualifiers.take("mbarrier") {
        return arrival(decoder);
    }
    let has_policy = decoder.qualifiers.has("L2::cache_hint");
    decoder.qualifiers.take_cache_hints();
    let (to_space, from_space) = (
        decoder.qualifiers.take_space(),
        decoder.qualifiers.take_space(),
    );
    let (to, from) = (
        decoder.address_at(0, to_space)?,
        decoder.address_at(1, from_space)?,
    );
    let bytes @ (4 | 8 | 16) = decoder.integer(decoder.operand(2)?)? as usize else {
        return unsupported("its size must be 4, 8 or 16");
    };
    let size = match decoder.instruction.operands.get(3) {
        Some(fourth) if !has_policy || decoder.operand(4).is_ok() => {
            match decoder.register_bits(fourth) {
                Some(1) => SourceSize::NoneIf(decoder.input(fourth, Type::PREDICATE)?),
                _ => SourceSize::Given(decoder.input(fourth, Type::U32)?),
            }
        }
        _ => SourceSize::Whole,
    };
    Ok(Op::act(move |context| {
        let mut pieces = Vec::with_capacity(context.active().count() as usize);
        for lane in context.active().iter() {
            let outcome = add_pieces(context, lane, [to, from], bytes, size, &mut pieces);
            outcome.map_err(|stop| stop.in_lane(lane))?;
        }
        if context.is_profiling() {
            let reads = |&lane: &usize| size.of_lane(&context.registers, lane, bytes) > 0;
            let readers = context.active().iter().filter(reads);
            let readers = readers.fold(Lanes::NONE, |all, lane| all | Lanes::only(lane));
            context.profile_copy([to, from], readers, bytes);
        }
        let group = Some(Group::Plain);
        context.start(
            Transfer {
                pieces,
                group,
                ..Transfer::default()
            },
            context.active(),
        )
    }))
}

fn add_pieces(
    context: &Context<'_>,
    lane: usize,
    [to, from]: [Address; 2],
    bytes: usize,
    size: SourceSize,
    pieces: &mut Vec<Piece>,
) -> Outcome {
    let (registers, memory) = (&context.registers, &context.memory);
    let read = size.of_lane(registers, lane, bytes);
    if read > bytes {
        return Err(Stop::illegal(format!(
            "the source's size is {read}, in a copy of {bytes} bytes"
        )));
    }
    let to = memory.check(Access::write(to.space, bytes), to.of_lane(registers, lane))?;
    if read > 0 {
        let access = Access::read(from.space, read).aligned_to(bytes);
        let from = Origin::Memory(memory.check(access, from.of_lane(registers, lane))?);
        pieces.push(Piece {
            from,
            to,
            bytes: read,
        });
    }
    if read < bytes {
        let (from, to) = (Origin::Pattern([0; 16]), to + read as u64);
        pieces.push(Piece {
            from,
            to,
            bytes: bytes - read,
        });
    }
    Ok(())
}

/// `cp.async.mbarrier.arrive`.
fn arrival(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder.qualifiers.take_any(&["arrive", "b64"]);
    let (space, is_counted_already) = (
        decoder.qualifiers.take_space(),
        decoder.qualifiers.take("noinc"),
    );
    Ok(for_each_lane(
        decoder.address_at(0, space)?,
        Some(MbarrierUse::ArrivalOfCopies),
        move |context, lane, mbarrier| {
            if !is_counted_already {
                context.memory.mbarrier_mut(mbarrier).postpone();
            }
            let signals = vec![Signal::Arrival { mbarrier }];
            context.start(
                Transfer {
                    signals,
                    ..Transfer::default()
                },
                Lanes::only(lane),
            )
        },
    ))
}

/// `commit_group`, `wait_group` and `wait_all`.
pub(super) fn group(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder
        .qualifiers
        .take_any(&["async", "sync_restrict::proxy::async"]);
    let group = if decoder.qualifiers.take("bulk") {
        Group::Bulk
    } else {
        Group::Plain
    };
    if decoder.qualifiers.take("commit_group") {
        return Ok(Op::act(move |context| {
            context
                .warp
                .transfers
                .commit(group, context.registers.active);
            context.observe(|it| it.use_groups(0));
            Ok(())
        }));
    }
    let (commits, is_for_reads) = (
        decoder.qualifiers.take("wait_all"),
        decoder.qualifiers.take("read"),
    );
    let newest = match decoder.qualifiers.take("wait_group") {
        true => decoder.integer(decoder.operand(0)?)? as u64,
        false => 0,
    };
    Ok(Op::act(move |context| {
        let (transfers, lanes) = (&mut context.warp.transfers, context.registers.active);
        if commits {
            transfers.commit(group, lanes);
        }
        transfers.wait(&mut context.memory, group, lanes, newest, is_for_reads)?;
        context.observe(|it| it.use_groups(newest as usize));
        Ok(())
    }))
}

/// `st.async` and `red.async`, to the shared memory of a block of the cluster.
pub(super) fn remote(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    if !decoder.qualifiers.take("mbarrier::complete_tx::bytes") {
        return unsupported("the runner has it only with an mbarrier");
    }
    decoder.qualifiers.take("async");
    decoder.qualifiers.take_ordering();
    let (space, shape) = (decoder.qualifiers.take_space(), Shape::take(decoder)?);
    let landing = match decoder.opcode() {
        "red" => Landing::Reduce(Reduction::new(
            Operator::take(decoder)?,
            shape.element,
            false,
        )?),
        _ => Landing::Replace,
    };
    let (to, words, bytes) = (
        decoder.address_at(0, space)?,
        shape.inputs(decoder, 1)?,
        shape.bytes(),
    );
    if bytes > 16 {
        return unsupported("it can store at most 16 bytes");
    }
    Ok(for_each_lane(
        decoder.address_at(2, space)?,
        None,
        move |context, lane, mbarrier| {
            let access = Access::write(space, bytes);
            let to = context
                .memory
                .check(access, to.of_lane(&context.registers, lane))?;
            let from = Origin::Pattern(words.pack::<16>(&context.registers)[lane]);
            let transfer = Transfer {
                pieces: vec![Piece { from, to, bytes }],
                landing: landing.clone(),
                signals: vec![Signal::Bytes {
                    mbarrier,
                    bytes: bytes as u32,
                }],
                group: None,
                undefined: values::follow_words(context, &words, lane, to)?,
            };
            context.start(transfer, Lanes::only(lane))
        },
    ))
}
