//! What forms need of a build: their floors, and protection if they are convergent.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use ptxgen_isa_db::{Floors, Form, Manual, describe};
use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Debug, Serialize)]
pub(super) struct Needs {
    /// Made from the rest, so that it stays the same when other forms change.
    pub name: String,
    pub convergent: bool,
    pub in_words: String,
    pub floors: String,
}

/// A form's floors, and whether it is convergent.
type Key = (*const Floors, bool);

pub(super) struct AllNeeds<'a> {
    manual: &'a Manual,
    /// Each entry holds what its key points to, so no address is reused.
    known: FxHashMap<Key, (Arc<Floors>, Arc<Needs>)>,
    by_name: BTreeMap<String, Arc<Needs>>,
}

impl<'a> AllNeeds<'a> {
    pub fn new(manual: &'a Manual) -> Self {
        Self { manual, known: FxHashMap::default(), by_name: BTreeMap::new() }
    }

    pub fn of(&mut self, form: &Form) -> Arc<Needs> {
        let convergent = form.contract.convergent;
        let (_, needs) = self.known.entry((Arc::as_ptr(&form.floors), convergent)).or_insert_with(|| {
            let floors = form.floors.iter().map(|(target, floor)| format!("{target}:{floor}")).join(" ");
            let hash = ptxgen_isa_db::short_digest(format!("{floors} {convergent}"), 5);
            let name = format!("Needs{}", hash.to_uppercase());
            let needs = self.by_name.entry(name.clone()).or_insert_with(|| {
                Arc::new(Needs { name, convergent, in_words: describe::floors(&form.floors, self.manual), floors })
            });
            (form.floors.clone(), needs.clone())
        });
        needs.clone()
    }

    /// The context of the build script's tables.
    pub fn context(&self) -> serde_json::Value {
        let targets = &self.manual.targets;
        let target = |info: &ptxgen_isa_db::TargetInfo| {
            let mut includes =
                targets.iter().map(|base| base.target).filter(|&base| targets.includes(info.target, base));
            serde_json::json!({ "name": info.target, "since": info.since, "includes": includes.join(" ") })
        };
        serde_json::json!({
            "isa": self.manual.version,
            "versions": self.manual.versions().join(" "),
            "targets": targets.iter().map(target).collect_vec(),
            "needs": self.by_name.values().collect_vec(),
        })
    }
}
