//! Tensor copies, and edits of tensor maps. The driver encodes every map.

use anyhow::Result;

use super::address::Place;
use super::copy::{receivers, run_and_expect};
use super::form::Form;
use super::memory::{reduce, values};
use super::number::Type;
use super::{executes, no_reference};
use crate::bundle::Outcome;
use crate::control::{GLOBAL, TENSOR_MAP};
use crate::device::{Number, Tensor};
use crate::trial::{Trial, same_bytes};

const SIZES: [u64; 5] = [8, 4, 3, 3, 2];
const BOX: [u32; 5] = [4, 2, 2, 1, 1];
const CORNER: [u64; 5] = [4, 1, 0, 2, 1];
const IM2COL_OFFSETS: [u64; 3] = [1, 1, 0];
const BYTES: usize = 4096;

fn tensor(address: u64, rank: usize) -> Tensor {
    let strides = (1..rank)
        .map(|dimension| 4 * SIZES[..dimension].iter().product::<u64>())
        .collect();
    Tensor {
        address,
        sizes: SIZES[..rank].to_vec(),
        strides,
        box_sizes: BOX[..rank].to_vec(),
        steps: vec![1; rank],
        ..Tensor::default()
    }
}

pub fn copy(form: &Form<'_>, trial: &mut Trial<'_>) -> Result<Outcome> {
    const KNOWN: [&str; 8] = [
        "dstMem",
        "srcMem",
        "tensorMap",
        "tensorCoords",
        "mbar",
        "im2colInfo",
        "ctaMask",
        "cache_policy",
    ];
    let is_later = |qualifier: &&str| {
        qualifier.starts_with("tile::")
            || qualifier.contains("::w")
            || qualifier.starts_with("cta_group")
    };
    if form.opcode != "cp"
        || form.qualifiers.iter().any(is_later)
        || !trial
            .case
            .inputs
            .iter()
            .all(|(name, _)| KNOWN.contains(&name.as_str()))
    {
        return no_reference();
    }
    trial.prepare(1, BYTES);
    let rank = form.number("", "d").unwrap_or(1);
    let (mut tensor, mut corner) = (
        tensor(trial.at.global.generic, rank),
        CORNER[..rank].to_vec(),
    );
    let mut extent = tensor.box_sizes.clone();
    if form.has("im2col") || form.has("im2col_no_offs") {
        // Four channels of two pixels, which stay within one row.
        (tensor.im2col_margin, extent[2]) = (Some(form.has("im2col").into()), 1);
        corner[2..rank - 1].fill(1);
    }
    trial.set("tensorCoords", |_| corner.clone())?;
    if trial.takes("im2colInfo") {
        trial.set("im2colInfo", |_| IM2COL_OFFSETS[..rank - 2].to_vec())?;
        for (coordinate, offset) in corner[1..rank - 1].iter_mut().zip(IM2COL_OFFSETS) {
            *coordinate += offset;
        }
    }
    trial.tensor_map = trial.device.tensor_map(&tensor)?;
    trial.offer(
        "tensorMap",
        trial.at.global.generic - (GLOBAL - TENSOR_MAP) as u64,
    )?;
    if form.has("prefetch") {
        trial.run()?;
        return executes("It concerns only the caches, and has no result to compare.");
    }

    // The byte offset of each element of the box, innermost dimension first.
    let strides = [&[4], &tensor.strides[..]].concat();
    let mut elements: Vec<usize> = vec![0];
    for axis in (0..rank).rev() {
        let mut inner = Vec::new();
        for start in elements {
            for step in 0..u64::from(extent[axis]) {
                inner.push(start + ((corner[axis] + step) * strides[axis]) as usize);
            }
        }
        elements = inner;
    }
    let (space, at) = (form.space(), trial.at);
    trial.memory.global = values(Type::WORD, BYTES, &mut trial.random);
    trial.memory.shared[0] = values(Type::WORD, BYTES, &mut trial.random);
    let mut wanted = trial.memory.clone();
    if space == "global" {
        trial.offer("srcMem", at.shared[0].in_space + 128)?;
        for (&offset, value) in elements.iter().zip(wanted.shared[0][128..].chunks(4)) {
            let element = &mut wanted.global[offset..][..4];
            if form.has("reduce") {
                reduce(form, Type::WORD, element, value, true)
            } else {
                element.copy_from_slice(value)
            }
        }
    } else {
        let place = Place::of(space, Place::Global);
        trial.offer("dstMem", place.start(&at, space) + 128)?;
        let tile: Vec<u8> = elements
            .iter()
            .flat_map(|&offset| &wanted.global[offset..][..4])
            .copied()
            .collect();
        for place in receivers(trial, place, space, tile.len())? {
            place.bytes(&mut wanted)[128..][..tile.len()].copy_from_slice(&tile);
        }
    }
    run_and_expect(trial, &wanted)
}

pub fn edit(form: &Form<'_>, trial: &mut Trial<'_>) -> Result<Outcome> {
    trial.prepare(if form.has("replace") { 1 } else { 32 }, 256);
    let mut tensor = Tensor {
        element: Number::Float,
        ..tensor(trial.at.global.generic, 3)
    };
    tensor.box_sizes[0] = 8;
    let (space, at, before) = (form.space(), trial.at, trial.device.tensor_map(&tensor)?);
    let (place, mut wanted) = (Place::of(space, Place::Global), trial.memory.clone());
    if !form.has("replace") {
        trial.memory.shared[0][..128].copy_from_slice(&before);
        wanted.shared[0][..128].copy_from_slice(&before);
        wanted.global[..128].copy_from_slice(&before);
        trial.offer("dst", at.global.in_space)?;
        trial.offer("src", at.shared[0].in_space)?;
        return run_and_expect(trial, &wanted);
    }
    // The scene makes every immediate 1, but the element type 3 (s32) and the interleaving 0
    // (none).
    let field = form.qualifiers[2];
    let value = match field {
        "global_address" => at.global.generic + 4096,
        "global_stride" => 512,
        "rank" => 1,
        _ => 3,
    };
    match field {
        "global_address" => tensor.address = value,
        "global_dim" => tensor.sizes[1] = value,
        "global_stride" => tensor.strides[1] = value,
        "box_dim" => tensor.box_sizes[1] = value as u32,
        "element_stride" => tensor.steps[1] = value as u32,
        "elemtype" => tensor.element = Number::Signed,
        "swizzle_mode" => tensor.swizzled = true,
        "fill_mode" => tensor.fills_with_nan = true,
        _ => {}
    }
    place.bytes(&mut trial.memory)[..128].copy_from_slice(&before);
    trial.offer("addr", place.start(&at, space))?;
    trial.offer("new_val", value)?;
    trial.run()?;
    let after = trial.device.tensor_map(&tensor)?;
    place.bytes(&mut wanted)[..128].copy_from_slice(&after);
    if matches!(field, "rank" | "interleave_layout" | "swizzle_atomicity") {
        return executes("The driver cannot encode a map that differs in this field alone.");
    }
    if matches!(field, "box_dim" | "element_stride" | "swizzle_mode") {
        same_bytes(
            "the map",
            &place.bytes(&mut trial.memory)[..64],
            &after[..64],
        )?;
        return executes(
            "The first half of the map matches the driver's. In the second the driver derives values from this field, and the form does not.",
        );
    }
    trial.expect_memory(&wanted).map(|()| Outcome::Validated)
}
