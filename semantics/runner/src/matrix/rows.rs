//! `ldmatrix` and `stmatrix`. Thread N gives the address of row N, counted through all the matrices.

use std::array;
use std::sync::Arc;

use ptxgen_forms::number::low_bits;
use ptxgen_isa_model::ordering::Action;

use super::fragments::Fragments;
use super::layouts::Layout;
use super::lockstep;
use crate::context::Context;
use crate::decode::{Address, Decoded, Decoder, unsupported};
use crate::memory::space::Space;
use crate::profile::Operation;
use crate::program::Op;
use crate::registers::{LANES, Lanes};
use crate::stop::{Outcome, Stop};

const ROW_BYTES: usize = 16;
/// Moving a row takes about as long as so many steps.
const STEPS_OF_A_ROW: u64 = 2;

type Rows = [[u8; ROW_BYTES]; LANES];

/// How a row's sixteen narrow elements lie in memory, before a load makes a byte of each.
#[derive(Clone, Copy)]
enum Packing {
    /// The elements have so many bits, and padding fills the row.
    Padded(u32),
    /// The elements have 4 bits and a sign, and the row has only their 8 bytes.
    Signed,
}

/// The rows in shared memory.
struct Access {
    address: Address,
    /// The lanes that give an address.
    lanes: Lanes,
}

impl Access {
    fn decode(decoder: &mut Decoder<'_, '_>, place: usize) -> Decoded<(Self, Arc<Layout>)> {
        let shape_and_type = [
            "m8n8", "m8n16", "m16n8", "m16n16", "x1", "x2", "x4", "trans", "b16", "b8",
        ];
        decoder.qualifiers.take_any(&shape_and_type);
        let (space, layout) = (
            decoder.qualifiers.take_space(),
            Layout::curated(decoder, "r")?,
        );
        let rows = layout.size / layout.line;
        if !(1..=LANES).contains(&rows) || layout.line * layout.bits as usize != 8 * ROW_BYTES {
            return unsupported("PTX has no such shape");
        }
        let (address, lanes) = (
            decoder.address_at(place, space)?,
            Lanes(u32::MAX >> (LANES - rows)),
        );
        decoder.flow.lanes_without_address = Lanes::ALL - lanes;
        Ok((Self { address, lanes }, layout))
    }

    /// About how many steps take as long as the access.
    fn steps(&self) -> u64 {
        STEPS_OF_A_ROW * u64::from(self.lanes.count())
    }

    fn addresses(&self, context: &Context<'_>) -> Outcome<[u64; LANES]> {
        let addresses = self.address.of_all(&context.registers);
        let is_elsewhere =
            |&lane: &usize| !Space::Shared.contains(addresses[lane], context.warp.rank);
        if self.address.space == Space::Generic
            && let Some(lane) = self.lanes.iter().find(is_elsewhere)
        {
            let place = context.memory.name(addresses[lane]);
            let message = format!(
                "a matrix's row must be in the block's own shared memory, but it is at {place}"
            );
            return Err(Stop::illegal(message).in_lane(lane));
        }
        Ok(addresses)
    }

    fn read<const SIZE: usize>(&self, context: &mut Context<'_>) -> Outcome<[[u8; SIZE]; LANES]> {
        let (addresses, mut rows) = (self.addresses(context)?, [[0; SIZE]; LANES]);
        context
            .memory
            .gather(self.address.space, &addresses, self.lanes, &mut rows)?;
        context.observe(|it| {
            it.only(self.lanes)
                .access(Action::Read, self.address.space, &addresses, SIZE, &[])
        });
        self.profile(context, &addresses);
        Ok(rows)
    }

    fn profile(&self, context: &mut Context<'_>, addresses: &[u64; LANES]) {
        let space = self.address.space;
        context.profile(Operation::Matrix, space, addresses, self.lanes, ROW_BYTES);
    }
}

pub(super) fn load(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder.qualifiers.take_any(&["b8x16", "s8"]);
    let packing = decoder.qualifiers.choose(&[
        ("b4x16_p64", Packing::Padded(4)),
        ("b6x16_p32", Packing::Padded(6)),
        ("s4", Packing::Signed),
    ]);
    let (access, layout) = Access::decode(decoder, 1)?;
    let fragments = Fragments::outputs(decoder, 0, layout)?;
    Ok(lockstep::step(access.steps(), move |context| {
        let rows: Rows = match packing {
            None => access.read(context)?,
            Some(Packing::Padded(bits)) => access
                .read(context)?
                .map(|row| spread(u128::from_le_bytes(row), bits)),
            Some(Packing::Signed) => {
                let with_sign = |nibble: u8| ((nibble << 4) as i8 >> 4) as u8;
                access
                    .read(context)?
                    .map(|row| spread(u64::from_le_bytes(row).into(), 4).map(with_sign))
            }
        };
        let (bytes, registers) = (rows.as_flattened(), &mut context.registers);
        if fragments.layout.bits == 16 {
            let (halves, _) = bytes.as_chunks();
            fragments.write(registers, |place| u16::from_le_bytes(halves[place]).into());
        } else {
            fragments.write(registers, |place| bytes[place].into());
        }
        Ok(())
    }))
}

/// Puts each of a row's elements in the low bits of a byte.
fn spread(row: u128, bits: u32) -> [u8; ROW_BYTES] {
    array::from_fn(|place| (row >> (place as u32 * bits)) as u8 & low_bits(bits) as u8)
}

pub(super) fn store(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    let (access, layout) = Access::decode(decoder, 0)?;
    let fragments = Fragments::inputs(decoder, 1, layout)?;
    Ok(lockstep::step(access.steps(), move |context| {
        let (addresses, mut rows): (_, Rows) =
            (access.addresses(context)?, [[0; ROW_BYTES]; LANES]);
        let (bytes, registers) = (rows.as_flattened_mut(), &context.registers);
        if fragments.layout.bits == 16 {
            let (halves, _) = bytes.as_chunks_mut();
            fragments.read(registers, |place, bits| {
                halves[place] = (bits as u16).to_le_bytes()
            });
        } else {
            fragments.read(registers, |place, bits| bytes[place] = bits as u8);
        }
        context
            .memory
            .update(access.address.space, &addresses, access.lanes, |lane, _| {
                rows[lane]
            })?;
        let (space, values) = (access.address.space, rows.as_flattened());
        context.observe(|it| {
            it.only(access.lanes)
                .access(Action::Write, space, &addresses, ROW_BYTES, values)
        });
        access.profile(context, &addresses);
        Ok(())
    }))
}
