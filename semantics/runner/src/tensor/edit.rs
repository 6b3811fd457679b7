//! The `tensormap` instructions, with which a kernel makes or changes a map. They check no value, as on the GPU.

use ptxgen_isa_model::ordering::Action;
use ptxgen_launch::tensor::fields::{Field, Fields, MAP_BYTES};
use ptxgen_launch::tensor::limits::MOST_DIMENSIONS;
use ptxgen_launch::tensor::{Interleave, Swizzle, TensorElement, TensorFill};
use strum::VariantArray;

use crate::context::Context;
use crate::decode::{B64, Decoded, Decoder, unsupported};
use crate::memory::Access;
use crate::memory::space::Space;
use crate::program::Op;
use crate::registers::{LANES, Lanes};
use crate::stop::{Outcome, Stop};

/// The edits work on the words of a map, and need no more than those do.
const WORD_BYTES: usize = 4;

/// What `tensormap.replace` does with its value.
#[derive(Clone, Copy)]
enum Edit {
    Address,
    Stride(usize),
    Count(Field),
    Bits(Field),
    Element(TensorElement),
    Nothing,
}

pub(super) fn decode(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder.qualifiers.take("b1024");
    if decoder.qualifiers.take("cp_fenceproxy") {
        publish(decoder)
    } else if decoder.qualifiers.take("query") {
        query(decoder)
    } else {
        replace(decoder)
    }
}

fn read(
    context: &mut Context<'_>,
    space: Space,
    address: u64,
    lane: usize,
) -> Outcome<[u8; MAP_BYTES]> {
    let (memory, mut bytes) = (&context.memory, [0; MAP_BYTES]);
    memory.check(
        Access::read(space, MAP_BYTES).aligned_to(WORD_BYTES),
        address,
    )?;
    memory.read(space, address, lane, &mut bytes)?;
    context.observe(|it| {
        it.only(Lanes::only(lane))
            .access_range(Action::Read, space, address, MAP_BYTES, &[])
    });
    Ok(bytes)
}

fn write(
    context: &mut Context<'_>,
    space: Space,
    address: u64,
    lane: usize,
    bytes: &[u8],
) -> Outcome {
    context.memory.check(
        Access::write(space, MAP_BYTES).aligned_to(WORD_BYTES),
        address,
    )?;
    context.memory.write(space, address, lane, bytes)?;
    context.observe(|it| {
        it.only(Lanes::only(lane))
            .access_range(Action::Write, space, address, MAP_BYTES, bytes)
    });
    Ok(())
}

fn replace(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder
        .qualifiers
        .take_any(&["replace", "tile", "b32", "b64"]);
    let space = decoder.qualifiers.take_space();
    let classes = [
        ("alloc_small", Some(0)),
        ("alloc_large", Some(1)),
        ("alloc_same", None),
    ];
    let named_class = decoder.qualifiers.choose(&classes);
    let edit = Edit::take(decoder)?;
    // A new address makes the allocation class small, unless the statement names one.
    let class = named_class.unwrap_or(matches!(edit, Edit::Address).then_some(0));
    let value = match edit {
        Edit::Nothing => decoder.constant(0),
        _ => decoder.input_at(last_place(decoder), B64)?,
    };
    let address = decoder.address_at(0, space)?;
    Ok(Op::act(move |context| {
        context.memory.prepare_to_write()?;
        for lane in context.active().iter() {
            let address = address.of_lane(&context.registers, lane);
            let bytes = read(context, space, address, lane).map_err(|it| it.in_lane(lane))?;
            let mut fields = Fields::from_bytes(&bytes);
            edit.apply(&mut fields, context.registers.value(value, lane));
            if let Some(class) = class {
                fields.set(Field::IS_LARGE, class);
            }
            write(context, space, address, lane, &fields.to_bytes())
                .map_err(|it| it.in_lane(lane))?;
        }
        Ok(())
    }))
}

fn last_place(decoder: &Decoder<'_, '_>) -> usize {
    decoder.instruction.operands.len().saturating_sub(1)
}

/// The constant at a place, which must be less than `count`. Greater ones are for later chips.
fn constant_below(
    decoder: &Decoder<'_, '_>,
    place: usize,
    count: usize,
    noun: &str,
) -> Decoded<usize> {
    let value = decoder.integer(decoder.operand(place)?)?;
    match usize::try_from(value) {
        Ok(value) if value < count => Ok(value),
        _ => unsupported(format!(
            "the runner has no {noun} {value}, only those of sm_90"
        )),
    }
}

