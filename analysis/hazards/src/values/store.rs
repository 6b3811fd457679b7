//! The arithmetic on values. Equal computations give equal values.

use std::hash::Hash;

use itertools::{EitherOrBoth, Itertools};
use rustc_hash::FxHashMap;

use super::integer::{Integer, Operator};
use super::threads::Threads;
use super::value::{Fixed, Origin, Roots, SHARED_ROOT, Sum, Symbol, Value, joint_origin};
use crate::budget::Budget;

const MOST_TERMS: usize = 8;
/// The tables of a kernel may hold so many numbers in all.
const MOST_TABLE_ENTRIES: usize = 4 << 20;
const ENTRIES_PER_UNIT: usize = 32;

/// Numbers distinct things, and keeps the roots of each.
struct Numbering<T> {
    things: Vec<(T, Roots)>,
    numbers: FxHashMap<T, u32>,
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    fn new() -> Self {
        let (things, numbers) = Default::default();
        Self { things, numbers }
    }

    fn number(&mut self, thing: T, roots: Roots) -> u32 {
        *self.numbers.entry(thing).or_insert_with_key(|thing| {
            self.things.push((thing.clone(), roots));
            self.things.len() as u32 - 1
        })
    }
}

pub(crate) struct Values<'b> {
    budget: &'b Budget,
    threads: usize,
    symbols: Numbering<Symbol>,
    /// Each sum is a sorted list of symbols with their factors.
    sums: Numbering<Vec<(u32, i64)>>,
    tables: Vec<Vec<i64>>,
    results: FxHashMap<(Operator, Integer, Value, Value), Value>,
    unknowns: u32,
    fixed_count: u32,
    /// Whether the program swizzles a shared address itself, and not only an offset in a tile.
    pub swizzles_addresses: bool,
}

impl<'b> Values<'b> {
    pub fn new(threads: usize, budget: &'b Budget) -> Self {
        let mut sums = Numbering::new();
        sums.number(Vec::new(), 0);
        Self {
            budget,
            threads,
            symbols: Numbering::new(),
            sums,
            tables: Vec::new(),
            results: FxHashMap::default(),
            unknowns: 0,
            fixed_count: 0,
            swizzles_addresses: false,
        }
    }

    /// A name for a new value of which nothing is known. Most such values are never read.
    pub fn new_name(&mut self) -> u32 {
        self.unknowns = self.unknowns.wrapping_add(1);
        self.unknowns
    }

    pub fn named(&mut self, name: u32) -> Value {
        self.symbol(Symbol::Unknown(name), !SHARED_ROOT)
    }

    pub fn unknown(&mut self) -> Value {
        let name = self.new_name();
        self.named(name)
    }

    pub fn fixed(&mut self, fixed: Fixed) -> Value {
        let symbol = Symbol::Fixed(fixed);
        self.fixed_count += u32::from(!self.symbols.numbers.contains_key(&symbol));
        self.symbol(symbol, 1 << (self.fixed_count % SHARED_ROOT.ilog2()))
    }

    fn symbol(&mut self, symbol: Symbol, roots: Roots) -> Value {
        let number = self.symbols.number(symbol, roots);
        Value {
            sum: self.sum_of(vec![(number, 1)]),
            ..Value::default()
        }
    }

    fn sum_of(&mut self, mut terms: Vec<(u32, i64)>) -> Sum {
        terms.retain(|&(_, factor)| factor != 0);
        if terms.len() > MOST_TERMS {
            return self.unknown().sum;
        }
        let roots = terms.iter().map(|it| self.symbols.things[it.0 as usize].1);
        let roots = roots.fold(0, |all, roots| all | roots);
        Sum(self.sums.number(terms, roots))
    }

    pub(super) fn terms(&self, sum: Sum) -> impl Iterator<Item = (Symbol, i64)> {
        let terms = self.sums.things[sum.0 as usize].0.iter();
        terms.map(|&(symbol, factor)| (self.symbols.things[symbol as usize].0, factor))
    }

    pub(super) fn roots(&self, sum: Sum) -> Roots {
        self.sums.things[sum.0 as usize].1
    }

