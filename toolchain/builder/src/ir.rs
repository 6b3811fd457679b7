//! What a module's LLVM IR says and its PTX no longer does.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

#[derive(Debug, Default)]
pub(super) struct Ir {
    /// By the function's name in the PTX.
    pub functions: BTreeMap<String, Operations>,
    /// Each function or variable that has a `link_section`, by its name in the PTX, and that
    /// section.
    pub sections: Vec<(String, String)>,
}

/// The operations of one function that LLVM may compile wrongly, or not at all.
#[derive(Debug, Default)]
pub(super) struct Operations {
    /// The read-modify-writes that are not `Relaxed`.
    pub ordered_atomics: Vec<Atomic>,
    /// How often it takes a remainder of floats, other than by a divisor that [`divides_exactly`].
    pub inexact_remainders: usize,
    /// Whether it has arithmetic that the programmer lets LLVM fuse.
    pub has_fused_arithmetic: bool,
    /// The intrinsics that it calls, without `llvm.`: `exp.f32`.
    pub intrinsics: BTreeSet<String>,
    pub has_compiler_fence: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Atomic {
    /// LLVM's name for it: `xchg`, `umax` or `cmpxchg`.
    pub operation: String,
    pub is_64_bit: bool,
    /// Its operand, if that is a constant which reaches the PTX unchanged.
    pub constant: Option<i64>,
    pub ordering: Ordering,
}

/// The default is `Relaxed`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Ordering {
    pub acquires: bool,
    pub releases: bool,
    pub is_sequential: bool,
}

impl Ordering {
    /// The weakest ordering that is as strong as both.
    pub fn with(self, other: Self) -> Self {
        Self {
            acquires: self.acquires || other.acquires,
            releases: self.releases || other.releases,
            is_sequential: self.is_sequential || other.is_sequential,
        }
    }

    fn named(word: &str) -> Self {
        Self {
            acquires: matches!(word, "acquire" | "acq_rel" | "seq_cst"),
            releases: matches!(word, "release" | "acq_rel" | "seq_cst"),
            is_sequential: word == "seq_cst",
        }
    }
}

static SYMBOL: LazyLock<Regex> = LazyLock::new(|| pattern(r#"@(?:"([^"]*)"|([\w.$-]+))"#));
// A quotation mark within a string is escaped, so the contents of a variable cannot match.
static SECTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#" section "([^"]*)"(?:$|, \w|, !| \w| !| \{)"#));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

impl Ir {
    pub fn read(text: &str) -> Self {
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
            if let Some(section) = SECTION
                .captures(line)
                .filter(|_| !name.starts_with("llvm.") && !name.starts_with("__rustc_"))
            {
                ir.sections.push((ptx_name(name), section[1].to_owned()));
            }
            if is_function {
                let mut operations = Operations::default();
                for instruction in lines.by_ref().take_while(|line| *line != "}") {
                    operations.note(instruction);
                }
                ir.functions.insert(ptx_name(name), operations);
            }
        }
        ir
    }
}

impl Operations {
    pub fn need_mending(&self) -> bool {
        !self.ordered_atomics.is_empty() || self.inexact_remainders > 0
    }

    fn note(&mut self, line: &str) {
        let line = line.trim_start();
        let instruction = if line.starts_with('%') {
            line.split_once(" = ").map_or(line, |parts| parts.1)
        } else {
            line
        };
        let Some((opcode, rest)) = instruction.split_once(' ') else {
            return;
        };
        match opcode {
            "atomicrmw" | "cmpxchg" => self.note_atomic(opcode, rest),
            "frem" => self.inexact_remainders += inexact_remainders(rest),
            "fadd" | "fsub" => {
                self.has_fused_arithmetic |= rest
                    .split(' ')
                    .any(|flag| matches!(flag, "contract" | "fast"));
            }
            "fence" => self.has_compiler_fence |= rest.starts_with("syncscope(\"singlethread\")"),
            "call" | "tail" | "notail" => {
                let Some(intrinsic) =
                    first_symbol(rest).and_then(|name| name.strip_prefix("llvm."))
                else {
                    return;
                };
                self.has_fused_arithmetic |=
                    intrinsic.starts_with("fma.") || intrinsic.starts_with("fmuladd.");
                self.intrinsics.insert(intrinsic.to_owned());
            }
            _ => {}
        }
    }

    /// Reads what follows the opcode in `atomicrmw volatile add ptr %p, i32 1 acquire, align 4`.
    fn note_atomic(&mut self, opcode: &str, rest: &str) {
        let words: Vec<&str> = rest
            .split([' ', ','])
            .filter(|word| !["", "volatile"].contains(word))
            .collect();
        let ordering = words
            .iter()
            .map(|word| Ordering::named(word))
            .fold(Ordering::default(), Ordering::with);
        if ordering != Ordering::default() {
            let operation = if opcode == "cmpxchg" {
                opcode
            } else {
                words[0]
            };
            // The address may be an expression with types of its own, so go by the last operand.
            let value = rest
                .rsplit(", ")
                .find(|operand| !operand.starts_with("align") && !operand.starts_with('!'));
            let (value_type, value) = value
                .and_then(|value| value.split_once(' '))
                .unwrap_or_default();
            let is_64_bit = matches!(value_type, "i64" | "ptr" | "double");
            // A narrower value is shifted into its place in a word, and `sub` adds the opposite.
            let is_unchanged = matches!(value_type, "i32" | "i64") && operation != "sub";
            let constant = value
                .split(' ')
                .next()
                .and_then(|word| word.parse().ok())
                .filter(|_| is_unchanged);
            self.ordered_atomics.push(Atomic {
                operation: operation.to_owned(),
                is_64_bit,
                constant,
                ordering,
            });
        }
    }
}

/// Counts the lanes in what follows the opcode of `frem float %a, 3.000000e+00` or
/// `frem <4 x float> %a, %b`.
fn inexact_remainders(operands: &str) -> usize {
    let divisor = operands.split(", ").nth(1).and_then(float_constant);
    if divisor.is_some_and(divides_exactly) {
        return 0;
    }
    let lanes = operands
        .split_once('<')
        .and_then(|(_, vector)| vector.split_once(" x ")?.0.parse().ok());
    lanes.unwrap_or(1)
}

/// LLVM writes a float in decimal, or else as the bits of an `f64`.
fn float_constant(text: &str) -> Option<f64> {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(f64::from_bits),
        None => text.parse().ok(),
    }
}

