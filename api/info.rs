//! Says which data is in use, and counts it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use ptxgen_isa_model::{Disposition, Evidence, Form, Isa, Run, SectionKind, Version};
use ptxgen_isa_store::store::Selection;
use serde::{Serialize, Serializer};

use crate::entry::{Answer, Error, Ptxgen};

#[derive(Debug, Serialize)]
pub struct Info {
    /// The user's database, or `None` for the built-in snapshot.
    #[serde(rename = "data", serialize_with = "name_of_data")]
    pub file: Option<PathBuf>,
    /// The version that answers, and that the other fields describe.
    pub isa: Version,
    pub versions: Vec<Version>,
    pub origin: String,
    /// The releases of ptxas that have judged the candidates.
    pub ptxas: BTreeSet<String>,
    pub instructions: usize,
    pub opcodes: usize,
    pub spellings: usize,
    pub forms: usize,
    pub refused: usize,
    pub special_registers: usize,
    pub directives: usize,
    pub targets: usize,
    pub dispositions: BTreeMap<Disposition, usize>,
    pub evidence: BTreeMap<Evidence, usize>,
    /// How many forms have a lowering.
    pub lowerings: usize,
    pub gpu_runs: BTreeSet<Arc<Run>>,
}

impl Ptxgen {
    pub fn info(&self) -> Result<Answer<Info>, Error> {
        self.answer(|database| {
            database.read(|source| {
                let all = |_: &_| anyhow::Ok(Selection::default());
                let isa = source.store.load(source.version, all)?;
                Ok(Info::new(&isa, source.file, source.versions))
            })
        })
    }
}

impl Info {
    fn new(isa: &Isa, file: Option<&Path>, versions: &[Version]) -> Self {
        let manual = &isa.manual;
        let forms = || isa.forms.iter();
        let count = |wanted: &dyn Fn(&Form) -> bool| forms().filter(|form| wanted(form)).count();
        let dispositions = Disposition::ALL
            .iter()
            .map(|&it| (it, count(&|form| form.disposition == it)));
        let evidence = Evidence::ALL
            .iter()
            .map(|&it| (it, count(&|form| form.evidence() == it)));
        let verdicts = isa.candidates().filter_map(|form| form.verdict.as_ref());
        let proofs = isa.candidates().filter_map(|form| form.proof.as_ref());
        Self {
            file: file.map(Path::to_owned),
            isa: manual.version,
            versions: versions.to_vec(),
            origin: manual.source.origin.clone(),
            ptxas: verdicts
                .map(|it| &it.assembler.release)
                .dedup()
                .cloned()
                .collect(),
            instructions: manual.sections_of(SectionKind::Instruction).count(),
            opcodes: forms()
                .map(|form| form.spelling.opcode())
                .dedup()
                .unique()
                .count(),
            spellings: forms().map(|form| &form.spelling).unique().count(),
            forms: isa.forms.len(),
            refused: isa.refused.len(),
            special_registers: manual.sections_of(SectionKind::SpecialRegister).count(),
            directives: manual.sections_of(SectionKind::Directive).count(),
            targets: manual.targets.iter().len(),
            dispositions: dispositions.collect(),
            evidence: evidence.collect(),
            lowerings: count(&|form| form.lowering.is_some()),
            gpu_runs: proofs.map(|proof| &proof.run).dedup().cloned().collect(),
        }
    }
}

fn name_of_data<S: Serializer>(file: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    match file {
        Some(file) => serializer.collect_str(&file.display()),
        None => serializer.serialize_str("the built-in snapshot"),
    }
}
