//! Walks the grids of one section.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use ptxgen_isa_model::expr::{Candidate, EvalError, Expr};
use ptxgen_isa_model::{Floors, Form, Manual, Problem, Rule, RuleId, Section, Vocabulary};
use ptxgen_syntax::Spelling;
use rustc_hash::FxHashMap;

use super::contract::{Treatment, treatment};
use super::documented::{conditions, floors_given};
use super::grid::{Grid, Memo};
use super::signature::{Typed, signature};
use super::wanted::Wanted;
use crate::curated::{ContractRule, Curation, DispositionRule, Entry, OperandRule, Reasoned};

/// The most candidates that a manual may have after pruning. PTX 9.5 has a tenth of that.
pub const MAX_FORMS: usize = 2_000_000;

/// A candidate with the shape of its operands.
#[derive(Debug, Clone)]
pub(crate) struct Shaped {
    pub form: Form,
    pub shape: Arc<str>,
}

impl Shaped {
    pub fn key(&self) -> (&str, &str) {
        (self.form.spelling.as_str(), &self.shape)
    }
}

/// The candidates of the `wanted` lines of a reviewed section, on the targets of `manual`. Their ids
/// name section 0.
pub(crate) fn expand_section(
    manual: &Manual,
    section: &Section,
    curation: &Curation<'_>,
    vocabulary: &Vocabulary,
    wanted: impl Fn(&Rule) -> bool,
) -> Vec<Shaped> {
    let total = AtomicUsize::new(0);
    let mut expander = SectionExpander::new(manual, section, curation, vocabulary);
    for rule in section.rules.iter().positions(wanted) {
        let id = RuleId { section: 0, rule };
        expander.expand(id, &section.rules[rule], &Wanted::default(), &total);
    }
    expander.finish().0
}

pub(super) struct SectionExpander<'a> {
    manual: &'a Manual,
    section: &'a Section,
    vocabulary: &'a Vocabulary,
    forbid: Vec<&'a Entry<Reasoned>>,
    operands: Vec<&'a Entry<OperandRule>>,
    contracts: Vec<&'a Entry<ContractRule>>,
    dispositions: Vec<&'a Entry<DispositionRule>>,
    /// The floors, by the truth of each condition in the notes.
    floors: FxHashMap<Vec<bool>, Arc<Floors>>,
    /// The treatments, by the truth of each contract's and disposition's condition.
    treatments: FxHashMap<Vec<bool>, Treatment>,
    forms: Vec<Shaped>,
    problems: BTreeSet<Problem>,
}

/// What one rule's conditions are evaluated against.
struct Scope<'a> {
    grid: Grid<'a>,
    vocabulary: &'a Vocabulary,
    errors: RefCell<BTreeSet<String>>,
}

/// A condition, remembered across the grid. Without an expression it always holds.
struct CachedCondition<'a> {
    expr: Option<&'a Expr>,
    memo: Memo<bool>,
}

