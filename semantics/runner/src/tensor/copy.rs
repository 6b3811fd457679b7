//! `cp.async.bulk.tensor` and `cp.reduce.async.bulk.tensor`.

use std::array;
use std::sync::Arc;

use ptxgen_forms::number::Type;
use ptxgen_launch::tensor::fields::MAP_BYTES;
use ptxgen_launch::tensor::limits::MOST_DIMENSIONS;
use ptxgen_syntax::OperandKind;

use super::descriptor::Descriptor;
use super::pieces::{LINE_BYTES, Pieces};
use super::reductions::Reductions;
use super::walk::{Request, Walk};
use crate::context::Context;
use crate::decode::{Address, Decoded, Decoder, unsupported};
use crate::instructions::bulk::Completion;
use crate::memory::Access;
use crate::memory::space::Space;
use crate::program::Op;
use crate::registers::{Input, Lanes};
use crate::state::reduction::Operator;
use crate::state::transfer::Landing;
use crate::stop::{Outcome, Stop};

struct TensorCopy {
    map: Address,
    /// There is one for each dimension.
    coordinates: Vec<Input>,
    /// Only an im2col load has these.
    offsets: Vec<Input>,
    tile: Address,
    is_im2col: bool,
    is_store: bool,
    reductions: Option<Arc<Reductions>>,
    completion: Completion,
}

pub(super) fn decode(decoder: &mut Decoder<'_, '_>) -> Decoded<Op> {
    let qualifiers = &mut decoder.qualifiers;
    qualifiers.take_any(&["async", "bulk", "tensor", "tile", "cta_group::1"]);
    qualifiers.take_cache_hints();
    let rank = qualifiers.take_with(|it| it.strip_suffix('d')?.parse::<usize>().ok());
    let (to_space, from_space) = (qualifiers.take_space(), qualifiers.take_space());
    let has_offsets = qualifiers.take("im2col");
    let is_im2col = has_offsets || qualifiers.take("im2col_no_offs");
    let mut reductions = None;
    if qualifiers.take("reduce") {
        let operator = Operator::take(decoder)?;
        let key = format!("{operator:?}");
        reductions = Some(decoder.meaning(&key, || Reductions::new(operator))?);
    }
    let completion = Completion::take(decoder, to_space, [2, 3 + usize::from(has_offsets)])?;
    // The modes of later chips have other operands, so they are refused by name before the operands are read.
    decoder.qualifiers.finish()?;

    let is_store = to_space == Space::Global;
    let (tensor, tile) = match is_store {
        true => (decoder.operand(0)?, decoder.address_at(1, from_space)?),
        false => (decoder.operand(1)?, decoder.address_at(0, to_space)?),
    };
    let (map, coordinates) = match &tensor.kind {
        OperandKind::Address { parts, .. } if let [map, coordinates] = &parts[..] => {
            (map, coordinates)
        }
        _ => return unsupported("one of its operands must be a tensor map with coordinates"),
    };
    let coordinates = decoder.inputs(coordinates, Type::S32)?;
    if rank != Some(coordinates.len()) || coordinates.len() > MOST_DIMENSIONS {
        return unsupported("it must have a coordinate for each dimension");
    }
    let mut offsets = Vec::new();
    if has_offsets {
        offsets = decoder.inputs(decoder.operand(3)?, Type::U32)?;
    }
    let copy = TensorCopy {
        map: decoder.address(map, Space::Generic)?,
        coordinates,
        offsets,
        tile,
        is_im2col,
        is_store,
        reductions,
        completion,
    };
    Ok(Op::act(move |context| {
        let mut lanes = context.active().iter();
        lanes.try_for_each(|lane| copy.start(context, lane).map_err(|stop| stop.in_lane(lane)))
    }))
}

impl TensorCopy {
    fn start(&self, context: &mut Context<'_>, lane: usize) -> Outcome {
        let (registers, memory) = (&context.registers, &context.memory);
        let [map_address, tile] = [self.map, self.tile].map(|it| it.of_lane(registers, lane));
        let map = Descriptor::read(memory, map_address)?;
        self.check(&map)?;
        let landing = match &self.reductions {
            Some(reductions) => Landing::Reduce(reductions.on(map.element)?),
            None => Landing::Replace,
        };
        let word = |input: Option<&Input>| input.map_or(0, |&it| registers.read(it)[lane]);
        let request = Request {
            start: array::from_fn(|place| (word(self.coordinates.get(place)) as i32).into()),
            offsets: array::from_fn(|place| (word(self.offsets.get(place)) as u16).into()),
            is_store: self.is_store,
        };
        let walk = Walk::new(&map, &request)?;

        let (rows, row_bytes) = (walk.rows_left, u64::from(map.row_bytes()));
        let span = ((rows - 1) * u64::from(map.pitch()) + row_bytes) as usize;
        let access = match self.is_store {
            true => Access::read(self.tile.space, span),
            false => Access::write(self.tile.space, span),
        };
        let access = access.aligned_to(LINE_BYTES as usize);
        context.observe(|it| {
            it.only(Lanes::only(lane)).read_map(map_address, MAP_BYTES);
            it.copy_tile(self.tile.space, tile, span, map.swizzle.bytes());
        });
        let tile = context.memory.check(access, tile)?;
        let pieces = Pieces::cut(&context.memory, &map, walk, tile, self.is_store)?;
        context.charge(rows);
        let bytes = (rows * row_bytes) as u32;
        self.completion.start(context, lane, pieces, landing, bytes)
    }

    /// Checks that the map is one for this statement.
    fn check(&self, map: &Descriptor) -> Outcome {
        let mode = |is_im2col: bool| if is_im2col { "im2col" } else { "tiled" };
        if map.rank != self.coordinates.len() {
            return Err(Stop::illegal(format!(
                "the copy is {}d, and its tensor map is {}d",
                self.coordinates.len(),
                map.rank
            )));
        } else if map.is_im2col() != self.is_im2col {
            return Err(Stop::illegal(format!(
                "the copy is {}, and its tensor map is {}",
                mode(self.is_im2col),
                mode(map.is_im2col())
            )));
        } else if self.is_store {
            return Ok(());
        }
        map.check_for_load()
    }
}
