//! The coverage that a project states for itself, held against the list of operations.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use ptxgen_check::census::{
    Disposition, Dispositions, Judged, Operation, llvm_operations, ptx_operations,
};
use serde::Serialize;

use crate::database::Database;
use crate::{Answer, Error, Ptxgen};

#[derive(Debug, Clone)]
pub struct DispositionsRequest {
    /// The project's TOML file, which gives each operation a status.
    pub path: PathBuf,
    /// With this, the operations are LLVM's intrinsics in place of PTX's instructions and registers.
    pub llvm: Option<LlvmIntrinsics>,
}

#[derive(Debug, Clone)]
pub struct LlvmIntrinsics {
    /// The output of `llvm-tblgen --dump-json`.
    pub path: PathBuf,
    /// The word after `llvm.` in the intrinsics' names, such as `nvvm`.
    pub prefix: String,
}

#[derive(Debug, Serialize)]
pub struct DispositionsResult {
    pub title: String,
    /// What the operations belong to, such as `PTX ISA 9.5`.
    pub source: String,
    /// The number of operations with each status.
    pub counts: BTreeMap<String, usize>,
    /// The meaning of each status.
    #[serde(skip)]
    pub meanings: BTreeMap<String, String>,
    pub operations: Vec<Disposition>,
    /// What is missing from the project's file, or wrong in it.
    pub faults: Vec<String>,
}

impl Ptxgen {
    /// Compares a project's statement of its coverage with the operations that exist.
    pub fn dispositions(
        &self,
        request: &DispositionsRequest,
    ) -> Result<Answer<DispositionsResult>, Error> {
        self.answer(|database| {
            let cannot = || format!("cannot read the dispositions in {}", request.path.display());
            let bytes = std::fs::read(&request.path).with_context(cannot)?;
            let stated =
                Dispositions::parse(&ptxgen_files::decode(&bytes).text).with_context(cannot)?;
            let (source, operations) = operations(request, database)?;
            let Judged { entries, faults } = stated.judge(&operations);
            let mut counts = BTreeMap::new();
            for status in stated.statuses.keys() {
                let with_status = entries
                    .iter()
                    .filter(|it| it.status.as_ref() == Some(status));
                counts.insert(status.clone(), with_status.count());
            }
            Ok(DispositionsResult {
                title: stated.title.unwrap_or_else(|| "Coverage".to_owned()),
                source,
                counts,
                meanings: stated.statuses,
                operations: entries,
                faults,
            })
        })
    }
}

/// Returns what the operations belong to, and the operations.
fn operations(
    request: &DispositionsRequest,
    database: &Database,
) -> Result<(String, Vec<Operation>)> {
    let Some(LlvmIntrinsics { path, prefix }) = &request.llvm else {
        let manual = database.manual()?;
        return Ok((
            format!("PTX ISA {}", manual.version),
            ptx_operations(&manual),
        ));
    };
    let cannot = || {
        format!(
            "cannot read {}; `llvm-tblgen --dump-json` makes it of llvm/IR/Intrinsics.td",
            path.display()
        )
    };
    let operations =
        llvm_operations(&std::fs::read(path).with_context(cannot)?, prefix).with_context(cannot)?;
    ensure!(
        !operations.is_empty(),
        "{} has no intrinsic named llvm.{prefix}.*; try --prefix amdgcn or nvvm",
        path.display()
    );
    Ok((format!("LLVM's {prefix} intrinsics"), operations))
}
