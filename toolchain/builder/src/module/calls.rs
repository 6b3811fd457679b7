//! The functions and variables that each kernel can reach.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::items::{self, Function, Item};
use super::statement::{Statement, words};

pub(super) struct Reach<'a> {
    pub kernel: &'a Function,
    /// The kernel, and the functions that it can call, by name.
    pub functions: BTreeMap<&'a str, &'a Function>,
    /// The functions and variables that any of those use other than by a direct call.
    pub addressed: BTreeSet<&'a str>,
    /// What each function and variable of the module names.
    mentions: Rc<BTreeMap<&'a str, Mentions<'a>>>,
}

/// The operands of `call (result), callee, (arguments), prototype`.
pub(super) struct Call<'a> {
    /// A register, in a call through a pointer.
    pub callee: &'a str,
    pub arguments: Vec<&'a str>,
}

impl<'a> Call<'a> {
    pub fn read(statement: Statement<'a>) -> Option<Self> {
        if statement.opcode() != "call" {
            return None;
        }
        let operands = statement.operands;
        let rest = if operands.starts_with('(') {
            operands.split_once(')')?.1
        } else {
            operands
        };
        let arguments = rest
            .split_once('(')
            .and_then(|(_, list)| list.split_once(')'))
            .map_or("", |(list, _)| list);
        Some(Self {
            callee: words(rest).next()?,
            arguments: words(arguments).collect(),
        })
    }

    pub fn is_indirect(&self) -> bool {
        self.callee.starts_with('%')
    }
}

/// The symbols that a function or a variable's initial value names.
#[derive(Default)]
struct Mentions<'a> {
    called: BTreeSet<&'a str>,
    addressed: BTreeSet<&'a str>,
}

impl<'a> Reach<'a> {
    /// In the module's order.
    pub fn of_kernels(items: &'a [Item]) -> Vec<Self> {
        let functions: BTreeMap<&str, &Function> = items::definitions(items)
            .map(|function| (function.name.as_str(), function))
            .collect();
        let mut mentions: BTreeMap<&str, Mentions<'_>> =
            items.iter().filter_map(variable_mentions).collect();
        mentions.extend(
            functions
                .iter()
                .map(|(&name, function)| (name, function_mentions(function))),
        );

        let mentions = Rc::new(mentions);
        let reach = |kernel: &'a Function| {
            let mut reach = Self {
                kernel,
                functions: BTreeMap::new(),
                addressed: BTreeSet::new(),
                mentions: Rc::clone(&mentions),
            };
            let mut seen = BTreeSet::new();
            let mut pending = vec![kernel.name.as_str()];
            while let Some(name) = pending.pop() {
                let Some(found) = mentions.get(name) else {
                    continue;
                };
                if !seen.insert(name) {
                    continue;
                }
                if let Some((&name, &function)) = functions.get_key_value(name) {
                    reach.functions.insert(name, function);
                }
                reach.addressed.extend(&found.addressed);
                pending.extend(found.called.iter().chain(&found.addressed));
            }
            reach
        };
        items::definitions(items)
            .filter(|function| function.is_kernel())
            .map(reach)
            .collect()
    }

    /// The functions whose addresses a function takes, itself or through tables such as vtables.
    pub fn addressed_by(&self, function: &'a str) -> BTreeSet<&'a str> {
        let mut found = BTreeSet::new();
        let mut pending = vec![function];
        while let Some(name) = pending.pop() {
            for &symbol in self.mentions.get(name).iter().flat_map(|it| &it.addressed) {
                if found.insert(symbol) && !self.functions.contains_key(symbol) {
                    pending.push(symbol);
                }
            }
        }
        found.retain(|symbol| self.functions.contains_key(symbol));
        found
    }

    /// The functions that may run inside a call through a pointer.
    pub fn behind_pointers(&self) -> Vec<&'a Function> {
        let mut found = BTreeMap::new();
        let mut pending = Vec::from_iter(self.addressed.iter().copied());
        while let Some(name) = pending.pop() {
            if let Some(&function) = self.functions.get(name)
                && found.insert(name, function).is_none()
            {
                pending.extend(&self.mentions[name].called);
            }
        }
        found.into_values().collect()
    }
}

fn is_symbol(word: &&str) -> bool {
    !word.starts_with(|c: char| c == '%' || c.is_ascii_digit())
}

fn function_mentions(function: &Function) -> Mentions<'_> {
    let mut mentions = Mentions::default();
    for statement in function.statements() {
        if let Some(call) = Call::read(statement) {
            mentions.called.insert(call.callee);
        } else {
            mentions
                .addressed
                .extend(words(statement.operands).filter(is_symbol));
        }
    }
    mentions
}

/// Reads a line such as `.global .align 8 .u64 vtable[2] = {0, function};`.
fn variable_mentions(item: &Item) -> Option<(&str, Mentions<'_>)> {
    let Item::Line(line) = item else { return None };
    let (declaration, value) = line.split_once(" = ")?;
    let addressed = words(value).filter(is_symbol).collect();
    Some((
        declared_name(declaration)?,
        Mentions {
            called: BTreeSet::new(),
            addressed,
        },
    ))
}

/// The name in a declaration such as `.extern .shared .align 4 .b8 name[];`.
pub(super) fn declared_name(declaration: &str) -> Option<&str> {
    words(declaration.split_whitespace().last()?).next()
}
