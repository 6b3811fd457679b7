//! The forms of one opcode, as a graph whose paths are the spellings.
//!
//! Spellings that end alike share their nodes, so a hundred thousand of them take a few thousand
//! lines. Each line has a kind and fields, between tabs:
//!
//! - `mnemonic`: the start of some spellings, into which no qualifier can move.
//! - `ordered`: qualifiers whose order among themselves matters.
//! - `types`: the qualifiers that are types.
//! - `gate`: the name of a gate.
//! - `binding`: the words that end its function's name, and then the binding, as
//!   `ptxgen_binding::notation` describes.
//! - `node`: the forms that end here, each `binding:gate`; and the edges, each `qualifier=node`. A
//!   form goes on with `:operand,value,gate` for each constant or selector that has floors of its
//!   own. The last node is the root.
//!
//! Gates, bindings, nodes and operands are each numbered from 0.

use std::sync::OnceLock;

use ptxgen_binding::binding::Binding;
use ptxgen_binding::miss::Qualifiers;
use ptxgen_binding::spelling::{opcode, qualifier_names};
use ptxgen_binding::{notation, order};

use crate::tables::TABLES;

const SPECIAL_REGISTERS: &str = "%";

#[derive(Default)]
pub struct Table {
    mnemonics: Vec<&'static str>,
    ordered: Vec<Vec<&'static str>>,
    types: Vec<&'static str>,
    gates: Vec<&'static str>,
    bindings: Vec<&'static str>,
    nodes: Vec<Node>,
}

struct Node {
    forms: &'static str,
    edges_text: &'static str,
    /// Read on first use, as a lookup visits few nodes.
    edges: OnceLock<Vec<Edge>>,
}

struct Edge {
    /// The opcode, or a qualifier without its dot.
    part: &'static str,
    to: usize,
}

/// A spelling in the manual's order, and the node where it ends.
pub struct Path {
    pub spelling: String,
    end: usize,
}

/// A spelling in the manual's order, with its forms.
pub struct Found {
    pub spelling: String,
    pub forms: Vec<Form>,
}

pub struct Form {
    /// What its function's name has after the spelling.
    pub words: Vec<&'static str>,
    pub binding: Binding,
    pub gate: &'static str,
    pub operand_gates: Vec<OperandGate>,
}

/// What a form needs besides, when an operand is a certain constant or has a certain selector.
pub struct OperandGate {
    pub operand: usize,
    pub value: &'static str,
    pub gate: &'static str,
}

/// The spelling in any order that means the same.
pub fn find(spelling: &str) -> Option<Found> {
    let table = Table::of(spelling)?;
    let key = table.order_key(spelling);
    let mut paths = table.paths_near(spelling, 0);
    paths.retain(|path| table.order_key(&path.spelling) == key);
    // Sections can differ in the order that they give, so the one that was written wins.
    let path = paths
        .into_iter()
        .min_by_key(|path| path.spelling != spelling)?;
    let forms = table.nodes[path.end].forms.split(' ');
    Some(Found {
        forms: forms.map(|text| table.form(text)).collect::<Option<_>>()?,
        spelling: path.spelling,
    })
}

/// Every special register, or else every opcode.
pub fn names(of_registers: bool) -> Vec<&'static str> {
    let mut names = Vec::new();
    for &(key, text) in TABLES {
        match (key == SPECIAL_REGISTERS, of_registers) {
            (true, true) => names.extend(Table::read(text).opcodes()),
            (false, false) => names.push(key),
            _ => {}
        }
    }
    names
}

