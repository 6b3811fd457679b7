//! Counts the instructions that are the form's own, and says whether that is native, a sequence or
//! emulated.

use itertools::Itertools;
use ptxgen_isa_model::handling::HANDLING;
use ptxgen_isa_model::{Form, Lowering, LoweringClass};
use ptxgen_probe::{MARK, SLOTS_START};

use super::sass::Instruction;
use super::walk::Path;

/// The most instructions of a sequence. It is a judgement, which is why the count is given beside
/// the class.
const LONGEST_SEQUENCE: usize = 12;

/// A move only puts operands in place, which register allocation mostly spares a real kernel.
const MOVES: [&str; 6] = ["MOV", "UMOV", "IMAD.MOV", "R2UR", "MOV32I", "NOP"];
const PACKING: [&str; 3] = ["PRMT", "LOP3", "SHF"];
const CONSTANT_LOADS: [&str; 3] = ["LDC", "ULDC", "LDCU"];

/// Each type of a matrix product's inputs, with what the opcode of a unit that takes it contains.
const UNITS: [(&str, &[&str]); 14] = [
    (".f16", &["HMMA", "HGMMA"]),
    (".bf16", &["BF16"]),
    (".tf32", &["TF32"]),
    (".f64", &["DMMA"]),
    (".s8", &["S8"]),
    (".u8", &["U8"]),
    (".s4", &["S4"]),
    (".u4", &["U4"]),
    (".b1", &["BMMA", "BGMMA"]),
    (".e4m3", &["E4M3"]),
    (".e5m2", &["E5M2"]),
    (".e3m2", &["E3M2"]),
    (".e2m3", &["E2M3"]),
    (".e2m1", &["E2M1"]),
];

#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Lowered {
    pub lowering: Lowering,
    /// The instructions counted, in the order run.
    pub sass: Vec<String>,
}

pub(super) fn classify(form: &Form, path: &Path<'_>) -> Lowered {
    let counted = counted_instructions(form, &path.instructions);
    let products = counted
        .iter()
        .filter(|instruction| instruction.base().ends_with("MMA"))
        .collect_vec();
    let count = counted.len();
    let lacks_unit =
        form.is_product() && !products.iter().any(|product| takes_inputs(form, product));
    // Beside such a product there is only its fence and its wait, or what lets one thread issue it.
    let is_asynchronous_product = form.is_product() && form.contract.asynchronous;
    let is_sequence = HANDLING.usages_of(form).any(|rule| rule.is_sequence);
    // `trap` and `brkpt` are meant to.
    let class = if path.traps && !form.signature.operands.is_empty() {
        LoweringClass::Traps
    } else if path.calls || lacks_unit {
        LoweringClass::Emulated
    } else if count <= 1 || count == products.len() || is_asynchronous_product {
        LoweringClass::Native
    } else if count <= LONGEST_SEQUENCE || is_sequence || form.is_product() {
        LoweringClass::Sequence
    } else {
        LoweringClass::Emulated
    };
    let opcodes = counted
        .iter()
        .map(|instruction| instruction.opcode.to_owned())
        .unique()
        .collect();
    let lowering = Lowering {
        class,
        count: counted.len() as u32,
        opcodes,
        slow_path: path.slow_path,
    };
    Lowered {
        lowering,
        sass: counted
            .iter()
            .map(|instruction| instruction.text.to_owned())
            .collect(),
    }
}

/// Whether a matrix instruction takes the form's inputs as they are. The narrowest type of a form
/// is an input's.
fn takes_inputs(form: &Form, product: &Instruction<'_>) -> bool {
    // `wmma` on f16 and `tcgen05.mma` name no type of an input.
    let unit = UNITS.iter().rfind(|(name, _)| form.spelling.has(name));
    unit.is_none_or(|(_, marks)| marks.iter().any(|mark| product.opcode.contains(mark)))
}

