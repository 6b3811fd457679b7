//! The functions and variables that each kernel can reach.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use ptxgen_syntax::{InitialValue, InitializerPart, SyntaxError};

use super::tree::{Function, Tree, Variable};

pub(super) struct Reach<'a> {
    pub kernel: &'a Function<'a>,
    /// The kernel, and the functions that it can call, by name.
    pub functions: BTreeMap<&'a str, &'a Function<'a>>,
    /// The functions and variables that any of those use other than by a direct call.
    pub addressed: BTreeSet<&'a str>,
    /// What each function and variable of the module names.
    mentions: Rc<BTreeMap<&'a str, Mentions<'a>>>,
}

/// The symbols that a function or a variable's initial value names.
#[derive(Default)]
struct Mentions<'a> {
    called: BTreeSet<&'a str>,
    addressed: BTreeSet<&'a str>,
}

impl<'a> Reach<'a> {
    /// The reach of each kernel, in the module's order.
    pub fn of_kernels(tree: &'a Tree<'a>) -> Vec<Self> {
        let functions: BTreeMap<_, _> = tree.definitions().map(|it| (it.name(), it)).collect();
        let of_variables = tree
            .outside
            .variables
            .iter()
            .map(|it| (it.name(), variable_mentions(it)));
        let of_functions = tree
            .definitions()
            .map(|it| (it.name(), function_mentions(it)));
        let mentions: BTreeMap<_, _> = of_variables.chain(of_functions).collect();
        let mentions = Rc::new(mentions);
        let reach = |kernel: &'a Function<'a>| {
            let mut reach = Self {
                kernel,
                functions: BTreeMap::new(),
                addressed: BTreeSet::new(),
                mentions: Rc::clone(&mentions),
            };
            let mut seen = BTreeSet::new();
            let mut pending = vec![kernel.name()];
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
        tree.definitions()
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
    pub fn behind_pointers(&self) -> Vec<&'a Function<'a>> {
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

fn function_mentions<'a>(function: &Function<'a>) -> Mentions<'a> {
    let mut mentions = Mentions::default();
    for step in &function.body.steps {
        if let Some(callee) = step.callee() {
            mentions.called.insert(callee);
            continue;
        }
        for term in step.terms() {
            if term.constant.is_none() && !term.text.starts_with('%') {
                mentions.addressed.insert(term.text);
            }
        }
    }
    mentions
}

fn variable_mentions<'a>(variable: &Variable<'a>) -> Mentions<'a> {
    let mut mentions = Mentions::default();
    if let Some(initializer) = variable.declarator.initializer {
        // ptxas reports any error among the values.
        let _: Result<(), SyntaxError> = initializer.walk(|_, part| {
            if let InitializerPart::Value {
                value: InitialValue::Address { name, .. },
                ..
            } = part
            {
                mentions.addressed.insert(name.text);
            }
            Ok(())
        });
    }
    mentions
}
