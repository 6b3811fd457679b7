//! `data/curated/ordering.toml`, which is compiled in and explains its own keys.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Access, Action, Locator, Ordering, Proxy, Queue, Restriction, Role, Scope};
use crate::expr::{Candidate, Expr, Value};
use crate::{Vocabulary, built_in_file};

pub static ORDERING: LazyLock<OrderingRules> = LazyLock::new(|| built_in_file("ordering.toml"));

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OrderingRules {
    qualifiers: BTreeMap<String, Rule>,
    rules: Vec<Rule>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Rule {
    opcodes: Vec<String>,
    when: Option<Expr>,
    proxy: Option<Proxy>,
    accesses: Option<Vec<AccessRule>>,
    signals: Option<usize>,
    scope: Option<Scope>,
    acquires: Option<bool>,
    releases: Option<bool>,
    only: Option<Restriction>,
    role: Option<Role>,
    bridges: Option<Proxy>,
    starts: Option<Queue>,
    commits: Option<Queue>,
    completes: Option<Queue>,
    #[serde(rename = "why")]
    _why: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct AccessRule {
    address: Option<usize>,
    descriptor: Option<usize>,
    does: Action,
    space: Expr,
}

impl OrderingRules {
    /// What the rules say of a spelling. Its qualifiers may be in any order that keeps that of its state spaces.
    pub fn of(&self, spelling: &str) -> Ordering {
        let (candidate, mut ordering) = (Candidate::spelled(spelling), Ordering::default());
        let mut rules = self
            .rules
            .iter()
            .filter(|rule| rule.is_for(&candidate))
            .peekable();
        if rules.peek().is_none() {
            return ordering;
        }
        let qualifiers = candidate.qualifiers.iter();
        let of_qualifiers = qualifiers.filter_map(|(_, name)| self.qualifiers.get(*name));
        for rule in rules.chain(of_qualifiers) {
            rule.apply(&candidate, &mut ordering);
        }
        ordering
    }
}

impl Rule {
    fn is_for(&self, candidate: &Candidate<'_>) -> bool {
        let holds = |when: &Expr| when.holds(candidate, Vocabulary::built_in()) == Ok(true);
        self.opcodes.iter().any(|opcode| opcode == candidate.opcode)
            && self.when.as_ref().is_none_or(holds)
    }

    fn apply(&self, candidate: &Candidate<'_>, ordering: &mut Ordering) {
        if let Some(accesses) = &self.accesses {
            ordering.accesses = accesses.iter().filter_map(|it| it.of(candidate)).collect();
        }
        ordering.proxy = self.proxy.or(ordering.proxy);
        ordering.signals = self.signals.or(ordering.signals);
        ordering.scope = self.scope.or(ordering.scope);
        ordering.acquires = self.acquires.unwrap_or(ordering.acquires);
        ordering.releases = self.releases.unwrap_or(ordering.releases);
        ordering.only = self.only.or(ordering.only);
        ordering.role = self.role.or(ordering.role);
        ordering.bridges = self.bridges.or(ordering.bridges);
        ordering.starts = self.starts.or(ordering.starts);
        ordering.commits = self.commits.or(ordering.commits);
        ordering.completes = self.completes.or(ordering.completes);
    }
}

impl AccessRule {
    fn of(&self, candidate: &Candidate<'_>) -> Option<Access> {
        let space = self.space.eval(candidate, Vocabulary::built_in());
        let descriptor = self.descriptor.map(Locator::Descriptor);
        Some(Access {
            operand: self.address.map(Locator::Address).or(descriptor)?,
            does: self.does,
            space: space.and_then(Value::word).ok()?,
        })
    }
}
