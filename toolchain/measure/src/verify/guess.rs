//! Finds operand types that ptxas takes for an unreviewed candidate, whose types are only a guess.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use ptxgen_isa_model::{
    Assembler, Direction, Form, Manual, Operand, OperandKind, Signature, Symbol, Target, Usage,
};
use ptxgen_probe::{Header, Line, checking_module};
use ptxgen_ptxas::{Arch, Cause, Ptxas, ToolError};
use rayon::prelude::*;

/// The most statements that are tried for one candidate. That is every choice for three operands,
/// and every two changes for ten.
const MOST_TRIALS: usize = 3000;
const LINES_IN_A_MODULE: usize = 5000;

/// Each of `forms` with the first operands that ptxas takes, if it takes any that are plausible.
pub fn find_operands(
    (ptxas, assembler): (&Ptxas, &Assembler),
    manual: &Manual,
    forms: &[&Form],
) -> Result<Vec<Option<Form>>, ToolError> {
    let mut homes: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (place, form) in forms.iter().enumerate() {
        if let Some(home) = home(form, ptxas, assembler, manual) {
            let option = Line::new(form).setting.option;
            homes.entry((home, option)).or_default().push(place);
        }
    }
    let mut found = vec![None; forms.len()];
    for (((header, arch), _), places) in homes {
        let search = Search {
            ptxas,
            header,
            arch,
        };
        let at_home = places.iter().map(|&place| forms[place]).collect_vec();
        for (place, form) in places.into_iter().zip(search.run(&at_home)?) {
            found[place] = form;
        }
    }
    Ok(found)
}

/// The last target that the manual gives a candidate and that ptxas knows, with its chip.
fn home(
    form: &Form,
    ptxas: &Ptxas,
    assembler: &Assembler,
    manual: &Manual,
) -> Option<(Header, Target)> {
    let newest = assembler.max_version;
    form.documented.iter().rev().find_map(|(target, floor)| {
        if floor.min > newest || !assembler.targets.contains(&target) {
            return None;
        }
        let arch = ptxas.architecture(target, &manual.targets)?;
        let version = floor.max.map_or(newest, |max| max.min(newest));
        Some((Header { target, version }, arch))
    })
}

struct Search<'a> {
    ptxas: &'a Ptxas,
    header: Header,
    arch: Target,
}

impl Search<'_> {
    /// Tries the guesses as they are, then with one operand changed, then with two, and so on.
    fn run(&self, forms: &[&Form]) -> Result<Vec<Option<Form>>, ToolError> {
        let mut found: Vec<Option<Form>> = vec![None; forms.len()];
        let mut trials_left = vec![MOST_TRIALS; forms.len()];
        let most_operands = forms.iter().map(|form| form.signature.operands.len()).max();
        for changes in 0..=most_operands.unwrap_or(0) {
            let mut trials: Vec<(usize, Form)> = Vec::new();
            for (place, &form) in forms.iter().enumerate() {
                for signature in variants(&form.signature, changes).take(trials_left[place]) {
                    let signature = Arc::new(signature);
                    trials.push((
                        place,
                        Form {
                            signature,
                            ..form.clone()
                        },
                    ));
                    trials_left[place] -= 1;
                }
            }
            let refusals = self.refusals(&trials)?;
            for ((place, trial), refusal) in trials.into_iter().zip(refusals) {
                if refusal
                    .as_deref()
                    .is_none_or(|why| Cause::of(why) == Cause::Spelling)
                {
                    trials_left[place] = 0;
                }
                if refusal.is_none() {
                    found[place].get_or_insert(trial);
                }
            }
        }
        Ok(found)
    }

    /// Why ptxas refuses each trial, if it does.
    fn refusals(&self, trials: &[(usize, Form)]) -> Result<Vec<Option<String>>, ToolError> {
        let of_chunk = |trials: &[(usize, Form)]| {
            let lines = trials.iter().map(|(_, form)| Line::new(form)).collect_vec();
            let module = |some: &[&Line]| checking_module(self.header, some);
            let refused = self
                .ptxas
                .sift(&lines, Arch::Virtual(self.arch), module, |_, _| Ok(()))?;
            let mut refusals = vec![None; trials.len()];
            for (place, why) in refused {
                refusals[place] = Some(why);
            }
            Ok(refusals)
        };
        let chunks = trials.par_chunks(LINES_IN_A_MODULE).map(of_chunk);
        Ok(chunks.collect::<Result<Vec<_>, ToolError>>()?.concat())
    }
}

/// The signatures that differ from `guess` in exactly so many operands.
fn variants(guess: &Signature, changes: usize) -> impl Iterator<Item = Signature> {
    let places = (0..guess.operands.len()).combinations(changes);
    places.flat_map(move |places| {
        let choices = places.iter().map(|&place| alternatives(guess, place));
        choices.multi_cartesian_product().map(move |chosen| {
            let mut signature = guess.clone();
            for (&place, operand) in places.iter().zip(chosen) {
                signature.operands[place] = operand;
            }
            signature
        })
    })
}

/// What else an operand could be, registers first: ptxas takes a constant for most of those.
fn alternatives(signature: &Signature, place: usize) -> Vec<Operand> {
    let guess = &signature.operands[place];
    let register = |bits: u16| Operand {
        value_type: if bits == 1 {
            "pred".to_owned()
        } else {
            format!("b{bits}")
        },
        bits,
        immediate: Usage::Never,
        range: None,
        symbol: None,
        ..guess.clone()
    };
    let input = |operand: Operand| Operand {
        direction: Direction::In,
        ..operand
    };
    let mut choices = match guess.kind() {
        OperandKind::Sink => Vec::new(),
        OperandKind::Address(_) => vec![register(32), register(64)],
        _ => [32, 64, 1, 16, 128].map(register).into(),
    };
    if guess.space.is_none() && !guess.vector && !choices.is_empty() {
        choices.push(input(Operand {
            immediate: Usage::Must,
            ..register(32)
        }));
        choices.extend([2, 4, 8].map(|count| Operand {
            count,
            vector: true,
            ..register(32)
        }));
    }
    if guess.name.contains("label") {
        choices.push(input(Operand {
            symbol: Some(Symbol::MetadataLabel),
            ..register(32)
        }));
    }
    let looks = |operand: &Operand| (operand.kind(), operand.bits, operand.count);
    choices.retain(|choice| looks(choice) != looks(guess));
    choices
}
