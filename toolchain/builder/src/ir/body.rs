//! The instructions of one function of the IR, and the ones that define and use each value.

use std::collections::{HashMap, HashSet};

use super::names::first_symbol;

const FLOAT_ARITHMETIC: [&str; 9] = [
    "fadd", "fcmp", "fdiv", "fmul", "fneg", "fpext", "fptrunc", "frem", "fsub",
];

pub(super) struct Body<'a> {
    pub instructions: Vec<Instruction<'a>>,
    /// The index of the instruction that gives each value.
    definitions: HashMap<&'a str, usize>,
}

/// `%r = frem float %a, %b, !dbg !5` has the result `%r` and the opcode `frem`.
pub(super) struct Instruction<'a> {
    pub result: Option<&'a str>,
    pub opcode: &'a str,
    /// All that follows the opcode.
    pub text: &'a str,
}

impl<'a> Body<'a> {
    pub fn read(lines: impl Iterator<Item = &'a str>) -> Self {
        let instructions: Vec<_> = lines.filter_map(Instruction::read).collect();
        let mut definitions = HashMap::new();
        for (index, instruction) in instructions.iter().enumerate() {
            if let Some(result) = instruction.result {
                definitions.insert(result, index);
            }
        }
        Self {
            instructions,
            definitions,
        }
    }

    pub fn definition(&self, value: &str) -> Option<&Instruction<'a>> {
        Some(&self.instructions[*self.definitions.get(value)?])
    }

    /// Whether an instruction's result reaches anything but further arithmetic that is not used.
    pub fn is_used(&self, instruction: &Instruction<'a>) -> bool {
        let (mut pending, mut seen) = (Vec::from_iter(instruction.result), HashSet::new());
        while let Some(value) = pending.pop() {
            for user in self.users(value) {
                if !FLOAT_ARITHMETIC.contains(&user.opcode) {
                    return true;
                }
                pending.extend(user.result.filter(|&result| seen.insert(result)));
            }
        }
        false
    }

    pub fn users(&self, value: &str) -> impl Iterator<Item = &Instruction<'a>> {
        self.instructions.iter().filter(move |instruction| {
            let mut words = instruction.text.split([' ', ',', '(', ')']);
            instruction.text.contains(value) && words.any(|word| word == value)
        })
    }
}

impl<'a> Instruction<'a> {
    fn read(line: &'a str) -> Option<Self> {
        let line = line.trim_start();
        let (result, rest) = match line.split_once(" = ") {
            Some((result, rest)) if line.starts_with('%') => (Some(result), rest),
            _ => (None, line),
        };
        let (opcode, text) = rest.split_once(' ')?;
        // A debug record describes a value, and is no use of it.
        if opcode.starts_with('#') {
            return None;
        }
        Some(Self {
            result,
            opcode,
            text,
        })
    }

    /// Whether the instruction has a flag, an ordering or another such word.
    pub fn has(&self, word: &str) -> bool {
        self.text.split([' ', ',']).any(|found| found == word)
    }

    /// The intrinsic that the instruction calls, without `llvm.`.
    pub fn intrinsic(&self) -> Option<&'a str> {
        if !matches!(self.opcode, "call" | "tail" | "notail") {
            return None;
        }
        first_symbol(self.text)?.strip_prefix("llvm.")
    }

    /// The operands, each with any type and flags before it. The alignment and metadata are left out.
    pub fn operands(&self) -> Vec<&'a str> {
        let mut depth = 0;
        let parts = self.text.split(|character| {
            match character {
                '(' | '<' | '[' | '{' => depth += 1,
                ')' | '>' | ']' | '}' => depth -= 1,
                _ => {}
            }
            character == ',' && depth == 0
        });
        parts
            .map(str::trim)
            .filter(|part| !part.starts_with('!') && !part.starts_with("align "))
            .collect()
    }

    /// The name or the constant of each operand. A call has one, which is its last argument.
    pub fn values(&self) -> Vec<&'a str> {
        self.operands().into_iter().map(value).collect()
    }
}

/// The name or the constant that ends an operand such as `float %x` or `splat (float 1.0)`.
pub(super) fn value(operand: &str) -> &str {
    let mut words = operand.rsplit([' ', ')', '>']);
    // A call may end in its attributes, as `#3`.
    words
        .find(|word| !word.is_empty() && !word.starts_with('#'))
        .unwrap_or_default()
}
