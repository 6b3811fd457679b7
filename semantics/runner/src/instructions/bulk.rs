//! Bulk copies of plain memory, and what they have in common with those of tensors.

use ptxgen_forms::number::Type;
use ptxgen_isa_model::ordering::Action;

use crate::context::Context;
use crate::decode::{Address, B64, Decoded, Decoder};
use crate::memory::Access;
use crate::memory::layout::UNWRITTEN;
use crate::memory::space::{Space, in_block};
use crate::program::Op;
use crate::registers::{Input, Lanes};
use crate::state::reduction::{Operator, Reduction};
use crate::state::transfer::{Group, Landing, Origin, Piece, Signal, Transfer};
use crate::stop::{Outcome, Stop};

/// A bulk copy's addresses and size are multiples of this.
const UNIT: usize = 16;

/// How a bulk copy says that it is complete, and to which blocks it goes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Completion {
    /// Without an mbarrier, the copy is in a bulk group.
    pub mbarrier: Option<Address>,
    /// The mask of the ranks that a multicast goes to, and the bits of it that count.
    pub multicast: Option<(Input, u32)>,
}

impl Completion {
    /// Takes the qualifiers, and the operands at the places of the mbarrier and of the mask, where the form has those.
    pub fn take(
        decoder: &mut Decoder<'_, '_>,
        space: Space,
        [mbarrier, mask]: [usize; 2],
    ) -> Decoded<Self> {
        decoder
            .qualifiers
            .take_any(&["bulk_group", "mbarrier::report::disabled"]);
        let has_mbarrier = decoder.qualifiers.take("mbarrier::complete_tx::bytes");
        let mask_bits = decoder.qualifiers.choose(&[
            ("multicast::cluster", 0xffff),
            ("multicast::cluster::16b", 0xffff),
            ("multicast::cluster::32b", u32::MAX),
        ]);
        Ok(Self {
            mbarrier: has_mbarrier
                .then(|| decoder.address_at(mbarrier, space))
                .transpose()?,
            multicast: match mask_bits {
                Some(bits) => Some((decoder.input_at(mask, Type::U32)?, bits)),
                None => None,
            },
        })
    }

    /// Starts one lane's copy, or one for each block of a multicast. The pieces have been checked, and `bytes` is what
    /// they count on the mbarrier.
    pub fn start(
        self,
        context: &mut Context<'_>,
        lane: usize,
        pieces: Vec<Piece>,
        landing: Landing,
        bytes: u32,
    ) -> Outcome {
        let mut transfer = Transfer {
            pieces,
            landing,
            ..Transfer::default()
        };
        let Some(address) = self.mbarrier else {
            transfer.group = Some(Group::Bulk);
            return context.start(transfer, Lanes::only(lane));
        };
        let mbarrier = context
            .memory
            .mbarrier_address(address.space, address.of_lane(&context.registers, lane))?;
        let Some((mask, bits)) = self.multicast else {
            transfer.signals.push(Signal::Bytes { mbarrier, bytes });
            return context.start(transfer, Lanes::only(lane));
        };
        for rank in Lanes(context.registers.read(mask)[lane] & bits).iter() {
            let mbarrier = context
                .memory
                .mbarrier_address(Space::Generic, in_block(mbarrier, rank))?;
            let mut copy = transfer.clone();
            for piece in &mut copy.pieces {
                piece.to = in_block(piece.to, rank);
            }
            copy.signals.push(Signal::Bytes { mbarrier, bytes });
            context.start(copy, Lanes::only(lane))?;
        }
        Ok(())
    }
}

struct BulkCopy {
    to: Address,
    from: Address,
    size: Input,
    landing: Landing,
    completion: Completion,
    /// With `.ignore_oob`, so many bytes at the start and at the end of the source are not read.
    ignored: Option<[Input; 2]>,
    /// With `.cp_mask`, only these bytes of every 16 are written.
    byte_mask: Option<Input>,
}

