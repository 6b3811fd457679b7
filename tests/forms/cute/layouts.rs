use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;
use ptxgen_isa_model::Form;
use ptxgen_isa_model::fragment::{Cell, Fragment, Fragments};
use ptxgen_syntax::SpellingRef;
use regex::Regex;

use super::atoms::{self, Atom};
use crate::support::{CURATED, ISA};

/// In bits, from one lane of tensor memory to the next.
const LANE_STRIDE: u32 = 32 << 16;

/// A spelling without what has no bearing on its layouts.
fn key(spelling: &str) -> String {
    let is_mode = |it: &&str| {
        [
            "satfinite",
            "rn",
            "rz",
            "rm",
            "rp",
            "xor",
            "and",
            "shared",
            "shared::cta",
        ]
        .contains(it)
    };
    let spelling = spelling
        .replace("sp::ordered_metadata", "sp")
        .replace(".scale_vec::1X", "")
        .replace(".scale_vec::2X", "");
    CURATED.vocabulary.order_key(
        &SpellingRef::new(&spelling)
            .words()
            .filter(|it| !is_mode(it))
            .join("."),
    )
}

fn index_of(cell: &Cell, fragment: &Fragment) -> u32 {
    cell.register * fragment.per_register() + cell.element
}

/// CuTe numbers the elements of A and C by columns, and those of B by rows. Along K it counts those of the dense matrix.
fn equals_product(atom: &Atom, operand: &str, fragment: &Fragment, k: u32) -> bool {
    let member = match operand {
        "a" => "ALayout",
        "b" => "BLayout",
        "c" | "d" => "CLayout",
        "e" | "sp_meta" => "ELayout",
        "scale_a_data" => "SFALayout",
        "scale_b_data" => "SFBLayout",
        other => panic!("CuTe has no name for `{other}`"),
    };
    let (theirs, threads) = (&atom.layouts[member], &atom.layouts["ThrID"]);
    let is_b = member.ends_with("BLayout");
    let (across, along) = if is_b {
        (fragment.columns, fragment.rows)
    } else {
        (fragment.rows, fragment.columns)
    };
    let scale = if member == "CLayout" { 1 } else { k / along };
    let logical = (0..threads.size())
        .map(|thread| (threads.at(thread), thread))
        .into_group_map();
    fragment.cells(|_| 0).iter().all(|cell| {
        let thread = logical[&(cell.thread - 4 * cell.matrix)][0];
        let (first, second) = if is_b {
            (cell.column, cell.row)
        } else {
            (cell.row, cell.column)
        };
        theirs.at(thread + threads.size() * index_of(cell, fragment) * scale)
            == first + across * second * scale
    })
}

/// CuTe gives each bit of a register, and each bit after an address, the same number.
fn equals_transfer(atom: &Atom, addresses: &Fragment, elements: &Fragment) -> bool {
    let [mut memory, mut registers] =
        ["SrcLayout", "DstLayout"].map(|member| &atom.layouts[member]);
    if atom.spelling.starts_with("stmatrix") {
        (memory, registers) = (registers, memory);
    }
    let givers = addresses.cells(|_| 0);
    elements.cells(|_| 0).iter().all(|cell| {
        let mut index = index_of(cell, elements);
        // This atom exchanges the high half of each even register with the low half of the next.
        if atom.spelling.contains("m16n16") {
            index = index & !6 | index >> 1 & 2 | index << 1 & 4;
        }
        let giver = givers
            .iter()
            .find(|it| (it.matrix, it.row) == (cell.matrix, cell.row))
            .unwrap();
        registers.at(cell.thread + 32 * index * elements.bits)
            == memory.at(giver.thread + 32 * cell.column * elements.bits)
    })
}

