//! Judges many forms in few runs.
//!
//! An error can hide another, a fatal one hides all that follow, and a crash names no line. So a
//! form counts as accepted only in a module that ptxas accepts whole, and a failure that names no
//! form is found by halving. Such a failure counts only if it happens twice, and an empty kernel
//! passes in between.

use std::collections::BTreeMap;

use itertools::Itertools;
use ptxgen_probe::Module;

use super::{Arch, Ptxas, Report, ToolError};

const SMALL: usize = 1000;

/// The place of an item that ptxas refuses, and its words.
pub type Refusal = (usize, String);

impl Ptxas {
    /// The refusals among `items`. `module` writes some of them, and `accepted` sees each run that
    /// succeeds.
    pub fn sift<T>(
        &self,
        items: &[T],
        arch: Arch,
        module: impl Fn(&[&T]) -> Module,
        mut accepted: impl FnMut(&[usize], Report) -> Result<(), ToolError>,
    ) -> Result<Vec<Refusal>, ToolError> {
        let mut refusals = Vec::new();
        let mut first_failures: BTreeMap<usize, String> = BTreeMap::new();
        let mut batches = vec![(0..items.len()).collect_vec()];
        while let Some(mut batch) = batches.pop() {
            if batch.is_empty() {
                continue;
            }
            let module = module(&batch.iter().map(|&place| &items[place]).collect_vec());
            let report = self.judge(&module.text, arch, &["--disable-warnings"])?;
            if report.is_success() {
                accepted(&batch, report)?;
                continue;
            }
            let mut blamed: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
            for error in report.errors() {
                if let Some(form) = error.line.and_then(|line| module.form_at(line)) {
                    blamed.entry(batch[form]).or_default().push(error.message);
                }
            }
            if !blamed.is_empty() {
                batch.retain(|place| !blamed.contains_key(place));
                // Errors that come one at a time are cheaper to find in small modules.
                if blamed.len() == 1 && batch.len() > SMALL {
                    batches.push(batch.split_off(batch.len() / 2));
                }
                for (place, words) in blamed {
                    refusals.push((place, words.iter().unique().join("; ")));
                }
                batches.push(batch);
            } else if let [only] = batch[..] {
                self.still_works(arch)?;
                let failure = report.failure();
                match first_failures.insert(only, failure.clone()) {
                    None => batches.push(batch),
                    Some(first) if first == failure => refusals.push((only, failure)),
                    Some(first) => {
                        let why = format!("one module gave \"{first}\" and then \"{failure}\"");
                        return Err(self.tool().no_verdict(why));
                    }
                }
            } else {
                let second_half = batch.split_off(batch.len() / 2);
                batches.extend([second_half, batch]);
            }
        }
        Ok(refusals)
    }

    /// A ptxas that fails whatever it is given, as on a full disk, says nothing of a form.
    fn still_works(&self, arch: Arch) -> Result<(), ToolError> {
        let report = self.judge(
            ".version 2.3\n.target sm_20\n.address_size 64\n.entry k { exit; }\n",
            arch,
            &[],
        )?;
        if report.is_success() {
            Ok(())
        } else {
            Err(self.tool().broken(report.failure()))
        }
    }
}
