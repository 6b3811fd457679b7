//! The names of one function's body, by the blocks that declare them.

use std::iter::successors;

use rustc_hash::FxHashMap;

use super::input::Source;
use super::shared::Variable;

/// A body whose blocks nest more deeply is not read.
const DEEPEST: usize = 64;

#[derive(Debug, Clone, Copy)]
pub(super) enum Named<'a> {
    /// A register, or the address of a parameter of the program.
    Source(Source),
    Variable(Variable<'a>),
    /// A `.param` of a call, with its number.
    Argument(usize),
}

#[derive(Default)]
struct Scope<'a> {
    parent: Option<usize>,
    depth: usize,
    names: FxHashMap<&'a str, Named<'a>>,
    /// The counts of declarations such as `%r<4>`.
    runs: FxHashMap<&'a str, u64>,
    labels: FxHashMap<&'a str, Vec<Target<'a>>>,
}

/// A label stands for itself, or for the labels of its `.branchtargets`.
#[derive(Debug, Clone, Copy)]
pub(super) enum Target<'a> {
    Label(usize),
    Named(&'a str),
}

pub(super) struct Scopes<'a> {
    scopes: Vec<Scope<'a>>,
    pub current: usize,
}

impl<'a> Scopes<'a> {
    pub fn new() -> Self {
        Self {
            scopes: vec![Scope::default()],
            current: 0,
        }
    }

    pub fn open(&mut self) -> Option<()> {
        let depth = self.scopes[self.current].depth + 1;
        self.scopes.push(Scope {
            parent: Some(self.current),
            depth,
            ..Scope::default()
        });
        self.current = self.scopes.len() - 1;
        if depth > DEEPEST {
            return None;
        }
        Some(())
    }

    pub fn close(&mut self) {
        self.current = self.scopes[self.current].parent.unwrap_or(0);
    }

    pub fn declare(&mut self, name: &'a str, named: Named<'a>) {
        self.scopes[self.current].names.insert(name, named);
    }

    pub fn declare_run(&mut self, prefix: &'a str, count: u64) {
        self.scopes[self.current].runs.insert(prefix, count);
    }

    pub fn declare_label(&mut self, name: &'a str, targets: Vec<Target<'a>>) {
        self.scopes[self.current].labels.insert(name, targets);
    }

    /// A register of a run gets its number from `registers` when it is first used.
    pub fn get(&mut self, name: &'a str, registers: &mut usize) -> Option<Named<'a>> {
        let mut next = Some(self.current);
        while let Some(index) = next {
            let scope = &mut self.scopes[index];
            if let Some(&named) = scope.names.get(name) {
                return Some(named);
            }
            let prefix = name.trim_end_matches(|it: char| it.is_ascii_digit());
            if let Some(&count) = scope.runs.get(prefix)
                && name[prefix.len()..].parse().is_ok_and(|it: u64| it < count)
            {
                let named = Named::Source(Source::Register(*registers));
                *registers += 1;
                scope.names.insert(name, named);
                return Some(named);
            }
            next = scope.parent;
        }
        None
    }

    /// The labels that a branch in `scope` can go to. The whole body must have been read.
    pub fn labels(&self, scope: usize, name: &str) -> Option<Vec<usize>> {
        let label = |target: &Target<'a>| match *target {
            Target::Label(label) => Some(label),
            Target::Named(name) => match self.targets(scope, name)? {
                &[Target::Label(label)] => Some(label),
                _ => None,
            },
        };
        self.targets(scope, name)?.iter().map(label).collect()
    }

    fn targets(&self, scope: usize, name: &str) -> Option<&[Target<'a>]> {
        let mut outward = successors(Some(scope), |&it| self.scopes[it].parent);
        outward.find_map(|it| Some(&self.scopes[it].labels.get(name)?[..]))
    }
}
