//! Compiles a bundle that compares the GPU with the semantics, through statements written in PTX.

mod choice;
mod kernel;

use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use ptxgen_gpu_bundle::{Case, CaseKind, KernelPath, Subject, ValueChecks, write_compressed};
use ptxgen_isa_model::{Form, Isa};
use ptxgen_measure::journal::{Journal, Progress};
use ptxgen_probe::Header;
use ptxgen_ptxas::Arch;

use crate::code::{Code, write_ptx};
use choice::Chosen;

/// The statements of one module share a kernel, which picks one by its second argument.
const STATEMENTS_IN_A_MODULE: usize = 100;

/// What a bundle of values is built from, and where.
pub struct Values<'a> {
    /// The whole ISA, whichever forms are checked.
    pub isa: &'a Isa,
    pub header: Header,
    pub code: Code<'a>,
    /// The folder that gets the code.
    pub out: &'a Path,
}

impl Values<'_> {
    /// Builds cases for those of `forms` that compute registers from registers.
    pub fn build(&self, forms: &[&Form], progress: Progress<'_>) -> Result<Vec<Case>> {
        let mut chosen = vec![choice::planted(self.isa)?];
        chosen.extend(choice::statements(forms)?);
        // A sweep's 2^32 results would take the runner minutes.
        if matches!(self.code, Code::Ptx) {
            for chosen in &mut chosen {
                chosen.is_swept = false;
            }
        }
        let modules = chosen
            .chunks(STATEMENTS_IN_A_MODULE)
            .enumerate()
            .collect_vec();
        let cases = Journal::new(None, [""], progress).stage(
            "building",
            &modules,
            |&(number, chosen)| self.build_module(&format!("{number}.cubin.gz"), chosen),
        )?;
        Ok(cases.concat())
    }

    fn build_module(&self, cubin: &str, chosen: &[Chosen<'_>]) -> Result<Vec<Case>> {
        let module = kernel::module(self.header, chosen)?;
        match self.code {
            Code::Cubins(ptxas) => {
                let report = ptxas.judge(&module, Arch::Real(self.header.target), &[])?;
                let machine_code = report.cubin.as_ref().with_context(|| report.failure())?;
                write_compressed(&self.out.join(cubin), machine_code)?;
            }
            Code::Ptx => write_ptx(self.out, cubin, &module)?,
        }

        let path = |name: String| KernelPath {
            cubin: cubin.to_owned(),
            name,
        };
        let case = |(index, chosen): (u32, &Chosen<'_>)| {
            let checks = ValueChecks {
                is_representative: chosen.is_representative,
                sweep: chosen.is_swept.then(|| path(kernel::sweep_name(index))),
            };
            Case {
                kind: if chosen.is_planted {
                    CaseKind::PlantedValues
                } else {
                    CaseKind::Values(checks)
                },
                subject: Subject {
                    spelling: chosen.form.spelling.to_string(),
                    shape: chosen.form.signature.shape(),
                    ..Subject::default()
                },
                instruction: self.isa.section(chosen.form).anchor.clone(),
                kernel: path(kernel::NAME.to_owned()),
                index,
                statement: chosen.statement.clone(),
                ..Case::default()
            }
        };
        Ok((0..).zip(chosen).map(case).collect())
    }
}
