//! LLVM's intrinsics, from what `llvm-tblgen --dump-json` writes of `llvm/IR/Intrinsics.td`.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::dispositions::Operation;

#[derive(Deserialize)]
struct Intrinsic {
    /// The name is empty where it follows from the record's.
    #[serde(rename = "LLVMName", default)]
    name: String,
}

/// Returns the intrinsics whose names start with `llvm.PREFIX.`, in order.
pub fn llvm_operations(dump: &[u8], prefix: &str) -> Result<Vec<Operation>, serde_json::Error> {
    let records: BTreeMap<String, &RawValue> = serde_json::from_slice(dump)?;
    let (start, mut operations) = (format!("llvm.{prefix}."), Vec::new());
    for (record, fields) in &records {
        let Some(record_name) = record.strip_prefix("int_") else {
            continue;
        };
        let given = serde_json::from_str::<Intrinsic>(fields.get())?.name;
        let name = if given.is_empty() {
            format!("llvm.{}", record_name.replace('_', "."))
        } else {
            given
        };
        if let Some(rest) = name.strip_prefix(&start) {
            let group = rest
                .split_once('.')
                .map_or(rest, |(first, _)| first)
                .to_owned();
            operations.push(Operation { name, group });
        }
    }
    Ok(operations
        .into_iter()
        .sorted_by(|a, b| (&a.group, &a.name).cmp(&(&b.group, &b.name)))
        .collect())
}
