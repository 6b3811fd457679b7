//! Checks the table against the forms of an ISA, for the tests.

use std::collections::BTreeSet;

use super::rules::Rule;
use super::{Locator, Ordering, OrderingRules, Role};
use crate::arrangement::{Brackets, Node};
use crate::expr::Candidate;
use crate::{Form, Operand, Vocabulary};

impl OrderingRules {
    /// A line for each entry that is dead or wrong, and for each opcode that has a form with no rule.
    pub fn faults(&self, forms: &[Form]) -> BTreeSet<String> {
        let candidates = forms
            .iter()
            .map(|it| Candidate::spelled(it.spelling.as_str()));
        let candidates: Vec<_> = candidates.collect();
        let mut faults = BTreeSet::new();
        for rule in self.rules.iter().chain(&self.exempt) {
            check_rule(rule, &candidates, &mut faults);
        }
        if self.exempt.iter().any(|rule| rule.why.is_none()) {
            faults.insert("an exemption has no reason".to_owned());
        }
        let mut unused: BTreeSet<&str> = self.qualifiers.keys().map(String::as_str).collect();
        for (form, candidate) in forms.iter().zip(&candidates) {
            let ordering = self.of(form.spelling.as_str());
            let has_rule = ordering != Ordering::default();
            let is_exempt = self.exempt.iter().any(|rule| rule.is_for(candidate));
            let contract = &form.contract;
            let needs_rule = contract.reads || contract.writes || contract.asynchronous;
            let fault = match (has_rule, is_exempt) {
                (true, true) => Some("has a rule and is exempt"),
                (true, false) => self.disagreement(form, &ordering),
                (false, false) if needs_rule => Some("has no rule"),
                (false, _) => None,
            };
            faults.extend(fault.map(|fault| format!("a form of `{}` {fault}", candidate.opcode)));
            if has_rule {
                unused.retain(|name| !candidate.qualifiers.iter().any(|it| it.1 == *name));
            }
        }
        faults.extend(
            unused
                .iter()
                .map(|it| format!("no form with a rule has `.{it}`")),
        );
        for statement in self.named_statements() {
            let starts = |form: &Form| form.spelling.as_str().starts_with(&statement);
            if !forms.iter().any(starts) {
                faults.insert(format!("no form is `{statement}`"));
            }
        }
        faults
    }

    /// How a form's rules contradict its contract or its operands, which are curated apart from them.
    fn disagreement(&self, form: &Form, ordering: &Ordering) -> Option<&'static str> {
        let queues = [ordering.starts, ordering.commits, ordering.completes];
        if queues
            .iter()
            .flatten()
            .any(|it| !self.queues.contains_key(it))
        {
            return Some("has a queue with no statements");
        }
        let goes_on = ordering.starts.is_some() || ordering.unawaited || ordering.signals.is_some();
        if goes_on && !form.contract.asynchronous {
            return Some("leaves work in flight, and is not asynchronous");
        }
        if !goes_on && form.contract.asynchronous && ordering.role != Some(Role::Hint) {
            return Some("is asynchronous, and leaves nothing in flight");
        }
        let addresses = addresses(form);
        let is_named = |index: usize, names: &[&str]| {
            addresses
                .get(index)
                .is_some_and(|it| names.contains(&it.name.as_str()))
        };
        if ordering
            .signals
            .is_some_and(|it| !is_named(it, &["mbar", "bar", "addr"]))
        {
            return Some("signals what is no mbarrier");
        }
        if ordering.tensor_map != addresses.iter().position(|it| it.name == "tensorMap") {
            return Some("has its tensor map elsewhere");
        }
        for access in &ordering.accesses {
            if let Locator::Address(index) = access.operand
                && ordering.tensor_map != Some(index)
                && let Some(space) = addresses.get(index).and_then(|it| it.space)
                && space.as_str() != access.space
            {
                return Some("accesses another space than its operand's");
            }
        }
        None
    }

    /// The starts of spellings that the table names.
    fn named_statements(&self) -> Vec<String> {
        let mut named: Vec<String> = self.fences.values().cloned().collect();
        for queue in self.queues.values() {
            let starts = queue.fence.iter().chain(&queue.commit).chain([&queue.wait]);
            named.extend(starts.cloned());
            if let Some(whole) = queue.completion() {
                let statements = whole.fence.as_deref().into_iter().chain(whole.after());
                named.extend(statements.map(|it| it.trim_end_matches(" 0").to_owned()));
            }
        }
        named
    }
}

/// Adds a fault for each opcode of which the rule matches no form, and for each expression that has no value.
fn check_rule(rule: &Rule, candidates: &[Candidate<'_>], faults: &mut BTreeSet<String>) {
    let when = rule.when.as_ref().map_or("", |it| it.as_str());
    for opcode in &rule.opcodes {
        let mut is_dead = true;
        for candidate in candidates.iter().filter(|it| it.opcode == opcode) {
            if let Some(when) = &rule.when
                && let Err(error) = when.holds(candidate, Vocabulary::built_in())
            {
                faults.insert(error.to_string());
            }
            if !rule.is_for(candidate) {
                continue;
            }
            is_dead = false;
            if rule
                .accesses
                .iter()
                .flatten()
                .any(|it| it.of(candidate).is_none())
            {
                faults.insert(format!(
                    "an access of `{opcode}` lacks its space or its operand"
                ));
            }
        }
        if is_dead {
            faults.insert(format!("no form of `{opcode}` matches `{when}`"));
        }
    }
}

/// The first operand in each pair of square brackets.
fn addresses(form: &Form) -> Vec<&Operand> {
    let mut addresses = Vec::new();
    for node in &form.signature.tree().0 {
        if let Node::Enclosed(Brackets::Square, inner) = node
            && let Some(Node::Operand(index)) = inner.0.first()
        {
            addresses.push(&form.signature.operands[*index]);
        }
    }
    addresses
}
