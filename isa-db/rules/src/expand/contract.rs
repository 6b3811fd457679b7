//! A form's contract and disposition, from the curated rules that match it.

use std::sync::Arc;

use itertools::Itertools;

use crate::curated::{ContractRule, DispositionRule, Entry, Trait};
use ptxgen_isa_model::expr::EvalError;
use ptxgen_isa_model::{Contract, Disposition, Form};

#[derive(Clone)]
pub(crate) struct Treatment {
    pub contract: Arc<Contract>,
    pub disposition: Disposition,
    pub reason: Option<Arc<str>>,
}

impl Treatment {
    pub fn unreviewed() -> Self {
        Self::unreviewed_because(
            "Unreviewed: no curated rule gives its contract and all its operands.",
        )
    }

    pub fn unreviewed_because(reason: &str) -> Self {
        Self {
            contract: Arc::new(Contract::most_cautious()),
            disposition: Disposition::RawOnly,
            reason: Some(reason.into()),
        }
    }

    pub fn apply_to(&self, form: &mut Form) {
        form.contract = self.contract.clone();
        form.disposition = self.disposition;
        form.reason = self.reason.clone();
    }
}

/// `truths` says which of the contract rules match, and then which of the disposition rules.
pub(super) fn treatment(
    contracts: &[&Entry<ContractRule>],
    dispositions: &[&Entry<DispositionRule>],
    truths: &[bool],
    report: impl Fn(EvalError),
) -> Treatment {
    let (of_contracts, of_dispositions) = truths.split_at(contracts.len());
    let rules = matching(contracts, of_contracts);
    let is = |wanted: Trait| rules.iter().any(|rule| rule.is.contains(&wanted));
    let contract = Contract {
        reads: is(Trait::Reads),
        writes: is(Trait::Writes),
        effects: is(Trait::Effects),
        convergent: is(Trait::Convergent),
        asynchronous: is(Trait::Asynchronous),
        diverges: is(Trait::Diverges),
        carry_in: is(Trait::CarryIn),
        carry_out: is(Trait::CarryOut),
        safety: rules
            .iter()
            .filter_map(|rule| rule.safety.clone())
            .unique()
            .collect(),
        reviewed: true,
    };
    if contract.is_pure() != is(Trait::Pure) {
        if is(Trait::Pure) {
            report(EvalError(
                "curated contracts conflict: one says `pure`, and another gives an effect"
                    .to_owned(),
            ));
        }
        return Treatment::unreviewed();
    }
    let furthest = matching(dispositions, of_dispositions)
        .into_iter()
        .rev()
        .max_by_key(|rule| rule.is);
    Treatment {
        contract: Arc::new(contract),
        disposition: furthest.map_or(Disposition::Strict, |rule| rule.is),
        reason: furthest.map(|rule| rule.why.as_str().into()),
    }
}

fn matching<'a, T>(rules: &[&'a Entry<T>], truths: &[bool]) -> Vec<&'a T> {
    rules
        .iter()
        .zip(truths)
        .filter(|&(_, &truth)| truth)
        .map(|(rule, _)| rule.used())
        .collect()
}
