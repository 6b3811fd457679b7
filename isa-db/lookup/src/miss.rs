//! Explains a spelling that an ISA lacks.

use itertools::Itertools;
use ptxgen_binding::likeness::nearest;
use ptxgen_binding::miss::{Fault, Qualifiers, explain};
use ptxgen_isa_model::{Isa, Vocabulary};
use ptxgen_syntax::{Spelling, SpellingRef};
use rustc_hash::FxHashSet;

use super::neighbours::rules_of;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Miss {
    pub fault: Fault,
    /// Real spellings, the most alike first.
    pub nearest: Vec<Spelling>,
}

struct OpcodeQualifiers<'a> {
    all: FxHashSet<&'a str>,
    vocabulary: &'a Vocabulary,
}

impl Qualifiers for OpcodeQualifiers<'_> {
    fn exists(&self, qualifier: &str) -> bool {
        self.all.contains(qualifier)
    }

    fn is_type(&self, qualifier: &str) -> bool {
        self.vocabulary.is_type(qualifier)
    }
}

/// `isa` must hold the candidates of the spelling's opcode, or at least its nearest
/// [`neighbours`](super::neighbours()) that are forms.
pub fn diagnose(spelling: &str, isa: &Isa, vocabulary: &Vocabulary) -> Miss {
    let opcode = SpellingRef::new(spelling).opcode();
    let forms = isa
        .forms
        .iter()
        .chain(&isa.registers)
        .filter(|form| form.spelling.opcode() == opcode);
    let real = forms
        .map(|form| form.spelling.as_str())
        .dedup()
        .collect_vec();
    let slots = rules_of(opcode, &isa.manual).flat_map(|rule| &rule.grid);
    let values = slots.flat_map(|slot| &slot.values);
    let all = values
        .flat_map(|value| SpellingRef::new(value).qualifier_names())
        .collect();
    if let Some((fault, nearest)) = explain(spelling, real, &OpcodeQualifiers { all, vocabulary }) {
        return Miss {
            fault,
            nearest: nearest.into_iter().map(Spelling::new).collect(),
        };
    }

    let opcodes = isa.manual.opcodes();
    let nearest = nearest(opcode, opcodes.unique().filter(|name| *name != opcode));
    Miss {
        fault: Fault::Opcode {
            opcode: opcode.to_owned(),
            nearest,
        },
        nearest: Vec::new(),
    }
}
