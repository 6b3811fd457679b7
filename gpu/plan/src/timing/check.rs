//! Whether a benchmark's machine code runs what it claims. ptxas folds, merges, hoists and drops statements.

use itertools::Itertools;
use ptxgen_isa_model::timing::MemoryLevel;
use rustc_hash::FxHashMap;

use ptxgen_measure::lower::classify::{is_move, is_padding};
use ptxgen_measure::lower::sass::{Instruction, Listing};
use ptxgen_measure::lower::walk::walk_between;

/// ptxas writes one of these in place of another, to even out the load of its pipes.
const INTERCHANGEABLE: [&str; 17] = [
    "IADD", "IADD3", "VIADD", "IMAD", "LEA", "LOP3", "SHF", "PRMT", "SEL", "FSEL", "SGXT", "FADD",
    "FMUL", "HADD2", "HMUL2", "HFMA2", "PLOP3",
];
/// Auxiliary instructions steer a statement, or work out what all statements have in common.
const AUXILIARY: [&str; 11] = [
    "BREAK",
    "RPCMOV",
    "BRA",
    "BSSY",
    "BSYNC",
    "EXIT",
    "WARPSYNC",
    "WARPGROUP",
    "S2R",
    "S2UR",
    "CS2R",
];
/// The loop's count, its test and its branch, and a few instructions that ptxas keeps in it.
const LOOP_INSTRUCTIONS: usize = 8;

/// What a loop is meant to run in each round.
pub struct Claim<'a> {
    /// The form's lowering.
    pub single: &'a [Instruction<'a>],
    pub statements: usize,
    /// The helper instructions of each statement.
    pub helpers: usize,
    /// Whether a statement may need less than `single`: statements that take the same result unpack it once, and
    /// accesses work out their addresses once.
    pub may_be_shorter: bool,
    /// Whether other statements stand around each.
    pub has_companions: bool,
    /// Whether each statement must depend on the one before.
    pub is_one_chain: bool,
}

/// The bodies of the loops that a kernel times.
pub fn timed_loops<'a>(listing: &Listing<'a>, kernel: &str) -> Vec<Vec<Instruction<'a>>> {
    let Some(&start) = listing.labels.get(kernel) else {
        return Vec::new();
    };
    let code = listing.instructions.iter().enumerate().skip(start);
    let code = code.take_while(|(_, it)| it.base() != "EXIT" || it.guard.is_some());
    let clocks = code
        .filter(|(_, it)| it.operands.contains("SR_CLOCKLO"))
        .map(|(at, _)| at);
    let body = |(opening, closing): (usize, usize)| {
        let goes_back = |at: usize| {
            let destination = *listing.labels.get(listing.instructions[at].label()?)?;
            (opening < destination && destination < at).then_some((destination, at))
        };
        let (first, branch) = (opening..closing).rev().find_map(goes_back)?;
        let mut body = walk_between(listing, first, branch).instructions;
        body.retain(|instruction| !is_padding(instruction));
        Some(body)
    };
    clocks
        .tuples()
        .map(|clocks| body(clocks).unwrap_or_default())
        .collect()
}

fn is_auxiliary(instruction: &Instruction<'_>) -> bool {
    AUXILIARY.contains(&instruction.base())
}

/// What must stay the same of an instruction that has no equivalent.
fn signature<'a>(instruction: &Instruction<'a>) -> Option<&'a str> {
    let base = instruction.base();
    let is_uniform_arithmetic = base
        .strip_prefix('U')
        .is_some_and(|it| INTERCHANGEABLE.contains(&it));
    if instruction.opcode.starts_with("IMAD.WIDE") {
        Some("IMAD.WIDE")
    } else if is_auxiliary(instruction) || is_uniform_arithmetic || INTERCHANGEABLE.contains(&base)
    {
        None
    } else if base.ends_with("SETP") {
        // A comparison may be inverted.
        Some(base)
    } else {
        Some(instruction.opcode)
    }
}

