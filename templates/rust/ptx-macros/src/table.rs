//! The forms of one opcode, as a graph whose paths are the spellings.
//!
//! Spellings that end alike share their nodes, so a hundred thousand of them take a few thousand lines. Each line has a
//! kind and fields, between tabs:
//!
//! - `mnemonic`: the start of some spellings, into which no qualifier can move.
//! - `ordered`: qualifiers whose order among themselves matters.
//! - `binding`: see `binding.rs`. They are numbered from 0, and so are the nodes.
//! - `node`: the forms that end here, each `binding:needs`; and the ways on, each `qualifier=node`. The last is the root.
//!   A form goes on with `:operand,value,needs` for each constant or selector that has floors of its own.

use std::sync::OnceLock;

use crate::binding::Binding;
use crate::tables::TABLES;

#[derive(Default)]
pub struct Table {
    mnemonics: Vec<&'static str>,
    ordered: Vec<Vec<&'static str>>,
    bindings: Vec<&'static str>,
    nodes: Vec<Node>,
}

struct Node {
    forms: &'static str,
    ways: &'static str,
    parsed: OnceLock<Vec<(&'static str, usize)>>,
}

/// A spelling in the manual's order, with its forms.
pub struct Found {
    pub spelling: String,
    pub forms: Vec<Form>,
}

pub struct Form {
    pub binding: Binding,
    /// The name of what it needs of a build.
    pub needs: &'static str,
    pub own_floors: Vec<OwnFloor>,
}

/// What a form needs besides, when an operand is a certain constant or has a certain selector.
pub struct OwnFloor {
    pub operand: &'static str,
    pub value: &'static str,
    pub needs: &'static str,
}

impl OwnFloor {
    fn read(text: &'static str) -> Option<Self> {
        let mut fields = text.split(',');
        Some(Self {
            operand: fields.next()?,
            value: fields.next()?,
            needs: fields.next()?,
        })
    }
}

impl Table {
    pub fn of(opcode: &str) -> Option<&'static Self> {
        static READ: [OnceLock<Table>; TABLES.len()] = [const { OnceLock::new() }; TABLES.len()];
        let key = if opcode.starts_with('%') { "%" } else { opcode };
        let index = TABLES.iter().position(|&(own, _)| own == key)?;
        let table = READ[index].get_or_init(|| Self::read(TABLES[index].1));
        table.opcodes().contains(&opcode).then_some(table)
    }

    /// Every opcode, or every special register.
    pub fn names(registers: bool) -> Vec<&'static str> {
        let opcodes = TABLES
            .iter()
            .filter(|&&(opcode, _)| (opcode == "%") == registers);
        opcodes
            .flat_map(|&(opcode, text)| {
                if registers {
                    Self::read(text).opcodes()
                } else {
                    vec![opcode]
                }
            })
            .collect()
    }

    fn read(text: &'static str) -> Self {
        let mut table = Self::default();
        for (kind, fields) in text.lines().filter_map(|line| line.split_once('\t')) {
            match kind {
                "mnemonic" => table.mnemonics.push(fields),
                "ordered" => table.ordered.push(fields.split(' ').collect()),
                "binding" => table.bindings.push(fields),
                _ => {
                    let (forms, ways) = fields.split_once('\t').unwrap_or((fields, ""));
                    table.nodes.push(Node {
                        forms,
                        ways,
                        parsed: OnceLock::new(),
                    });
                }
            }
        }
        table
    }

    fn root(&self) -> usize {
        self.nodes.len() - 1
    }

    fn ways(&self, node: usize) -> &[(&'static str, usize)] {
        let way = |way: &'static str| {
            way.split_once('=')
                .and_then(|(part, next)| Some((part, next.parse().ok()?)))
        };
        self.nodes[node]
            .parsed
            .get_or_init(|| self.nodes[node].ways.split(' ').filter_map(way).collect())
    }

    fn opcodes(&self) -> Vec<&'static str> {
        self.ways(self.root())
            .iter()
            .map(|&(opcode, _)| opcode)
            .collect()
    }

    /// Every qualifier, without its dot.
    pub fn qualifiers(&self) -> Vec<&'static str> {
        let mut all = std::collections::BTreeSet::new();
        for node in 0..self.root() {
            all.extend(self.ways(node).iter().map(|&(qualifier, _)| qualifier));
        }
        all.into_iter().collect()
    }

    /// How many of the parts, as they stand, start a spelling; and what can follow those.
    pub fn longest_start(&self, parts: &[&str]) -> (usize, Vec<&'static str>) {
        let (mut node, mut length) = (self.root(), 0);
        while let Some(&(_, next)) = self
            .ways(node)
            .iter()
            .find(|(part, _)| parts.get(length) == Some(part))
        {
            (node, length) = (next, length + 1);
        }
        (
            length,
            self.ways(node).iter().map(|&(part, _)| part).collect(),
        )
    }

    /// Takes the opcode and the qualifiers, without dots, in any order that means the same.
    pub fn find(&self, parts: &[&str]) -> Option<Found> {
        let mut paths = self.paths(parts);
        // The spelling as it was written comes first. Sections can differ in the order that they give.
        paths.sort_by_key(|(spelling, _)| !spelling.split('.').eq(parts.iter().copied()));
        let (spelling, node) = paths.into_iter().next()?;
        let form = |form: &'static str| {
            let mut fields = form.split(':');
            let binding = Binding::read(self.bindings[fields.next()?.parse::<usize>().ok()?])?;
            Some(Form {
                binding,
                needs: fields.next()?,
                own_floors: fields.filter_map(OwnFloor::read).collect(),
            })
        };
        Some(Found {
            spelling,
            forms: self.nodes[node].forms.split(' ').filter_map(form).collect(),
        })
    }

    pub fn has(&self, parts: &[&str]) -> bool {
        !self.paths(parts).is_empty()
    }

    fn paths(&self, parts: &[&str]) -> Vec<(String, usize)> {
        let mut paths = Vec::new();
        self.walk(
            self.root(),
            &mut parts.to_vec(),
            &mut Vec::new(),
            &mut paths,
        );
        paths.retain(|(spelling, _)| self.mnemonic(spelling) == self.mnemonic(&parts.join(".")));
        paths
    }

    fn walk(
        &self,
        node: usize,
        left: &mut Vec<&str>,
        path: &mut Vec<&'static str>,
        ends: &mut Vec<(String, usize)>,
    ) {
        if left.is_empty() && !self.nodes[node].forms.is_empty() {
            ends.push((path.join("."), node));
        }
        for &(part, next) in self.ways(node) {
            let Some(place) = left.iter().position(|&own| own == part) else {
                continue;
            };
            let class = self
                .ordered
                .iter()
                .find(|class| place > 0 && class.contains(&part));
            if class
                .is_some_and(|class| left[..place].iter().any(|earlier| class.contains(earlier)))
            {
                continue;
            }
            left.remove(place);
            path.push(part);
            self.walk(next, left, path, ends);
            path.pop();
            left.insert(place, part);
        }
    }

    fn mnemonic(&self, spelling: &str) -> Option<&'static str> {
        let starts = |name: &&str| {
            spelling
                .strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.mnemonics
            .iter()
            .copied()
            .filter(starts)
            .max_by_key(|name| name.len())
    }
}