fn counted_instructions<'a>(form: &Form, run: &[Instruction<'a>]) -> Vec<Instruction<'a>> {
    // On sm_87 every kernel starts with a test, a branch and moves that clear the convergence
    // barriers.
    let prologue = run
        .iter()
        .position(|instruction| instruction.text == "BMOV.32 B15, 0x0")
        .map_or(0, |last| last + 1);
    let is_prologue = |(at, instruction): &(usize, &Instruction<'_>)| {
        *at < prologue
            && (matches!(instruction.base(), "BRA" | "BMOV")
                || instruction.operands.contains("RZ, UR2,"))
    };
    let run = run
        .iter()
        .enumerate()
        .filter(|numbered| !is_prologue(numbered))
        .map(|(_, &instruction)| instruction)
        .collect_vec();
    let mark = format!("{MARK:#x}");
    // The registers that hold the probe's own constant, with which it moves predicates and carries.
    let mut marked: Vec<&str> = Vec::new();
    let mut is_probes = |instruction: &Instruction<'a>| {
        let has_mark = instruction.operands.contains(&mark);
        let uses_mark = instruction.base().ends_with("SEL")
            && instruction
                .registers()
                .any(|register| marked.contains(&register));
        if is_move(instruction) && has_mark {
            marked.extend(instruction.registers().next());
        }
        has_mark
            || uses_mark
            || instruction.operands.ends_with("SR_TID.Z")
            || reaches_slot(instruction)
            || is_padding(instruction)
    };
    // ptxas loops over the threads that issue a single thread's instruction. Real code elects one, and has no loop.
    let has_such_loop = run
        .iter()
        .any(|instruction| instruction.opcode == "BRA.U.ANY");
    let serves_threads_in_turn = |instruction: &Instruction<'_>| {
        has_such_loop
            && (instruction.opcode == "BRA.U.ANY"
                || ["PLOP3", "ELECT"].contains(&instruction.base()))
    };
    let rest = run
        .iter()
        .copied()
        .filter(|instruction| !is_probes(instruction) && !serves_threads_in_turn(instruction))
        .collect_vec();
    let counted = rest
        .iter()
        .copied()
        .filter(|instruction| !is_move(instruction) && !reads_fixed_constant(instruction));
    // Narrow elements share a register in memory, and a real kernel keeps them so.
    let is_packed = (form.contract.reads || form.contract.writes)
        && form
            .signature
            .operands
            .iter()
            .any(|operand| operand.vector && operand.bits < 32);
    let packs = |instruction: &Instruction<'_>| is_packed && PACKING.contains(&instruction.base());
    let mut counted = counted
        .filter(|instruction| !packs(instruction))
        .collect_vec();
    // Such a register is a constant of the kernel's.
    if counted.is_empty() && form.spelling.is_special_register() {
        let slots = run.iter().filter(|instruction| reaches_slot(instruction));
        let stored = slots
            .filter_map(|store| store.registers().last())
            .collect_vec();
        let sets = |instruction: &&Instruction<'_>| {
            instruction
                .registers()
                .next()
                .is_some_and(|register| stored.contains(&register))
        };
        counted.extend(
            run.iter()
                .filter(|instruction| !reaches_slot(instruction))
                .rfind(sets),
        );
    }
    counted
}

/// Whether an instruction never runs, and only fills a slot.
pub fn is_padding(instruction: &Instruction<'_>) -> bool {
    matches!(instruction.guard, Some("@!PT" | "@!UPT")) || instruction.base() == "NOP"
}

pub fn is_move(instruction: &Instruction<'_>) -> bool {
    let Instruction {
        opcode, operands, ..
    } = *instruction;
    let from_uniform = opcode == "IMAD.U32" && operands.contains(", RZ, RZ, UR");
    let sets_constant = instruction.base() == "HFMA2" && operands.contains(", -RZ, RZ, ");
    let negates = operands.contains("-R");
    let is_listed =
        MOVES.iter().any(|name| opcode.starts_with(name)) && instruction.base() != "MOVM";
    from_uniform || sets_constant || (is_listed && !negates)
}

/// A load from a constant bank at an address in a register is `ld.const` or `ld.param` itself.
fn reads_fixed_constant(instruction: &Instruction<'_>) -> bool {
    let address = instruction
        .operands
        .rsplit_once('[')
        .map_or("", |(_, address)| address);
    CONSTANT_LOADS.contains(&instruction.base())
        && (address.starts_with("0x") || address.starts_with("RZ"))
}

fn reaches_slot(instruction: &Instruction<'_>) -> bool {
    let offset = instruction
        .operands
        .split_once("+0x")
        .and_then(|(_, rest)| rest.split_once(']'));
    let offset = offset.and_then(|(digits, _)| usize::from_str_radix(digits, 16).ok());
    matches!(instruction.base(), "LDG" | "STG") && offset >= Some(SLOTS_START)
}