/// Something that rules candidates out.
enum Restriction<'a> {
    Forbid(&'a Entry<Reasoned>),
    /// An operand that must be there exactly when the condition holds.
    Presence(&'a Entry<OperandRule>, &'a str, &'a Expr),
}

impl<'a> Scope<'a> {
    fn test(&self, expr: Option<&'a Expr>) -> CachedCondition<'a> {
        let axes = expr.map(|expr| self.grid.axes_of(expr, self.vocabulary));
        CachedCondition {
            expr,
            memo: Memo::new(&self.grid, axes.unwrap_or_default()),
        }
    }

    fn note(&self, EvalError(message): EvalError) {
        self.errors.borrow_mut().insert(message);
    }

    fn holds(&self, expr: Option<&Expr>, candidate: &Candidate<'_>) -> bool {
        expr.is_none_or(|expr| {
            expr.holds(candidate, self.vocabulary)
                .map_err(|error| self.note(error))
                .unwrap_or(false)
        })
    }

    fn truths(&self, tests: &mut [CachedCondition<'_>], point: &[usize], truths: &mut Vec<bool>) {
        truths.clear();
        let truth = |CachedCondition { expr, memo }: &mut CachedCondition<'_>| {
            *memo.get(point, || self.holds(*expr, &self.grid.candidate(point)))
        };
        truths.extend(tests.iter_mut().map(truth));
    }

    fn axes_of<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<usize> {
        exprs
            .into_iter()
            .flat_map(|expr| self.grid.axes_of(expr, self.vocabulary))
            .collect()
    }
}

impl Restriction<'_> {
    fn axes(&self, scope: &Scope<'_>) -> Vec<usize> {
        match *self {
            Self::Forbid(rule) => scope.axes_of([&rule.when]),
            Self::Presence(rule, name, present) => {
                let operand_axes = scope.grid.axes_where(|part| part.operands.contains(&name));
                [
                    operand_axes,
                    scope.axes_of(rule.when.iter().chain([present])),
                ]
                .concat()
            }
        }
    }

    fn rules_out(&self, scope: &Scope<'_>, candidate: &Candidate<'_>) -> bool {
        match *self {
            Self::Forbid(rule) => {
                let is_forbidden = scope.holds(Some(&rule.when), candidate);
                if is_forbidden {
                    rule.used();
                }
                is_forbidden
            }
            Self::Presence(rule, name, present) => {
                let is_wrong = scope.holds(rule.when.as_ref(), candidate)
                    && scope.holds(Some(present), candidate) != candidate.operands.contains(&name);
                if is_wrong {
                    rule.used();
                }
                is_wrong
            }
        }
    }
}

impl<'a> SectionExpander<'a> {
    pub fn new(
        manual: &'a Manual,
        section: &'a Section,
        curation: &Curation<'a>,
        vocabulary: &'a Vocabulary,
    ) -> Self {
        Self {
            manual,
            section,
            vocabulary,
            forbid: curation.all(|block| &block.forbid),
            operands: curation.all(|block| &block.operands),
            contracts: curation.all(|block| &block.contracts),
            dispositions: curation.all(|block| &block.dispositions),
            floors: FxHashMap::default(),
            treatments: FxHashMap::default(),
            forms: Vec::new(),
            problems: BTreeSet::new(),
        }
    }

    pub fn finish(self) -> (Vec<Shaped>, Vec<Problem>) {
        (self.forms, self.problems.into_iter().collect())
    }

    /// Adds the wanted candidates of `rule`, which is the line `id` or a part of it.
    ///
    /// `total` counts the candidates of all sections. A rule that takes it over the limit gives none.
    pub fn expand(&mut self, id: RuleId, rule: &'a Rule, wanted: &Wanted<'_>, total: &AtomicUsize) {
        let messages = match Grid::new(rule) {
            Ok(grid) => {
                let scope = Scope {
                    grid,
                    vocabulary: self.vocabulary,
                    errors: RefCell::default(),
                };
                let before = self.forms.len();
                self.walk(
                    id,
                    &scope,
                    wanted,
                    before + MAX_FORMS.saturating_sub(total.load(Ordering::Relaxed)),
                );
                let added = self.forms.len() - before;
                if total.fetch_add(added, Ordering::Relaxed) + added > MAX_FORMS {
                    total.fetch_sub(added, Ordering::Relaxed);
                    self.forms.truncate(before);
                    scope.note(EvalError(format!(
                        "with this line the manual has over {MAX_FORMS} forms"
                    )));
                }
                scope.errors.into_inner()
            }
            Err(message) => BTreeSet::from([message]),
        };
        self.problems.extend(
            messages
                .into_iter()
                .map(|message| Problem::new(self.section, "Syntax", rule.line, message)),
        );
    }

    fn restrictions(&self, id: RuleId) -> Vec<Restriction<'a>> {
        let mut restrictions: Vec<_> = self
            .forbid
            .iter()
            .map(|&rule| Restriction::Forbid(rule))
            .collect();
        for operand in self.section.rules[id.rule].operand_patterns() {
            for &rule in &self.operands {
                if rule.speaks_of(&operand.name)
                    && let Some(present) = &rule.present
                {
                    restrictions.push(Restriction::Presence(rule, &operand.name, present));
                }
            }
        }
        restrictions
    }

    /// The axes that a signature depends on.
    fn signature_axes(&self, scope: &Scope<'_>) -> Vec<usize> {
        let exprs = self.operands.iter().flat_map(|rule| {
            [
                &rule.when,
                &rule.value_type,
                &rule.count,
                &rule.vector,
                &rule.space,
            ]
        });
        let is_type = |&(_, token): &(&str, &str)| {
            self.vocabulary.is_type(token) || self.vocabulary.is_unknown_type(token)
        };
        let always = scope
            .grid
            .axes_where(|part| !part.operands.is_empty() || part.qualifiers.iter().any(is_type));
        [always, scope.axes_of(exprs.flatten())].concat()
    }

    /// Stops once the section has more than `most` candidates.
    fn walk(&mut self, id: RuleId, scope: &Scope<'a>, wanted: &Wanted<'_>, most: usize) {
        let grid = &scope.grid;
        let mut restrictions: Vec<_> = self
            .restrictions(id)
            .into_iter()
            .map(|rule| (Memo::new(grid, rule.axes(scope)), rule))
            .collect();
        let mut signatures: Memo<Typed> = Memo::new(grid, self.signature_axes(scope));
        let mut note_tests: Vec<_> = conditions(&self.section.clauses)
            .map(|expr| scope.test(expr))
            .collect();
        let whens = self
            .contracts
            .iter()
            .map(|&rule| &rule.when)
            .chain(self.dispositions.iter().map(|&rule| &rule.when));
        let mut treatment_tests: Vec<_> = whens.map(|when| scope.test(when.as_ref())).collect();
        let unreviewed = Treatment::unreviewed();
        let mut truths = Vec::new();

        grid.walk(|point, axis, complete| {
            let mut due = restrictions
                .iter_mut()
                .filter(|(memo, _)| memo.last_axis() == axis);
            if self.forms.len() > most
                || due.any(|(memo, rule)| {
                    *memo.get(point, || rule.rules_out(scope, &grid.candidate(point)))
                })
            {
                return false;
            }
            if !complete {
                return true;
            }
            let spelling = grid.spelling(point);
            if !wanted.has(&spelling) {
                return true;
            }
            let typed = signatures.get(point, || {
                signature(
                    &grid.pieces(point),
                    &grid.candidate(point),
                    &self.operands,
                    self.vocabulary,
                    |error| scope.note(error),
                )
            });

            scope.truths(&mut note_tests, point, &mut truths);
            let documented = cached(&mut self.floors, &truths, || {
                Arc::new(floors_given(&self.section.clauses, &truths, self.manual))
            });

            scope.truths(&mut treatment_tests, point, &mut truths);
            let treatment = cached(&mut self.treatments, &truths, || {
                treatment(&self.contracts, &self.dispositions, &truths, |error| {
                    scope.note(error)
                })
            });
            let Treatment {
                contract,
                disposition,
                reason,
            } = if typed.guessed {
                unreviewed.clone()
            } else {
                treatment
            };

            let spelling = Spelling::new(spelling);
            let form = Form {
                disposition,
                reason,
                ..Form::new(spelling, id, typed.signature.clone(), contract, documented)
            };
            let shape = typed.shape.clone();
            self.forms.push(Shaped { form, shape });
            true
        });
    }
}

fn cached<T: Clone>(
    cache: &mut FxHashMap<Vec<bool>, T>,
    truths: &[bool],
    compute: impl FnOnce() -> T,
) -> T {
    cache
        .get(truths)
        .cloned()
        .unwrap_or_else(|| cache.entry(truths.to_vec()).or_insert_with(compute).clone())
}