impl Claim<'_> {
    /// Why `body` does not meet the claim, if it does not.
    pub fn fault(&self, body: &[Instruction<'_>]) -> Option<String> {
        let statements = self.statements;
        let found = body.iter().filter_map(signature).counts();
        // A test whose operands never change leaves the loop.
        let is_kept = |opcode: &&str| {
            !(self.may_be_shorter && self.single.len() > 1 && opcode.ends_with("SETP"))
        };
        let distinct = self
            .single
            .iter()
            .filter_map(signature)
            .filter(is_kept)
            .counts();
        for (opcode, count) in distinct.iter().sorted() {
            let (found, wanted) = (found.get(opcode).copied().unwrap_or(0), statements * count);
            if found < wanted {
                return Some(format!("it has {found} {opcode}, and not {wanted}"));
            }
        }

        let working = |code: &[Instruction<'_>]| {
            code.iter()
                .filter(|it| !is_move(it) && !is_auxiliary(it))
                .count()
        };
        let each = working(self.single);
        let least = statements
            * if self.may_be_shorter {
                each.div_ceil(4)
            } else {
                each
            };
        // The loop's count is one more.
        if working(body) <= least {
            return Some(format!(
                "it has {} instructions, and not over {least}",
                working(body)
            ));
        }
        // One instruction must stand alone. Among several, or in an access, moves are a part of the cost.
        let is_alone = self.single.len() == 1 && memory_level(self.single).is_none();
        let allowed = self.single.len() + self.helpers;
        let most = if is_alone {
            statements * allowed * 21 / 20
        } else {
            statements * (allowed * 2 + 2)
        };
        // A result in a uniform register always has to be moved.
        let is_unavoidable = |it: &&Instruction<'_>| {
            is_move(it) && it.operands.contains("UR") || it.base() == "WARPSYNC"
        };
        if body.len() - body.iter().filter(is_unavoidable).count() > most + LOOP_INSTRUCTIONS
            && !self.has_companions
        {
            let counts = body.iter().counts_by(|it| it.opcode).into_iter().sorted();
            let mut others = counts
                .filter(|&(_, count)| 2 * count >= statements)
                .map(|(opcode, count)| format!("{count} {opcode}"));
            return Some(format!(
                "{statements} statements became {}",
                others.join(", ")
            ));
        }
        let depth = longest_dependence(body);
        if self.is_one_chain && depth < statements {
            return Some(format!(
                "only {depth} of its {statements} statements depend on each other"
            ));
        }
        None
    }
}

fn is_predicate(word: &str) -> bool {
    let rest = word.trim_start_matches('U').strip_prefix('P');
    rest.is_some_and(|it| it == "T" || it.parse::<u8>().is_ok())
}

/// The registers and predicates that an instruction writes, and the words of its other operands.
fn flow(instruction: &Instruction<'_>) -> (Vec<String>, Vec<String>) {
    let operands = instruction.operands.split(',').map(str::trim).collect_vec();
    let leading = operands.iter().take_while(|it| is_predicate(it)).count();
    let only_predicates = instruction.base().ends_with("SETP")
        || instruction.base().ends_with("SETP2")
        || instruction.base() == "PLOP3";
    let has_register = !only_predicates
        && operands
            .get(leading)
            .is_some_and(|it| it.starts_with('R') || it.starts_with("UR"));
    let mut count = if instruction.base() == "VOTE" && leading > 0 {
        1
    } else {
        leading.min(2) + usize::from(has_register)
    };
    if has_register && instruction.base() != "VOTE" {
        count += operands[count.min(operands.len())..]
            .iter()
            .take_while(|it| is_predicate(it))
            .count();
    }
    let (results, inputs) = operands.split_at(count.min(operands.len()));

    let mut written = results
        .iter()
        .filter(|it| !["PT", "RZ"].contains(it))
        .map(ToString::to_string)
        .collect_vec();
    let first = results
        .iter()
        .find_map(|it| it.strip_prefix('R')?.parse::<usize>().ok());
    written.extend(first.iter().flat_map(|&first| {
        (first + 1..first + registers_written(instruction)).map(|it| format!("R{it}"))
    }));
    let words = inputs
        .iter()
        .chain(&instruction.guard)
        .flat_map(|it| it.split(|c: char| !c.is_ascii_alphanumeric()));
    let mut read = words.map(str::to_owned).collect_vec();
    // An input of 64 bits is named by its low half.
    if instruction.opcode.contains("64") || instruction.base().starts_with('D') {
        let numbers = read
            .iter()
            .filter_map(|it| it.strip_prefix('R')?.parse::<usize>().ok());
        read.extend(numbers.map(|it| format!("R{}", it | 1)).collect_vec());
    }
    (written, read)
}

