//! How much stack a kernel needs, with the functions that it calls.
//!
//! ptxas adds the callees' frames to the kernel's unless it sees a cycle of calls, taking a call by
//! pointer to reach any function whose address is taken. With a cycle the driver gives each thread
//! its stack limit, and a kernel that needs more faults.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::{is_cyclic_directed, tarjan_scc};
use petgraph::graphmap::DiGraphMap;
use ptxgen_syntax::{Content, FunctionHead, StateSpace};

use super::calls::Reach;
use super::tree::Function;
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
    /// The functions whose addresses it takes, as `write!` does of each argument's `fmt`.
    addressed: BTreeSet<String>,
    role: Role,
}

/// A function's part in formatting. Every `fmt` is called by pointer and may call another so, which
/// looks like a cycle in all formatting. Only the values that each one formats tell a real cycle.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Role {
    #[default]
    None,
    /// A part of `core::fmt`, or of a `Write` that takes the text.
    Machinery,
    /// The `fmt` of a type.
    Formatter,
    /// The `fmt` of a reference to a trait object, which can lead to that of any type.
    Dynamic,
}

impl Stack {
    /// The stack with the sizes that the PTX declares. ptxas adds the registers that it saves.
    pub(super) fn of(reach: &Reach<'_>) -> Self {
        let frames = reach
            .functions
            .iter()
            .map(|(&name, function)| (name.to_owned(), Frame::of(function, reach)));
        Self {
            kernel: reach.kernel.name().to_owned(),
            frames: frames.collect(),
        }
    }

    pub fn kernel(&self) -> &str {
        &self.kernel
    }

    /// A copy in which each function has the size that `bytes` gives.
    pub fn with_frames(&self, bytes: impl Fn(&str) -> u32) -> Self {
        let mut stack = self.clone();
        for (name, frame) in &mut stack.frames {
            frame.bytes = bytes(name);
        }
        stack
    }

    /// The size of the deepest chain of calls that has no recursion.
    pub fn bytes(&self) -> u32 {
        let once_each = self.deepest(&self.calls(), |frame| frame.bytes);
        // `core::fmt::write` has one more frame for each `fmt` that runs inside another.
        let is_formatter = |frame: &Frame| u32::from(frame.role == Role::Formatter);
        let nesting = self.deepest(&self.nesting(), is_formatter);
        let frames = self.frames.values();
        let dispatchers =
            frames.filter(|it| it.role == Role::Machinery && !it.indirect_callees.is_empty());
        let dispatch = dispatchers.map(|frame| frame.bytes).max().unwrap_or(0);
        once_each.saturating_add(nesting.saturating_sub(1).saturating_mul(dispatch))
    }

    /// The greatest sum of weights on a path from the kernel, on which a cycle counts once.
    fn deepest(&self, graph: &DiGraphMap<&str, ()>, weight: impl Fn(&Frame) -> u32) -> u32 {
        let mut depths: BTreeMap<&str, u32> = BTreeMap::new();
        // Each set of functions that call one another comes after those that it calls.
        for cycle in tarjan_scc(graph) {
            let callees = cycle.iter().flat_map(|&name| graph.neighbors(name));
            let below = callees
                .filter_map(|callee| depths.get(callee).copied())
                .max()
                .unwrap_or(0);
            let depth = cycle
                .iter()
                .map(|&name| weight(&self.frames[name]))
                .fold(below, u32::saturating_add);
            depths.extend(cycle.iter().map(|&name| (name, depth)));
        }
        depths[self.kernel.as_str()]
    }

    /// The warning, as far as it can be told without ptxas.
    pub fn warning(&self) -> Option<String> {
        let has_cycle = is_cyclic_directed(&self.calls());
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
        if bytes <= DEFAULT_LIMIT.max(declared) {
            return None;
        }
        Some(format!(
            "the callees of the kernel `{kernel}` enlarge its stack to {bytes} bytes or more; the largest is `{}`. \
             The driver cannot see that past recursion or a call by pointer, and gives a thread {DEFAULT_LIMIT} \
             bytes by default: {RAISE_THE_LIMIT}",
            rust_name(largest)
        ))
    }

