//! The wavefronts of an access to shared memory.
//!
//! A wavefront reaches one word in each of 32 banks. The hardware serves a warp in groups of neighbouring lanes that
//! ask for 128 bytes together, so only the lanes of one group can conflict.

use itertools::Itertools;

use super::cost::{Cost, Operation, Request};
use crate::registers::{LANES, Lanes};

const BANKS: usize = 32;
const WORD_BYTES: usize = 4;
const WAVEFRONT_BYTES: usize = BANKS * WORD_BYTES;

pub(super) fn cost(request: &Request) -> Cost {
    let usual_size = (WAVEFRONT_BYTES / request.bytes).clamp(1, LANES);
    let size = if request.operation == Operation::Load && is_in_pairs(request) {
        LANES.min(2 * usual_size)
    } else {
        usual_size
    };
    let wavefronts = groups(request.lanes, size).map(|group| wavefronts(request, group));
    let ideal = groups(request.lanes, usual_size).map(|group| ideal_wavefronts(request, group));
    Cost::of_one_request(wavefronts.sum(), ideal.sum())
}

/// The groups that have at least one of the lanes.
fn groups(lanes: Lanes, size: usize) -> impl Iterator<Item = Lanes> {
    let first_group = u32::MAX >> (LANES - size);
    let starts = (0..LANES).step_by(size);
    let groups = starts.map(move |start| Lanes(lanes.0 & first_group << start));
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

/// Lanes with the same word share a wavefront, unless the access is atomic.
fn wavefronts(request: &Request, group: Lanes) -> usize {
    // A wide access covers whole runs of banks, so each run can count as one bank.
    let unit_bytes = request.bytes.clamp(WORD_BYTES, WAVEFRONT_BYTES);
    let mut units = request.units(group, unit_bytes);
    if request.operation != Operation::Atomic {
        units.dedup();
    }
    let mut depths = [0; BANKS];
    for unit in units {
        depths[unit as usize % (WAVEFRONT_BYTES / unit_bytes)] += 1;
    }
    depths.into_iter().fold(0, usize::max)
}

/// Atomic operations on one word take turns, and no layout can prevent that.
fn ideal_wavefronts(request: &Request, group: Lanes) -> usize {
    if request.operation != Operation::Atomic {
        return 1;
    }
    let units = request.units(group, request.bytes.max(WORD_BYTES));
    let turns = units.iter().dedup_with_count().map(|(count, _)| count);
    turns.fold(1, usize::max)
}