/// An atom of `.16x32bx2` puts the second matrix just after the first.
fn equals_tensor_memory(atom: &Atom, fragment: &Fragment) -> bool {
    let registers = &atom.layouts[if atom.spelling.contains(".ld") {
        "DstLayout"
    } else {
        "SrcLayout"
    }];
    fragment.cells(|_| 0).iter().all(|cell| {
        let bit = registers.at(cell.thread + 32 * index_of(cell, fragment) * fragment.bits);
        atom.layouts["ValID"].at(bit)
            == cell.row * LANE_STRIDE + 32 * (cell.matrix * fragment.columns + cell.column)
    })
}

/// The operands whose layouts differ from the atom's.
fn differences(atom: &Atom, fragments: &Fragments, k: Option<u32>) -> Vec<String> {
    let equals =
        |operand: &str, fragment: &Fragment| match SpellingRef::new(&atom.spelling).opcode() {
            "wgmma" if operand == "a" && atom.name.contains("_SS") => true,
            "mma" | "wgmma" => equals_product(atom, operand, fragment, k.unwrap()),
            "tcgen05" => equals_tensor_memory(atom, fragment),
            "movmatrix" => fragment.cells(|_| 0).iter().all(|cell| {
                let theirs = &atom.layouts[if operand == "a" {
                    "SrcLayout"
                } else {
                    "DstLayout"
                }];
                theirs.at(cell.thread + 32 * 16 * cell.element) == 16 * (8 * cell.row + cell.column)
            }),
            _ => equals_transfer(atom, &fragments.operands[0].1, &fragments.operands[1].1),
        };
    let operands = fragments
        .operands
        .iter()
        .filter(|(operand, fragment)| !equals(operand, fragment));
    operands
        .map(|(operand, _)| format!("{} {operand}", atom.name))
        .collect()
}

/// CuTe's B for 4-bit m16n8k32 gives some elements to two threads, and others to none.
fn has_known_fault(atom: &Atom) -> bool {
    let is_suspect = atom.name.starts_with("SM80_16x8x32_S32") && atom.name.contains('4');
    is_suspect
        && !(0..32 * 8)
            .map(|index| atom.layouts["BLayout"].at(index))
            .all_unique()
}

#[test]
fn every_layout_that_cute_has_is_equal_and_says_so() {
    let forms = ISA
        .forms
        .iter()
        .filter_map(|form| Some((key_of(form)?, form)))
        .into_group_map();
    let shape = Regex::new(r"\.m\d+n\d+k(\d+)").unwrap();
    let atoms = atoms::all();
    assert!(atoms.len() > 2000, "{}", atoms.len());
    let (mut wrong, mut compared) = (BTreeSet::new(), HashSet::new());
    for atom in &atoms {
        let Some(alike) = forms.get(&key(&atom.spelling)) else {
            wrong.insert(format!("{} is no form", atom.spelling));
            continue;
        };
        if has_known_fault(atom) {
            let is_proved = |form: &&Form| form.fragments.as_ref().unwrap().validated_by.is_some();
            assert!(
                alike.iter().all(is_proved),
                "only a GPU can decide on {}",
                atom.name
            );
            continue;
        }
        let k = shape
            .captures(&atom.spelling)
            .map(|found| found[1].parse().unwrap());
        for fragments in alike
            .iter()
            .filter_map(|form| form.fragments.as_deref())
            .unique()
        {
            wrong.extend(differences(atom, fragments, k));
        }
        compared.insert(key(&atom.spelling));
    }
    assert_eq!(wrong, BTreeSet::new());

    let claims = forms
        .iter()
        .flat_map(|(key, alike)| alike.iter().map(move |form| (key, form)));
    let false_claims = claims.filter(|(key, form)| {
        form.fragments.as_ref().unwrap().equals_cute != compared.contains(*key)
    });
    let false_claims: BTreeSet<_> = false_claims
        .map(|(key, form)| (compared.contains(key), form.spelling.as_str()))
        .collect();
    assert_eq!(
        false_claims,
        BTreeSet::new(),
        "`in_cute` is wrong for these, of which CuTe has those with `true`"
    );
}

fn key_of(form: &Form) -> Option<String> {
    form.fragments.as_ref().map(|_| key(form.spelling.as_str()))
}
