//! Finds addresses on a thread's stack that reach an instruction which cannot use local memory.

use std::collections::HashSet;

use super::calls::{Call, Reach};
use super::items::Function;
use super::statement::Statement;

/// LLVM's register for the generic address of a function's frame.
const FRAME: &str = "%SP";
const TENSOR_MAP_BYTES: usize = 128;

pub(super) fn tensor_map_fault(reach: &Reach<'_>) -> Option<String> {
    // Following addresses through memory is a guess, so it is done only where a map may have been
    // copied.
    let spelling = first_use(reach, uses_tensor_map, has_unaddressed_map(reach.kernel))?;
    Some(format!(
        "the kernel `{}` gives `{spelling}` a tensor map on its stack, where the copy engine cannot read it, \
         so it would fault. `&map` is the address of a copy of the parameter: pass `map.address()`",
        reach.kernel.name
    ))
}

pub(super) fn atomic_warning(reach: &Reach<'_>) -> Option<String> {
    let is_atomic = |statement: Statement<'_>| matches!(statement.opcode(), "atom" | "red");
    let spelling = first_use(reach, is_atomic, false)?;
    Some(format!(
        "the kernel `{}` may use `{spelling}` on a variable on its stack, and PTX does not define atomics \
         on local memory: keep the atomic in a `static` or in global memory, or use a `Cell`",
        reach.kernel.name
    ))
}

fn uses_tensor_map(statement: Statement<'_>) -> bool {
    statement
        .spelling
        .split(['.', ':'])
        .any(|word| word == "tensor" || word == "tensormap")
}

/// Whether a parameter is large enough for a map, and was not realigned by `TensorMap::address`.
fn has_unaddressed_map(kernel: &Function) -> bool {
    let unaddressed = kernel
        .head
        .iter()
        .filter(|line| !line.contains(".align 64"));
    let mut sizes = unaddressed.filter_map(|line| {
        line.split_once('[')?
            .1
            .split_once(']')?
            .0
            .parse::<usize>()
            .ok()
    });
    sizes.any(|size| size >= TENSOR_MAP_BYTES)
}

/// The spelling of the first statement of some kind that is given an address on the stack.
fn first_use<'a>(
    reach: &Reach<'a>,
    is_of_kind: impl Fn(Statement<'_>) -> bool,
    through_memory: bool,
) -> Option<&'a str> {
    let statements = || {
        let functions = reach.functions.iter();
        functions.flat_map(|(&name, function)| {
            function
                .statements()
                .map(move |statement| (name, statement))
        })
    };
    let users: Vec<_> = statements()
        .filter(|&(_, statement)| is_of_kind(statement))
        .collect();
    if users.is_empty() {
        return None;
    }
    let mut holders = StackAddressHolders {
        through_memory,
        ..StackAddressHolders::default()
    };
    // A loop or a call can carry an address to an earlier line.
    loop {
        let known = holders.count();
        for (function, statement) in statements() {
            holders.follow(function, statement);
        }
        if holders.count() == known {
            break;
        }
    }
    let mut users = users.into_iter();
    let found = users.find(|(function, user)| {
        user.addresses()
            .any(|address| holders.holds(function, address))
    });
    found.map(|(_, statement)| statement.spelling)
}

/// What may hold a generic address on the stack.
#[derive(Default)]
struct StackAddressHolders<'a> {
    through_memory: bool,
    /// Each after the name of its function.
    registers: HashSet<(&'a str, &'a str)>,
    /// By the names that LLVM gives them: `function_param_0`.
    parameters: HashSet<String>,
    /// Of the call that is being read.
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

    fn follow(&mut self, function: &'a str, statement: Statement<'a>) {
        if let Some(call) = Call::read(statement) {
            let places = call
                .arguments
                .iter()
                .enumerate()
                .filter(|(_, name)| self.arguments.contains(*name));
            self.parameters
                .extend(places.map(|(place, _)| format!("{}_param_{place}", call.callee)));
            self.arguments.clear();
            return;
        }
        if !statement.spelling.ends_with("64") {
            return;
        }
        let words = statement.words();
        let Some((&first, sources)) = words.split_first() else {
            return;
        };
        let reads_address = sources.iter().any(|source| self.holds(function, source));
        let gives_address = match statement.opcode() {
            "mov" | "add" | "and" | "or" | "selp" => reads_address,
            "cvta" => statement.has("local") && !statement.has("to"),
            "ld" if statement.has("param") => sources
                .iter()
                .any(|&source| self.parameters.contains(source)),
            "ld" => self.memory && (reads_address || statement.has("local")),
            "st" if reads_address && statement.has("param") => {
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