    fn recursive_function(&self) -> Option<&str> {
        let graph = self.nesting();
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

    /// Every call that ptxas takes to be possible.
    fn calls(&self) -> DiGraphMap<&str, ()> {
        self.graph(|frame| frame.indirect_callees.iter().collect())
    }

    /// The calls, with the machinery of formatting left out between a function and each `fmt` that it names.
    fn nesting(&self) -> DiGraphMap<&str, ()> {
        let role = |name: &&String| self.frames[*name].role;
        let is_a_fmt = |name: &&String| matches!(role(name), Role::Formatter | Role::Dynamic);
        self.graph(|frame| {
            let pointed_to = frame.indirect_callees.iter();
            match frame.role {
                Role::Machinery => Vec::new(),
                Role::Dynamic => pointed_to
                    .filter(|name| role(name) == Role::Formatter)
                    .collect(),
                // The machinery may have been inlined, with its call of any `fmt` through a pointer.
                Role::None | Role::Formatter => pointed_to
                    .filter(|name| !is_a_fmt(name))
                    .chain(frame.addressed.iter().filter(is_a_fmt))
                    .collect(),
            }
        })
    }

    /// The direct calls, and those to the further functions that are given for each caller.
    fn graph<'a>(
        &'a self,
        further: impl Fn(&'a Frame) -> Vec<&'a String>,
    ) -> DiGraphMap<&'a str, ()> {
        let mut graph = DiGraphMap::new();
        for (name, frame) in &self.frames {
            graph.add_node(name.as_str());
            for callee in frame.direct_callees.iter().chain(further(frame)) {
                graph.add_edge(name.as_str(), callee.as_str(), ());
            }
        }
        graph
    }
}

impl Role {
    /// Reads a path such as `<kernels::Point as core::fmt::Display>::fmt`.
    fn of(path: &str) -> Self {
        let implementer = path.trim_start_matches(['<', '&']);
        if !path.contains("core::fmt::") {
            Self::None
        } else if implementer.starts_with("core::fmt::") || !path.ends_with(">::fmt") {
            Self::Machinery
        } else if implementer.starts_with("dyn ") {
            Self::Dynamic
        } else {
            Self::Formatter
        }
    }
}

impl Frame {
    fn of<'a>(function: &Function<'a>, reach: &Reach<'a>) -> Self {
        let addressed = reach.addressed_by(function.name()).into_iter();
        let mut frame = Self {
            addressed: addressed.map(String::from).collect(),
            role: Role::of(&function.rust_name()),
            ..Self::default()
        };
        for variable in function.body.variables_in(StateSpace::Local) {
            let bytes = variable
                .length()
                .unwrap_or(0)
                .try_into()
                .unwrap_or(u32::MAX);
            frame.bytes = frame.bytes.saturating_add(bytes);
        }
        for step in &function.body.steps {
            frame.returns |= step.opcode() == "ret";
            if let Some(callee) = step.callee()
                && reach.functions.contains_key(callee)
            {
                frame.direct_callees.insert(callee.to_owned());
            }
        }
        for prototype in &function.body.prototypes {
            for callee in reach
                .addressed
                .iter()
                .filter_map(|it| reach.functions.get(it))
            {
                if parameter_types(&callee.head).eq(parameter_types(prototype)) {
                    frame.indirect_callees.insert(callee.name().to_owned());
                }
            }
        }
        frame
    }
}

/// The types of a function's result and parameters.
fn parameter_types(head: &FunctionHead<'_>) -> impl Iterator<Item = Content> {
    let parameters = head.results.iter().chain(&head.parameters);
    parameters.map(|parameter| parameter.specifiers.content)
}