    /// The first parameter or variable that an address is an offset from.
    pub fn base_of(&self, address: Value) -> Option<Fixed> {
        self.terms(address.sum).find_map(|term| match term {
            (Symbol::Fixed(base @ (Fixed::Address { .. } | Fixed::Contents(_))), 1) => Some(base),
            _ => None,
        })
    }

    /// Whether a value adds a multiple of a parameter, or of the block's size.
    pub fn has_launch_offset(&self, value: Value) -> bool {
        self.terms(value.sum).any(|(symbol, _)| {
            matches!(
                symbol,
                Symbol::Fixed(Fixed::Contents(_) | Fixed::BlockSize(_))
            )
        })
    }

    /// Whether a value is just a special register that numbers the block, and so may be the block's rank.
    pub fn may_be_rank(&self, value: Value) -> bool {
        let only = self.terms(value.sum).exactly_one();
        matches!(
            only,
            Ok((Symbol::Fixed(Fixed::Rank | Fixed::Special(_)), 1))
        ) && value.known_part() == Value::number(0)
    }

    /// Whether the part of a value that is not known is surely a multiple of `alignment`.
    pub fn is_aligned(&self, sum: Sum, alignment: i64) -> bool {
        self.terms(sum).all(|(symbol, factor)| match symbol {
            Symbol::Fixed(Fixed::Address { align, .. }) => {
                align.wrapping_mul(factor) % alignment == 0
            }
            _ => factor % alignment == 0,
        })
    }

    /// The known part of a value in one thread.
    #[inline]
    pub fn at(&self, value: Value, thread: usize) -> i64 {
        let own = value.table.map_or(0, |it| self.tables[it as usize][thread]);
        own.wrapping_add(value.constant)
    }

    /// The value's low word, if that is known and the same in all these threads.
    pub fn uniform(&self, value: Value, threads: &Threads) -> Option<i64> {
        let word = |number: i64| i64::from(number as i32);
        if value.table.is_none() || !value.is_known() {
            return value.as_number().map(word);
        }
        let words = threads.iter().map(|it| word(self.at(value, it)));
        words.dedup().exactly_one().ok()
    }

    /// The threads in which a known predicate is true.
    pub fn threads_where(&self, predicate: Value) -> Threads {
        self.budget.spend(self.threads / ENTRIES_PER_UNIT);
        let threads = 0..self.threads;
        threads
            .filter(|&it| self.at(predicate, it) & 1 == 1)
            .collect()
    }

    pub fn by_thread(&mut self, number: impl Fn(&Self, usize) -> i64) -> Value {
        if self.tables.len() * self.threads > MOST_TABLE_ENTRIES {
            return self.unknown();
        }
        self.budget.spend(self.threads / ENTRIES_PER_UNIT);
        let table = Vec::from_iter((0..self.threads).map(|thread| number(self, thread)));
        if let Ok(&number) = table.iter().all_equal_value() {
            return Value::number(number);
        }
        self.tables.push(table);
        Value {
            table: Some(self.tables.len() as u32 - 1),
            ..Value::default()
        }
    }

    /// Applies an operator to the known parts of two values.
    fn of_known(&mut self, operator: Operator, integer: Integer, a: Value, b: Value) -> Value {
        if a.table.is_none() && b.table.is_none() {
            return Value::number(operator.apply(integer, a.constant, b.constant));
        }
        let key = (operator, integer, a.known_part(), b.known_part());
        if let Some(&result) = self.results.get(&key) {
            return result;
        }
        let result = self.by_thread(|values, thread| {
            operator.apply(integer, values.at(a, thread), values.at(b, thread))
        });
        self.results.insert(key, result);
        result
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        let mut result = match (a.table, b.table) {
            (None, _) => b.table_part(),
            (_, None) => a.table_part(),
            _ => self.of_known(
                Operator::Add,
                Integer::WIDEST,
                a.table_part(),
                b.table_part(),
            ),
        };
        result.constant = (result.constant.wrapping_add(a.constant)).wrapping_add(b.constant);
        if result.is_known() {
            result.sum = self.add_sums(a.sum, b.sum);
        }
        result.with_origin(joint_origin(a, b))
    }