/// Whether LLVM's own code for a remainder by this constant is right, as it is for 1, 2, 4 and so
/// on.
pub(super) fn divides_exactly(divisor: f64) -> bool {
    const FRACTION: u64 = (1 << (f64::MANTISSA_DIGITS - 1)) - 1;
    divisor.is_finite() && divisor.abs() >= 1.0 && divisor.to_bits() & FRACTION == 0
}

fn first_symbol(line: &str) -> Option<&str> {
    let found = SYMBOL.captures(line)?;
    Some(found.get(1).or(found.get(2))?.as_str())
}

/// LLVM puts `_$_` for each character that a PTX identifier cannot have.
fn ptx_name(name: &str) -> String {
    name.replace(
        |c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '$',
        "_$_",
    )
}

/// The path that a symbol of the PTX has in Rust.
pub(super) fn rust_name(symbol: &str) -> String {
    format!(
        "{:#}",
        rustc_demangle::demangle(&symbol.replace("_$_", "."))
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODULE: &str = r#"
@TABLE = constant [4 x i8] c" section ", section ".const", align 4
@TEXT = constant [9 x i8] c" section ", align 1
@llvm.used = appending global [1 x ptr] [ptr @TABLE], section "llvm.metadata"

define internal void @"helper.1"(ptr %acquire) #0 {
  %0 = atomicrmw add ptr %acquire, i32 1 monotonic, align 4
  %1 = atomicrmw volatile umax ptr getelementptr (i8, ptr @X, i64 8), i8 1 release, align 1, !dbg !4
  %2 = cmpxchg weak ptr %acquire, i64 0, i64 1 monotonic acquire, align 8
  %3 = frem float %a, 2.000000e+00, !dbg !5
  %4 = frem float %a, 5.000000e-01
  %5 = frem <4 x float> %v, %w
  %6 = tail call float @llvm.exp.f32(float %a)
}
"#;

    #[test]
    fn only_orderings_sections_and_remainders_that_are_written_count() {
        let ir = Ir::read(MODULE);
        assert_eq!(ir.sections, [("TABLE".to_owned(), ".const".to_owned())]);
        let operations = &ir.functions["helper_$_1"];
        let atomic = |operation: &str, is_64_bit, constant, ordering| Atomic {
            operation: operation.into(),
            is_64_bit,
            constant,
            ordering: Ordering::named(ordering),
        };
        assert_eq!(
            operations.ordered_atomics,
            [
                atomic("umax", false, None, "release"),
                atomic("cmpxchg", true, Some(1), "acquire")
            ]
        );
        assert_eq!(operations.inexact_remainders, 5);
        assert_eq!(Vec::from_iter(&operations.intrinsics), ["exp.f32"]);
    }
}
