//! Compares two ISA versions, or two targets.

mod gains;
mod versions;

use itertools::Itertools;
use ptxgen_isa_model::{Isa, Manual, Target, Version};
use serde::Serialize;

pub(crate) use gains::Baseline;
pub use gains::Gain;
pub use versions::{Changes, FloorChange, SectionChanges, VersionDiff};

use crate::entry::{Answer, Error, Ptxgen};
use crate::filters::Filters;
use crate::{builtin, target_names};

/// What each of two targets has that the other lacks.
#[derive(Debug, Serialize)]
pub struct TargetDiff {
    pub isa: Version,
    pub from: Target,
    pub to: Target,
    /// The forms that only `to` has.
    pub added: Vec<Gain>,
    /// The forms that only `from` has.
    pub removed: Vec<Gain>,
    #[serde(skip)]
    pub manual: Manual,
}

impl Ptxgen {
    pub fn diff_versions(&self, from: Version, to: Version) -> Result<Answer<VersionDiff>, Error> {
        self.answer(|database| {
            let load = |version| database.at(version).load(&Filters::default());
            let vocabulary = builtin::vocabulary()?;
            Ok(versions::diff(&load(from)?, &load(to)?, &vocabulary))
        })
    }

    /// Each of `from` and `to` names a target or a GPU.
    pub fn diff_targets(&self, from: &str, to: &str) -> Result<Answer<TargetDiff>, Error> {
        self.answer(|database| {
            let manual = database.manual()?;
            let from = target_names::resolve(from, &manual, &database.notices)?;
            let to = target_names::resolve(to, &manual, &database.notices)?;
            let isa = database.load(&Filters::default())?;
            Ok(TargetDiff {
                isa: manual.version,
                from,
                to,
                added: only_on(to, from, &isa),
                removed: only_on(from, to, &isa),
                manual,
            })
        })
    }
}

fn only_on(has: Target, lacks: Target, isa: &Isa) -> Vec<Gain> {
    let baseline = Baseline {
        targets: vec![lacks],
        version: None,
    };
    let forms = isa.forms.iter().chain(&isa.registers);
    let only = forms.filter(|form| form.floors.get(has).is_some() && !baseline.has(form));
    baseline.gains(&only.collect_vec(), isa)
}