    fn add_sums(&mut self, a: Sum, b: Sum) -> Sum {
        if a.0 == 0 || b.0 == 0 {
            return Sum(a.0 + b.0);
        }
        let [a, b] = [a, b].map(|sum| self.sums.things[sum.0 as usize].0.iter().copied());
        let terms = a
            .merge_join_by(b, |a, b| a.0.cmp(&b.0))
            .map(|pair| match pair {
                EitherOrBoth::Both(a, b) => (a.0, a.1.wrapping_add(b.1)),
                EitherOrBoth::Left(term) | EitherOrBoth::Right(term) => term,
            });
        self.sum_of(terms.collect())
    }

    pub fn scale(&mut self, value: Value, factor: i64) -> Value {
        if factor == 1 {
            return value;
        }
        let (table, by) = (value.table_part(), Value::number(factor));
        let mut result = self.of_known(Operator::Multiply, Integer::WIDEST, table, by);
        result.constant = (result.constant).wrapping_add(value.constant.wrapping_mul(factor));
        if result.is_known() && !value.is_known() {
            let terms = self.sums.things[value.sum.0 as usize].0.iter();
            let terms = terms.map(|&(symbol, own)| (symbol, own.wrapping_mul(factor)));
            result.sum = self.sum_of(terms.collect());
        }
        result.with_origin(if factor > 0 { value.origin } else { None })
    }

    pub fn subtract(&mut self, a: Value, b: Value) -> Value {
        let negated = self.scale(b, -1);
        let difference = self.add(a, negated);
        difference.with_origin(if b.origin.is_none() { a.origin } else { None })
    }

    pub fn not(&mut self, predicate: Value) -> Value {
        self.subtract(Value::number(1), predicate)
    }

    /// Extends a value to 64 bits. A value that is not known is taken not to wrap around.
    pub fn extend(&mut self, value: Value, integer: Integer) -> Value {
        if !value.is_known() || integer.bits == 64 {
            return value;
        }
        let extended = self.of_known(Operator::Or, integer, value, Value::number(0));
        extended.with_origin(value.origin)
    }

    pub fn select(&mut self, predicate: Value, if_true: Value, if_false: Value) -> Value {
        let predicate = self.extend(predicate, Integer::PREDICATE);
        if let Some(truth) = predicate.as_number() {
            return if truth == 1 { if_true } else { if_false };
        }
        let difference = self.subtract(if_true, if_false);
        let change = self.apply(Operator::Multiply, Integer::WIDEST, predicate, difference);
        let origin = if_true.origin.filter(|&it| Some(it) == if_false.origin);
        self.add(if_false, change).with_origin(origin)
    }

    pub fn apply(&mut self, operator: Operator, integer: Integer, a: Value, b: Value) -> Value {
        use Operator::{And, Equal, Less, Multiply, Or, ShiftLeft, Xor};
        let is_test = matches!(operator, Equal | Less);
        let origin = if is_test { None } else { joint_origin(a, b) };
        self.swizzles_addresses |= operator == Xor && matches!(origin, Some(Origin::Shared(_)));
        if a.is_known() && b.is_known() {
            return self.of_known(operator, integer, a, b).with_origin(origin);
        }
        if is_test && a.sum == b.sum {
            return self.of_known(operator, integer.signed(), a, b);
        }
        if matches!(operator, Multiply | And | Or | Xor | Equal) && a.as_number().is_some() {
            return self.apply(operator, integer, b, a);
        }
        let is_predicate = integer == Integer::PREDICATE;
        match (
            operator,
            b.as_number().map(|it| integer.signed().extend(it)),
        ) {
            (Multiply, Some(factor)) => return self.scale(a, factor),
            (ShiftLeft, Some(places @ 0..63)) => return self.scale(a, 1 << places),
            (And, Some(0)) => return Value::number(0),
            (Or | Xor, Some(0)) => return a,
            (And, Some(_)) if is_predicate => return a,
            (Or, Some(_)) if is_predicate => return Value::number(1),
            (Xor, Some(_)) if is_predicate => return self.not(a),
            _ => {}
        }
        let mut roots = self.roots(a.sum) | self.roots(b.sum);
        if matches!(a.origin.or(b.origin), Some(Origin::Shared(_))) {
            roots |= SHARED_ROOT;
        }
        let symbol = Symbol::Result(operator, integer, a, b);
        self.symbol(symbol, roots).with_origin(origin)
    }
}
