//! Says what is wrong with a spelling that the tables lack. `ptxgen_binding::miss` finds the fault, as
//! it does for `ptxgen show`.

use ptxgen_binding::likeness::nearest;
use ptxgen_binding::miss::{Fault, MOST_QUALIFIERS, edits, explain};
use ptxgen_binding::spelling::opcode;

use crate::table::{Table, names};

pub fn diagnose(spelling: &str) -> String {
    if spelling.contains(|c: char| c.is_whitespace() || c == ';') {
        return "give the spelling alone, and the operands after it: `ptx!(\"add.s32\", a, b)`"
            .to_owned();
    }
    let Some(table) = Table::of(spelling) else {
        let opcode = opcode(spelling);
        let nearest = nearest(opcode, names(opcode.starts_with('%')));
        return format!(
            "`{opcode}` is no opcode that `ptx!` takes; the nearest are `{}`. `ptx_raw!` takes any text",
            nearest.join("`, `")
        );
    };
    let mut message = format!("`{spelling}` is not a form that `ptx!` takes");
    // A narrow search is far quicker, and most mistakes are small.
    for most_edits in [1, 2, 4, MOST_QUALIFIERS] {
        let paths = table.paths_near(spelling, most_edits);
        let real = paths.iter().map(|path| path.spelling.as_str());
        if let Some((fault, nearest)) = explain(spelling, real, table) {
            let one_edit_cures = edits(spelling, nearest[0]) == 1;
            message += &format!(": {}", describe(&fault, one_edit_cures));
            message += &format!("\nnearest: `{}`", nearest.join("`, `"));
            break;
        }
    }
    message
}

fn describe(fault: &Fault, one_edit_cures: bool) -> String {
    match fault {
        Fault::Qualifier {
            qualifier, instead, ..
        }
        | Fault::Conflict { qualifier, instead } => {
            let misfit = format!("`{qualifier}` does not fit");
            if !instead.is_empty() {
                format!("{misfit}; in its place put {}", one_of(instead))
            } else if one_edit_cures {
                format!("{misfit}; leave it out")
            } else {
                misfit
            }
        }
        Fault::Missing { one_of: choices } => {
            format!("a qualifier is missing: add {}", one_of(choices))
        }
        Fault::Opcode { .. } | Fault::Order | Fault::Combination => fault.to_string(),
    }
}

fn one_of(qualifiers: &[String]) -> String {
    match qualifiers {
        [only] => format!("`{only}`"),
        _ => format!("one of `{}`", qualifiers.join("`, `")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_mistake_gets_its_cure() {
        for (spelling, cure) in [
            ("fmaa.rn.f32", "the nearest are `fma`"),
            ("%tidd.x", "the nearest are `%tid`"),
            ("add.s32 d, a, b;", "give the spelling alone"),
            ("ld.glboal.u32", "in its place put one of `.global`"),
            ("fma.f32", "add one of `.rm`, `.rn`, `.rp`, `.rz`"),
            ("exit.uni", "`.uni` does not fit; leave it out"),
            ("cp.commit_group.async", "in an order that means"),
            ("abs.a.b.c.d.e.f", "nearest: `abs."),
        ] {
            let message = diagnose(spelling);
            assert!(message.contains(cure), "{message}");
        }
    }
}