pub(super) fn decode(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder
        .qualifiers
        .take_any(&["async", "bulk", "b128", "noftz"]);
    decoder.qualifiers.take_cache_hints();
    decoder.qualifiers.take_ordering();
    let (to_space, from_space) = (
        decoder.qualifiers.take_space(),
        decoder.qualifiers.take_space(),
    );
    let landing = match decoder.qualifiers.take("reduce") {
        true => Landing::Reduce(
            Reduction::new(
                Operator::take(decoder)?,
                decoder.qualifiers.take_type()?,
                false,
            )?
            .in_global_memory(),
        ),
        false => Landing::Replace,
    };
    let ignored = match decoder.qualifiers.take("ignore_oob") {
        true => Some([
            decoder.input_at(3, Type::U32)?,
            decoder.input_at(4, Type::U32)?,
        ]),
        false => None,
    };
    let (has_mask, last) = (
        decoder.qualifiers.take("cp_mask"),
        decoder.instruction.operands.len().saturating_sub(1),
    );
    let mbarrier = if ignored.is_some() { 5 } else { 3 };
    let copy = BulkCopy {
        to: decoder.address_at(0, to_space)?,
        from: decoder.address_at(1, from_space)?,
        size: decoder.input_at(2, Type::U32)?,
        landing,
        completion: Completion::take(decoder, to_space, [mbarrier, mbarrier + 1])?,
        ignored,
        byte_mask: has_mask
            .then(|| decoder.input_at(last, Type::U32))
            .transpose()?,
    };
    Ok(Op::act(move |context| {
        let mut lanes = context.active().iter();
        lanes.try_for_each(|lane| copy.start(context, lane).map_err(|stop| stop.in_lane(lane)))
    }))
}

impl BulkCopy {
    fn start(&self, context: &mut Context<'_>, lane: usize) -> Outcome {
        let (registers, memory) = (&context.registers, &context.memory);
        let number = |input: Input| registers.read(input)[lane] as usize;
        let (bytes, [left, right]) = (
            number(self.size),
            self.ignored.map_or([0; 2], |it| it.map(number)),
        );
        if bytes % UNIT != 0 {
            return Err(Stop::illegal(format!(
                "a bulk copy's size is {bytes}, and must be a multiple of {UNIT}"
            )));
        } else if left.max(right) >= UNIT {
            return Err(Stop::illegal(format!(
                "a bulk copy can ignore at most {} bytes at each end",
                UNIT - 1
            )));
        } else if bytes == 0 {
            return self
                .completion
                .start(context, lane, Vec::new(), Landing::Replace, 0);
        }
        let access = Access::write(self.to.space, bytes).aligned_to(UNIT);
        let to = memory.check(access, self.to.of_lane(registers, lane))?;
        let (from, read) = (
            self.from.of_lane(registers, lane),
            bytes.saturating_sub(left + right),
        );
        let align = if left == 0 { UNIT } else { 1 };
        let access = Access::read(self.from.space, read).aligned_to(align);
        let from = memory.check(access, from.wrapping_add(left as u64))? - left as u64;

        let piece = |offset: usize, bytes: usize| Piece {
            from: Origin::Memory(from + offset as u64),
            to: to + offset as u64,
            bytes,
        };
        let mut pieces = Vec::new();
        if self.ignored.is_some() {
            pieces.push(Piece {
                from: Origin::Pattern([UNWRITTEN; 16]),
                to,
                bytes,
            });
        }
        match self.byte_mask.map(number) {
            Some(mask) => {
                let chosen = (0..bytes).filter(|offset| mask >> (offset % UNIT) & 1 == 1);
                pieces.extend(chosen.map(|offset| piece(offset, 1)));
            }
            None => pieces.push(piece(left, read)),
        }
        self.completion
            .start(context, lane, pieces, self.landing.clone(), bytes as u32)
    }
}

/// `st.bulk`, which fills shared memory with zeros.
pub(super) fn zero(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder.qualifiers.take_any(&["bulk", "weak"]);
    let space = decoder.qualifiers.take_space();
    let (address, size) = (decoder.address_at(0, space)?, decoder.input_at(1, B64)?);
    Ok(Op::act(move |context| {
        context.memory.prepare_to_write()?;
        for lane in context.active().iter() {
            let (start, bytes) = (
                address.of_lane(&context.registers, lane),
                context.registers.value(size, lane),
            );
            let access = Access::write(space, bytes as usize).aligned_to(8);
            context
                .memory
                .check(access, start)
                .map_err(|stop| stop.in_lane(lane))?;
            let zeros = vec![0; bytes as usize];
            context.memory.write(space, start, lane, &zeros)?;
            context.observe(|it| {
                it.only(Lanes::only(lane)).access_range(
                    Action::Write,
                    space,
                    start,
                    zeros.len(),
                    &zeros,
                )
            });
            context.charge(bytes / 128);
        }
        Ok(())
    }))
}
