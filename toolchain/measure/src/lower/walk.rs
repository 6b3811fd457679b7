//! Follows a kernel from its entry to its exit, the way that ordinary inputs take.

use super::sass::{Instruction, Listing};

/// Far more than any routine of ptxas's runs. It bounds a walk through code that calls itself.
const MOST_STEPS: usize = 20_000;

#[derive(Debug, Default)]
pub struct Path<'a> {
    /// The instructions that run, without the calls and returns.
    pub instructions: Vec<Instruction<'a>>,
    /// Whether every input goes through a subroutine.
    pub calls: bool,
    /// Whether some inputs do.
    pub slow_path: bool,
    /// Whether the path ends in a trap.
    pub traps: bool,
}

pub fn walk<'a>(listing: &Listing<'a>, kernel: &str) -> Option<Path<'a>> {
    Some(walk_between(
        listing,
        *listing.labels.get(kernel)?,
        usize::MAX,
    ))
}

/// Walks from the instruction at `start` to the exit, or to the one at `end`.
pub fn walk_between<'a>(listing: &Listing<'a>, start: usize, end: usize) -> Path<'a> {
    let (mut path, mut returns, mut at) = (Path::default(), Vec::new(), start);
    for _ in 0..MOST_STEPS {
        let instruction = match listing.instructions.get(at) {
            Some(&instruction) if at != end => instruction,
            _ => break,
        };
        let destination = instruction
            .label()
            .and_then(|label| listing.labels.get(label))
            .copied();
        // A branch can also take its condition as an operand.
        let is_certain = instruction.guard.is_none() && !instruction.operands.contains(',');
        at += 1;
        match (instruction.base(), destination) {
            ("EXIT", _) if is_certain => break,
            ("BPT", _) if is_certain => {
                path.instructions.push(instruction);
                path.traps = true;
                break;
            }
            ("RET", _) if instruction.guard.is_none() => match returns.pop() {
                Some(after_call) => at = after_call,
                None => break,
            },
            ("CALL", Some(routine)) if is_certain => {
                path.calls = true;
                returns.push(std::mem::replace(&mut at, routine));
            }
            ("CALL" | "BRX" | "JMX", None) if instruction.guard.is_none() => {
                path.instructions.push(Instruction::UNREADABLE);
                break;
            }
            ("CALL", _) => path.slow_path |= !is_trap(&instruction),
            ("BRA", Some(onward)) if is_certain && onward >= at => at = onward,
            // A loop is counted once, and the one that ends every kernel not at all.
            ("BRA", Some(back)) if is_certain && back + 1 == at => break,
            ("BRA", Some(onward)) if onward >= at => {
                path.instructions.push(instruction);
                if traps_unless_taken(listing, at, &instruction) {
                    at = onward;
                } else if calls_soon(listing, at, onward) {
                    (path.slow_path, at) = (true, onward);
                } else {
                    path.slow_path |= calls_soon(listing, onward, usize::MAX);
                }
            }
            _ => path.instructions.push(instruction),
        }
    }
    path
}

/// ptxas checks some operands, and calls a routine of such a name if they are wrong.
fn is_trap(instruction: &Instruction<'_>) -> bool {
    let calls_trap = instruction.base() == "CALL" && instruction.operands.contains("_trap");
    calls_trap || instruction.base() == "BPT"
}

/// Whether the code from `start` comes to a trap, past no other choice than more tests for the same `branch`.
fn traps_unless_taken(listing: &Listing<'_>, start: usize, branch: &Instruction<'_>) -> bool {
    let is_same_branch = |it: &Instruction<'_>| {
        it.base() == "BRA" && it.guard.is_some() && it.label() == branch.label()
    };
    let end = branch
        .label()
        .and_then(|label| listing.labels.get(label))
        .map_or(0, |&end| end);
    let mut code = listing.instructions.iter().take(end).skip(start);
    let first = code.find(|it| changes_flow(it) && !is_same_branch(it));
    first.is_some_and(|it| is_trap(it) && it.guard.is_none())
}

/// Whether the straight code from `start` makes a call before `end`.
fn calls_soon(listing: &Listing<'_>, start: usize, end: usize) -> bool {
    let mut code = listing.instructions.iter().take(end).skip(start);
    code.find(|it| changes_flow(it))
        .is_some_and(|it| it.base() == "CALL" && !is_trap(it))
}

fn changes_flow(instruction: &Instruction<'_>) -> bool {
    ["CALL", "BRA", "EXIT", "RET", "BPT"].contains(&instruction.base())
}
