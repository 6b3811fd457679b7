//! What a module's LLVM IR says and its PTX no longer does.

mod atomics;
mod body;
mod floats;
mod metadata;
mod names;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

pub(crate) use self::atomics::{Atomic, Ordering};
use self::body::Body;
pub(crate) use self::floats::{Bound, Float, Remainder, Tie, ZeroBound, divides_exactly};
pub(crate) use self::metadata::{Located, Metadata, Position, field};
pub(crate) use self::names::{first_symbol, ptx_name, rust_name, symbols, unescaped};

#[derive(Debug, Default)]
pub(crate) struct Ir {
    /// The key is the function's name in the PTX.
    pub functions: BTreeMap<String, Operations>,
    /// Each function or variable that has a `link_section`, by its name in the PTX, and that
    /// section.
    pub sections: Vec<(String, String)>,
}

/// The operations of one function that LLVM may compile wrongly, or not at all.
#[derive(Debug, Default)]
pub(crate) struct Operations {
    /// The read-modify-writes.
    pub atomics: Vec<Atomic>,
    /// One entry for each lane of each `%` on floats, other than by a divisor that [`divides_exactly`].
    pub remainders: Vec<Located<Remainder>>,
    pub zero_bounds: Vec<Located<ZeroBound>>,
    /// Whether the function has arithmetic that the programmer lets LLVM fuse.
    pub has_fused_arithmetic: bool,
    /// The intrinsics that the function calls, without `llvm.`: `exp.f32`.
    pub intrinsics: BTreeSet<String>,
    pub has_compiler_fence: bool,
}

// A quotation mark within a string is escaped, so the contents of a variable cannot match.
static SECTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#" section "([^"]*)"(?:$|, \w|, !| \w| !| \{)"#).expect("the pattern is valid")
});

impl Ir {
    pub fn read(text: &str, metadata: &Metadata<'_>) -> Self {
        let mut ir = Self::default();
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            let is_function = line.starts_with("define ");
            if !is_function && !line.starts_with('@') {
                continue;
            }
            let Some(name) = first_symbol(line) else {
                continue;
            };
            let is_compilers = name.starts_with("llvm.") || name.starts_with("__rustc_");
            if !is_compilers && let Some(section) = SECTION.captures(line) {
                ir.sections.push((ptx_name(name), section[1].to_owned()));
            }
            if is_function {
                let body = Body::read(lines.by_ref().take_while(|line| *line != "}"));
                ir.functions
                    .insert(ptx_name(name), Operations::of(&body, metadata));
            }
        }
        ir
    }
}

impl Operations {
    pub fn need_corrections(&self) -> bool {
        !self.atomics.is_empty() || !self.remainders.is_empty() || self.may_lose_a_zero()
    }

    pub fn may_lose_a_zero(&self) -> bool {
        self.zero_bounds.iter().any(|it| !it.operation.survives())
    }

    fn of(body: &Body<'_>, metadata: &Metadata<'_>) -> Self {
        let mut operations = Self::default();
        for instruction in &body.instructions {
            match instruction.opcode {
                "atomicrmw" | "cmpxchg" => operations.atomics.push(Atomic::read(instruction)),
                // An unoptimised build keeps an unused `frem` in its IR, and writes no PTX for it.
                "frem" if body.is_used(instruction) => {
                    for remainder in Remainder::read(instruction, body) {
                        let located = metadata.locate(remainder, instruction.text);
                        operations.remainders.push(located);
                    }
                }
                "select" => {
                    for bound in ZeroBound::read(instruction, body) {
                        let located = metadata.locate(bound, instruction.text);
                        operations.zero_bounds.push(located);
                    }
                }
                "fadd" | "fsub" => {
                    operations.has_fused_arithmetic |=
                        instruction.has("contract") || instruction.has("fast");
                }
                "fence" => {
                    operations.has_compiler_fence |= instruction.has("syncscope(\"singlethread\")");
                }
                _ => {}
            }
            if let Some(intrinsic) = instruction.intrinsic() {
                operations.has_fused_arithmetic |=
                    intrinsic.starts_with("fma.") || intrinsic.starts_with("fmuladd.");
                operations.intrinsics.insert(intrinsic.to_owned());
            }
        }
        operations
    }
}

#[cfg(test)]
mod tests;
