//! What the branches and the guards before a statement say of the values that are not known.

use std::iter::successors;

use itertools::iproduct;
use rustc_hash::FxHashMap;

use super::integer::{Integer, Operator};
use super::store::Values;
use super::threads::Threads;
use super::value::{Roots, SHARED_ROOT, Sum, Symbol, Value};

/// A condition keeps so many tests. One that has as many is compatible with no other.
const DEEPEST: usize = 96;
const MOST_OWN_TESTS: usize = 12;
/// So many levels of `and` and `or` are taken apart.
const MOST_LEVELS: usize = 5;

/// A list of tests that all hold. The default is the empty list.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Condition(usize);

/// Which threads reach a statement, and when.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Context {
    pub threads: Threads,
    pub condition: Condition,
}

/// Says that a sum lies within some bounds, or that it differs from one number.
#[derive(Debug, Clone, Copy, Default)]
struct Test {
    subject: Sum,
    roots: Roots,
    least: i64,
    most: i64,
    is_excluded: bool,
}

impl Test {
    /// Whether both tests can surely hold at once.
    fn is_compatible_with(self, other: Self) -> bool {
        if self.subject != other.subject {
            return self.roots & other.roots & !SHARED_ROOT == 0;
        }
        match (self.is_excluded, other.is_excluded) {
            (false, false) => self.least <= other.most && other.least <= self.most,
            (true, true) => true,
            (true, false) => ![other.least, other.most].contains(&self.least),
            (false, true) => other.is_compatible_with(self),
        }
    }
}

#[derive(Default)]
struct Link {
    test: Test,
    parent: Condition,
    depth: usize,
    /// The depth of the last test that does more than keep a loop going.
    choice_depth: usize,
}

pub(crate) struct Conditions {
    links: Vec<Link>,
    masks: FxHashMap<Value, Threads>,
}

impl Conditions {
    pub fn new() -> Self {
        Self {
            links: vec![Link::default()],
            masks: FxHashMap::default(),
        }
    }

    /// The context in which a predicate is also true. Gives `None` if no thread is left.
    pub fn assume(
        &mut self,
        mut context: Context,
        predicate: Value,
        is_choice: bool,
        values: &mut Values<'_>,
    ) -> Option<Context> {
        let mut pending = vec![(predicate, true, 0)];
        while let Some((predicate, truth, level)) = pending.pop() {
            if let Some(number) = predicate.as_number() {
                if (number & 1 == 1) != truth {
                    return None;
                }
            } else if predicate.is_known() {
                let mask = self.masks.entry(predicate);
                let mask = mask.or_insert_with(|| values.threads_where(predicate));
                context.threads = match truth {
                    true => context.threads.and(mask),
                    false => context.threads.without(mask),
                };
            } else {
                let (predicate, truth) = without_negation(predicate, truth, values);
                if level < MOST_LEVELS
                    && let Some(parts) = parts_of(predicate, truth, values)
                {
                    pending.extend(parts.into_iter().map(|(it, truth)| (it, truth, level + 1)));
                } else {
                    let test = test_of(predicate, truth, values);
                    context.condition = self.push(context.condition, test, is_choice);
                }
            }
        }
        (!context.threads.is_empty()).then_some(context)
    }

    fn push(&mut self, parent: Condition, test: Test, is_choice: bool) -> Condition {
        let Link {
            depth,
            choice_depth,
            ..
        } = self.links[parent.0];
        if depth == DEEPEST {
            return parent;
        }
        self.links.push(Link {
            test,
            parent,
            depth: depth + 1,
            choice_depth: if is_choice { depth + 1 } else { choice_depth },
        });
        Condition(self.links.len() - 1)
    }

    /// The tests that two conditions start with.
    pub fn common(&self, mut a: Condition, mut b: Condition) -> Condition {
        while a != b {
            // A link comes after its parent.
            let later = if a.0 > b.0 { &mut a } else { &mut b };
            *later = self.links[later.0].parent;
        }
        a
    }

    /// Whether a condition has made a choice since it was `start`.
    pub fn has_choice_since(&self, condition: Condition, start: Condition) -> bool {
        self.links[condition.0].choice_depth > self.links[start.0].depth
    }

    fn tests_since(
        &self,
        condition: Condition,
        start: Condition,
    ) -> impl Iterator<Item = Test> + Clone {
        let links = successors(Some(condition), |it| Some(self.links[it.0].parent));
        let own = links.take_while(move |&it| it != start);
        own.map(|it| self.links[it.0].test)
    }

