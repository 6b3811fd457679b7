//! The modules of named functions: one for each opcode, and one for the special registers.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use itertools::Itertools;
use ptxgen_isa_model::{Disposition, Form, Manual};
use ptxgen_isa_rules::expand::Written;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::about::About;
use super::binding::Bindings;
use super::names::{function_name, identifier};
use super::needs::{AllNeeds, OperandNeeds};
use crate::Error;
use crate::output::Files;
use crate::templates::{Templates, escape};

#[derive(Serialize)]
struct Function {
    statement: String,
    /// `opcode` where the spelling is the function's name, which rustdoc refuses as an alias; else `spelling`.
    attribute: &'static str,
    spelling: String,
    signature: String,
    /// Its place among the module's.
    body: usize,
}

/// Functions with the same needs and documentation, in the order in which the groups began.
#[derive(Default)]
struct Module {
    title: String,
    bodies: IndexSet<String>,
    places: FxHashMap<(String, About), usize>,
    groups: Vec<(String, About, Vec<Function>)>,
}

#[derive(Default)]
pub(super) struct Functions {
    opcodes: BTreeMap<String, Module>,
    registers: Module,
    pub count: usize,
    /// The forms whose name an earlier form has. Only a manual newer than `shapes.txt` has any.
    pub clashes: Vec<String>,
}

impl Functions {
    pub fn new<'a>(
        forms: impl Iterator<Item = &'a Form>,
        manual: &Manual,
        bindings: &mut Bindings,
        all_needs: &mut AllNeeds<'_>,
    ) -> Self {
        let mut functions = Self::default();
        functions.registers.title = "The special registers.".to_owned();
        let mut taken = FxHashSet::default();
        for form in forms.filter(|form| form.disposition == Disposition::Strict) {
            let Some(binding) = bindings.of(form) else {
                continue;
            };
            let (name, spelling) = (function_name(form), form.spelling.as_str());
            if !taken.insert((name.clone(), form.spelling.is_special_register())) {
                functions.clashes.push(form.syntax());
                continue;
            }
            let needs = all_needs.of(form);
            let mut constants = all_needs.of_operands(form, &binding.interface);
            constants.retain(|operand| matches!(operand.written, Written::Constant(_)));
            let about = About::of(
                form,
                &binding.interface,
                &needs.in_words,
                &constants,
                manual,
            );
            let checks = constants.iter().map(
                |OperandNeeds {
                     parameter,
                     written,
                     needs,
                 }| {
                    format!(
                        "require_if! {{ {} \"$spelling\" {parameter} {written} }} ",
                        needs.name
                    )
                },
            );
            let body = checks.chain([binding.function_body()]).collect();
            let function = Function {
                statement: if form.spelling.is_special_register() {
                    form.syntax()
                } else {
                    form.syntax() + ";"
                },
                attribute: if name == spelling {
                    "opcode"
                } else {
                    "spelling"
                },
                spelling: spelling.to_owned(),
                signature: binding.declaration(&name),
                body: functions.module(form).bodies.insert_full(body).0,
            };
            functions.count += 1;
            functions.module(form).add(&needs.name, about, function);
        }
        functions
    }

    fn module(&mut self, form: &Form) -> &mut Module {
        if form.spelling.is_special_register() {
            return &mut self.registers;
        }
        let opcode = form.spelling.opcode();
        let title = || format!("The forms of {}.", escape::code(opcode));
        self.opcodes
            .entry(identifier(opcode))
            .or_insert_with(|| Module {
                title: title(),
                ..Module::default()
            })
    }

    pub fn write(&self, templates: &Templates, files: &mut Files) -> Result<(), Error> {
        let list = serde_json::json!({ "modules": self.opcodes.keys().collect_vec() });
        files.add(
            "ptx/src/opcodes.rs",
            templates.render("rust/ptx/src/opcodes.rs.tera", &list)?,
        )?;
        let modules = self
            .opcodes
            .iter()
            .map(|(name, module)| (format!("ptx/src/opcodes/{name}.rs"), module));
        let modules = modules
            .chain([("ptx/src/sreg.rs".to_owned(), &self.registers)])
            .collect_vec();
        let texts: Vec<_> = modules
            .into_par_iter()
            .map(|(path, module)| (path, module.render(templates)))
            .collect();
        texts
            .into_iter()
            .try_for_each(|(path, text)| Ok(files.add(path, text?)?))
    }
}

impl Module {
    fn add(&mut self, needs: &str, about: About, function: Function) {
        let place = *self
            .places
            .entry((needs.to_owned(), about))
            .or_insert_with_key(|(needs, about)| {
                self.groups.push((needs.clone(), about.clone(), Vec::new()));
                self.groups.len() - 1
            });
        self.groups[place].2.push(function);
    }

    fn render(&self, templates: &Templates) -> Result<String, Error> {
        #[derive(Serialize)]
        struct Group<'a> {
            needs: &'a str,
            about: String,
            functions: &'a [Function],
        }
        #[derive(Serialize)]
        struct Context<'a> {
            title: &'a str,
            groups: Vec<Group<'a>>,
            bodies: Vec<&'a String>,
        }
        let groups = self.groups.iter().map(|(needs, about, functions)| {
            Ok::<_, Error>(Group {
                needs,
                about: templates.render("rust/about.md.tera", about)?,
                functions,
            })
        });
        Ok(templates.render(
            "rust/functions.rs.tera",
            &Context {
                title: &self.title,
                groups: groups.try_collect()?,
                bodies: self.bodies.iter().collect(),
            },
        )?)
    }
}
