//! `setp` and `selp`.

use ptxgen_forms::number::{Format, Type};

use super::float::is_tiny;
use super::lanewise::{Checked, binary, ternary};
use crate::program::Action;
use crate::program::compute::Compute;
use crate::registers::truth;

/// For each way in which two values can be ordered, the predicate that a comparison gives.
#[derive(Clone, Copy)]
struct Relation {
    less: u32,
    equal: u32,
    greater: u32,
    unordered: u32,
}

impl Relation {
    fn named(name: &str) -> Option<Self> {
        let ordered = name.strip_suffix('u').unwrap_or(name);
        let [less, equal, greater] = match ordered {
            "eq" => [false, true, false],
            "ne" => [true, false, true],
            "lt" | "lo" => [true, false, false],
            "le" | "ls" => [true, true, false],
            "gt" | "hi" => [false, false, true],
            "ge" | "hs" => [false, true, true],
            _ => return None,
        }
        .map(truth);
        Some(Self {
            less,
            equal,
            greater,
            unordered: truth(ordered != name),
        })
    }

    #[inline(always)]
    fn of_floats(self, a: f32, b: f32) -> u32 {
        let ordered =
            truth(a < b) & self.less | truth(a == b) & self.equal | truth(a > b) & self.greater;
        ordered | truth(a.is_nan() | b.is_nan()) & self.unordered
    }
}

pub(super) fn decode(compute: &Compute, qualifiers: &[&str], value_type: Type) -> Option<Action> {
    let (name, others) = qualifiers.split_first()?;
    let relation = Relation::named(name)?;
    match (value_type.format(), others) {
        (None, []) => of_integers(compute, relation, value_type),
        (Some(Format::F32), []) => binary(compute, move |a, b| relation.of_floats(a, b)),
        (Some(Format::F32), ["ftz"]) => binary(compute, move |a, b| {
            Checked(relation.of_floats(a, b), !(is_tiny(a) | is_tiny(b)))
        }),
        _ => None,
    }
}

/// Every comparison of integers is "equal" or "less", perhaps of exchanged operands, and perhaps inverted.
fn of_integers(compute: &Compute, relation: Relation, value_type: Type) -> Option<Action> {
    let Relation {
        less,
        equal,
        greater,
        ..
    } = relation;
    let mut compute = compute.clone();
    if less != greater && less == equal {
        compute.inputs.reverse();
    }
    // With this bit inverted, unsigned values are ordered as signed ones are.
    let bias = if value_type.integer().is_signed {
        0
    } else {
        i32::MIN
    };
    match (value_type.bits(), less == greater) {
        (32, true) => binary(&compute, move |a: u32, b: u32| truth(a == b) ^ less),
        (32, false) => binary(&compute, move |a: i32, b: i32| {
            truth(a ^ bias < b ^ bias) ^ equal
        }),
        (16, true) => binary(&compute, move |a: u32, b: u32| {
            truth(a << 16 == b << 16) ^ less
        }),
        (16, false) => binary(&compute, move |a: i32, b: i32| {
            truth(a << 16 ^ bias < b << 16 ^ bias) ^ equal
        }),
        (64, true) => binary(&compute, move |a: [u32; 2], b: [u32; 2]| {
            truth((a[0] == b[0]) & (a[1] == b[1])) ^ less
        }),
        (64, false) => binary(
            &compute,
            move |[a_low, a]: [u32; 2], [b_low, b]: [u32; 2]| {
                truth((a as i32 ^ bias < b as i32 ^ bias) | (a == b) & (a_low < b_low)) ^ equal
            },
        ),
        _ => None,
    }
}

pub(super) fn decode_selection(compute: &Compute, value_type: Type) -> Option<Action> {
    let choose = |a: u32, b: u32, predicate: u32| a & predicate | b & !predicate;
    match value_type.bits() {
        64 => ternary(compute, move |a: [u32; 2], b: [u32; 2], c: u32| {
            [choose(a[0], b[0], c), choose(a[1], b[1], c)]
        }),
        _ => ternary(compute, choose),
    }
}
