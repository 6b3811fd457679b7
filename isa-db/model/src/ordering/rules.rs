//! `data/curated/ordering.toml`, which is compiled in and explains its own keys.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;

use super::{
    Access, Action, Completion, Locator, Ordering, Proxy, ProxyDirection, Queue, Restriction, Role,
    Scope, Statements,
};
use crate::expr::{Candidate, Expr, Value};
use crate::{Form, Vocabulary, built_in_file};

pub static ORDERING: LazyLock<OrderingRules> = LazyLock::new(|| built_in_file(OrderingRules::FILE));

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OrderingRules {
    pub(super) fences: HashMap<Proxy, String>,
    pub(super) queues: BTreeMap<Queue, Statements>,
    pub(super) qualifiers: BTreeMap<String, Rule>,
    pub(super) rules: Vec<Rule>,
    /// These give nothing. They say why some forms have no rule.
    pub(super) exempt: Vec<Rule>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Rule {
    pub opcodes: Vec<String>,
    pub when: Option<Expr>,
    proxy: Option<Proxy>,
    pub accesses: Option<Vec<AccessRule>>,
    tensor_map: Option<usize>,
    signals: Option<usize>,
    scope: Option<Scope>,
    acquires: Option<bool>,
    releases: Option<bool>,
    sequential: Option<bool>,
    only: Option<Restriction>,
    role: Option<Role>,
    bridges: Option<Proxy>,
    direction: Option<ProxyDirection>,
    starts: Option<Queue>,
    commits: Option<Queue>,
    completes: Option<Queue>,
    unawaited: Option<bool>,
    ignores: Vec<String>,
    pub why: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AccessRule {
    address: Option<usize>,
    descriptor: Option<usize>,
    does: Action,
    space: Expr,
}

impl OrderingRules {
    pub const FILE: &str = "ordering.toml";

    /// What the rules say of a spelling. Its qualifiers may be in any order that keeps that of its state spaces.
    pub fn of(&self, spelling: &str) -> Ordering {
        let (candidate, mut ordering) = (Candidate::spelled(spelling), Ordering::default());
        let rules = self.rules.iter().filter(|rule| rule.is_for(&candidate));
        let rules: Vec<&Rule> = rules.collect();
        if rules.is_empty() {
            return ordering;
        }
        for rule in &rules {
            rule.apply(&candidate, &mut ordering);
        }
        for (_, name) in &candidate.qualifiers {
            if let Some(of_qualifier) = self.qualifiers.get(*name)
                && !rules.iter().flat_map(|it| &it.ignores).any(|it| it == name)
            {
                of_qualifier.apply(&candidate, &mut ordering);
            }
        }
        ordering
    }

    /// The statements that belong to a queue.
    pub fn statements(&self, queue: Queue) -> &Statements {
        &self.queues[&queue]
    }

    /// The statement that orders a proxy's accesses after the generic proxy's, if there is one.
    pub fn fence_for(&self, proxy: Proxy) -> Option<&str> {
        self.fences.get(&proxy).map(String::as_str)
    }

    /// The statements that must stand around a form, if it writes registers asynchronously.
    pub fn completion_of(&self, form: &Form) -> Option<Completion> {
        let queue = self.of(form.spelling.as_str()).starts?;
        self.statements(queue).completion()
    }
}

impl Rule {
    pub fn is_for(&self, candidate: &Candidate<'_>) -> bool {
        let holds = |when: &Expr| when.holds(candidate, Vocabulary::built_in()) == Ok(true);
        self.opcodes.iter().any(|opcode| opcode == candidate.opcode)
            && self.when.as_ref().is_none_or(holds)
    }

    fn apply(&self, candidate: &Candidate<'_>, ordering: &mut Ordering) {
        if let Some(accesses) = &self.accesses {
            ordering.accesses = accesses.iter().filter_map(|it| it.of(candidate)).collect();
        }
        ordering.proxy = self.proxy.or(ordering.proxy);
        ordering.tensor_map = self.tensor_map.or(ordering.tensor_map);
        ordering.signals = self.signals.or(ordering.signals);
        ordering.scope = self.scope.or(ordering.scope);
        ordering.acquires = self.acquires.unwrap_or(ordering.acquires);
        ordering.releases = self.releases.unwrap_or(ordering.releases);
        ordering.sequential = self.sequential.unwrap_or(ordering.sequential);
        ordering.only = self.only.or(ordering.only);
        ordering.role = self.role.or(ordering.role);
        ordering.bridges = self.bridges.or(ordering.bridges);
        ordering.direction = self.direction.or(ordering.direction);
        ordering.starts = self.starts.or(ordering.starts);
        ordering.commits = self.commits.or(ordering.commits);
        ordering.completes = self.completes.or(ordering.completes);
        ordering.unawaited = self.unawaited.unwrap_or(ordering.unawaited);
    }
}

impl AccessRule {
    pub fn of(&self, candidate: &Candidate<'_>) -> Option<Access> {
        let space = self.space.eval(candidate, Vocabulary::built_in());
        let descriptor = self.descriptor.map(Locator::Descriptor);
        Some(Access {
            operand: self.address.map(Locator::Address).or(descriptor)?,
            does: self.does,
            space: space.and_then(Value::word).ok()?,
        })
    }
}
