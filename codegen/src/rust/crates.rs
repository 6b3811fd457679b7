//! Puts the files of the two crates together.

use itertools::Itertools;
use ptxgen_isa_model::{Isa, Vocabulary};
use serde_json::json;

use super::binding::{Bindings, selector_name};
use super::functions::Functions;
use super::names::identifier;
use super::needs::AllNeeds;
use super::table::tables;
use super::value::wrapped_types;
use crate::Error;
use crate::output::Files;
use crate::templates::{SUFFIX, Templates};

const CRATES: [&str; 2] = ["ptx", "ptx-macros"];

/// The crates for `isa`. With a `selection`, only its forms get named functions; `ptx!` still takes them all.
pub fn generate(
    isa: &Isa,
    selection: Option<&Isa>,
    vocabulary: &Vocabulary,
    templates: &Templates,
) -> Result<Files, Error> {
    let mut files = Files::new("rust");
    let (mut bindings, mut needs) = (Bindings::default(), AllNeeds::new(&isa.manual, vocabulary));

    let named = selection.unwrap_or(isa).forms.iter().chain(&isa.registers);
    let functions = Functions::new(named, &isa.manual, &mut bindings, &mut needs);
    functions.write(templates, &mut files)?;

    let (mut listed, mut forms) = (Vec::new(), 0);
    for (opcode, table) in tables(
        isa.forms.iter().chain(&isa.registers),
        &mut bindings,
        &mut needs,
    ) {
        let file = format!(
            "{}.tsv",
            if opcode == "%" {
                "sreg".to_owned()
            } else {
                identifier(opcode)
            }
        );
        forms += table.form_count();
        files.add(
            format!("ptx-macros/tables/{file}"),
            table.into_text(opcode, vocabulary),
        )?;
        listed.push(json!({ "opcode": opcode, "file": file }));
    }

    let mut render = |path: &str, context: &serde_json::Value| -> Result<(), Error> {
        Ok(files.add(
            path,
            templates.render(&format!("rust/{path}{SUFFIX}"), context)?,
        )?)
    };
    render("ptx-macros/src/tables.rs", &json!({ "tables": listed }))?;
    render("ptx/build/isa.rs", &needs.context())?;
    render("ptx/src/types.rs", &types(isa, vocabulary))?;
    let package = json!({
        "version": env!("CARGO_PKG_VERSION"),
        "isa": isa.manual.version,
        "functions": functions.count,
        "forms": forms,
        "clashes": functions.clashes,
    });
    for (name, file) in CRATES.iter().cartesian_product(["Cargo.toml", "README.md"]) {
        render(&format!("{name}/{file}"), &package)?;
    }
    for name in CRATES {
        for (path, text) in templates.files_in(&format!("rust/{name}")) {
            files.add(format!("{name}/{path}"), text)?;
        }
    }
    Ok(files)
}

/// The context of `types.rs`. It has every type of the vocabulary that Rust lacks, whether or not a form uses it.
fn types(isa: &Isa, vocabulary: &Vocabulary) -> serde_json::Value {
    let types = wrapped_types(vocabulary)
        .map(|(ptx, name, bits)| json!({ "ptx": ptx, "name": name, "bits": format!("u{bits}") }));
    let selectors = isa
        .forms
        .iter()
        .flat_map(|form| &form.signature.operands)
        .flat_map(|operand| &operand.selector);
    let suffixes = selectors
        .filter(|selector| selector.required)
        .flat_map(|selector| selector.suffixes());
    let suffixes = suffixes
        .filter(|suffix| super::interface::is_plain(suffix, "_.:"))
        .sorted()
        .dedup();
    let selectors =
        suffixes.map(|suffix| json!({ "name": selector_name(&suffix), "suffix": suffix }));
    json!({ "types": types.collect_vec(), "selectors": selectors.collect_vec() })
}
