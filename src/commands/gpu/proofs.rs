//! Generates the suite's kernel crates, and builds them.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use ptxgen::builtin;
use ptxgen_builder::Builder;
use ptxgen_codegen::suite::{self, Call, Kernel, Route};
use ptxgen_codegen::templates::Templates;
use ptxgen_codegen::{output, rust};
use ptxgen_files::cache_folder;
use ptxgen_gpu::bundle::{self, Case, Subject};
use ptxgen_gpu::ordinary;
use ptxgen_isa_model::{BindingHashes, Form, Isa, Target};
use ptxgen_measure::journal::Journal;
use ptxgen_ptxas::Ptxas;

use super::bundle::CUBIN;
use super::{cuda, layouts};

/// It stands for the hash of the binding in a case that says nothing of the Rust function.
pub const FROM_CUDA: &str = "cuda";
const KERNELS_IN_A_MODULE: usize = 40;
/// The form whose operands are also passed the wrong way round.
const PLANTED: &str = "sub.s32";

/// What calls the forms.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    Rust,
    /// With the kernels of ordinary Rust too, which belong to no form.
    AllOfRust,
    Cuda,
}

/// Writes the cubins into `staged`.
pub fn build(
    notices: &ptxgen::notices::Notices,
    forms: Vec<&Form>,
    whole: &Isa,
    target: Target,
    ptxas: &Ptxas,
    caller: Caller,
    staged: &Path,
) -> Result<Vec<Case>> {
    let version = ptxas.newest_version(&whole.manual)?;
    let (forms, skipped): (Vec<&Form>, Vec<_>) = forms
        .into_iter()
        .partition(|form| suite::skip_reason(form).is_none());
    let call = |form| Call::new(form, Route::Function, true);
    let planted = whole
        .forms
        .iter()
        .find(|form| form.spelling.as_str() == PLANTED)
        .and_then(call);
    let planted = planted
        .with_context(|| format!("the ISA has no {PLANTED}"))?
        .with_swapped_operands();
    let mut kernels = vec![Kernel::single("planted".to_owned(), planted)];
    let mut calls = forms.iter().copied().filter_map(call).collect_vec();
    calls.extend(calls.iter().flat_map(layouts::other_calls).collect_vec());
    kernels.extend(Kernel::pack(calls));
    let (with_error, others) = kernels.split_at(1);
    let modules = std::iter::once(with_error)
        .chain(others.chunks(KERNELS_IN_A_MODULE))
        .enumerate()
        .collect_vec();

    // Cargo rebuilds only what changed here since the last bundle.
    let work = cache_folder()
        .context("there is no cache folder; set PTXGEN_CACHE")?
        .join(format!("suite-{target}"));
    let (vocabulary, templates) = (
        builtin::vocabulary()?,
        Templates::new(builtin::template_files())?,
    );
    output::overwrite(
        &work,
        &[rust::generate(whole, None, &vocabulary, &templates)?],
    )?;
    let compiler = (caller == Caller::Cuda)
        .then(|| {
            let called = Isa::new(
                whole.manual.clone(),
                forms.iter().copied().cloned().collect(),
            );
            cuda::Compiler::new(&called, target, ptxas, &work)
        })
        .transpose()?;
    let generate = |kernels: &[Kernel<'_>]| {
        suite::generate(
            kernels,
            "../ptx",
            Some(ptxgen_gpu::CONTROL_SOURCE),
            &vocabulary,
            &templates,
        )
    };
    Journal::new(None, [""], &|stage, done, total| {
        notices.step(stage, done, total)
    })
    .stage("building", &modules, |&(index, kernels)| {
        let folder = work.join(format!("module-{index}"));
        let files = match compiler.as_ref().filter(|_| kernels[0].name != "planted") {
            None => generate(kernels)?,
            Some(compiler) => {
                let mut files = generate(&suite::cuda::delegating(kernels))?;
                suite::cuda::add_functions(&mut files, &compiler.compile(kernels, &templates)?)?;
                files
            }
        };
        output::overwrite(&folder, &[files])?;
        let lane = work.join(format!(
            "target-{}",
            rayon::current_thread_index().unwrap_or(0)
        ));
        let module = Builder::new(&folder, target)
            .ptx(version)
            .target_dir(lane)
            .quiet(true)
            .build()?;
        let cubins = kernels
            .iter()
            .map(|kernel| (cubin_name(index, kernel), kernel.name.clone()))
            .into_group_map();
        cubins.iter().try_for_each(|(name, kernels)| {
            let assembly = module
                .assemble_some(ptxas, target, kernels)
                .with_context(|| format!("in {}", folder.display()))?;
            bundle::write_compressed(&staged.join(name), &assembly.cubin)
        })
    })?;

    let mut cases = cases(&modules, &skipped, whole);
    let build_plain = |name: &str, sources: &[(&str, &str)], cubin: &str| {
        let folder = work.join(name);
        output::overwrite(
            &folder,
            &[suite::plain_crate(sources, "../ptx", &templates)?],
        )?;
        let builder = Builder::new(&folder, target)
            .ptx(version)
            .target_dir(work.join("target-ordinary"))
            .quiet(true);
        let assembly = builder
            .build()?
            .assemble(ptxas, target)
            .with_context(|| format!("in {}", folder.display()))?;
        bundle::write_compressed(&staged.join(cubin), &assembly.cubin)
    };
    let planted = layouts::planted(&cases);
    if !planted.is_empty() {
        build_plain(
            "layouts",
            &[("lib.rs", &layouts::source(&cases))],
            ptxgen_gpu::layouts::CUBIN,
        )?;
        cases.extend(planted);
    }
    if caller == Caller::AllOfRust {
        let cubin = format!("ordinary{CUBIN}");
        build_plain("ordinary", &ordinary::SOURCES, &cubin)?;
        cases.extend(ordinary::cases(&cubin));
    }
    if caller == Caller::Cuda {
        for case in &mut cases {
            case.subject.binding = FROM_CUDA.to_owned();
        }
    }
    Ok(cases)
}

