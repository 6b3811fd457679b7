//! The coverage page of a project that states its own dispositions.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use ptxgen::database::Database;
use ptxgen::words::{counted, printable};
use ptxgen_check::census::{
    Dispositions, Entry, Judged, Operation, llvm_operations, ptx_operations,
};
use serde_json::json;

use super::Args;
use super::page::{Page, Table};
use crate::output;

pub fn run(path: &Path, args: &Args, database: &Database) -> Result<ExitCode> {
    let cannot = || format!("cannot read the dispositions in {}", path.display());
    let stated =
        Dispositions::parse(&ptxgen_files::decode(&std::fs::read(path).with_context(cannot)?).text)
            .with_context(cannot)?;
    let (source, operations) = operations(args, database)?;
    let Judged { entries, faults } = stated.judge(&operations);

    let count = |status: &str| {
        entries
            .iter()
            .filter(|entry| entry.status == Some(status))
            .count()
    };
    let counts: BTreeMap<_, _> = stated
        .statuses
        .keys()
        .map(|status| (status, count(status)))
        .collect();
    let statuses = stated
        .statuses
        .iter()
        .map(|(status, meaning)| vec![status.clone(), counts[status].to_string(), meaning.clone()]);
    let row = |Entry {
                   operation,
                   status,
                   note,
               }: &Entry<'_>| {
        [
            &operation.group,
            &operation.name,
            status.unwrap_or("no entry"),
            note.unwrap_or_default(),
        ]
        .map(str::to_owned)
        .to_vec()
    };
    let title = stated
        .title
        .clone()
        .unwrap_or_else(|| "Coverage".to_owned());
    let page = Page {
        summary: format!("{} of {source}.", counted(entries.len(), "operation")),
        before: vec![Table {
            title: "Statuses".into(),
            columns: &["status", "operations", "meaning"],
            rows: statuses.collect(),
        }],
        main: Table {
            title: String::new(),
            columns: &["group", "operation", "status", "note"],
            rows: entries.iter().map(row).collect_vec(),
        },
        after: Vec::new(),
        json: json!({
            "title": title,
            "source": source,
            "counts": counts,
            "operations": entries,
            "faults": faults,
        }),
        title,
    };
    let printed = page.print(args.format);
    for fault in &faults {
        output::error(&printable(&format!("{}: {fault}", path.display())));
    }
    if faults.is_empty() {
        Ok(printed.map(|()| ExitCode::SUCCESS)?)
    } else {
        Ok(ExitCode::FAILURE)
    }
}

/// What the operations are those of, and the operations.
fn operations(args: &Args, database: &Database) -> Result<(String, Vec<Operation>)> {
    let (Some(path), Some(prefix)) = (&args.llvm_intrinsics, &args.prefix) else {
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
