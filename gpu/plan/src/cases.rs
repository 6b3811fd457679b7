//! Which calls a bundle of checks has, which module each is in, and the cases that run them.

use std::collections::HashSet;

use anyhow::{Context, Result};
use itertools::Itertools;
use ptxgen_gpu_bundle::{Case, CaseKind, KernelPath, Statement, StatementOperand, Subject, Tested};
use ptxgen_gpu_judge::ordinary::kernel_names;
use ptxgen_isa_model::{BindingHashes, Form, Isa};

use crate::call::{Call, Route};
use crate::kernel::Kernel;
use crate::{layouts, scene};

pub const ORDINARY_CUBIN: &str = "ordinary.cubin.gz";
const KERNELS_IN_A_MODULE: usize = 40;
/// The form whose operands are also passed the wrong way round.
const PLANTED_FORM: &str = "sub.s32";

/// The kernels of one crate.
pub struct Module<'a> {
    pub number: usize,
    /// The kind of the module's cases, apart from those of layouts.
    pub kind: CaseKind,
    pub kernels: Vec<Kernel<'a>>,
}

impl Module<'_> {
    pub fn cubin_of(&self, kernel: &Kernel<'_>) -> String {
        if kernel.is_alone() {
            format!("{}.{}.cubin.gz", self.number, kernel.name)
        } else {
            format!("{}.cubin.gz", self.number)
        }
    }
}

pub fn planted_form(isa: &Isa) -> Result<&Form> {
    let found = isa
        .forms
        .iter()
        .find(|form| form.spelling.as_str() == PLANTED_FORM);
    found.with_context(|| format!("the ISA has no {PLANTED_FORM}"))
}

/// The module of the planted error, and then those that call `forms`.
pub fn modules<'a>(forms: &[&'a Form], isa: &'a Isa) -> Result<Vec<Module<'a>>> {
    let call = |form| Call::new(form, Route::Function, true);
    let planted = call(planted_form(isa)?).context("the planted form has no wrapper")?;
    let mut modules = vec![Module {
        number: 0,
        kind: CaseKind::Planted,
        kernels: vec![Kernel::single(
            "planted".to_owned(),
            planted.with_swapped_operands(),
        )],
    }];
    let mut calls = forms.iter().copied().filter_map(call).collect_vec();
    calls.extend(calls.iter().flat_map(layouts::other_calls).collect_vec());
    for kernels in Kernel::pack(calls).chunks(KERNELS_IN_A_MODULE) {
        modules.push(Module {
            number: modules.len(),
            kind: CaseKind::Form,
            kernels: kernels.to_vec(),
        });
    }
    Ok(modules)
}

/// A case for each skipped form, and those for each call of the modules.
pub fn of_forms(modules: &[Module<'_>], skipped: &[&Form], isa: &Isa) -> Vec<Case> {
    let mut hashes = BindingHashes::default();
    let mut bare = |form: &Form| Case {
        subject: Subject {
            spelling: form.spelling.to_string(),
            shape: form.signature.shape(),
            tested: Tested::Hash(hashes.of(form).unwrap_or_default().to_owned()),
        },
        instruction: isa.section(form).anchor.clone(),
        skip: scene::skip_reason(form).map(str::to_owned),
        ..Case::default()
    };
    let mut cases = skipped.iter().map(|form| bare(form)).collect_vec();
    let mut called = HashSet::new();
    for module in modules {
        for kernel in &module.kernels {
            for (index, call) in (0..).zip(&kernel.calls) {
                let case = Case {
                    kind: module.kind.clone(),
                    kernel: KernelPath {
                        cubin: module.cubin_of(kernel),
                        name: kernel.name.clone(),
                    },
                    index,
                    inputs: call.inputs.clone(),
                    result_words: call.result_words,
                    constants: call.constants.clone(),
                    statement: statement_of(call),
                    ..bare(call.form)
                };
                let by_layouts = layouts::case(&case, call.form);
                // A form's later calls are only for its layouts.
                if case.kind.is_planted() || called.insert(std::ptr::from_ref(call.form)) {
                    cases.push(case);
                }
                cases.extend(by_layouts);
            }
        }
    }
    cases
}

/// A form's statement with no sign, selector or constant.
pub fn plain_statement(form: &Form) -> Statement {
    let operands = form
        .signature
        .operands
        .iter()
        .map(|operand| StatementOperand {
            name: operand.name.clone(),
            ..StatementOperand::default()
        });
    Statement {
        spelling: form.spelling.to_string(),
        operands: operands.collect(),
    }
}

fn statement_of(call: &Call<'_>) -> Statement {
    let mut statement = plain_statement(call.form);
    for operand in &mut statement.operands {
        if let Some((_, text)) = call
            .constants
            .iter()
            .find(|(name, _)| *name == operand.name)
        {
            operand.selector = text.strip_prefix('.').map(str::to_owned);
            operand.constant = text.parse().ok();
        }
    }
    statement
}

/// A case for each kernel of ordinary Rust. They belong to no form, and `--only rust` selects them.
pub fn of_ordinary_rust() -> impl Iterator<Item = Case> {
    kernel_names().map(|name| Case {
        kind: CaseKind::Ordinary,
        subject: Subject {
            spelling: format!("rust.{name}"),
            ..Subject::default()
        },
        instruction: "rust".to_owned(),
        kernel: KernelPath {
            cubin: ORDINARY_CUBIN.to_owned(),
            name,
        },
        ..Case::default()
    })
}