fn cubin_name(module: usize, kernel: &Kernel<'_>) -> String {
    format!(
        "{module}{}{CUBIN}",
        if kernel.is_alone() { &kernel.name } else { "" }
    )
}

fn cases(modules: &[(usize, &[Kernel<'_>])], skipped: &[&Form], isa: &Isa) -> Vec<Case> {
    let mut hashes = BindingHashes::default();
    let mut bare = |form: &Form| {
        let binding = hashes.of(form).unwrap_or_default().to_owned();
        Case {
            subject: Subject {
                spelling: form.spelling.to_string(),
                shape: form.signature.shape(),
                binding,
            },
            instruction: isa.section(form).anchor.clone(),
            skip: suite::skip_reason(form).map(str::to_owned),
            ..Case::default()
        }
    };
    let mut cases = skipped.iter().map(|form| bare(form)).collect_vec();
    let mut called = HashSet::new();
    for (module, kernel) in modules
        .iter()
        .flat_map(|&(module, kernels)| kernels.iter().map(move |kernel| (module, kernel)))
    {
        for (index, call) in (0..).zip(&kernel.calls) {
            let case = Case {
                planted: kernel.name == "planted",
                cubin: cubin_name(module, kernel),
                kernel: kernel.name.clone(),
                index,
                inputs: call.inputs.clone(),
                result_words: call.result_words,
                constants: call.constants.clone(),
                ..bare(call.form)
            };
            let by_layouts = layouts::case(&case, call.form);
            // A form's later calls are only for its layouts.
            if case.planted || called.insert(std::ptr::from_ref(call.form)) {
                cases.push(case);
            }
            cases.extend(by_layouts);
        }
    }
    cases
}