    /// Whether two conditions can surely hold in one launch.
    pub fn are_compatible(&self, a: Condition, b: Condition) -> bool {
        let common = self.common(a, b);
        let is_long = |it: Condition| {
            let depth = self.links[it.0].depth;
            depth == DEEPEST || depth - self.links[common.0].depth > MOST_OWN_TESTS
        };
        let mut pairs = iproduct!(self.tests_since(a, common), self.tests_since(b, common));
        !is_long(a) && !is_long(b) && pairs.all(|(a, b)| a.is_compatible_with(b))
    }

    /// Whether two conditions surely cannot both hold.
    pub fn exclude_each_other(&self, a: Condition, b: Condition) -> bool {
        let common = self.common(a, b);
        let mut pairs = iproduct!(self.tests_since(a, common), self.tests_since(b, common));
        pairs.any(|(a, b)| a.subject == b.subject && !a.is_compatible_with(b))
    }

    /// Whether a test depends on a shared address, as a test of its alignment does.
    pub fn tests_an_address(&self, condition: Condition) -> bool {
        let mut tests = self.tests_since(condition, Condition::default());
        tests.any(|it| it.roots & SHARED_ROOT != 0)
    }

    /// Whether a condition tests only `subject`, and holds if that is `number`.
    pub fn holds_for(&self, condition: Condition, subject: Sum, number: i64) -> bool {
        let holds = |it: Test| (it.least..=it.most).contains(&number) != it.is_excluded;
        let mut tests = self.tests_since(condition, Condition::default());
        tests.all(|it| it.subject == subject && holds(it))
    }
}

/// The symbol that a value is, if it is just one.
fn symbol_of(value: Value, values: &Values<'_>) -> Option<Symbol> {
    let mut terms = values.terms(value.sum);
    match (terms.next()?, terms.next(), value.table, value.constant) {
        ((symbol, 1), None, None, 0) => Some(symbol),
        _ => None,
    }
}

fn without_negation(predicate: Value, truth: bool, values: &mut Values<'_>) -> (Value, bool) {
    if values.terms(predicate.sum).all(|(_, factor)| factor < 0) {
        return (values.not(predicate), !truth);
    }
    (predicate, truth)
}

/// The predicates that together say what one does, if there are simpler ones.
fn parts_of(predicate: Value, truth: bool, values: &mut Values<'_>) -> Option<Vec<(Value, bool)>> {
    match (symbol_of(predicate, values)?, truth) {
        (Symbol::Result(Operator::And, Integer::PREDICATE, a, b), true)
        | (Symbol::Result(Operator::Or, Integer::PREDICATE, a, b), false) => {
            Some(vec![(a, truth), (b, truth)])
        }
        // Inline assembly passes a predicate as a number, and compares that with zero.
        (Symbol::Result(Operator::Equal, _, number, zero), _) if zero.as_number() == Some(0) => {
            let (inner, truth) = without_negation(number, !truth, values);
            let Symbol::Result(operator, integer, ..) = symbol_of(inner, values)? else {
                return None;
            };
            let is_test = matches!(operator, Operator::Equal | Operator::Less);
            (is_test || integer == Integer::PREDICATE).then(|| vec![(inner, truth)])
        }
        _ => None,
    }
}

fn test_of(predicate: Value, truth: bool, values: &mut Values<'_>) -> Test {
    let roots = values.roots(predicate.sum);
    let on = |subject, least, most, is_excluded| Test {
        subject,
        roots,
        least,
        most,
        is_excluded,
    };
    let plain = on(predicate.sum, 0, 0, truth);
    let Some(Symbol::Result(operator @ (Operator::Equal | Operator::Less), integer, a, b)) =
        symbol_of(predicate, values)
    else {
        return plain;
    };
    if a.table.is_some() || b.table.is_some() {
        return plain;
    }
    // The test compares the difference with zero. Its sum is given the sign that makes the first factor positive.
    let difference = values.subtract(a, b);
    let is_reversed = (values.terms(difference.sum).next()).is_some_and(|it| it.1 < 0);
    let difference = values.scale(difference, if is_reversed { -1 } else { 1 });
    let bound = integer.signed().extend(difference.constant).wrapping_neg();
    let (subject, [below, above]) = (difference.sum, [-1, 1].map(|it| bound.saturating_add(it)));
    match (operator, is_reversed, truth) {
        (Operator::Equal, ..) => on(subject, bound, bound, !truth),
        (_, false, true) => on(subject, i64::MIN, below, false),
        (_, false, false) => on(subject, bound, i64::MAX, false),
        (_, true, true) => on(subject, above, i64::MAX, false),
        (_, true, false) => on(subject, i64::MIN, bound, false),
    }
}
