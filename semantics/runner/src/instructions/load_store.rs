//! `ld`, `ldu` and `st`.

use ptxgen_isa_model::ordering::Action;

use super::words::{Shape, Words, with_size};
use crate::context::Context;
use crate::decode::{Address, Decoded, Decoder};
use crate::memory::Access;
use crate::profile::Operation;
use crate::program::Op;
use crate::registers::{Input, LANES, Output};
use crate::state::warp::Polled;
use crate::stop::Outcome;

/// What a load's or a store's qualifiers say.
fn take_qualifiers(
    decoder: &mut Decoder<'_, '_>,
    address_place: usize,
) -> Decoded<(Shape, Address, bool)> {
    // This reads past the caches, and was how a loop watched memory before PTX had `.relaxed`.
    let is_uncached = decoder.qualifiers.has("cv");
    decoder.qualifiers.take_cache_hints();
    let is_strong = decoder.qualifiers.take_ordering() || is_uncached;
    let space = decoder.qualifiers.take_space();
    Ok((
        Shape::take(decoder)?,
        decoder.address_at(address_place, space)?,
        is_strong,
    ))
}

/// Every cluster must agree on the order of strong accesses to global memory, so those happen in a cluster's turn.
pub(super) fn take_turn_if_global(
    context: &mut Context<'_>,
    address: Address,
    addresses: &[u64; LANES],
) -> Outcome {
    if context
        .memory
        .reaches_global(address.space, addresses, context.active())
    {
        context.memory.turn()?;
    }
    Ok(())
}

pub(super) fn note_poll(context: &mut Context<'_>, address: Address, addresses: &[u64; LANES]) {
    let generic = address
        .space
        .to_generic(addresses[context.active().first()], context.warp.rank);
    context.note_poll(Polled::Memory(generic));
}

pub(super) fn load(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    let (shape, address, is_strong) = take_qualifiers(decoder, 1)?;
    let words = shape.outputs(decoder, 0)?;
    with_size!(shape.bytes(), sized_load(address, words, is_strong))
}

fn sized_load<const SIZE: usize>(address: Address, words: Words<Output>, is_strong: bool) -> Op {
    // A constant address is never in local memory, unless a program makes one up.
    if address.is_constant() && !is_strong {
        return Op::act(move |context| {
            let (start, mut bytes) = (address.of_lane(&context.registers, 0), [0; SIZE]);
            context
                .memory
                .read_whole(Access::read(address.space, SIZE), start, &mut bytes)?;
            context
                .observe(|it| it.access(Action::Read, address.space, &[start; LANES], SIZE, &[]));
            context.profile(
                Operation::Load,
                address.space,
                &[start; LANES],
                context.active(),
                SIZE,
            );
            words.broadcast(&mut context.registers, &bytes);
            Ok(())
        });
    }
    Op::act(move |context| {
        let (addresses, mut values) = (address.of_all(&context.registers), [[0; SIZE]; LANES]);
        if is_strong {
            take_turn_if_global(context, address, &addresses)?;
            note_poll(context, address, &addresses);
        }
        context
            .memory
            .gather(address.space, &addresses, context.active(), &mut values)?;
        context.observe(|it| it.access(Action::Read, address.space, &addresses, SIZE, &[]));
        context.profile(
            Operation::Load,
            address.space,
            &addresses,
            context.active(),
            SIZE,
        );
        words.unpack(&mut context.registers, &values);
        Ok(())
    })
}

pub(super) fn store(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    let (shape, address, is_strong) = take_qualifiers(decoder, 0)?;
    let words = shape.inputs(decoder, 1)?;
    with_size!(shape.bytes(), sized_store(address, words, is_strong))
}

fn sized_store<const SIZE: usize>(address: Address, words: Words<Input>, is_strong: bool) -> Op {
    Op::act(move |context| {
        let addresses = address.of_all(&context.registers);
        context.memory.prepare_to_write()?;
        if is_strong {
            take_turn_if_global(context, address, &addresses)?;
        }
        let (values, lanes) = (words.pack::<SIZE>(&context.registers), context.active());
        context
            .memory
            .scatter(address.space, &addresses, lanes, &values)?;
        context.observe(|it| {
            it.access(
                Action::Write,
                address.space,
                &addresses,
                SIZE,
                values.as_flattened(),
            )
        });
        context.profile(Operation::Store, address.space, &addresses, lanes, SIZE);
        Ok(())
    })
}
