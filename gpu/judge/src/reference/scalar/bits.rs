//! Logic, shifts, bit fields and moves.

use super::values::Inputs;
use crate::reference::form::Form;
use crate::reference::number::{NumberKind, Type};

const NOT_FOUND: u64 = 0xffff_ffff;

pub(super) fn evaluate(form: &Form<'_>, inputs: &Inputs<'_>) -> Option<Vec<u64>> {
    let value_type = form.last_type();
    let (width, [a, b, c, d]) = (
        u64::from(value_type.bits),
        ["a", "b", "c", "d"].map(|name| inputs.get(name)),
    );
    let bit = |word: u64, at: u64| word >> at & 1;
    let gather = |bit_at: &dyn Fn(u64) -> u64| (0..width).map(|at| bit_at(at) << at).sum::<u64>();
    // A count of bits, which `.clamp` limits to 32 and `.wrap` takes modulo 32.
    let count = |word: u64| {
        if form.has("clamp") {
            word.min(32)
        } else {
            word % 32
        }
    };
    let value = match form.opcode {
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "not" => !a,
        "cnot" => (a == 0).into(),
        "shl" => (u128::from(a) << b.min(width)) as u64,
        "shr" => (value_type.integer(a) >> b.min(width)) as u64,
        "shf" if form.has("l") => (b << 32 | a) << count(c) >> 32,
        "shf" => (b << 32 | a) >> count(c),
        "popc" => a.count_ones().into(),
        "clz" => u64::from(a.leading_zeros()) + width - 64,
        "brev" => a.reverse_bits() >> (64 - width),
        "bfind" => {
            let is_negative = value_type.integer(a) < 0;
            let searched = if is_negative {
                !a & value_type.mask()
            } else {
                a
            };
            match searched.checked_ilog2() {
                Some(at) if form.has("shiftamt") => width - 1 - u64::from(at),
                found => found.map_or(NOT_FOUND, u64::from),
            }
        }
        "bfe" => {
            let sign = if value_type.kind == NumberKind::Signed && c > 0 {
                bit(a, (b + c - 1).min(width - 1))
            } else {
                0
            };
            gather(&|at| {
                if at < c && b + at < width {
                    bit(a, b + at)
                } else {
                    sign
                }
            })
        }
        "bfi" => gather(&|at| {
            if (c..c + d).contains(&at) {
                bit(a, at - c)
            } else {
                bit(b, at)
            }
        }),
        "bmsk" => gather(&|at| (count(a)..count(a) + count(b)).contains(&at).into()),
        "szext" if count(b) == 0 => 0,
        "szext" => Type {
            bits: count(b) as u32,
            ..value_type
        }
        .integer(a) as u64,
        "fns" => nth_set_bit(inputs),
        "prmt" => permute(form, b << 32 | a, c),
        "clmad" => {
            let product = (0..64)
                .filter(|&at| bit(b, at) == 1)
                .fold(0, |sum, at| sum ^ u128::from(a) << at);
            (product >> if form.has("hi") { 64 } else { 0 }) as u64 ^ c
        }
        "lop3" => {
            let table: u64 = inputs.constant("immLut").parse().ok()?;
            let value = gather(&|at| bit(table, bit(a, at) << 2 | bit(b, at) << 1 | bit(c, at)));
            let is_set = u64::from(value != 0);
            let predicate = inputs.find("q").map(|q| {
                if form.has("and") {
                    is_set & q
                } else {
                    is_set | q
                }
            });
            return Some([value].into_iter().chain(predicate).collect());
        }
        _ => return None,
    };
    Some(vec![value & value_type.mask()])
}

fn nth_set_bit(inputs: &Inputs<'_>) -> u64 {
    let (mask, base, offset) = (
        inputs.get("mask"),
        inputs.get("base"),
        inputs.get("offset") as i32,
    );
    let way: Vec<u64> = match offset {
        0 => vec![base],
        1.. => (base..32).collect(),
        _ => (0..=base).rev().collect(),
    };
    way.into_iter()
        .filter(|at| mask >> at & 1 == 1)
        .nth((offset.unsigned_abs() as usize).saturating_sub(1))
        .unwrap_or(NOT_FOUND)
}

fn permute(form: &Form<'_>, bytes: u64, control: u64) -> u64 {
    let mode = control & 3;
    let byte = |at: u64| {
        let selector = match form.pick(&["f4e", "b4e", "rc8", "ecl", "ecr", "rc16"]) {
            "f4e" => mode + at,
            "b4e" => (mode + 8 - at) % 8,
            "rc8" => mode,
            "ecl" => at.max(mode),
            "ecr" => at.min(mode),
            "rc16" => mode % 2 * 2 + at % 2,
            _ => control >> (4 * at) & 15,
        };
        let byte = bytes >> (8 * (selector & 7)) & 0xff;
        if selector < 8 {
            byte
        } else {
            byte / 0x80 * 0xff
        }
    };
    (0..4).map(|at| byte(at) << (8 * at)).sum()
}

/// The input's bits, in as many words as the result has.
pub(super) fn moved(form: &Form<'_>, inputs: &Inputs<'_>) -> Vec<u64> {
    let (words, width) = (&inputs.words[0].1, form.last_type().bits as usize);
    if words.len() == inputs.result_words {
        return words.clone();
    }
    let (from, to) = (width / words.len(), width / inputs.result_words);
    let whole = words.iter().enumerate().fold(0u128, |whole, (at, &word)| {
        whole | u128::from(word) << (at * from)
    });
    (0..inputs.result_words)
        .map(|at| (whole >> (at * to)) as u64 & u64::MAX >> (64 - to))
        .collect()
}
