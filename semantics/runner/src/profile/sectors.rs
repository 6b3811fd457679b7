//! The sectors of an access to global memory.

use itertools::Itertools;

use super::cost::{Cost, Request};

const SECTOR_BYTES: usize = 32;

pub(super) fn cost(request: &Request) -> Cost {
    let unit_bytes = request.bytes.max(SECTOR_BYTES);
    let units = request.units(request.lanes, unit_bytes);
    let sectors = units.iter().dedup().count() * unit_bytes / SECTOR_BYTES;
    let bytes = request.lanes.count() as usize * request.bytes;
    Cost::of_one_request(sectors, bytes.div_ceil(SECTOR_BYTES))
}
