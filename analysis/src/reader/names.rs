//! What the names in scope were declared as.

use ptxgen_isa_model::Symbol;
use rustc_hash::FxHashMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Declared {
    /// `bits` is 1 for a predicate, and `lanes` is over 1 for a vector.
    Register {
        bits: u16,
        lanes: u8,
    },
    Symbol(Symbol),
}

/// One declaration: of a name or, as in `%r<10>`, of the names that are its stem and a number below
/// `count`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Declaration<'a> {
    pub name: &'a str,
    pub count: Option<u64>,
    pub declared: Declared,
}

#[derive(Debug, Default)]
pub(super) struct Names<'a> {
    /// Those in scope, oldest first, each with the place of the one of its name that it hides.
    declarations: Vec<(Declaration<'a>, Option<usize>)>,
    /// The place of the newest declaration of each name; stems apart.
    newest: [FxHashMap<&'a str, usize>; 2],
    /// For each open block, its offset and the number of declarations before it.
    blocks: Vec<(usize, usize)>,
}

impl<'a> Names<'a> {
    pub fn declare(&mut self, declaration: Declaration<'a>) {
        let newest = &mut self.newest[usize::from(declaration.count.is_some())];
        let hidden = newest.insert(declaration.name, self.declarations.len());
        self.declarations.push((declaration, hidden));
    }

    pub fn open(&mut self, offset: usize) {
        self.blocks.push((offset, self.declarations.len()));
    }

    /// False if no block is open.
    pub fn close(&mut self) -> bool {
        let Some((_, before)) = self.blocks.pop() else {
            return false;
        };
        for (declaration, hidden) in self.declarations.drain(before..).rev() {
            let newest = &mut self.newest[usize::from(declaration.count.is_some())];
            match hidden {
                Some(place) => newest.insert(declaration.name, place),
                None => newest.remove(declaration.name),
            };
        }
        true
    }

    /// Where the outermost block that is still open starts.
    pub fn open_block(&self) -> Option<usize> {
        self.blocks.first().map(|&(offset, _)| offset)
    }

    pub fn get(&self, name: &str) -> Option<Declared> {
        let [names, stems] = &self.newest;
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let numbered = name[stem.len()..].parse::<u64>().ok().and_then(|number| {
            let mut places = std::iter::successors(stems.get(stem).copied(), |&place| {
                self.declarations[place].1
            });
            places.find(|&place| self.declarations[place].0.count > Some(number))
        });
        let place = names.get(name).copied().max(numbered)?;
        Some(self.declarations[place].0.declared)
    }
}
