//! The cases of ordinary Rust: `core` code that must give on the GPU what it gives on the CPU.

mod inputs;
mod judge;
#[allow(
    unsafe_code,
    reason = "it is kernel code, and has atomics on raw memory and unions"
)]
mod shared;

// It is declared so that rustfmt finds it. Only the kernel builder compiles it, as the root of a
// crate.
#[cfg(target_arch = "nvptx64")]
#[path = "kernels.rs"]
mod kernels;

pub(crate) use judge::judge;

use crate::bundle::{Case, Subject};

/// What these cases have in place of an instruction's anchor, and what their spellings start with.
pub const INSTRUCTION: &str = "rust";

/// The files under `src/` of the kernel crate. It needs `ptx!`, and no named function.
pub const SOURCES: [(&str, &str); 8] = [
    ("helpers.rs", include_str!("helpers.rs")),
    ("lib.rs", include_str!("kernels.rs")),
    ("references.rs", include_str!("references.rs")),
    ("shared/mod.rs", include_str!("shared/mod.rs")),
    ("shared/floats.rs", include_str!("shared/floats.rs")),
    ("shared/integers.rs", include_str!("shared/integers.rs")),
    ("shared/language.rs", include_str!("shared/language.rs")),
    ("shared/parameters.rs", include_str!("shared/parameters.rs")),
];

/// A case for each kernel of that crate, as built into the bundle's file `cubin`.
pub fn cases(cubin: &str) -> Vec<Case> {
    let case = |kernel: String| Case {
        subject: Subject {
            spelling: format!("{INSTRUCTION}.{kernel}"),
            ..Subject::default()
        },
        instruction: INSTRUCTION.to_owned(),
        cubin: cubin.to_owned(),
        kernel,
        ..Case::default()
    };
    judge::checks()
        .into_iter()
        .map(|(kernel, _)| case(kernel))
        .collect()
}
