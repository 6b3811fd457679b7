//! A rule's candidates as points of a grid, and values that are computed once for many of them.

use itertools::Itertools;
use ptxgen_isa_model::expr::{Candidate, Expr};
use ptxgen_isa_model::{Pattern, Rule, Vocabulary};
use ptxgen_syntax::SpellingRef;

/// The most candidates that one rule may give before pruning. The largest, of `ld`, gives about a
/// million.
pub const MAX_CANDIDATES: usize = 10_000_000;

/// One way to fill a slot, or a piece of the operand list.
#[derive(Default)]
struct Choice<'a> {
    text: &'a str,
    /// No piece is `Optional`.
    pieces: Vec<&'a Pattern>,
    part: Candidate<'a>,
}

/// An axis for each slot and for each piece of the operand list. A point has an index on each.
pub(super) struct Grid<'a> {
    axes: Vec<Vec<Choice<'a>>>,
}

impl<'a> Grid<'a> {
    pub fn new(rule: &'a Rule) -> Result<Self, String> {
        let slots = rule.grid.iter().map(|slot| {
            let choice = |text: &'a String| {
                let mut part = Candidate::spelled(text);
                // In `{.sem.scope}` each qualifier has a name of its own.
                let slot_names = SpellingRef::new(&slot.name).words().cycle();
                for ((name, _), slot_name) in part.qualifiers.iter_mut().zip(slot_names) {
                    *name = slot_name;
                }
                Choice {
                    text,
                    pieces: Vec::new(),
                    part,
                }
            };
            slot.values.iter().map(choice).collect()
        });
        let operands = rule.operands.iter().map(|pattern| {
            let choice = |pieces: Vec<&'a Pattern>| {
                let operands = pieces
                    .iter()
                    .flat_map(|piece| piece.operands())
                    .map(|operand| operand.name.as_str())
                    .collect();
                Choice {
                    text: "",
                    pieces,
                    part: Candidate {
                        operands,
                        ..Candidate::default()
                    },
                }
            };
            variants(pattern).into_iter().map(choice).collect()
        });
        let axes: Vec<Vec<Choice<'a>>> = slots.chain(operands).collect();
        match axes
            .iter()
            .try_fold(1usize, |size, axis| size.checked_mul(axis.len()))
        {
            Some(1..=MAX_CANDIDATES) => Ok(Self { axes }),
            Some(0) => Err("a slot has no values".to_owned()),
            _ => Err(format!(
                "the grid has more than {MAX_CANDIDATES} candidates"
            )),
        }
    }

    /// The axes that vary and have a choice that `matters`.
    pub fn axes_where(&self, matters: impl Fn(&Candidate<'a>) -> bool) -> Vec<usize> {
        self.axes
            .iter()
            .positions(|axis| axis.len() > 1 && axis.iter().any(|choice| matters(&choice.part)))
            .collect()
    }

    pub fn axes_of(&self, expr: &Expr, vocabulary: &Vocabulary) -> Vec<usize> {
        self.axes_where(|part| expr.observes(part, vocabulary))
    }

    /// Visits the points in order. `visit` is told which axis was set last, and prunes every point
    /// that shares the axes up to that one by answering false; `complete` says that all are set.
    pub fn walk(&self, mut visit: impl FnMut(&[usize], usize, bool) -> bool) {
        let mut point = vec![0; self.axes.len()];
        let mut axis = 0;
        while !point.is_empty() {
            let complete = axis + 1 == point.len();
            if visit(&point, axis, complete) && !complete {
                axis += 1;
                continue;
            }
            while point[axis] + 1 == self.axes[axis].len() {
                point[axis] = 0;
                let Some(previous) = axis.checked_sub(1) else {
                    return;
                };
                axis = previous;
            }
            point[axis] += 1;
        }
    }

    fn choices<'s>(&'s self, point: &'s [usize]) -> impl Iterator<Item = &'s Choice<'a>> {
        self.axes
            .iter()
            .zip(point)
            .map(|(axis, &index)| &axis[index])
    }

    pub fn spelling(&self, point: &[usize]) -> String {
        let mut spelling =
            String::with_capacity(self.choices(point).map(|choice| choice.text.len()).sum());
        spelling.extend(self.choices(point).map(|choice| choice.text));
        spelling
    }

    pub fn pieces(&self, point: &[usize]) -> Vec<&'a Pattern> {
        self.choices(point)
            .flat_map(|choice| choice.pieces.iter().copied())
            .collect()
    }

    pub fn candidate(&self, point: &[usize]) -> Candidate<'a> {
        let mut whole = Candidate::default();
        for Choice { part, .. } in self.choices(point) {
            if whole.opcode.is_empty() {
                whole.opcode = part.opcode;
            }
            whole.qualifiers.extend(&part.qualifiers);
            whole.operands.extend(&part.operands);
        }
        whole
    }
}

fn variants(pattern: &Pattern) -> Vec<Vec<&Pattern>> {
    let Pattern::Optional(pieces) = pattern else {
        return vec![vec![pattern]];
    };
    let present = pieces
        .iter()
        .map(variants)
        .multi_cartesian_product()
        .map(|parts| parts.concat());
    std::iter::once(Vec::new()).chain(present).collect()
}

/// A value that depends on a few axes only. An expression is slow, but sees few distinct inputs.
pub(super) struct Memo<T> {
    /// Each axis with its length.
    axes: Vec<(usize, usize)>,
    values: Vec<Option<T>>,
}

impl<T> Memo<T> {
    pub fn new(grid: &Grid<'_>, axes: impl IntoIterator<Item = usize>) -> Self {
        let axes: Vec<_> = axes
            .into_iter()
            .sorted()
            .dedup()
            .map(|axis| (axis, grid.axes[axis].len()))
            .collect();
        let size = axes.iter().map(|&(_, length)| length).product();
        Self {
            axes,
            values: std::iter::repeat_with(|| None).take(size).collect(),
        }
    }

    /// The axis after which the value is known.
    pub fn last_axis(&self) -> usize {
        self.axes.last().map_or(0, |&(axis, _)| axis)
    }

    pub fn get(&mut self, point: &[usize], compute: impl FnOnce() -> T) -> &T {
        let index = self
            .axes
            .iter()
            .fold(0, |index, &(axis, length)| index * length + point[axis]);
        self.values[index].get_or_insert_with(compute)
    }
}
