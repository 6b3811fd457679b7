//! Finds addresses on a thread's stack that reach an instruction which cannot use local memory.

use std::collections::HashSet;

use super::calls::Reach;
use super::parameters::TENSOR_MAP_ALIGNMENT;
use super::step::Step;
use super::tree::Function;

/// LLVM's register for the generic address of a function's frame.
const FRAME: &str = "%SP";
const TENSOR_MAP_BYTES: u64 = 128;

pub(super) fn tensor_map_fault(reach: &Reach<'_>) -> Option<String> {
    // Following addresses through memory is a guess, so it is done only where a map may have been
    // copied.
    let spelling = first_use(reach, uses_tensor_map, has_unaddressed_map(reach.kernel))?;
    Some(format!(
        "the kernel `{}` gives `{spelling}` a tensor map on its stack, where the copy engine cannot read it, \
         so it would fault. `&map` is the address of a copy of the parameter: pass `map.address()`",
        reach.kernel.name()
    ))
}

pub(super) fn atomic_warning(reach: &Reach<'_>) -> Option<String> {
    let spelling = first_use(reach, Step::is_atomic, false)?;
    Some(format!(
        "the kernel `{}` may use `{spelling}` on a variable on its stack, and PTX does not define atomics \
         on local memory: keep the atomic in a `static` or in global memory, or use a `Cell`",
        reach.kernel.name()
    ))
}

fn uses_tensor_map(step: &Step<'_>) -> bool {
    let mut words = step
        .instruction
        .spelling()
        .words()
        .flat_map(|it| it.split("::"));
    words.any(|word| word == "tensor" || word == "tensormap")
}

/// Whether a parameter is large enough for a map, and was not realigned by `TensorMap::address`.
fn has_unaddressed_map(kernel: &Function<'_>) -> bool {
    kernel.head.parameters.iter().any(|parameter| {
        parameter.specifiers.align != Some(TENSOR_MAP_ALIGNMENT.into())
            && matches!(parameter.dimensions[..], [Some(TENSOR_MAP_BYTES..)])
    })
}

/// The spelling of the first instruction of some kind that is given an address on the stack.
fn first_use<'a>(
    reach: &Reach<'a>,
    is_of_kind: impl Fn(&Step<'a>) -> bool,
    through_memory: bool,
) -> Option<&'a str> {
    let steps = || {
        let functions = reach.functions.iter();
        functions.flat_map(|(&name, function)| function.body.steps.iter().map(move |it| (name, it)))
    };
    let users: Vec<_> = steps().filter(|&(_, step)| is_of_kind(step)).collect();
    if users.is_empty() {
        return None;
    }
    let mut holders = StackAddressHolders {
        through_memory,
        ..StackAddressHolders::default()
    };
    // A loop or a call can carry an address to an earlier instruction.
    loop {
        let known = holders.count();
        for (function, step) in steps() {
            holders.follow(function, step, reach);
        }
        if holders.count() == known {
            break;
        }
    }
    let (_, found) = users.into_iter().find(|(function, user)| {
        user.addresses()
            .any(|(base, _)| holders.holds(function, base))
    })?;
    Some(found.spelling())
}

/// What may hold a generic address on the stack.
#[derive(Default)]
struct StackAddressHolders<'a> {
    through_memory: bool,
    /// Each register follows the name of its function.
    registers: HashSet<(&'a str, &'a str)>,
    /// The parameters of functions, which LLVM names apart.
    parameters: HashSet<&'a str>,
    /// The arguments of the call that is being read.
    arguments: HashSet<&'a str>,
    memory: bool,
}

impl<'a> StackAddressHolders<'a> {
    fn count(&self) -> usize {
        self.registers.len() + self.parameters.len() + usize::from(self.memory)
    }

    fn holds(&self, function: &str, register: &str) -> bool {
        register == FRAME || self.registers.contains(&(function, register))
    }

    fn follow(&mut self, function: &'a str, step: &Step<'a>, reach: &Reach<'a>) {
        if let Some(call) = step.instruction.call() {
            if let Some(callee) = step.callee().and_then(|name| reach.functions.get(name)) {
                let arguments = step.terms_in(call.arguments);
                for (argument, parameter) in arguments.iter().zip(&callee.head.parameters) {
                    if self.arguments.contains(argument.text) {
                        self.parameters.insert(parameter.name.text);
                    }
                }
            }
            self.arguments.clear();
            return;
        }
        if !step.is_64_bit() {
            return;
        }
        let names: Vec<&str> = step.terms().iter().map(|term| term.text).collect();
        let Some((&first, sources)) = names.split_first() else {
            return;
        };
        let reads_address = sources.iter().any(|source| self.holds(function, source));
        let gives_address = match step.opcode() {
            "mov" | "add" | "and" | "or" | "selp" => reads_address,
            "cvta" => step.has("local") && !step.has("to"),
            "ld" if step.has("param") => sources
                .iter()
                .any(|&source| self.parameters.contains(source)),
            "ld" => self.memory && (reads_address || step.has("local")),
            "st" if reads_address && step.has("param") => {
                self.arguments.insert(first);
                false
            }
            "st" => {
                self.memory |= reads_address && self.through_memory;
                false
            }
            _ => false,
        };
        if gives_address {
            self.registers.insert((function, first));
        }
    }
}
