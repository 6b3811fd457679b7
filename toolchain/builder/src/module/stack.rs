//! How much stack a kernel needs, with the functions that it calls.
//!
//! ptxas adds the callees' frames to the kernel's unless it sees a cycle of calls, taking a call by
//! pointer to reach any function whose address is taken. With a cycle the driver gives each thread
//! its stack limit, and a kernel that needs more faults.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use petgraph::algo::{is_cyclic_directed, tarjan_scc};
use petgraph::graphmap::DiGraphMap;

use super::calls::{Call, Reach};
use super::items::Function;
use crate::ir::rust_name;

/// The bytes of the driver's default limit.
const DEFAULT_LIMIT: u32 = 1024;

const RAISE_THE_LIMIT: &str =
    "raise the limit on the host with `cuCtxSetLimit(CU_LIMIT_STACK_SIZE, bytes)`";

#[derive(Debug, Clone)]
pub(crate) struct Stack {
    kernel: String,
    frames: BTreeMap<String, Frame>,
}

#[derive(Debug, Clone, Default)]
struct Frame {
    bytes: u32,
    returns: bool,
    direct_callees: BTreeSet<String>,
    /// The functions that its calls through pointers can reach.
    indirect_callees: BTreeSet<String>,
}

impl Stack {
    /// With the sizes that the PTX declares. ptxas adds the registers that it saves.
    pub(super) fn of(reach: &Reach<'_>) -> Self {
        let frames = reach
            .functions
            .iter()
            .map(|(&name, function)| (name.to_owned(), Frame::of(function, reach)));
        Self {
            kernel: reach.kernel.name.clone(),
            frames: frames.collect(),
        }
    }

    pub fn kernel(&self) -> &str {
        &self.kernel
    }

    /// The same calls, with the size that `bytes` gives for each function.
    pub fn with_frames(&self, bytes: impl Fn(&str) -> u32) -> Self {
        let mut stack = self.clone();
        for (name, frame) in &mut stack.frames {
            frame.bytes = bytes(name);
        }
        stack
    }

    /// The size of the deepest chain of calls in which no function stands twice.
    pub fn bytes(&self) -> u32 {
        let graph = self.graph(|_| true);
        let mut depths: BTreeMap<&str, u32> = BTreeMap::new();
        // Each set of functions that call one another comes after those that it calls.
        for cycle in tarjan_scc(&graph) {
            let callees = cycle.iter().flat_map(|&name| graph.neighbors(name));
            let below = callees
                .filter_map(|callee| depths.get(callee).copied())
                .max()
                .unwrap_or(0);
            let depth = cycle
                .iter()
                .map(|&name| self.frames[name].bytes)
                .fold(below, u32::saturating_add);
            depths.extend(cycle.iter().map(|&name| (name, depth)));
        }
        depths[self.kernel.as_str()]
    }

    /// The warning, as far as it can be told without ptxas.
    pub fn warning(&self) -> Option<String> {
        let has_cycle = is_cyclic_directed(&self.graph(|_| true));
        self.warning_given(if has_cycle {
            self.frames[&self.kernel].bytes
        } else {
            self.bytes()
        })
    }

    /// The warning, given the bytes that ptxas tells the driver of.
    pub fn warning_given(&self, declared: u32) -> Option<String> {
        let (kernel, bytes) = (&self.kernel, self.bytes());
        if let Some(function) = self.recursive_function() {
            return Some(format!(
                "the stack of the kernel `{kernel}` is unbounded, because of recursion in `{}`. A thread has \
                 {DEFAULT_LIMIT} bytes by default, and faults if it needs more: use a loop, or {RAISE_THE_LIMIT}",
                rust_name(function)
            ));
        }
        let callees = self.frames.iter().filter(|(name, _)| *name != kernel);
        let (largest, _) = callees.max_by_key(|(_, frame)| frame.bytes)?;
        (bytes > DEFAULT_LIMIT.max(declared)).then(|| {
            format!(
                "the callees of the kernel `{kernel}` enlarge its stack to {bytes} bytes or more; the largest is `{}`. \
                 The driver cannot see that past recursion or a call by pointer, and gives a thread {DEFAULT_LIMIT} \
                 bytes by default: {RAISE_THE_LIMIT}",
                rust_name(largest)
            )
        })
    }

    fn recursive_function(&self) -> Option<&str> {
        // All formatting has a cycle, since a `fmt` is called by pointer and formats its fields. It
        // is seldom deep.
        let graph = self.graph(|caller| !is_formatting(caller));
        let is_recursive =
            |cycle: &Vec<&str>| cycle.len() > 1 || graph.contains_edge(cycle[0], cycle[0]);
        // The functions that report a panic call one another, and never return.
        tarjan_scc(&graph)
            .into_iter()
            .filter(is_recursive)
            .flatten()
            .filter(|&name| self.frames[name].returns)
            .min()
    }

    fn graph(&self, follows_pointers_in: impl Fn(&str) -> bool) -> DiGraphMap<&str, ()> {
        let mut graph = DiGraphMap::new();
        for (name, frame) in &self.frames {
            graph.add_node(name.as_str());
            let indirect = follows_pointers_in(name)
                .then_some(&frame.indirect_callees)
                .into_iter()
                .flatten();
            for callee in frame.direct_callees.iter().chain(indirect) {
                graph.add_edge(name.as_str(), callee.as_str(), ());
            }
        }
        graph
    }
}

fn is_formatting(function: &str) -> bool {
    rust_name(function).contains("core::fmt::")
}

impl Frame {
    fn of(function: &Function, reach: &Reach<'_>) -> Self {
        let mut frame = Self::default();
        for statement in function.statements() {
            if statement.opcode() == "ret" {
                frame.returns = true;
            } else if statement.spelling == ".local" {
                let size = statement
                    .addresses()
                    .next()
                    .and_then(|size| size.parse().ok());
                frame.bytes = frame.bytes.saturating_add(size.unwrap_or(0));
            } else if let Some((_, prototype)) = statement.operands.split_once(".callprototype") {
                let wanted = parameter_types(prototype);
                let candidates = reach
                    .addressed
                    .iter()
                    .filter_map(|name| reach.functions.get(name));
                let fitting =
                    candidates.filter(|callee| parameter_types(&callee.head.concat()) == wanted);
                frame
                    .indirect_callees
                    .extend(fitting.map(|callee| callee.name.clone()));
            } else if let Some(call) = Call::read(statement).filter(|call| !call.is_indirect()) {
                frame.direct_callees.extend(
                    reach
                        .functions
                        .get(call.callee)
                        .map(|callee| callee.name.clone()),
                );
            }
        }
        frame
    }
}

/// The types of the result and the parameters in a function's head or a prototype:
/// `.b32 .b64 .b64`.
fn parameter_types(signature: &str) -> String {
    signature
        .split_whitespace()
        .filter(|word| word.starts_with(".b"))
        .join(" ")
}
