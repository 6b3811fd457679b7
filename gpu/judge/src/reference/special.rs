//! Special registers, and forms that only steer.

use anyhow::{Result, ensure};

use super::form::Form;
use super::outcomes::executes;
use crate::trial::Trial;
use ptxgen_gpu_bundle::Outcome;

const BLOCK: u64 = 128;
const SHARED_BYTES: usize = 384;

pub fn register(form: &Form<'_>, trial: &mut Trial<'_>) -> Result<Outcome> {
    trial.prepare(2 * BLOCK as usize, SHARED_BYTES);
    trial.run()?;
    if value(form, 0).is_none() {
        return executes("The launch does not decide its value.");
    }
    let component = ["x", "y", "z"].iter().position(|name| form.has(name));
    trial.expect(|thread| {
        let words = value(form, thread as u64).unwrap_or_default();
        component.map_or(words.clone(), |component| vec![words[component]])
    })?;
    Ok(Outcome::Validated)
}

/// What a special register holds, in a grid that is one cluster of two blocks.
fn value(form: &Form<'_>, thread: u64) -> Option<Vec<u64>> {
    let (block, lane_bit) = (thread / BLOCK, 1u32 << (thread % 32));
    let (index, size) = (|x: u64| vec![x, 0, 0, 0], |x: u64| vec![x, 1, 1, 0]);
    Some(match form.opcode {
        "%tid" => index(thread % BLOCK),
        "%ntid" => size(BLOCK),
        "%ctaid" | "%cluster_ctaid" => index(block),
        "%nctaid" | "%cluster_nctaid" => size(2),
        "%clusterid" => index(0),
        "%nclusterid" => size(1),
        "%cluster_ctarank" => vec![block],
        "%cluster_nctarank" => vec![2],
        "%is_explicit_cluster" => vec![1],
        "%laneid" => vec![thread % 32],
        "%lanemask_eq" => vec![lane_bit.into()],
        "%lanemask_lt" => vec![(lane_bit - 1).into()],
        "%lanemask_le" => vec![(lane_bit | (lane_bit - 1)).into()],
        "%lanemask_ge" => vec![(!(lane_bit - 1)).into()],
        "%lanemask_gt" => vec![(!(lane_bit | (lane_bit - 1))).into()],
        "%dynamic_smem_size" => vec![SHARED_BYTES as u64],
        "%current_graph_exec" => vec![0],
        _ => return None,
    })
}

pub fn control(form: &Form<'_>, trial: &mut Trial<'_>) -> Result<Outcome> {
    trial.prepare(128, 128);
    trial.offer("t", 100)?;
    trial.offer("addr", trial.at.global.generic)?;
    if form.opcode == "exit" {
        trial.launch()?;
        ensure!(
            !(0..128).any(|thread| trial.is_done(thread)),
            "a thread went on"
        );
        return Ok(Outcome::Validated);
    }
    trial.run()?;
    executes("It orders, delays or signals, and has no result to compare.")
}