impl Table {
    /// The table that has the spelling's opcode.
    pub fn of(spelling: &str) -> Option<&'static Self> {
        static READ: [OnceLock<Table>; TABLES.len()] = [const { OnceLock::new() }; TABLES.len()];
        let opcode = opcode(spelling);
        let key = if opcode.starts_with('%') {
            SPECIAL_REGISTERS
        } else {
            opcode
        };
        let index = TABLES.iter().position(|&(listed, _)| listed == key)?;
        let table = READ[index].get_or_init(|| Self::read(TABLES[index].1));
        if table.opcodes().contains(&opcode) {
            Some(table)
        } else {
            None
        }
    }

    fn read(text: &'static str) -> Self {
        let mut table = Self::default();
        for (kind, fields) in text.lines().filter_map(|line| line.split_once('\t')) {
            match kind {
                "mnemonic" => table.mnemonics.push(fields),
                "ordered" => table.ordered.push(fields.split(' ').collect()),
                "types" => table.types.extend(fields.split(' ')),
                "gate" => table.gates.push(fields),
                "binding" => table.bindings.push(fields),
                _ => {
                    let (forms, edges_text) = fields.split_once('\t').unwrap_or((fields, ""));
                    table.nodes.push(Node {
                        forms,
                        edges_text,
                        edges: OnceLock::new(),
                    });
                }
            }
        }
        table
    }

    fn form(&self, text: &'static str) -> Option<Form> {
        let number = |field: Option<&str>| field?.parse::<usize>().ok();
        let mut fields = text.split(':');
        let (words, binding) = self.bindings[number(fields.next())?].split_once('\t')?;
        let gate = self.gates[number(fields.next())?];
        let mut operand_gates = Vec::new();
        for gated in fields {
            let mut fields = gated.split(',');
            operand_gates.push(OperandGate {
                operand: number(fields.next())?,
                value: fields.next()?,
                gate: self.gates[number(fields.next())?],
            });
        }
        Some(Form {
            words: words.split_whitespace().collect(),
            binding: notation::read(binding)?,
            gate,
            operand_gates,
        })
    }

    fn root(&self) -> usize {
        self.nodes.len() - 1
    }

    fn edges(&self, node: usize) -> &[Edge] {
        let read = |text: &'static str| {
            let (part, to) = text.split_once('=')?;
            let to = to.parse().ok()?;
            Some(Edge { part, to })
        };
        let Node {
            edges, edges_text, ..
        } = &self.nodes[node];
        edges.get_or_init(|| edges_text.split(' ').filter_map(read).collect())
    }

    fn opcodes(&self) -> Vec<&'static str> {
        let edges = self.edges(self.root());
        edges.iter().map(|edge| edge.part).collect()
    }

    fn order_key(&self, spelling: &str) -> String {
        let class_of = |part: &str| self.ordered.iter().position(|class| class.contains(&part));
        order::order_key(spelling, &self.mnemonics, class_of)
    }

    /// The spellings of the same opcode that lack at most `most_edits` of the qualifiers of
    /// `spelling`, and have at most as many others, in any order.
    pub fn paths_near(&self, spelling: &str, most_edits: usize) -> Vec<Path> {
        let mut search = Search {
            table: self,
            most_edits,
            unused: qualifier_names(spelling).collect(),
            so_far: Vec::new(),
            found: Vec::new(),
        };
        for edge in self.edges(self.root()) {
            if edge.part == opcode(spelling) {
                search.follow(edge, 0);
            }
        }
        search.found
    }
}

impl Qualifiers for Table {
    fn exists(&self, qualifier: &str) -> bool {
        let mut edges = (0..self.root()).flat_map(|node| self.edges(node));
        edges.any(|edge| edge.part == qualifier)
    }

    fn is_type(&self, qualifier: &str) -> bool {
        self.types.contains(&qualifier)
    }
}

/// A walk over the graph, depth first.
struct Search<'a> {
    table: &'a Table,
    most_edits: usize,
    /// The qualifiers asked for that `so_far` lacks.
    unused: Vec<&'a str>,
    so_far: Vec<&'static str>,
    found: Vec<Path>,
}

impl Search<'_> {
    /// `added` counts the qualifiers on the way, `edge`'s included, that were not asked for.
    fn follow(&mut self, edge: &Edge, added: usize) {
        let table = self.table;
        self.so_far.push(edge.part);
        if self.unused.len() <= self.most_edits && !table.nodes[edge.to].forms.is_empty() {
            self.found.push(Path {
                spelling: self.so_far.join("."),
                end: edge.to,
            });
        }
        for next in table.edges(edge.to) {
            if let Some(place) = self.unused.iter().position(|&part| part == next.part) {
                let used = self.unused.swap_remove(place);
                self.follow(next, added);
                self.unused.push(used);
            } else if added < self.most_edits {
                self.follow(next, added + 1);
            }
        }
        self.so_far.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(spelling: &str) -> Option<String> {
        find(spelling).map(|found| found.spelling)
    }

    #[test]
    fn qualifiers_may_come_in_any_order_that_means_the_same() {
        assert_eq!(found("ld.u32.global").unwrap(), "ld.global.u32");
        assert_eq!(found("cvt.f16.f32.rn").unwrap(), "cvt.rn.f16.f32");
        assert_eq!(found("%tid.x").unwrap(), "%tid.x");
    }

    #[test]
    fn types_and_mnemonics_keep_their_order() {
        assert_eq!(found("cvt.rn.f32.f16"), None);
        assert_eq!(found("cp.commit_group.async"), None);
    }

    #[test]
    fn every_form_of_every_table_can_be_read() {
        for (opcode, text) in TABLES {
            let table = Table::read(text);
            let nodes = table.nodes.iter();
            for form in nodes.flat_map(|node| node.forms.split_whitespace()) {
                assert!(table.form(form).is_some(), "{opcode}: {form}");
            }
        }
    }
}
