//! Puts the files of the crates together.

use std::fmt::Display;

use itertools::Itertools;
use ptxgen_isa_model::handling::HANDLING;
use ptxgen_isa_model::{Isa, Manual, Version, Vocabulary};
use ptxgen_runtime::Sources;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use super::functions::{Functions, Module};
use super::gates::Gates;
use super::layouts::{descriptors, layouts};
use super::names::{feature_name, spelling_to_identifier};
use super::products::products;
use super::table::{SPECIAL_REGISTERS, tables};
use super::types::Types;
use super::wrapper::{Wrapper, wrap};
use crate::Error;
use crate::output::Files;
use crate::templates::{SUFFIX, Templates};

/// The folder of each crate, and its hand-written files.
const CRATES: [(&str, Sources); 6] = [
    ("ptx", Sources::Ptx),
    ("ptx/forms", Sources::Forms),
    ("ptx-macros", Sources::Macros),
    ("ptx-macros/binding", Sources::Binding),
    ("ptx-host", Sources::Host),
    ("ptx-host/launch", Sources::Launch),
];

const LICENSES: [(&str, &str); 2] = [
    ("LICENSE-APACHE", include_str!("../../LICENSE-APACHE")),
    ("LICENSE-MIT", include_str!("../../LICENSE-MIT")),
];

/// The context of the files that describe a crate or list its modules.
#[derive(Serialize)]
struct Package<'a> {
    version: &'static str,
    isa: Version,
    functions: usize,
    forms: usize,
    clashes: &'a [String],
    families: Vec<Family<'a>>,
}

/// The named functions of one opcode.
#[derive(Serialize)]
struct Family<'a> {
    module: &'a str,
    feature: String,
    functions: Vec<&'a str>,
}

/// The crates for `isa`. With a `selection`, only its forms get named functions; `ptx!` still takes
/// them all.
pub fn generate(
    isa: &Isa,
    selection: Option<&Isa>,
    vocabulary: &Vocabulary,
    templates: &Templates,
) -> Result<Files, Error> {
    let manual = &isa.manual;
    let mut gates = Gates::new(manual);
    let all_forms = isa.forms.iter().chain(&isa.registers);
    let wrappers = wrap(all_forms, manual, vocabulary, &mut gates);
    let selected = selection.map(|selection| {
        let forms = selection.forms.iter().chain(&isa.registers);
        wrap(forms, manual, vocabulary, &mut gates)
    });
    let functions = Functions::new(selected.as_deref().unwrap_or(&wrappers));
    let package = Package::new(manual, &functions, wrappers.len());

    let mut output = Output {
        files: Files::new("rust"),
        templates,
    };
    output.add_modules(&functions, manual)?;
    output.add_tables(&wrappers, vocabulary)?;
    output.render("ptx/build/isa.rs", &gates.build_tables())?;
    output.render("ptx/src/types.rs", &Types::of(isa, vocabulary))?;
    output.render("ptx/src/layout.rs", &layouts(isa))?;
    output.render("ptx/src/kernel/descriptor.rs", &descriptors())?;
    output.render("ptx/src/opcodes.rs", &package)?;
    output.render("ptx/src/exports.rs", &package)?;
    output.copy("ptx", templates.files_in("rust/ptx"))?;
    for (folder, sources) in CRATES {
        output.render(&format!("{folder}/Cargo.toml"), &package)?;
        output.render(&format!("{folder}/README.md"), &package)?;
        output.copy(folder, LICENSES)?;
        output.copy(folder, sources.files())?;
    }
    Ok(output.files)
}

impl<'a> Package<'a> {
    fn new(manual: &Manual, functions: &'a Functions<'a>, forms: usize) -> Self {
        let mut families = Vec::new();
        for (module, listed) in &functions.opcodes {
            families.push(Family {
                module,
                feature: feature_name(module),
                functions: listed.iter().map(|(name, _)| name.as_str()).collect(),
            });
        }
        Self {
            version: env!("CARGO_PKG_VERSION"),
            isa: manual.version,
            functions: functions.count(),
            forms,
            clashes: &functions.clashes,
            families,
        }
    }
}

struct Output<'a> {
    files: Files,
    templates: &'a Templates,
}

impl Output<'_> {
    /// Adds the file at `path`, from the template of the same name.
    fn render(&mut self, path: &str, context: &impl Serialize) -> Result<(), Error> {
        let template = format!("rust/{path}{SUFFIX}");
        let text = self.templates.render(&template, context)?;
        Ok(self.files.add(path, text)?)
    }

    /// Adds plain files. One that only stands in for a file which has been generated is left out.
    fn copy<'a>(
        &mut self,
        folder: &str,
        sources: impl IntoIterator<Item = (impl Display, &'a str)>,
    ) -> Result<(), Error> {
        for (path, text) in sources {
            let path = format!("{folder}/{path}");
            if !self.files.contains(&path) {
                self.files.add(path, text)?;
            }
        }
        Ok(())
    }

    fn add_modules(&mut self, functions: &Functions<'_>, manual: &Manual) -> Result<(), Error> {
        let mut modules = vec![("ptx/src/sreg.rs".to_owned(), &functions.registers)];
        for (name, listed) in &functions.opcodes {
            modules.push((format!("ptx/src/opcodes/{name}.rs"), listed));
        }
        let texts: Vec<Result<String, Error>> = modules
            .par_iter()
            .map(|(_, listed)| {
                let module = Module::new(listed, manual);
                let functions = self.templates.render("rust/functions.rs.tera", &module)?;
                let products = json!({ "products": products(listed) });
                let products = self.templates.render("rust/products.rs.tera", &products)?;
                Ok(format!("{}{}\n", functions.trim_end(), products.trim_end()))
            })
            .collect();
        for ((path, _), text) in modules.into_iter().zip(texts) {
            self.files.add(path, text?)?;
        }
        Ok(())
    }

    fn add_tables(
        &mut self,
        wrappers: &[Wrapper<'_>],
        vocabulary: &Vocabulary,
    ) -> Result<(), Error> {
        let mut listed = Vec::new();
        for (opcode, table) in tables(wrappers) {
            let file = if opcode == SPECIAL_REGISTERS {
                "sreg.tsv".to_owned()
            } else {
                format!("{}.tsv", spelling_to_identifier(opcode))
            };
            let text = table.into_text(opcode, vocabulary);
            self.files.add(format!("ptx-macros/tables/{file}"), text)?;
            listed.push(json!({ "opcode": opcode, "file": file }));
        }
        let unreadable = HANDLING.unreadable_selectors.iter();
        let unreadable = unreadable.map(|rule| json!({ "suffix": rule.suffix, "why": rule.why }));
        let context = json!({ "tables": listed, "unreadable_selectors": unreadable.collect_vec() });
        self.render("ptx-macros/src/tables.rs", &context)
    }
}
