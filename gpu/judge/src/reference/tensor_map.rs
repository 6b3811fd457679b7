//! Edits and queries of tensor maps. The driver encodes every map.

use anyhow::Result;

use super::address::Place;
use super::copy::run_and_expect;
use super::form::Form;
use super::outcomes::executes;
use super::tensor::tensor;
use crate::device::{Number, Tensor, constants};
use crate::trial::{Trial, same_bytes};
use ptxgen_gpu_bundle::Outcome;

/// Where a map says that its allocation class is large. No driver of CUDA 13.0 can be asked for a
/// class, but CUTLASS clears the same bit for a tensor of under 128 KiB.
const CLASS_BYTE: usize = 10;
const LARGE: u8 = 0x20;

fn with_class(mut map: [u8; 128], is_large: bool) -> [u8; 128] {
    map[CLASS_BYTE] &= !LARGE;
    if is_large {
        map[CLASS_BYTE] |= LARGE;
    }
    map
}

/// Every other thread asks about a large map. Constants and parameters are taken as they are.
pub fn query(form: &Form<'_>, trial: &mut Trial<'_>) -> Result<Outcome> {
    trial.prepare(32, 256);
    let (space, at) = (form.space(), trial.at);
    let place = Place::of(space, Place::Global);
    let map = trial.device.tensor_map(&tensor(at.global.generic, 3))?;
    let mut maps = [with_class(map, false), with_class(map, true)].concat();
    match place {
        Place::Constant => maps = constants(),
        Place::Parameter => maps = constants()[..128].to_vec(),
        _ => place.bytes(&mut trial.memory).clone_from(&maps),
    }
    let offset = |thread: usize| thread * 128 % maps.len();
    trial.set("addr", |thread| {
        vec![place.start(&at, space) + offset(thread) as u64]
    })?;
    trial.run()?;
    trial.expect(|thread| vec![(maps[offset(thread) + CLASS_BYTE] & LARGE != 0).into()])?;
    Ok(Outcome::Validated)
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
    // A map starts in the class that the form must leave. With no class named it is small, which
    // the form keeps or, from PTX 9.5, sets.
    let (was_large, is_large) = match form.pick(&["alloc_small", "alloc_large", "alloc_same"]) {
        "alloc_small" => (true, false),
        "alloc_large" => (false, true),
        "alloc_same" => (true, true),
        _ => (false, false),
    };
    place.bytes(&mut trial.memory)[..128].copy_from_slice(&with_class(before, was_large));
    trial.offer("addr", place.start(&at, space))?;
    trial.offer("new_val", value)?;
    trial.run()?;
    let after = with_class(trial.device.tensor_map(&tensor)?, is_large);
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
