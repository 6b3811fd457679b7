//! Where an sm_90 GPU running ptxas 13.5's code is known to depart from the manual.
//!
//! A form that shows such a difference is tried again on inputs that the finding does not concern,
//! so that a swap of operands still shows. It then executes, and is not validated.

use super::form::Form;

pub fn finding(form: &Form<'_>) -> Option<&'static str> {
    let has = |names: &[&str]| !form.pick(names).is_empty();
    Some(match form.opcode {
        "atom" | "red" if form.has("shared::cluster") && has(&["f16x2", "bf16x2"]) => {
            "ptxas's routine for it reaches only this block's shared memory: another block's does not get the sum."
        }
        "cvt" if form.has("ftz") && form.has("f16") && has(&["rm", "rp"]) => {
            "A subnormal input is not flushed."
        }
        "tanh" if has(&["bf16", "bf16x2"]) => {
            "For some inputs the error is slightly over the manual's 2^-8."
        }
        "tex" if form.has("1d") && form.has("s32") => {
            "The offset is ignored in a texture on linear memory."
        }
        "vadd" | "vsub" | "vabsdiff" | "vmin" | "vmax" | "vshl" | "vshr" | "vset" | "vmad"
            if has(&["sat", "min", "max", "shr7", "shr15"]) =>
        {
            "The manual saturates, compares and scales a wide intermediate result. The GPU agrees only on small values."
        }
        _ => return None,
    })
}
