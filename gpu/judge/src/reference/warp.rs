//! Shuffles, votes, matches and reductions across a warp.

use anyhow::{Result, ensure};

use super::form::Form;
use super::memory::reduce;
use super::number::word_of;
use crate::trial::Trial;
use ptxgen_gpu_bundle::Outcome;

const ALL: u64 = 0xffff_ffff;

pub fn collective(form: &Form<'_>, trial: &mut Trial<'_>) -> Result<Outcome> {
    let value_type = if form.opcode == "vote" {
        super::number::Type::PREDICATE
    } else {
        form.last_type()
    };
    if value_type.is_float() {
        return super::outcomes::no_reference();
    }
    // The lanes have one value, then another, then a few, then any.
    for variety in [0, 1, 3, 32] {
        trial.prepare(32, 16 * 32);
        let pool: Vec<u64> = (0..32)
            .map(|_| value_type.sample(&mut trial.random))
            .collect();
        let draw = |_| {
            if variety < 2 {
                variety as u64
            } else {
                pool[trial.random.usize(..variety)]
            }
        };
        let values: Vec<u64> = (0..32).map(draw).collect();
        let b = trial.random.u64(..8);
        // Segments of 8 lanes, or the whole warp.
        let c = if variety % 2 == 1 { 0x1800 } else { 0 } | if form.has("up") { 0 } else { 31 };
        for name in ["a", "src"] {
            if trial.takes(name) {
                trial.set(name, |lane| vec![values[lane]])?;
            }
        }
        trial.offer_all([("b", b), ("c", c), ("membermask", ALL)])?;
        trial.run()?;

        let lanes_with = |value: u64| {
            (0..32)
                .filter(|&lane| values[lane] == value)
                .map(|lane| 1 << lane)
                .sum::<u64>()
        };
        let is_uniform = lanes_with(values[0]) == ALL;
        let leader = trial.results(0)[0];
        ensure!(
            form.opcode != "elect" || leader < 32,
            "it elected lane {leader}"
        );
        let wanted = |lane: usize| match (form.opcode, form.pick(&["all", "any", "uni"])) {
            ("shfl", _) => source_lane(form, lane as u64, b, c)
                .map_or([values[lane], 0], |source| [values[source], 1]),
            ("vote", "all") => [(lanes_with(1) == ALL).into(), 0],
            ("vote", "any") => [(lanes_with(1) != 0).into(), 0],
            ("vote", "uni") => [is_uniform.into(), 0],
            ("vote", _) => [lanes_with(1), 0],
            ("match", "any") => [lanes_with(values[lane]), 0],
            ("match", _) => [if is_uniform { ALL } else { 0 }, is_uniform.into()],
            ("redux", _) => {
                let mut total = values[0].to_le_bytes();
                for value in &values[1..] {
                    reduce(
                        form,
                        value_type,
                        &mut total[..4],
                        &value.to_le_bytes(),
                        false,
                    );
                }
                [word_of(&total), 0]
            }
            ("elect", _) => [leader, (lane as u64 == leader).into()],
            _ => [ALL, 0],
        };
        trial.expect(|lane| wanted(lane)[..trial.case.result_words].to_vec())?;
    }
    Ok(Outcome::Validated)
}

fn source_lane(form: &Form<'_>, lane: u64, b: u64, c: u64) -> Option<usize> {
    let (segment, lane) = ((c >> 8 & 31) as i64, lane as i64);
    let (first, b) = (lane & segment, b as i64);
    let bound = first | (c as i64 & 31 & !segment);
    let source = match form.pick(&["up", "down", "bfly"]) {
        "up" => {
            return Some(lane - b)
                .filter(|&source| source >= bound)
                .map(|source| source as usize);
        }
        "down" => lane + b,
        "bfly" => lane ^ b,
        _ => first | (b & !segment),
    };
    (source <= bound).then_some(source as usize)
}
