//! `wmma.load` and `wmma.store`.

use std::sync::Arc;

use ptxgen_forms::number::Type;
use ptxgen_isa_model::ordering::Action;
use ptxgen_matrix::Shape;

use super::fragments::Fragments;
use super::layouts::{Layout, Order};
use super::lockstep::{self, uniform};
use crate::context::Context;
use crate::decode::{Address, Decoded, Decoder, unsupported};
use crate::fault::FaultKind;
use crate::memory::Access;
use crate::memory::space::Space;
use crate::program::Op;
use crate::registers::Input;
use crate::stop::{Outcome, Stop};

/// The size of the largest matrix.
const MOST_BYTES: usize = 1024;
/// An element is read as a word of so many bytes, so that much room follows a matrix.
const WORD: usize = 8;
/// A load or a store takes about as long as so many steps.
const STEPS: u64 = 240;

/// A matrix in memory. Its lines are its rows, or its columns for `.col`.
struct Stored {
    address: Address,
    /// The distance between lines, in elements.
    stride: Input,
    bits: u64,
    lines: usize,
    bytes_in_line: usize,
    /// What each line's address must be a multiple of.
    align: usize,
}

pub(super) fn load(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    let (stored, layout) = Stored::decode(decoder, 1)?;
    let fragments = Fragments::outputs(decoder, 0, layout)?;
    Ok(lockstep::step(STEPS, move |context| {
        let (space, mut bytes) = (stored.address.space, [0; MOST_BYTES + WORD]);
        let access = Access::read(space, stored.bytes_in_line).aligned_to(stored.align);
        for (address, line) in stored
            .addresses(context)?
            .zip(bytes.chunks_mut(stored.bytes_in_line))
        {
            context.memory.check(access, address)?;
            context.memory.read(space, address, 0, line)?;
            context.observe(|it| it.access_range(Action::Read, space, address, line.len(), &[]));
        }
        fragments.write(&mut context.registers, |place| {
            let (bit, mut word) = (place * stored.bits as usize, [0; WORD]);
            word.copy_from_slice(&bytes[bit / 8..bit / 8 + WORD]);
            u64::from_le_bytes(word) >> (bit % 8)
        });
        Ok(())
    }))
}

pub(super) fn store(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    let (stored, layout) = Stored::decode(decoder, 0)?;
    let fragments = Fragments::inputs(decoder, 1, layout)?;
    let width = stored.bits as usize / 8;
    if width == 0 {
        return unsupported("no sum has its type");
    }
    Ok(lockstep::step(STEPS, move |context| {
        context.memory.prepare_to_write()?;
        let (space, mut bytes) = (stored.address.space, [0; MOST_BYTES]);
        fragments.read(&context.registers, |place, bits| {
            bytes[place * width..][..width].copy_from_slice(&bits.to_le_bytes()[..width]);
        });
        let access = Access::write(space, stored.bytes_in_line).aligned_to(stored.align);
        for (address, line) in stored
            .addresses(context)?
            .zip(bytes.chunks(stored.bytes_in_line))
        {
            context.memory.check(access, address)?;
            context.memory.write(space, address, 0, line)?;
            context.observe(|it| it.access_range(Action::Write, space, address, line.len(), line));
        }
        Ok(())
    }))
}

impl Stored {
    fn decode(decoder: &mut Decoder<'_, '_>, address_place: usize) -> Decoded<(Self, Arc<Layout>)> {
        let qualifiers = &mut decoder.qualifiers;
        let (Some(operand), Some(order), Some(shape)) = (
            qualifiers.take_with(|name| ["a", "b", "c", "d"].into_iter().find(|&it| it == name)),
            qualifiers.choose(&[("row", Order::ByRows), ("col", Order::ByColumns)]),
            qualifiers.take_with(Shape::named),
        ) else {
            return unsupported("it needs a matrix, a layout and a shape");
        };
        let (space, element) = (qualifiers.take_space(), qualifiers.take_type()?);
        let layout = Layout::of_wmma(decoder, operand, shape, element, order)?;
        let bits = layout.bits as usize;
        if layout.size * bits > 8 * MOST_BYTES || !(layout.line * bits).is_multiple_of(8) {
            return unsupported("PTX has no such shape for its type");
        }
        let stride = match decoder.operand(2) {
            Ok(stride) => decoder.input(stride, Type::U32)?,
            Err(_) => decoder.constant(layout.line as u64),
        };
        let stored = Self {
            address: decoder.address_at(address_place, space)?,
            stride,
            bits: layout.bits.into(),
            lines: layout.size / layout.line,
            bytes_in_line: layout.line * bits / 8,
            align: alignment(&layout, space, matches!(operand, "a" | "b")),
        };
        Ok((stored, layout))
    }

    /// The address of each line.
    fn addresses(&self, context: &Context<'_>) -> Outcome<impl Iterator<Item = u64> + use<>> {
        let (registers, rank) = (&context.registers, context.warp.rank);
        let start = uniform("the matrix's address", self.address.of_all(registers))?;
        let stride = uniform("the stride", registers.read(self.stride).map(u64::from))?;
        let generic = self.address.space.to_generic(start, rank);
        if Space::Local.contains(generic, rank) {
            let place = context.memory.name(generic);
            return Err(Stop::illegal(format!(
                "the matrix must be in global or shared memory, but it is at {place}"
            )));
        }
        let (distance, align) = (stride * self.bits, self.align);
        if !distance.is_multiple_of(8 * align as u64) {
            let message = format!(
                "the stride of {stride} elements is misaligned: it must be a multiple of {align} bytes"
            );
            return Err(Stop::fault(FaultKind::Misaligned, message));
        }
        Ok((0..self.lines as u64).map(move |line| start.wrapping_add(line * distance / 8)))
    }
}

/// The width of the accesses that ptxas makes. PTX asks for more, but real kernels give only what the GPU needs.
fn alignment(layout: &Layout, space: Space, is_factor: bool) -> usize {
    let places = layout
        .places
        .iter()
        .map(|of_lanes| usize::from(of_lanes[0]));
    let neighbours = places
        .enumerate()
        .take_while(|(index, place)| index == place)
        .count();
    let run = (neighbours * layout.bits as usize)
        .div_ceil(8)
        .next_power_of_two();
    // Elements of 16 bits move in pairs, even if they must then be transposed.
    let run = if layout.bits == 16 { run.max(4) } else { run };
    let is_by_ldmatrix = space == Space::Shared && is_factor && layout.bits <= 16 && run == 4;
    if is_by_ldmatrix { 16 } else { run }
}
