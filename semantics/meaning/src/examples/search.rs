//! Finds the inputs that show what is particular to a form.
//!
//! A qualifier is shown by the simplest inputs on which the form differs from a sibling that lacks the qualifier, or
//! has another in its place. Where room is left, there is a plain example, and then those of the curated hints.

use itertools::Itertools;
use ptxgen_forms::Operation;
use ptxgen_forms::number::Element;
use ptxgen_isa_model::{Form, Vocabulary};

use super::hints::{HINTS, InputHints};
use super::pool;
use super::trials::Trials;
use crate::decoding::decode;

const FEWEST: usize = 2;
const MOST: usize = 3;

/// The values of one example, and the qualifiers that it shows.
pub(super) struct Inputs {
    pub values: Vec<String>,
    pub shows: Vec<String>,
}

/// A qualifier, and the trials whose result depends on it.
struct Contrast<'a> {
    qualifier: &'a str,
    is_type: bool,
    /// Whether the sibling lacks the qualifier, and has no other in its place.
    is_removed: bool,
    differs: Vec<bool>,
    /// The trial that shows the qualifier best.
    trial: usize,
}

struct Search<'a> {
    form: &'a Form,
    trials: Trials<'a>,
    /// Each trial that has been chosen, with the qualifiers that it shows.
    chosen: Vec<(usize, Vec<&'a str>)>,
}

pub(super) fn choose(
    form: &Form,
    operation: &Operation,
    hints: &InputHints<'_>,
) -> Option<Vec<Inputs>> {
    let result_type = operation.results().first()?.value_type;
    let mut pools = Vec::new();
    for (place, (port, hint)) in operation.inputs().iter().zip(&hints.0).enumerate() {
        pools.push(match hint {
            Some(values) => values.iter().map(|it| pool::of_hint(it, port)).collect(),
            None => pool::of_type(port, place, result_type),
        });
    }
    let hinted = hints.choices();
    let hinted_count = hinted.len();
    let trials = Trials::new(operation, &pools, hinted)?;
    let mut search = Search {
        form,
        trials,
        chosen: Vec::new(),
    };

    let contrasts = search.contrasts();
    for contrast in &contrasts {
        search.show(contrast);
    }
    let mut plain = 0;
    if hinted_count > 1 {
        // The second hint is the telling one, so it comes before the plain one if there is room for only one.
        for trial in [1, 0].into_iter().chain(2..hinted_count) {
            search.add(Some(trial));
        }
    } else {
        plain = search.plain_trial(&contrasts);
        search.add(Some(plain));
    }
    if form.contract.carry_out {
        search.add(search.trial_that_carries());
    }
    search.add(search.trial_for_an_absent_qualifier());
    // A test has an example of each outcome.
    if search.chosen.len() < FEWEST || result_type.element == Element::Predicate {
        search.add(search.trial_with_another_result());
    }

    search
        .chosen
        .sort_by_key(|&(trial, _)| (trial != plain, trial));
    let inputs = search.chosen.iter().map(|(trial, shows)| Inputs {
        values: search.trials.texts(*trial),
        shows: shows.iter().map(ToString::to_string).collect(),
    });
    Some(inputs.collect())
}

impl<'a> Search<'a> {
    /// The qualifiers that some trial shows. Those that a sibling simply lacks come first, and the types last.
    fn contrasts(&self) -> Vec<Contrast<'a>> {
        let mut contrasts = Vec::new();
        for (place, name) in (1..).zip(self.form.spelling.qualifier_names()) {
            contrasts.extend(match HINTS.contrasts.get(name) {
                Some(others) => others.iter().find_map(|it| self.contrast(place, Some(it))),
                None if Vocabulary::built_in().is_type(name) => None,
                None => self.contrast(place, None),
            });
        }
        contrasts.sort_by_key(|it| (it.is_type, !it.is_removed));
        contrasts
    }

    /// Compares the form with the sibling that has `other`, or nothing, in place of one word of its spelling.
    fn contrast(&self, place: usize, other: Option<&str>) -> Option<Contrast<'a>> {
        let Self { form, trials, .. } = self;
        let words = form.spelling.words().collect_vec();
        let spelling = words[..place]
            .iter()
            .chain(&other)
            .chain(&words[place + 1..])
            .join(".");
        let differs = trials.differences(&decode(&spelling, form).ok()?)?;
        // Where one mode is set against another, a result of zero seldom says much.
        let telling = trials.first(|it| differs[it] && (other.is_none() || trials.result(it) != 0));
        Some(Contrast {
            qualifier: form.spelling.qualifiers().nth(place - 1)?,
            is_type: Vocabulary::built_in().is_type(words[place]),
            is_removed: other.is_none(),
            trial: telling.or_else(|| trials.first(|it| differs[it]))?,
            differs,
        })
    }

    /// Gives a qualifier a trial of its own, unless a chosen one shows it.
    fn show(&mut self, contrast: &Contrast<'a>) {
        if let Some((_, shows)) = self.chosen.iter_mut().find(|it| contrast.differs[it.0]) {
            if !contrast.is_type {
                shows.push(contrast.qualifier);
            }
        } else if self.chosen.len() < MOST {
            self.chosen.push((contrast.trial, vec![contrast.qualifier]));
        }
    }

    fn add(&mut self, trial: Option<usize>) {
        let texts = |trial: usize| self.trials.texts(trial);
        if let Some(trial) = trial
            && self.chosen.len() < MOST
            && self.chosen.iter().all(|it| texts(it.0) != texts(trial))
        {
            self.chosen.push((trial, Vec::new()));
        }
    }

    /// The simplest trial that no optional qualifier changes, and whose result is not zero unless it is a predicate.
    fn plain_trial(&self, contrasts: &[Contrast<'_>]) -> usize {
        let is_changed = |trial: usize| {
            contrasts
                .iter()
                .any(|it| it.is_removed && it.differs[trial])
        };
        let is_test = self
            .form
            .signature
            .operands
            .first()
            .is_some_and(|it| it.bits == 1);
        let is_plain =
            |trial: usize| (is_test || self.trials.result(trial) != 0) && !is_changed(trial);
        self.trials.first(is_plain).unwrap_or(0)
    }

    /// A trial that sets the carry flag, unless a chosen one does.
    fn trial_that_carries(&self) -> Option<usize> {
        self.first_unless_chosen(|it| self.trials.last_result(it) != 0)
    }

    /// A trial that shows what the form does for lack of a qualifier, such as wrapping.
    fn trial_for_an_absent_qualifier(&self) -> Option<usize> {
        HINTS.absent.iter().find_map(|qualifier| {
            let spelling = format!("{}.{qualifier}", self.form.spelling);
            let differs = self
                .trials
                .differences(&decode(&spelling, self.form).ok()?)?;
            self.first_unless_chosen(|it| differs[it])
        })
    }

    fn trial_with_another_result(&self) -> Option<usize> {
        let first = self.trials.result(self.chosen.first()?.0);
        self.first_unless_chosen(|it| self.trials.result(it) != first)
    }

    fn first_unless_chosen(&self, is_wanted: impl Fn(usize) -> bool) -> Option<usize> {
        if self.chosen.iter().any(|it| is_wanted(it.0)) {
            return None;
        }
        self.trials.first(is_wanted)
    }
}