impl Edit {
    fn take(decoder: &mut Decoder<'_, '_>) -> Decoded<Self> {
        let modes = [
            (
                "interleave_layout",
                Field::INTERLEAVE,
                Interleave::VARIANTS.len(),
            ),
            ("swizzle_mode", Field::SWIZZLE, Swizzle::VARIANTS.len()),
            ("swizzle_atomicity", Field::ATOMICITY, 1),
            ("fill_mode", Field::FILL, TensorFill::VARIANTS.len()),
        ];
        for (name, field, count) in modes {
            if decoder.qualifiers.take(name) {
                constant_below(decoder, 1, count, &format!("`.{name}`"))?;
                return Ok(Self::Bits(field));
            }
        }
        let counts = [
            ("global_dim", Field::size as fn(usize) -> Field),
            ("box_dim", Field::box_size),
            ("element_stride", Field::element_stride),
        ];
        let dimension =
            |decoder: &Decoder<'_, '_>| constant_below(decoder, 1, MOST_DIMENSIONS, "dimension");
        Ok(if let Some(field) = decoder.qualifiers.choose(&counts) {
            Self::Count(field(dimension(decoder)?))
        } else if decoder.qualifiers.take("global_stride") {
            // ptxas accepts one more place than a map has strides.
            match dimension(decoder)? {
                place if place < MOST_DIMENSIONS - 1 => Self::Stride(place),
                _ => Self::Nothing,
            }
        } else if decoder.qualifiers.take("elemtype") {
            let elements = TensorElement::VARIANTS;
            Self::Element(elements[constant_below(decoder, 1, elements.len(), "`.elemtype`")?])
        } else if decoder.qualifiers.take("global_address") {
            Self::Address
        } else if decoder.qualifiers.take("rank") {
            Self::Bits(Field::RANK)
        } else {
            Self::Nothing
        })
    }

    fn apply(self, fields: &mut Fields, value: u64) {
        match self {
            Self::Address => fields.set_address(value),
            Self::Stride(place) => fields.set_stride(place, value),
            Self::Count(field) => fields.set_count(field, value),
            Self::Bits(field) => fields.set(field, value as u32),
            Self::Element(element) => fields.set_element(element),
            Self::Nothing => {}
        }
    }
}

/// `tensormap.cp_fenceproxy`, which copies a map from shared to global memory.
fn publish(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder.qualifiers.take_any(&[
        "global",
        "shared::cta",
        "tensormap::generic",
        "sync",
        "aligned",
    ]);
    decoder.qualifiers.take_ordering();
    let (to, from) = (
        decoder.address_at(0, Space::Global)?,
        decoder.address_at(1, Space::Shared)?,
    );
    Ok(Op::together(move |context| {
        context.memory.prepare_to_write()?;
        let (lane, lanes) = (context.active().first(), context.active().count());
        if lanes as usize != LANES {
            return Err(Stop::illegal(format!(
                "`tensormap.cp_fenceproxy` needs all {LANES} threads of a warp, since each copies one word, and it has {lanes}"
            )));
        }
        let [to, from] = [to, from].map(|it| it.of_lane(&context.registers, lane));
        context.observe(|it| it.converge(Lanes::ALL));
        let bytes = read(context, Space::Shared, from, lane)?;
        write(context, Space::Global, to, lane, &bytes)?;
        context.observe(|it| {
            it.converge(Lanes::ALL);
            it.fence();
        });
        Ok(())
    }))
}

fn query(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    decoder.qualifiers.take("alloc_class_large");
    let space = decoder.qualifiers.take_space();
    let (result, address) = (decoder.output_at(0)?, decoder.address_at(1, space)?);
    Ok(Op::act(move |context| {
        for lane in context.active().iter() {
            let address = address.of_lane(&context.registers, lane);
            let bytes = read(context, space, address, lane).map_err(|it| it.in_lane(lane))?;
            let is_large = Fields::from_bytes(&bytes).has(Field::IS_LARGE);
            context
                .registers
                .set(result, lane, u64::from(is_large).wrapping_neg());
        }
        Ok(())
    }))
}
