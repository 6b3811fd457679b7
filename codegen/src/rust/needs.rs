//! What forms need of a build: their floors, and protection if they are convergent.

use std::sync::Arc;

use itertools::Itertools;
use ptxgen_isa_model::{Floors, Form, Manual, Vocabulary, describe};
use ptxgen_isa_rules::expand::{OperandFloors, Written, operand_floors};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::interface::Interface;

#[derive(Debug, Serialize)]
pub(super) struct Needs {
    /// Made from the rest, so that it stays the same when other forms change.
    pub name: String,
    pub convergent: bool,
    pub in_words: String,
    pub floors: String,
}

/// What a form needs besides, when a parameter is a certain constant or has a certain selector.
pub(super) struct OperandNeeds {
    pub parameter: String,
    pub written: Written,
    pub needs: Arc<Needs>,
}

/// A form's floors, and whether it is convergent.
type Key = (*const Floors, bool);

pub(super) struct AllNeeds<'a> {
    manual: &'a Manual,
    vocabulary: &'a Vocabulary,
    /// Each entry holds what its key points to, so no address is reused.
    known: FxHashMap<Key, (Arc<Floors>, Arc<Needs>)>,
    by_value: FxHashMap<(Floors, bool), Arc<Needs>>,
}

impl<'a> AllNeeds<'a> {
    pub fn new(manual: &'a Manual, vocabulary: &'a Vocabulary) -> Self {
        Self {
            manual,
            vocabulary,
            known: FxHashMap::default(),
            by_value: FxHashMap::default(),
        }
    }

    pub fn of(&mut self, form: &Form) -> Arc<Needs> {
        let key = (Arc::as_ptr(&form.floors), form.contract.convergent);
        if let Some((_, needs)) = self.known.get(&key) {
            return needs.clone();
        }
        let needs = self.of_floors(Floors::clone(&form.floors), form.contract.convergent);
        self.known.insert(key, (form.floors.clone(), needs.clone()));
        needs
    }

    pub fn of_operands(&mut self, form: &Form, interface: &Interface) -> Vec<OperandNeeds> {
        let mut all = Vec::new();
        for OperandFloors {
            operand,
            written,
            floors,
        } in operand_floors(form, self.manual, self.vocabulary)
        {
            let needs = self.of_floors(floors, false);
            for parameter in interface
                .parameters
                .iter()
                .filter(|parameter| parameter.operand == Some(operand))
            {
                all.push(OperandNeeds {
                    parameter: parameter.name.clone(),
                    written: written.clone(),
                    needs: needs.clone(),
                });
            }
        }
        all
    }

    fn of_floors(&mut self, floors: Floors, convergent: bool) -> Arc<Needs> {
        let needs = self
            .by_value
            .entry((floors, convergent))
            .or_insert_with_key(|(floors, _)| {
                let cells = floors
                    .iter()
                    .map(|(target, floor)| format!("{target}:{floor}"))
                    .join(" ");
                let hash = ptxgen_isa_model::short_digest(format!("{cells} {convergent}"), 5);
                let name = format!("Needs{}", hash.to_uppercase());
                Arc::new(Needs {
                    name,
                    convergent,
                    in_words: describe::floors(floors, self.manual),
                    floors: cells,
                })
            });
        needs.clone()
    }

    /// The context of the build script's tables.
    pub fn context(&self) -> serde_json::Value {
        let targets = &self.manual.targets;
        let target = |info: &ptxgen_isa_model::TargetInfo| {
            let mut includes = targets
                .iter()
                .map(|base| base.target)
                .filter(|&base| targets.includes(info.target, base));
            serde_json::json!({ "name": info.target, "since": info.since, "includes": includes.join(" ") })
        };
        serde_json::json!({
            "isa": self.manual.version,
            "versions": self.manual.versions().join(" "),
            "targets": targets.iter().map(target).collect_vec(),
            "needs": self.by_value.values().sorted_by_key(|needs| &needs.name).collect_vec(),
        })
    }
}
