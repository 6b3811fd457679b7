//! Where an H100 and the manual are known to differ. Such a form executes, and is not validated.

use super::Form;

pub(super) fn finding(form: &Form<'_>) -> Option<&'static str> {
    let has_second_step = !form.pick(&["sat", "min", "max"]).is_empty();
    match form.opcode {
        "tanh" if form.has("bf16") || form.has("bf16x2") => {
            Some("The manual bounds the error by 2^-8, and it is slightly more for some inputs, such as -0.74609375.")
        }
        "vadd" | "vsub" | "vabsdiff" | "vmin" | "vmax" | "vshl" | "vshr" | "vset" | "vmad" if has_second_step => Some(
            "The manual saturates and compares a wide intermediate result. The GPU agrees only where it fits 31 bits.",
        ),
        _ => None,
    }
}

/// An input that no finding concerns, so that a swap of operands still shows.
pub(super) fn tame(name: &str, word: u64) -> u64 {
    match name {
        "a" => 16 + word % 16,
        "b" => word % 8,
        _ => word % 64,
    }
}