/// The most registers that an instruction may write. A listing names only the first.
fn registers_written(instruction: &Instruction<'_>) -> usize {
    let has = |part: &str| instruction.opcode.contains(part);
    if has("MMA.") || has("LDSM") || has(".128") || instruction.base().starts_with('T') {
        4
    } else if has("64") || has("WIDE") || instruction.base().starts_with('D') {
        2
    } else {
        1
    }
}

/// The most instructions, other than moves, that each take a result of the one before.
fn longest_dependence(body: &[Instruction<'_>]) -> usize {
    let mut depths: FxHashMap<String, usize> = FxHashMap::default();
    let mut longest = 0;
    for instruction in body {
        let (written, read) = flow(instruction);
        // A guarded instruction may leave its result as it was.
        let kept = if instruction.guard.is_some() {
            &written[..]
        } else {
            &[]
        };
        let before = read
            .iter()
            .chain(kept)
            .filter_map(|name| depths.get(name))
            .max();
        let depth = before.copied().unwrap_or(0) + usize::from(!is_move(instruction));
        longest = longest.max(depth);
        depths.extend(written.into_iter().map(|name| (name, depth)));
    }
    longest
}

/// The farthest level that a lowering's accesses hit, when its data is small and was used just before. A generic
/// access is taken to be global.
pub fn memory_level(single: &[Instruction<'_>]) -> Option<MemoryLevel> {
    let levels = single.iter().filter_map(|instruction| {
        let is_coherent =
            instruction.opcode.contains(".GPU") || instruction.opcode.contains(".SYS");
        Some(match instruction.base() {
            "LDS" | "STS" | "ATOMS" | "LDSM" | "STSM" | "SYNCS" => MemoryLevel::Shared,
            "LDC" => MemoryLevel::ConstantCache,
            "LDG" | "LD" | "SULD" | "LDGSTS"
                if is_coherent || instruction.opcode.contains("BYPASS") =>
            {
                MemoryLevel::L2
            }
            "LDG" | "LD" | "SULD" | "LDGSTS" | "LDL" | "STL" | "TEX" | "TLD" | "TLD4" => {
                MemoryLevel::L1
            }
            "STG" | "ST" | "ATOM" | "ATOMG" | "RED" | "REDG" | "SUST" | "SUATOM" | "SURED" => {
                MemoryLevel::L2
            }
            _ => return None,
        })
    });
    levels.max()
}

#[cfg(test)]
mod tests {
    use super::*;

    const COUNT: &str = "IADD3 R9, R9, -0x1, RZ";

    /// The fault of a loop of these lines, each repeated, that claims to be a chain of 16 `single`.
    fn fault(single: &str, lines: &[(&str, usize)]) -> Option<String> {
        let lines = lines
            .iter()
            .flat_map(|&(line, count)| std::iter::repeat_n(line, count));
        let body = lines.chain([COUNT]).map(Instruction::parse).collect_vec();
        let claim = Claim {
            single: &[Instruction::parse(single)],
            statements: 16,
            helpers: 0,
            may_be_shorter: false,
            has_companions: false,
            is_one_chain: true,
        };
        claim.fault(&body)
    }

    #[test]
    fn a_loop_passes_only_with_every_statement_alone_and_in_one_chain() {
        let (add, load) = ("IADD3 R0, R0, R1, RZ", "LDS.128 R0, [R0]");
        assert_eq!(fault(add, &[(add, 16)]), None);
        assert_eq!(
            fault(add, &[(add, 8), ("IMAD.IADD R0, R0, 0x1, R1", 8)]),
            None
        );
        assert_eq!(fault(load, &[(load, 16)]), None);

        let merged = fault(add, &[("IADD3 R0, R1, R0, R1", 8)]);
        assert_eq!(merged.unwrap(), "it has 9 instructions, and not over 16");
        assert_eq!(
            fault(load, &[("LDS R0, [R0]", 16)]).unwrap(),
            "it has 0 LDS.128, and not 16"
        );
        let padded = fault(add, &[(add, 16), ("MOV R4, R0", 16)]);
        assert_eq!(padded.unwrap(), "16 statements became 17 IADD3, 16 MOV");
        let split = fault(add, &[(add, 8), ("IADD3 R2, R2, R1, RZ", 8)]);
        assert_eq!(
            split.unwrap(),
            "only 8 of its 16 statements depend on each other"
        );
    }
}
