//! What the crates need to know of a form, whether it gets a named function or only `ptx!`.

use std::sync::Arc;

use ptxgen_binding::binding::Binding;
use ptxgen_binding::notation;
use ptxgen_isa_model::{Disposition, Form, Manual, PerGroup, Standing, Vocabulary};
use ptxgen_isa_rules::expand::{Written, operand_floors};

use super::gates::{Gate, Gates};
use super::names::named_binding;

pub(super) struct Wrapper<'a> {
    pub form: &'a Form,
    pub group: Arc<WrappedGroup>,
    pub operand_gates: Vec<OperandGate>,
    pub standing: Standing,
}

/// What the forms of a group share.
pub(super) struct WrappedGroup {
    /// The binding, whose operands have Rust names.
    pub binding: Binding,
    pub notation: String,
    pub gate: Arc<Gate>,
}

/// What a form needs besides, when an operand is a certain constant or has a certain selector.
pub(super) struct OperandGate {
    /// An index into the binding's operands.
    pub operand: usize,
    pub written: Written,
    pub gate: Arc<Gate>,
}

/// The wrapper of each of `forms` that can have one.
pub(super) fn wrap<'a>(
    forms: impl Iterator<Item = &'a Form>,
    manual: &Manual,
    vocabulary: &Vocabulary,
    gates: &mut Gates<'_>,
) -> Vec<Wrapper<'a>> {
    let mut groups = PerGroup::default();
    let mut wrappers = Vec::new();
    for form in forms {
        if form.disposition > Disposition::Generic || !form.is_plain_text() {
            continue;
        }
        let Some(group) = groups.get(form, || wrap_group(form, gates)).clone() else {
            continue;
        };
        let mut operand_gates = Vec::new();
        for found in operand_floors(form, manual, vocabulary) {
            operand_gates.push(OperandGate {
                operand: found.operand,
                written: found.written,
                gate: gates.of(&found.floors, false, Vec::new()),
            });
        }
        wrappers.push(Wrapper {
            form,
            group,
            operand_gates,
            standing: Standing::of(form, manual, vocabulary),
        });
    }
    wrappers
}

fn wrap_group(form: &Form, gates: &mut Gates<'_>) -> Option<Arc<WrappedGroup>> {
    let binding = named_binding(form).ok()?;
    Some(Arc::new(WrappedGroup {
        notation: notation::write(&binding),
        gate: gates.of(
            &form.floors,
            binding.effects.convergent,
            form.trapping_targets(),
        ),
        binding,
    }))
}
