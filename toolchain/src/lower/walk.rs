//! Follows a kernel from its entry to its exit, the way that ordinary inputs take.

use super::sass::{Instruction, Listing};

/// Far more than any routine of ptxas's runs. It bounds a walk through code that calls itself.
const MOST_STEPS: usize = 20_000;

#[derive(Debug, Default)]
pub(super) struct Path<'a> {
    /// Without the calls and returns.
    pub instructions: Vec<Instruction<'a>>,
    /// Whether every input goes through a subroutine.
    pub calls: bool,
    /// Whether some inputs do.
    pub slow_path: bool,
}

pub(super) fn walk<'a>(listing: &Listing<'a>, kernel: &str) -> Option<Path<'a>> {
    let (mut path, mut returns) = (Path::default(), Vec::new());
    let mut at = *listing.labels.get(kernel)?;
    for _ in 0..MOST_STEPS {
        let Some(&instruction) = listing.instructions.get(at) else {
            break;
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
            ("RET", _) if instruction.guard.is_none() => match returns.pop() {
                Some(after_call) => at = after_call,
                None => break,
            },
            ("CALL", Some(routine)) if is_certain => {
                path.calls = true;
                returns.push(std::mem::replace(&mut at, routine));
            }
            ("CALL", _) => path.slow_path = true,
            ("BRA", Some(onward)) if is_certain && onward >= at => at = onward,
            // A loop is counted once, and the one that ends every kernel not at all.
            ("BRA", Some(back)) if is_certain && back + 1 == at => break,
            ("BRA", Some(onward)) if onward >= at => {
                path.instructions.push(instruction);
                if calls_soon(listing, at, onward) {
                    (path.slow_path, at) = (true, onward);
                } else {
                    path.slow_path |= calls_soon(listing, onward, usize::MAX);
                }
            }
            _ => path.instructions.push(instruction),
        }
    }
    Some(path)
}

/// Whether the straight code from `start` makes a call before `end`.
fn calls_soon(listing: &Listing<'_>, start: usize, end: usize) -> bool {
    let mut code = listing
        .instructions
        .iter()
        .take(end)
        .skip(start)
        .map(Instruction::base);
    code.find(|base| ["CALL", "BRA", "EXIT", "RET"].contains(base)) == Some("CALL")
}
