//! What the names in scope were declared as.

use ptxgen_isa_model::Symbol;
use rustc_hash::FxHashMap;

use super::variable::Variable;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Declared {
    /// A variable in memory, or a register.
    Variable(Variable),
    /// A function, a kernel, a prototype or a list of functions, with its place among the module's
    /// functions.
    Callable(Symbol, usize),
    Symbol(Symbol),
}

/// One declaration: of a name or, as in `%r<10>`, of the names that are its stem and a number below
/// `count`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Declaration<'a> {
    pub name: &'a str,
    pub offset: usize,
    pub count: Option<u64>,
    pub declared: Declared,
}

#[derive(Debug, Clone, Copy)]
struct Block {
    offset: usize,
    /// The number of declarations before the block.
    start: usize,
}

#[derive(Debug, Default)]
pub(super) struct Names<'a> {
    /// The declarations in scope, oldest first, each with the place of the one of its name that it hides.
    declarations: Vec<(Declaration<'a>, Option<usize>)>,
    /// The place of the newest declaration of each plain name, and of each stem.
    newest: [FxHashMap<&'a str, usize>; 2],
    /// By a block's offset and a stem, the least number that ends a variable's name there.
    least_numbers: FxHashMap<(Option<usize>, &'a str), u64>,
    blocks: Vec<Block>,
    /// Whether a name such as `%r1` was ever declared on its own. Compilers declare none, which
    /// saves a search for each register.
    has_single_registers: bool,
}

/// Gives `%r` and 12 for `%r12`.
fn stem_and_number(name: &str) -> Option<(&str, u64)> {
    let digits = name.bytes().rev().take_while(u8::is_ascii_digit).count();
    if digits == 0 {
        return None;
    }
    let (stem, number) = name.split_at(name.len() - digits);
    let append = |value: u64, digit: u8| value.checked_mul(10)?.checked_add((digit - b'0').into());
    Some((stem, number.bytes().try_fold(0, append)?))
}

fn is_numbered_register(name: &str) -> bool {
    matches!(name.as_bytes(), [b'%', .., b'0'..=b'9'])
}

impl<'a> Names<'a> {
    /// Gives what the innermost block had already declared by one of the same names.
    pub fn declare(&mut self, declaration: Declaration<'a>) -> Option<Declared> {
        let earlier = self.clash(&declaration);
        if let (Declared::Variable(_), None) = (declaration.declared, declaration.count)
            && let Some((stem, number)) = stem_and_number(declaration.name)
        {
            let key = (self.blocks.last().map(|block| block.offset), stem);
            let least = self.least_numbers.entry(key).or_insert(number);
            *least = number.min(*least);
        }
        self.has_single_registers |=
            declaration.count.is_none() && is_numbered_register(declaration.name);
        let newest = &mut self.newest[usize::from(declaration.count.is_some())];
        let hidden = newest.insert(declaration.name, self.declarations.len());
        self.declarations.push((declaration, hidden));
        earlier
    }

    fn clash(&self, declaration: &Declaration<'a>) -> Option<Declared> {
        let [names, stems] = &self.newest;
        let block = self.blocks.last();
        let place = match (declaration.count, declaration.declared) {
            (Some(count), declared) => {
                let key = (block.map(|block| block.offset), declaration.name);
                let least = self.least_numbers.get(&key);
                if least.is_some_and(|&least| least < count) {
                    return Some(declared);
                }
                stems.get(declaration.name).copied()
            }
            (None, Declared::Variable(_)) => self.place(declaration.name),
            (None, _) => names.get(declaration.name).copied(),
        };
        let place = place.filter(|&place| block.is_none_or(|block| block.start <= place))?;
        Some(self.declarations[place].0.declared)
    }

    pub fn open(&mut self, offset: usize) {
        let start = self.declarations.len();
        self.blocks.push(Block { offset, start });
    }

    /// Gives false if no block is open.
    pub fn close(&mut self) -> bool {
        let Some(block) = self.blocks.pop() else {
            return false;
        };
        for (declaration, hidden) in self.declarations.drain(block.start..).rev() {
            let newest = &mut self.newest[usize::from(declaration.count.is_some())];
            match hidden {
                Some(place) => newest.insert(declaration.name, place),
                None => newest.remove(declaration.name),
            };
        }
        true
    }

    /// The number of open blocks.
    pub fn depth(&self) -> usize {
        self.blocks.len()
    }

    /// Where the outermost block that is still open starts.
    pub fn outermost_block(&self) -> Option<usize> {
        self.blocks.first().map(|block| block.offset)
    }

    pub fn innermost_block(&self) -> Option<usize> {
        self.blocks.last().map(|block| block.offset)
    }

    /// Whether the innermost block declares a label or the like.
    pub fn block_has_symbols(&self) -> bool {
        let start = self.blocks.last().map_or(0, |block| block.start);
        let mut declarations = self.declarations[start..].iter();
        declarations.any(|(declaration, _)| matches!(declaration.declared, Declared::Symbol(_)))
    }

    pub fn get(&self, name: &str) -> Option<Declared> {
        Some(self.declarations[self.place(name)?].0.declared)
    }

    fn place(&self, name: &str) -> Option<usize> {
        let [names, stems] = &self.newest;
        let numbered = stem_and_number(name).and_then(|(stem, number)| {
            let mut places = std::iter::successors(stems.get(stem).copied(), |&place| {
                self.declarations[place].1
            });
            places.find(|&place| self.declarations[place].0.count > Some(number))
        });
        if !self.has_single_registers && is_numbered_register(name) {
            return numbered;
        }
        names.get(name).copied().max(numbered)
    }
}
