//! How much stack a kernel needs, with the functions that it calls.
//!
//! ptxas adds the callees' frames to the kernel's unless it sees a cycle of calls, taking a call by
//! pointer to reach any function whose address is taken. With a cycle the driver gives each thread
//! its stack limit, and a kernel that needs more faults.

mod frame;

use std::collections::BTreeMap;

use petgraph::algo::{is_cyclic_directed, tarjan_scc};
use petgraph::graphmap::DiGraphMap;

use self::frame::{Frame, Role};
use super::calls::Reach;
use super::{attributes, formatting};
use crate::ir::rust_name;

/// The bytes of the driver's default limit.
const DEFAULT_LIMIT: u32 = 1024;

/// A recursive kernel that states no stack gets room for this many levels, within the bytes below.
const DEFAULT_LEVELS: u32 = 64;

/// The driver reserves a stack for every thread that the GPU can hold, so on an H100 this takes 4 GiB.
const MOST_BYTES_FOR_RECURSION: u32 = 16 << 10;

#[derive(Debug, Clone)]
pub(crate) struct Stack {
    kernel: String,
    frames: BTreeMap<String, Frame>,
    /// The bytes that `attributes!` states.
    stated: Option<u32>,
    /// The limit that a launch needs, or 0 if the driver sizes the stack.
    limit: u32,
    /// Whether the host is known to set that limit.
    has_generated_host: bool,
}

impl Stack {
    /// The stack with the sizes that the PTX declares. ptxas adds the registers that it saves.
    pub(super) fn of(reach: &Reach<'_>, has_generated_host: bool) -> Self {
        let frames = reach
            .functions
            .iter()
            .map(|(&name, function)| (name.to_owned(), Frame::of(function, reach)));
        let mut stack = Self {
            kernel: reach.kernel.name().to_owned(),
            frames: frames.collect(),
            stated: attributes::stated_bytes(reach.kernel, attributes::STACK),
            limit: 0,
            has_generated_host,
        };
        for name in formatting::functions(reach) {
            if let Some(frame) = stack.frames.get_mut(name) {
                frame.only_formats = true;
            }
        }
        stack.limit = stack.stated.unwrap_or_else(|| stack.default_limit());
        stack
    }

    pub fn limit(&self) -> u32 {
        self.limit
    }

    /// The limit does not depend on ptxas, since the driver's own compiler may save other registers.
    fn default_limit(&self) -> u32 {
        if !is_cyclic_directed(&self.calls()) {
            return 0;
        }
        let generous = self.with_frames(|name| {
            let frame = &self.frames[name];
            frame.bytes.saturating_add(frame.allowance)
        });
        let recursive = self.recursive_functions().into_iter();
        let level = recursive
            .map(|name| generous.frames[name].bytes)
            .fold(0, u32::saturating_add);
        let deeper = level.saturating_mul(DEFAULT_LEVELS - 1);
        let deeper = deeper.min(MOST_BYTES_FOR_RECURSION);
        generous.bytes().saturating_add(deeper)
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
        let once_each = self.deepest(&self.without_unused(self.calls()), |frame| frame.bytes);
        // A function that calls each `fmt` of a list has one more frame for each such list inside another.
        let is_a_fmt =
            |name: &String| matches!(self.frames[name].role, Role::Formatter | Role::Dynamic);
        let has_list =
            |frame: &Frame| frame.role == Role::Formatter && frame.addressed.iter().any(is_a_fmt);
        let lists = self.deepest(&self.nesting(), |frame| has_list(frame).into());
        let mut repeated = 0;
        for (name, frame) in &self.frames {
            if frame.role == Role::Machinery
                && !frame.is_write_fmt
                && frame.indirect_callees.iter().any(is_a_fmt)
            {
                // `write` also runs the outermost list, which is the kernel's.
                let times = lists + u32::from(rust_name(name) == "core::fmt::write");
                repeated = repeated.max(frame.bytes.saturating_mul(times.saturating_sub(1)));
            }
        }
        once_each.saturating_add(repeated)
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
        let (kernel, bytes, limit) = (&self.kernel, self.bytes(), self.limit);
        let for_other_hosts = if self.has_generated_host {
            String::new()
        } else {
            format!(
                ". The code of `--host` and `import ptxgen` set that limit; any other host must call \
                 `cuCtxSetLimit(CU_LIMIT_STACK_SIZE, {limit})`, as the default is {DEFAULT_LIMIT} bytes"
            )
        };
        if bytes > limit.max(declared).max(DEFAULT_LIMIT) {
            return Some(format!(
                "the kernel `{kernel}` needs a stack of {bytes} bytes or more, and a launch gives it {}: \
                 state enough with `attributes!(stack = BYTES)`",
                limit.max(DEFAULT_LIMIT)
            ));
        }
        if self.stated.is_some() {
            return None;
        }
        if let Some(function) = self.recursive_functions().into_iter().min() {
            return Some(format!(
                "the stack of the kernel `{kernel}` is unbounded, because of recursion in `{}`: use a loop, \
                 or state its size with `attributes!(stack = BYTES)`. Until then the kernel asks for a limit \
                 of {limit} bytes, and a thread that needs more faults{for_other_hosts}",
                rust_name(function)
            ));
        }
        let callees = self.frames.iter().filter(|(name, _)| *name != kernel);
        let (largest, _) = callees.max_by_key(|(_, frame)| frame.bytes)?;
        if self.has_generated_host || bytes <= DEFAULT_LIMIT.max(declared) {
            return None;
        }
        Some(format!(
            "the callees of the kernel `{kernel}` enlarge its stack to {bytes} bytes or more; the largest is `{}`. \
             The driver cannot see that past a call by pointer, so the kernel asks for a limit of {limit} \
             bytes{for_other_hosts}",
            rust_name(largest)
        ))
    }

    fn recursive_functions(&self) -> Vec<&str> {
        let graph = self.nesting();
        let is_recursive =
            |cycle: &Vec<&str>| cycle.len() > 1 || graph.contains_edge(cycle[0], cycle[0]);
        // The functions that report a panic call one another, and never return.
        tarjan_scc(&graph)
            .into_iter()
            .filter(is_recursive)
            .flatten()
            .filter(|&name| self.frames[name].returns)
            .collect()
    }

    /// Every call that ptxas takes to be possible.
    fn calls(&self) -> DiGraphMap<&str, ()> {
        self.graph(|frame| frame.indirect_callees.iter().collect())
    }

    /// Leaves out two kinds of call, each of which would join all formatting code in one cycle: a panic in
    /// that code, whose message is formatted in turn, and a call of `write_fmt` by pointer.
    fn without_unused<'a>(&'a self, mut graph: DiGraphMap<&'a str, ()>) -> DiGraphMap<&'a str, ()> {
        for (name, frame) in self.frames.iter() {
            let callees = frame.direct_callees.iter();
            let panics = callees
                .filter(|it| frame.only_formats && frame.returns && !self.frames[*it].returns);
            let by_pointer = frame.indirect_callees.difference(&frame.direct_callees);
            for callee in panics.chain(by_pointer.filter(|it| self.frames[*it].is_write_fmt)) {
                graph.remove_edge(name.as_str(), callee.as_str());
            }
        }
        graph
    }

    /// The calls, with the machinery of formatting left out between a function and each `fmt` that it names.
    fn nesting(&self) -> DiGraphMap<&str, ()> {
        let role = |name: &&String| self.frames[*name].role;
        let is_a_fmt = |name: &&String| matches!(role(name), Role::Formatter | Role::Dynamic);
        let graph = self.graph(|frame| {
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
        });
        self.without_unused(graph)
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
