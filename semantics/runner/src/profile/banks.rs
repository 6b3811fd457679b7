//! The wavefronts of an access to shared memory.
//!
//! A wavefront reaches one word in each of 32 banks. The hardware serves a warp in groups of neighbouring lanes that
//! ask for 128 bytes together, so only the lanes of one group can conflict.

use super::cost::{Cost, Operation, Request};
use crate::registers::{LANES, Lanes};

const BANKS: usize = 32;
const WORD_BYTES: usize = 4;
const WAVEFRONT_BYTES: usize = BANKS * WORD_BYTES;

pub(super) fn cost(request: &Request) -> Cost {
    let usual_size = group_size(request);
    let size = if request.operation == Operation::Load && is_in_pairs(request) {
        LANES.min(2 * usual_size)
    } else {
        usual_size
    };
    let wavefronts = groups(request.lanes, size).map(|group| wavefronts(request, group));
    let ideal = groups(request.lanes, usual_size).count();
    let passes = if request.operation == Operation::CompareAndSwap {
        2
    } else {
        1
    };
    Cost::of_one_request(passes * wavefronts.sum::<usize>(), passes * ideal)
}

/// The source of a `cp.async` passes through the same banks as its target, so either can conflict.
pub(super) fn cost_of_copy(target: &Request, source: &Request) -> Cost {
    let (mut total, mut ideal) = (0, 0);
    for group in groups(target.lanes, group_size(target)) {
        total += wavefronts(target, group).max(wavefronts(source, group & source.lanes));
        ideal += 1;
    }
    Cost::of_one_request(total, ideal)
}

fn group_size(request: &Request) -> usize {
    (WAVEFRONT_BYTES / request.bytes).clamp(1, LANES)
}

/// The groups that have at least one of the lanes.
fn groups(lanes: Lanes, size: usize) -> impl Iterator<Item = Lanes> {
    let first_group = u32::MAX >> (LANES - size);
    let starts = (0..LANES).step_by(size);
    let groups = starts.map(move |start| lanes & Lanes(first_group << start));
    groups.filter(|group| !group.is_empty())
}

/// Whether every lane has the address of its partner, which is 1 lane away in the whole warp, or 2. A load then serves
/// each pair as one lane.
fn is_in_pairs(request: &Request) -> bool {
    let Request {
        addresses, lanes, ..
    } = request;
    let agree = |lane: usize, partner: usize| {
        !lanes.covers(Lanes::only(partner)) || addresses[lane] == addresses[partner]
    };
    let all_agree = |distance: usize| lanes.iter().all(|lane| agree(lane, lane ^ distance));
    all_agree(1) || all_agree(2)
}

fn wavefronts(request: &Request, group: Lanes) -> usize {
    // A wide access covers whole runs of banks, so each run can count as one bank.
    let unit_bytes = request.bytes.clamp(WORD_BYTES, WAVEFRONT_BYTES);
    let mut units = request.units(group, unit_bytes);
    if request.operation.shares_words() {
        units.dedup();
    }
    let mut depths = [0; BANKS];
    for unit in units {
        depths[unit as usize % (WAVEFRONT_BYTES / unit_bytes)] += 1;
    }
    depths.into_iter().fold(0, usize::max)
}
