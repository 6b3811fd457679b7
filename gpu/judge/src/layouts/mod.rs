//! Proves the curated layouts, and the tiles of `wgmma`'s descriptor.
//!
//! A kernel moves a plain matrix into registers' words, or back, by the functions of `ptx::layout`. Between the two
//! runs the form's own case. So this module knows no layout, and the references use none of this.

mod data;
mod moving;
mod product;
mod transfer;

use anyhow::Result;
use ptxgen_gpu_bundle::{Case, Outcome, Tile};

use crate::device::Device;
use crate::reference::form::Form;
use crate::trial::Trial;

/// Whether there is a check for the layouts of this form.
pub fn can_prove(spelling: &str) -> bool {
    let form = Form::new(spelling);
    let has_unknown_format =
        |qualifier: &&str| qualifier.starts_with("kind::") || *qualifier == "b8x16";
    form.opcode != "tcgen05" && !form.qualifiers.iter().any(has_unknown_format)
}

pub(crate) fn judge(
    case: &Case,
    cases: &[Case],
    tiles: &[Tile],
    device: &mut dyn Device,
) -> Result<Outcome> {
    let form = Form::new(&case.subject.spelling);
    let mut trial = Trial::new(case, cases, device)?;
    match form.opcode {
        "mma" | "wgmma" => product::prove(&form, tiles, &mut trial)?,
        "movmatrix" => transfer::prove_transposition(&mut trial)?,
        _ => transfer::prove(&form, &mut trial)?,
    }
    Ok(Outcome::Validated)
}
