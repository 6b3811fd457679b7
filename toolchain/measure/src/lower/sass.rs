//! nvdisasm's listing, as instructions and labels.

use rustc_hash::FxHashMap;

const INSTRUCTION_BYTES: usize = 16;

#[derive(Debug, Clone, Copy)]
pub struct Instruction<'a> {
    /// The whole instruction, without the semicolon.
    pub text: &'a str,
    /// The predicate, such as `@!P0`.
    pub guard: Option<&'a str>,
    /// The opcode with its modifiers: `IMMA.8816.S8.S8`.
    pub opcode: &'a str,
    pub operands: &'a str,
}

impl<'a> Instruction<'a> {
    /// A stand-in for an instruction that nvdisasm has left out of the listing, or for code that is elsewhere, such as the driver's.
    pub const UNREADABLE: Self = Self {
        text: "?",
        guard: None,
        opcode: "?",
        operands: "",
    };

    pub fn is_readable(&self) -> bool {
        self.opcode != Self::UNREADABLE.opcode
    }

    fn read(line: &'a str) -> Option<Self> {
        let (_, rest) = line.strip_prefix("/*")?.split_once("*/")?;
        Some(Self::parse(rest.split_once(';')?.0.trim()))
    }

    /// `text` has no address and no semicolon.
    pub fn parse(text: &'a str) -> Self {
        let split = |text: &'a str| text.split_once(' ').unwrap_or((text, ""));
        let (guard, rest) = if text.starts_with('@') {
            (Some(split(text).0), split(text).1)
        } else {
            (None, text)
        };
        let (opcode, operands) = split(rest.trim_start());
        Self {
            text,
            guard,
            opcode,
            operands,
        }
    }

    /// The opcode without modifiers.
    pub fn base(&self) -> &'a str {
        self.opcode
            .split_once('.')
            .map_or(self.opcode, |(base, _)| base)
    }

    /// The label that the instruction branches to or calls.
    pub fn label(&self) -> Option<&'a str> {
        Some(self.operands.split_once("`(")?.1.split_once(')')?.0)
    }

    /// The registers among the operands, without signs and suffixes. The first is the result, if
    /// there is one.
    pub fn registers(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let is_register = |word: &&str| {
            word.trim_start_matches('U')
                .strip_prefix('R')
                .is_some_and(|n| n.parse::<u8>().is_ok())
        };
        self.operands
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(is_register)
    }
}

#[derive(Debug, Default)]
pub struct Listing<'a> {
    pub instructions: Vec<Instruction<'a>>,
    /// The place of the instruction after each label.
    pub labels: FxHashMap<&'a str, usize>,
}

impl<'a> Listing<'a> {
    pub fn read(text: &'a str) -> Self {
        let mut listing = Self::default();
        let mut next_address = 0;
        for line in text.lines().map(str::trim) {
            if let Some(label) = line.strip_suffix(':') {
                listing.labels.insert(label, listing.instructions.len());
            } else if let Some((address, instruction)) =
                address_in(line).zip(Instruction::read(line))
            {
                // Each function starts at 0 again.
                let skipped = address.saturating_sub(next_address) / INSTRUCTION_BYTES;
                listing
                    .instructions
                    .extend(std::iter::repeat_n(Instruction::UNREADABLE, skipped));
                listing.instructions.push(instruction);
                next_address = address + INSTRUCTION_BYTES;
            }
        }
        listing
    }
}

fn address_in(line: &str) -> Option<usize> {
    usize::from_str_radix(line.strip_prefix("/*")?.split_once("*/")?.0, 16).ok()
}
