//! Gates. A gate is what some forms ask of a build: their floors, and protection if they are
//! convergent. The crate's build script decides which gates a build passes.

use std::sync::Arc;

use itertools::Itertools;
use ptxgen_isa_model::{Floors, Manual, Target, Version, describe};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub(super) struct Gate {
    /// An identifier such as `sm90_ptx78` or `sm90a_ptx80_convergent`.
    pub name: String,
    convergent: bool,
    pub in_words: String,
    /// `sm_90:7.8` for each target that has the forms.
    floors: String,
    /// The targets among those on which they only trap.
    traps: String,
}

/// Makes each gate once.
pub(super) struct Gates<'a> {
    manual: &'a Manual,
    by_floors: FxHashMap<(Floors, bool, Vec<Target>), Arc<Gate>>,
    names: FxHashSet<String>,
}

/// The context of the build script's tables.
#[derive(Serialize)]
pub(super) struct BuildTables<'a> {
    isa: Version,
    versions: String,
    targets: Vec<TargetRow>,
    gates: Vec<&'a Gate>,
}

#[derive(Serialize)]
struct TargetRow {
    name: Target,
    since: Version,
    includes: String,
}

impl<'a> Gates<'a> {
    pub fn new(manual: &'a Manual) -> Self {
        Self {
            manual,
            by_floors: FxHashMap::default(),
            names: FxHashSet::default(),
        }
    }

    pub fn of(&mut self, floors: &Floors, convergent: bool, traps: Vec<Target>) -> Arc<Gate> {
        let key = (floors.clone(), convergent, traps);
        if let Some(gate) = self.by_floors.get(&key) {
            return gate.clone();
        }
        let mut cells = floors
            .iter()
            .map(|(target, floor)| format!("{target}:{floor}"));
        let gate = Arc::new(Gate {
            name: self.new_name(floors, convergent),
            convergent,
            in_words: describe::floors(floors, self.manual),
            floors: cells.join(" "),
            traps: key.2.iter().join(" "),
        });
        self.by_floors.insert(key, gate.clone());
        gate
    }

    /// Floors that differ can read the same, so a name that is taken gets a number.
    fn new_name(&mut self, floors: &Floors, convergent: bool) -> String {
        let mut stem = describe::floors_identifier(floors, self.manual);
        if convergent {
            stem += "_convergent";
        }
        let mut name = stem.clone();
        let mut number = 1;
        while !self.names.insert(name.clone()) {
            number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }

    pub fn build_tables(&self) -> BuildTables<'_> {
        let all = &self.manual.targets;
        let mut targets = Vec::new();
        for info in all.iter() {
            let bases = all.iter().map(|base| base.target);
            let mut included = bases.filter(|&base| all.includes(info.target, base));
            targets.push(TargetRow {
                name: info.target,
                since: info.since,
                includes: included.join(" "),
            });
        }
        let gates = self.by_floors.values().map(Arc::as_ref);
        BuildTables {
            isa: self.manual.version,
            versions: self.manual.versions().join(" "),
            targets,
            gates: gates.sorted_by_key(|gate| &gate.name).collect(),
        }
    }
}
