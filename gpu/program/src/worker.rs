//! The process that holds the device.

use std::io::Write;

use anyhow::Result;
use ptxgen_gpu_bundle::{Case, Tile};
use ptxgen_gpu_judge::device::Device;
use ptxgen_gpu_judge::judge;
use serde::{Deserialize, Serialize};

/// The names of the device and of its driver.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Identity {
    pub device: String,
    pub driver: String,
}

/// Writes a line of JSON with the identity, and then one with the outcome of each case whose number is `wanted`.
pub fn serve(
    (device, identity): (&mut dyn Device, &Identity),
    cases: &[Case],
    tiles: &[Tile],
    wanted: &[usize],
    out: &mut dyn Write,
) -> Result<()> {
    writeln!(out, "{}", serde_json::to_string(identity)?)?;
    for case in wanted.iter().filter_map(|&index| cases.get(index)) {
        let outcome = judge(case, cases, tiles, device);
        writeln!(out, "{}", serde_json::to_string(&outcome)?)?;
    }
    Ok(())
}
