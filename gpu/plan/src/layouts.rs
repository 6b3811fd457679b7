//! The part of a bundle that proves layouts and tiles.

use itertools::{Itertools, iproduct};
use ptxgen_gpu_bundle::{Case, CaseKind, OperandMatrix, Subject, Tested, Tile};
use ptxgen_gpu_judge::layouts::can_prove;
use ptxgen_isa_model::Form;
use ptxgen_isa_model::descriptor::{DESCRIPTORS, Major, TileRequest};
use ptxgen_isa_model::fragment::Fragments;

use crate::call::Call;

/// A type of each size that `wgmma` takes, with that size.
const ELEMENTS: [(&str, u32); 4] = [("b1", 1), ("s8", 8), ("f16", 16), ("tf32", 32)];
/// The largest M and N.
const LENGTHS: [u32; 2] = [64, 256];
/// A tile's length along K.
const TILE_BITS: u32 = 1024;
/// How much of that length a dense and a sparse product read.
const STEP_BITS: [u32; 2] = [256, 512];

fn provable(form: &Form) -> Option<&Fragments> {
    let fragments = form.fragments.as_deref()?;
    can_prove(form.spelling.as_str()).then_some(fragments)
}

/// A copy of the call for each other value of its selector, if it has one.
pub fn other_calls<'a>(call: &Call<'a>) -> Vec<Call<'a>> {
    let mut calls = Vec::new();
    for (_, fragment) in provable(call.form).iter().flat_map(|it| &it.operands) {
        for selector in &fragment.selectors {
            let values = fragment.choices(selector).into_iter();
            let with_values =
                values.filter_map(|value| call.with_constant(&selector.operand, value.into()));
            calls.extend(with_values.filter(|other| other.constants != call.constants));
        }
    }
    calls
}

/// The case that runs the call of `case` by the layouts of its form.
pub fn case(case: &Case, form: &Form) -> Option<Case> {
    let fragments = provable(form)?;
    let matrices = fragments
        .operands
        .iter()
        .map(|(operand, fragment)| OperandMatrix {
            operand: operand.clone(),
            name: fragment.name.clone(),
            matrices: fragment.matrices as usize,
            rows: fragment.rows as usize,
            columns: fragment.columns as usize,
            elements: fragment.elements as usize,
            bits: fragment.bits as usize,
            selector: fragment.selectors.first().map(|it| it.operand.clone()),
        });
    Some(Case {
        subject: Subject {
            tested: Tested::Hash(fragments.fingerprint()),
            ..case.subject.clone()
        },
        kind: CaseKind::Layouts(matrices.collect()),
        ..case.clone()
    })
}

/// A copy, with an error, of the first case of each instruction: with A in registers, and in shared memory.
pub fn planted(cases: &[Case]) -> Vec<Case> {
    let proofs = cases
        .iter()
        .filter(|case| matches!(case.kind, CaseKind::Layouts(_)));
    let firsts = proofs.unique_by(|case| (&case.instruction, case.kind.matrices().len()));
    firsts
        .map(|case| Case {
            kind: CaseKind::PlantedLayouts(case.kind.matrices().to_vec()),
            ..case.clone()
        })
        .collect()
}

/// Every tile that the cases of `wgmma` may ask for.
pub fn tiles() -> anyhow::Result<Vec<Tile>> {
    let mut tiles = Vec::new();
    let kinds = DESCRIPTORS.kind("wgmma");
    for (kind, (element, bits), &major, mn, step) in
        iproduct!(kinds, ELEMENTS, Major::ALL, LENGTHS, STEP_BITS)
    {
        let (k, step) = (TILE_BITS / bits, step / bits);
        for swizzle in kind.swizzles_for(element, major) {
            let tile = kind.tile(TileRequest {
                element,
                major,
                swizzle,
                mn: Some(mn),
                k: Some(k),
                step: Some(step),
            })?;
            let firsts = (0..mn * k).step_by(128 / bits as usize);
            let pieces = firsts.map(|at| match major {
                Major::K => tile.byte_of(at / k, at % k),
                Major::Mn => tile.byte_of(at % mn, at / mn),
            });
            tiles.push(Tile {
                bits: bits as usize,
                is_k_major: major == Major::K,
                swizzle: if tile.is_swizzled() {
                    tile.swizzle.width
                } else {
                    0
                },
                mn: mn as usize,
                k: k as usize,
                step: step as usize,
                starts: tile.steps(),
                leading: tile.leading().bytes,
                stride: tile.stride().bytes,
                pieces: pieces.collect(),
            });
        }
    }
    Ok(tiles)
}
