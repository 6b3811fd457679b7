//! What the names in a function stand for.

use std::borrow::Cow;

use ptxgen_syntax::Type;
use rustc_hash::FxHashMap;

use crate::module::Symbol;
use crate::module::variable::Size;

/// A register's declaration, by its offset, and its number in a run such as `%r<8>`.
pub(super) type RegisterId = (usize, u64);

#[derive(Debug, Clone, Copy)]
pub(super) struct Register {
    pub id: RegisterId,
    pub element: Type,
    /// This is over 1 for a vector.
    pub elements: u32,
}

impl Register {
    pub fn rows_in_element(self) -> u32 {
        u32::from(self.element.bits).div_ceil(32)
    }

    pub fn rows(self) -> u32 {
        self.elements * self.rows_in_element()
    }
}

/// Where a function's own variable is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Locals,
    /// The part of the frame that holds the parameters of the function and of its calls.
    FrameParameters,
    KernelParameters,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Declared {
    Register(Register),
    Variable {
        home: Home,
        offset: u64,
        size: Size,
    },
    Symbol(Symbol),
    /// The label of the instruction with this index.
    Label(usize),
    /// The label of a `.branchtargets`, by its index among those.
    Targets(usize),
}

#[derive(Debug, Default)]
struct Scope<'a> {
    parent: Option<usize>,
    /// Each name has the offset from which it holds.
    names: FxHashMap<Cow<'a, str>, (usize, Declared)>,
    /// Each run of registers by its prefix, with its length.
    runs: FxHashMap<&'a str, (Register, u64)>,
}

/// The scopes of a function. The first holds its parameters.
#[derive(Debug)]
pub(super) struct Scopes<'a>(Vec<Scope<'a>>);

impl<'a> Scopes<'a> {
    pub fn new() -> Self {
        Self(vec![Scope::default()])
    }

    pub fn open(&mut self, parent: usize) -> usize {
        let parent = Some(parent);
        self.0.push(Scope {
            parent,
            ..Scope::default()
        });
        self.0.len() - 1
    }

    pub fn declare(
        &mut self,
        scope: usize,
        name: impl Into<Cow<'a, str>>,
        from: usize,
        declared: Declared,
    ) {
        self.0[scope].names.insert(name.into(), (from, declared));
    }

    pub fn declare_run(&mut self, scope: usize, prefix: &'a str, first: Register, count: u64) {
        self.0[scope].runs.insert(prefix, (first, count));
    }

    /// What a name stands for at an offset in a scope.
    pub fn find(&self, scope: usize, name: &str, offset: usize) -> Option<Declared> {
        let mut outward = std::iter::successors(Some(scope), |&scope| self.0[scope].parent);
        outward.find_map(|scope| self.0[scope].find(name, offset))
    }
}

impl Scope<'_> {
    fn find(&self, name: &str, offset: usize) -> Option<Declared> {
        // A run's prefix can end in a digit too.
        let letters = name.trim_end_matches(|it: char| it.is_ascii_digit()).len();
        for split in letters..name.len() {
            if let Some(&(first, count)) = self.runs.get(&name[..split])
                && let Ok(number) = name[split..].parse()
                && number < count
                && first.id.0 <= offset
            {
                let id = (first.id.0, number);
                return Some(Declared::Register(Register { id, ..first }));
            }
        }
        let &(from, declared) = self.names.get(name)?;
        (from <= offset).then_some(declared)
    }
}
