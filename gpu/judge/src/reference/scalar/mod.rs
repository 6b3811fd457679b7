//! Forms that compute a thread's results from its own inputs.

mod bits;
mod compare;
mod convert;
mod float;
mod integer;
#[cfg(test)]
mod tests;
mod values;
mod video;

use anyhow::{Result, ensure};

use super::form::Form;
use super::number::{NumberKind, Type};
use super::outcomes::no_reference;
use crate::trial::Trial;
use ptxgen_gpu_bundle::Outcome;
use values::{Expected, Inputs};

pub use float::add;

const THREADS: usize = 256;

pub fn compute(form: &Form<'_>, trial: &mut Trial<'_>) -> Result<Outcome> {
    let is_tame = trial.is_tame;
    let restrict = |name: &str, word: u64| {
        if is_tame {
            tame(form, name, word)
        } else {
            within_domain(form, name, word)
        }
    };
    let case = trial.case;
    let mut draw = |_| {
        let mut words: Vec<(&str, Vec<u64>)> = Vec::new();
        for (name, count) in &case.inputs {
            let word_type = input_type(form, name, *count);
            let twin = words.first().filter(|(first, _)| {
                input_type(form, first, *count) == word_type && trial.random.u8(..8) == 0
            });
            let twin = twin.map(|(_, words)| words.clone());
            let drawn = twin.unwrap_or_else(|| {
                (0..*count)
                    .map(|_| word_type.sample(&mut trial.random))
                    .collect()
            });
            words.push((
                name,
                drawn.into_iter().map(|word| restrict(name, word)).collect(),
            ));
        }
        Inputs {
            words,
            constants: &case.constants,
            result_words: case.result_words,
        }
    };
    let inputs: Vec<Inputs<'_>> = (0..THREADS).map(&mut draw).collect();
    let Some(wanted) = inputs
        .iter()
        .map(|thread_inputs| evaluate(form, thread_inputs))
        .collect::<Option<Vec<_>>>()
    else {
        return no_reference();
    };
    trial.prepare(THREADS, 0);
    for (place, (name, _)) in case.inputs.iter().enumerate() {
        trial.set(name, |thread| inputs[thread].words[place].1.clone())?;
    }
    trial.run()?;
    for (thread, wanted) in wanted.iter().enumerate() {
        let got = trial.results(thread);
        let agrees = got.len() == wanted.len()
            && wanted
                .iter()
                .zip(got)
                .all(|(wanted, &got)| wanted.admits(got));
        ensure!(
            agrees,
            "{:x?} {:?} gave {got:x?}, not {wanted:x?}",
            inputs[thread].words,
            case.constants
        );
    }
    Ok(Outcome::Validated)
}

fn evaluate(form: &Form<'_>, inputs: &Inputs<'_>) -> Option<Vec<Expected>> {
    let exact = |words: Vec<u64>| words.into_iter().map(Expected::Exact).collect();
    match form.opcode {
        "set" | "setp" | "selp" | "slct" | "testp" => compare::evaluate(form, inputs).map(exact),
        "cvt" => convert::evaluate(form, inputs).map(|expected| vec![expected]),
        "mov" => Some(exact(bits::moved(form, inputs))),
        opcode => {
            if opcode.starts_with('v') {
                video::evaluate(form, inputs).map(|word| vec![Expected::Exact(word)])
            } else if form.last_type().is_float() {
                float::evaluate(form, inputs).map(|expected| vec![expected])
            } else {
                integer::evaluate(form, inputs)
                    .or_else(|| bits::evaluate(form, inputs))
                    .map(exact)
            }
        }
    }
}

/// The type of each of an input's `count` words.
fn input_type(form: &Form<'_>, name: &str, count: usize) -> Type {
    let last = form.last_type();
    match (form.opcode, name) {
        (_, "carry") | ("set" | "setp" | "selp", "c") | ("lop3", "q") => Type::PREDICATE,
        ("slct", "a" | "b") => form.type_at(0),
        ("mad", "c") if form.has("wide") => Type {
            bits: 2 * last.bits,
            ..last
        },
        ("shl" | "shr", "b") | ("bfe", "b" | "c") | ("bfi", "c" | "d") => Type::WORD,
        ("cvt", "a" | "b") if form.has("pack") => form.type_at(1),
        ("mov", _) if last.bits == 128 && count == 4 => Type::WORD,
        ("mov", "halves" | "quarters") if last.bits < 128 => {
            Type::scalar(NumberKind::Unsigned, last.bits / count as u32)
        }
        _ => Type {
            bits: last.bits.min(64),
            ..last
        },
    }
}

/// Keeps an input away from where the manual leaves the result open.
fn within_domain(form: &Form<'_>, name: &str, word: u64) -> u64 {
    let value_type = form.last_type();
    match (form.opcode, name) {
        // By zero, and the least integer by -1.
        ("div" | "rem", "b")
            if !value_type.is_float() && (word == 0 || word == value_type.mask()) =>
        {
            3
        }
        ("fns", "base") => word % 32,
        ("fns", "offset") => ((word % 17) as i32 - 8) as u32 as u64,
        ("bfe", "b" | "c") | ("bfi", "c" | "d") => word % 256,
        ("fma", _) if form.has("oob") => value_type.pack(|lane| {
            let bits = value_type.lane(word, lane);
            if value_type.is_nan(bits) { 0 } else { bits }
        }),
        _ => word,
    }
}

/// A small whole number, with `a` the greater.
fn tame(form: &Form<'_>, name: &str, word: u64) -> u64 {
    let value = match name {
        "a" => 16 + word % 16,
        "b" => word % 3,
        _ => word % 64,
    };
    form.last_type()
        .pack(|_| form.last_type().nearest(value as f64))
}
