//! Gives each register its rows in the frame.
//!
//! A compiler's output has thousands of registers, most of which live for a few statements. Those share rows, so that
//! a warp's frame stays in the processor's cache.

use ptxgen_syntax::{Name, OperandKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Body, Item};
use super::flow::Run;
use super::scopes::{Declared, Register, RegisterId};
use crate::registers::Output;

pub(super) struct Rows {
    first_rows: FxHashMap<RegisterId, u32>,
    pub count: u32,
    /// The registers that only one instruction names.
    pub named_once: FxHashSet<RegisterId>,
    /// The first row of each register that has its own, with its name. An empty name follows for the shared rows.
    pub names: Vec<(u32, Box<str>)>,
}

struct Life<'a> {
    name: &'a str,
    register: Register,
    first_item: usize,
    last_item: usize,
    /// Whether one run of instructions writes the register, and then has all its uses.
    is_short: bool,
}

impl Rows {
    pub fn new(body: &Body<'_>, runs: &[Run]) -> Self {
        let lives = lives(body, runs);
        let brief = lives.iter().filter(|it| it.first_item == it.last_item);
        let mut rows = Self {
            named_once: brief.map(|it| it.register.id).collect(),
            first_rows: FxHashMap::default(),
            count: Output::FIXED_ROWS,
            names: Vec::new(),
        };
        for parameter in body.parameters.iter().chain(&body.results) {
            if let Some(Declared::Register(register)) = body.find(0, parameter.name.text, 0) {
                rows.names.push((rows.count, parameter.name.text.into()));
                rows.add(register);
                rows.named_once.remove(&register.id);
            }
        }
        let (mut short, long): (Vec<_>, Vec<_>) = lives.into_iter().partition(|it| it.is_short);
        short.retain(|life| !rows.first_rows.contains_key(&life.register.id));
        for life in long {
            if !rows.first_rows.contains_key(&life.register.id) {
                rows.names.push((rows.count, life.name.into()));
                rows.add(life.register);
            }
        }
        rows.names.push((rows.count, "".into()));
        short.sort_by_key(|life| life.first_item);
        let mut ending: Vec<&Life<'_>> = short.iter().collect();
        ending.sort_by_key(|life| life.last_item);
        let mut ending = ending.into_iter().peekable();
        // The rows that are free again, by how many lie together.
        let mut free: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
        for life in &short {
            while let Some(ended) = ending.next_if(|it| it.last_item < life.first_item) {
                let row = rows.first_row(ended.register);
                free.entry(ended.register.rows()).or_default().push(row);
            }
            match free.entry(life.register.rows()).or_default().pop() {
                Some(row) => _ = rows.first_rows.insert(life.register.id, row),
                None => rows.add(life.register),
            }
        }
        rows
    }

    fn add(&mut self, register: Register) {
        self.first_rows.entry(register.id).or_insert_with(|| {
            self.count += register.rows();
            self.count - register.rows()
        });
    }

    /// The register must be a parameter, or one that a reachable instruction names.
    pub fn first_row(&self, register: Register) -> u32 {
        self.first_rows[&register.id]
    }
}

/// The lives of the registers, in the order of their first uses.
fn lives<'a>(body: &Body<'a>, runs: &[Run]) -> Vec<Life<'a>> {
    let (mut lives, mut places): (Vec<Life<'a>>, FxHashMap<RegisterId, usize>) = Default::default();
    for run in runs {
        for index in run.items.clone() {
            let item = &body.items[index];
            let lent = lent_names(item);
            for (name, is_written) in mentions(item) {
                let Some(Declared::Register(register)) = body.resolve(item, name) else {
                    continue;
                };
                let place = *places.entry(register.id).or_insert(lives.len());
                match lives.get_mut(place) {
                    Some(life) => {
                        life.is_short &=
                            run.items.contains(&life.first_item) && !lent.contains(&name.text);
                        life.last_item = index;
                    }
                    None => lives.push(Life {
                        name: name.text,
                        register,
                        first_item: index,
                        last_item: index,
                        is_short: is_written && register.elements == 1,
                    }),
                }
            }
        }
    }
    lives
}

/// The fragments of a `wgmma`, which stay in use after the instruction.
fn lent_names<'a>(item: &Item<'a>) -> Vec<&'a str> {
    let mut names = Vec::new();
    if item.instruction.spelling().opcode() == "wgmma" {
        for operand in &item.instruction.operands {
            if matches!(operand.kind, OperandKind::Vector(_)) {
                names.extend(operand.names().into_iter().map(|name| name.text));
            }
        }
    }
    names
}

/// Each name in an instruction, and whether every lane overwrites it. The names that are read come first.
///
/// Some instructions only read their first operand. If that is a register's first use, its value is undefined anyway.
/// The exception is `wgmma`, which can keep its sums from one round of a loop to the next.
fn mentions<'i, 'a>(item: &'i Item<'a>) -> Vec<(&'i Name<'a>, bool)> {
    let instruction = &item.instruction;
    let can_overwrite = instruction.guard.is_none() && instruction.spelling().opcode() != "wgmma";
    let mut mentions = Vec::from_iter(
        instruction
            .guard
            .iter()
            .map(|guard| (&guard.predicate, false)),
    );
    for (place, operand) in instruction.operands.iter().enumerate().rev() {
        let is_address = matches!(
            operand.kind,
            OperandKind::Address { .. } | OperandKind::Element(_)
        );
        let is_written = place == 0 && can_overwrite && !is_address;
        mentions.extend(operand.names().into_iter().map(|name| (name, is_written)));
    }
    mentions
}
