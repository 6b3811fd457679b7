//! The layouts of `ldmatrix`, `stmatrix` and `movmatrix`.

use anyhow::Result;

use super::data::Codes;
use super::moving::expect_matrix;
use crate::reference::form::Form;
use crate::trial::Trial;

const ROW_BYTES: usize = 16;

pub fn prove(form: &Form<'_>, trial: &mut Trial<'_>) -> Result<()> {
    let (addresses, elements) = (trial.layout("p")?, trial.layout("r")?);
    let widens = form.has("s4");
    let stored_bits = if widens { 4 } else { elements.bits };
    let codes = Codes::new(elements.size(), 1 << stored_bits, &mut trial.random);
    for round in 0..codes.rounds() {
        trial.prepare(32, 32 * ROW_BYTES);
        let mut starts: Vec<usize> = (0..32).map(|row| row * ROW_BYTES).collect();
        trial.random.shuffle(&mut starts);
        starts.truncate(addresses.size());
        let base = trial.at.shared[0].within(form.space());
        let pointers: Vec<u64> = starts.iter().map(|&start| base + start as u64).collect();
        trial.place_matrix(addresses, &pointers, 0)?;

        let values: Vec<u64> = codes.in_round(round).map(|value| value as u64).collect();
        let mut filled = trial.memory.clone();
        for (row, start) in values.chunks(elements.columns).zip(starts) {
            let packed = row.iter().rev().fold(0, |packed, &value| {
                packed << stored_bits | u128::from(value)
            });
            filled.shared[0][start..][..ROW_BYTES].copy_from_slice(&packed.to_le_bytes());
        }
        if form.opcode == "stmatrix" {
            trial.place_matrix(elements, &values, 0)?;
            trial.run()?;
            trial.expect_memory(&filled)?;
        } else {
            trial.memory = filled;
            trial.run()?;
            let extended = |&value: &u64| {
                if widens && value >= 8 {
                    value | 0xf0
                } else {
                    value
                }
            };
            let wanted: Vec<u64> = values.iter().map(extended).collect();
            expect_matrix(elements, &trial.read_matrix(elements)?, &wanted)?;
        }
    }
    Ok(())
}

pub fn prove_transposition(trial: &mut Trial<'_>) -> Result<()> {
    let (source, result) = (trial.layout("a")?, trial.layout("d")?);
    let (side, positions) = (source.rows as u64, 0..source.size() as u64);
    trial.prepare(32, 0);
    trial.place_matrix(source, &Vec::from_iter(positions.clone()), 0)?;
    trial.run()?;
    let transposed: Vec<u64> = positions.map(|at| at % side * side + at / side).collect();
    expect_matrix(result, &trial.read_matrix(result)?, &transposed)
}
