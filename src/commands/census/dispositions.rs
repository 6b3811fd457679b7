//! The page of a project that states its own coverage.

use ptxgen::census::DispositionsResult;
use ptxgen::words::counted;
use ptxgen_check::census::Disposition;

use super::page::{Page, Table};

pub fn page(result: &DispositionsResult) -> Page {
    let statuses = result.meanings.iter().map(|(status, meaning)| {
        vec![
            status.clone(),
            result.counts[status].to_string(),
            meaning.clone(),
        ]
    });
    let operations = counted(result.operations.len(), "operation");
    Page {
        title: result.title.clone(),
        summary: format!("{operations} of {}.", result.source),
        before: vec![Table::new(
            "Statuses",
            &["status", "operations", "meaning"],
            statuses,
        )],
        main: Table::new(
            "",
            &["group", "operation", "status", "note"],
            result.operations.iter().map(row),
        ),
        after: Vec::new(),
    }
}

fn row(entry: &Disposition) -> Vec<String> {
    vec![
        entry.operation.group.clone(),
        entry.operation.name.clone(),
        entry.status.as_deref().unwrap_or("no entry").to_owned(),
        entry.note.clone().unwrap_or_default(),
    ]
}
