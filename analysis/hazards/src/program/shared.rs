//! Variables, and where the shared ones lie in a block's memory.

use itertools::Itertools;
use ptxgen_syntax::{Content, Declarator, Linkage, StateSpace, Variables};
use rustc_hash::FxHashMap;

use super::input::Source;

/// CUDA keeps the start of shared memory for itself.
const RESERVED_BYTES: i64 = 1024;
const LEAST_DYNAMIC_ALIGNMENT: i64 = 16;
/// No chip has as much shared memory, so larger numbers need not be exact.
const MOST_BYTES: u64 = 1 << 24;

#[derive(Debug, Clone, Copy)]
pub(super) struct Variable<'a> {
    pub name: &'a str,
    /// Where the name is declared in the module.
    offset: usize,
    space: StateSpace,
    /// An `.extern` array has no size.
    bytes: Option<i64>,
    align: i64,
    has_initializer: bool,
}

impl<'a> Variable<'a> {
    /// `start` is where the parsed text starts in the module.
    pub fn new(variables: &Variables<'a>, declarator: &Declarator<'a>, start: usize) -> Self {
        let specifiers = &variables.specifiers;
        let element = match specifiers.content {
            Content::Data(data) => u64::from(data.bits / 8) * u64::from(specifiers.lanes),
            Content::Handle(_) => 8,
        };
        let lengths = declarator.dimensions.iter().map(|it| it.unwrap_or(0));
        let bytes = lengths.fold(element, u64::saturating_mul);
        let is_dynamic = variables.linkage == Linkage::Extern && bytes == 0;
        Self {
            name: declarator.name.text,
            offset: start + declarator.name.offset,
            space: specifiers.space,
            bytes: (!is_dynamic).then_some(bytes.min(MOST_BYTES) as i64),
            align: specifiers.align.unwrap_or(element).clamp(1, MOST_BYTES) as i64,
            has_initializer: declarator.initializer.is_some(),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct SharedVariable<'a> {
    pub name: &'a str,
    pub start: i64,
    /// The dynamic memory has no size.
    pub bytes: Option<i64>,
    pub align: i64,
}

/// The shared variables that a program uses. All `.extern` arrays count as one.
#[derive(Default)]
pub(super) struct SharedVariables<'a> {
    variables: Vec<SharedVariable<'a>>,
    /// The index of each variable, by its rank in the layout.
    indices: FxHashMap<usize, usize>,
}

impl<'a> SharedVariables<'a> {
    pub fn address_of(&mut self, variable: Variable<'a>) -> Source {
        let Variable {
            name, bytes, align, ..
        } = variable;
        match variable.space {
            StateSpace::Shared => {}
            // No grid is taken to write a table with an initializer, or a constant that a compiler has named.
            StateSpace::Global if !variable.has_initializer && !name.contains('$') => {
                return Source::Global(variable.offset, align);
            }
            StateSpace::Reg => return Source::Unknown,
            _ => return Source::Private(variable.offset),
        }
        let rank = bytes.map_or(usize::MAX, |_| variable.offset);
        let index = *self.indices.entry(rank).or_insert_with(|| {
            self.variables.push(SharedVariable {
                name,
                start: 0,
                bytes,
                align: bytes.map_or(LEAST_DYNAMIC_ALIGNMENT, |_| align),
            });
            self.variables.len() - 1
        });
        self.variables[index].align = self.variables[index].align.max(align);
        Source::Shared(index)
    }

    /// Places the variables in the order of their declarations, and the dynamic memory last.
    pub fn laid_out(mut self) -> Vec<SharedVariable<'a>> {
        let mut end = RESERVED_BYTES;
        for (_, index) in self.indices.into_iter().sorted() {
            let variable = &mut self.variables[index];
            variable.start = end + (-end).rem_euclid(variable.align);
            end = variable.start + variable.bytes.unwrap_or(0);
        }
        self.variables
    }
}
