//! Finds the functions and the variables that a kernel can reach.

use std::collections::BTreeSet;

use ptxgen_syntax::{StateSpace, Token};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Body;
use super::scopes::Declared;
use crate::instructions::system::SystemCall;
use crate::memory::layout::SharedLayout;
use crate::module::variable::Flaw;
use crate::module::{Outline, Symbol};
use crate::source::Loc;

/// The dynamic shared memory is aligned to this, even if its declaration asks for less.
const DYNAMIC_ALIGNMENT: u64 = 16;

pub(super) struct Reach<'a> {
    /// Each function with its index in the module. The kernel comes first.
    pub bodies: Vec<(usize, Body<'a>)>,
    pub locs: Vec<Loc>,
    shared_variables: BTreeSet<usize>,
    uses_reserved_memory: bool,
}

impl<'a> Reach<'a> {
    pub fn new(text: &'a str, outline: &'a Outline, kernel: usize) -> Result<Self, Flaw> {
        let mut reach = Self {
            bodies: Vec::new(),
            locs: Vec::new(),
            shared_variables: BTreeSet::new(),
            uses_reserved_memory: false,
        };
        let mut seen = FxHashSet::default();
        // Each symbol comes with the offset of a statement that leads to it.
        let mut pending = vec![(Symbol::Function(kernel), 0)];
        while let Some((symbol, offset)) = pending.pop() {
            if !seen.insert(symbol) {
                continue;
            }
            match symbol {
                Symbol::Function(index) => {
                    let function = &outline.functions[index];
                    match &function.text {
                        _ if function.is_kernel && index != kernel => {}
                        Some(range) => {
                            let body = Body::read(
                                &text[range.clone()],
                                range.start,
                                outline,
                                &mut reach.locs,
                                0,
                            )?;
                            reach.follow(&body, &mut pending);
                            reach.bodies.push((index, body));
                        }
                        None if SystemCall::named(&function.name).is_some() => {}
                        None => return Err(Flaw::undefined(&function.name, offset)),
                    }
                }
                Symbol::Variable(index) => {
                    let variable = &outline.variables[index];
                    if variable.space == StateSpace::Shared {
                        reach.shared_variables.insert(index);
                    } else if variable.address.is_none() {
                        return Err(Flaw::undefined(&variable.name, offset));
                    }
                    pending.extend(variable.mentions.iter().map(|&symbol| (symbol, offset)));
                }
            }
        }
        reach.make_room_for_arguments(text, outline)?;
        Ok(reach)
    }

    /// Reads each variadic function again, with room for the most that any function passes in a call.
    fn make_room_for_arguments(&mut self, text: &'a str, outline: &'a Outline) -> Result<(), Flaw> {
        let sizes = self.bodies.iter().map(|(_, it)| it.most_parameter_bytes);
        let most = sizes.max().unwrap_or(0);
        for (index, body) in &mut self.bodies[1..] {
            if body.is_variadic()
                && let Some(range) = outline.functions[*index].text.clone()
            {
                *body = Body::read(&text[range], body.start, outline, &mut self.locs, most)?;
            }
        }
        Ok(())
    }

    fn follow(&mut self, body: &Body<'_>, pending: &mut Vec<(Symbol, usize)>) {
        for item in &body.items {
            for name in item.instruction.operands.iter().flat_map(|it| it.names()) {
                let Token { text, offset, .. } = name.word;
                self.uses_reserved_memory |= text.starts_with("%reserved_smem_offset");
                if let Some(Declared::Symbol(symbol)) = body.resolve(item, name) {
                    pending.push((symbol, body.start + offset));
                }
            }
        }
    }

    /// The block's shared memory, and the offset of each variable by its index in the module.
    pub fn shared_layout(&self, outline: &Outline) -> (SharedLayout, FxHashMap<usize, u32>) {
        let (mut layout, mut offsets) = (SharedLayout::default(), FxHashMap::default());
        let (mut dynamic, mut dynamic_align) = (Vec::new(), DYNAMIC_ALIGNMENT);
        for &index in &self.shared_variables {
            let variable = &outline.variables[index];
            if variable.is_extern && variable.size.bytes == 0 {
                dynamic.push(index);
                dynamic_align = dynamic_align.max(variable.size.align);
                layout
                    .dynamic_name
                    .get_or_insert_with(|| variable.name.clone());
            } else {
                offsets.insert(
                    index,
                    layout.add(&variable.name, variable.size.bytes, variable.size.align),
                );
            }
        }
        layout.add_dynamic(dynamic_align);
        offsets.extend(
            dynamic
                .into_iter()
                .map(|index| (index, layout.dynamic_start)),
        );
        if self.uses_reserved_memory {
            layout.open_reserved();
        }
        (layout, offsets)
    }
}
