//! What each macro means at each place in a file, and under which undecided conditions.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::compiler::Compiler;
use super::unit::Macro;

/// An `#if` that cannot be decided. Two with the same text are one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Condition(pub usize);

/// A condition, and whether it holds.
pub(super) type Choice = (Condition, bool);

/// The choices under which some text is compiled.
pub(super) type Guard = Rc<[Choice]>;

/// Whether text under `guard` is compiled, given `choices`. Fails with a condition that they leave open.
pub(super) fn admits(choices: &[Choice], guard: &[Choice]) -> Result<bool, Condition> {
    if guard
        .iter()
        .any(|&(condition, holds)| choices.contains(&(condition, !holds)))
    {
        return Ok(false);
    }
    match guard.iter().find(|choice| !choices.contains(choice)) {
        Some(&(open, _)) => Err(open),
        None => Ok(true),
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Meaning<'p> {
    Defined(&'p Macro<'p>),
    Undefined,
    /// A header that was not found, or the command line, may define the name.
    Unknown,
}

#[derive(Debug)]
struct Definition<'p> {
    /// The offset in the file from which the definition holds.
    from: usize,
    guard: Guard,
    /// The macro is `None` for `#undef`.
    definition: Option<&'p Macro<'p>>,
}

pub(super) struct Macros<'p> {
    pub compiler: &'p Compiler<'p>,
    /// The definitions of each name, the oldest first.
    definitions: FxHashMap<&'p str, Vec<Definition<'p>>>,
    /// The names that the files read so far define anywhere, and so are not expected from elsewhere.
    claimed_names: FxHashSet<&'p str>,
}

impl<'p> Macros<'p> {
    pub fn new(compiler: &'p Compiler<'p>) -> Self {
        Self {
            compiler,
            definitions: FxHashMap::default(),
            claimed_names: FxHashSet::default(),
        }
    }

    pub fn claim(&mut self, name: &'p str) {
        if !self.compiler.reserves(name) {
            self.claimed_names.insert(name);
        }
    }

    pub fn define(
        &mut self,
        name: &'p str,
        definition: Option<&'p Macro<'p>>,
        from: usize,
        guard: Guard,
    ) {
        let definitions = self.definitions.entry(name).or_default();
        definitions.push(Definition {
            from,
            guard,
            definition,
        });
    }

    pub fn meaning(
        &self,
        name: &str,
        at: usize,
        choices: &[Choice],
    ) -> Result<Meaning<'p>, Condition> {
        let all = self.definitions.get(name).map_or(&[][..], Vec::as_slice);
        let earlier = &all[..all.partition_point(|it| it.from <= at)];
        for Definition {
            guard, definition, ..
        } in earlier.iter().rev()
        {
            if admits(choices, guard)? {
                return Ok(definition.map_or(Meaning::Undefined, Meaning::Defined));
            }
        }
        Ok(
            if self.claimed_names.contains(name) || self.compiler.lacks(name) {
                Meaning::Undefined
            } else {
                Meaning::Unknown
            },
        )
    }
}
