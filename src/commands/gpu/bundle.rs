//! Generates the suite's kernel crates, and builds them into a bundle.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use ptxgen::build::{Builder, Ptxas};
use ptxgen::builtin;
use ptxgen_codegen::rust::{self, BindingHashes};
use ptxgen_codegen::suite::{self, Call, Kernel, Route};
use ptxgen_codegen::{output, templates::Templates};
use ptxgen_gpu::bundle::{self, Case, Subject, Suite};
use ptxgen_gpu::ordinary;
use ptxgen_isa_db::{Disposition, Flavor, Form, Isa, Target};
use ptxgen_toolchain::journal::Journal;

use super::layouts;
use crate::database::{Database, cache_folder};
use crate::filters::Filters;
use crate::output::counted;
use crate::progress::Bar;

const DEFAULT_TARGET: Target = Target::new(90, Flavor::Arch);
const CUBIN: &str = ".cubin.gz";
const KERNELS_IN_A_MODULE: usize = 40;
/// The form whose operands are also passed the wrong way round.
const PLANTED: &str = "sub.s32";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder to write, which must be new, empty or an earlier bundle
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Take at most so many forms of each instruction, evenly spread
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..))]
    sample: Option<u32>,
    /// The ptxas to compile with [default: on PATH, under CUDA_HOME or where pip put it]
    #[arg(long, value_name = "PATH")]
    ptxas: Option<PathBuf>,
    #[command(flatten)]
    filters: Filters,
}

const EXAMPLES: &str = "\
--target is the GPU's own, sm_90 or later; the default is sm_90a. With no other filter, the bundle also
compares ordinary Rust on the GPU and the CPU.

Examples:
  ptxgen gpu bundle --out suite
  ptxgen gpu bundle --target sm_120a --opcode mma,cvt --out suite";

pub fn run(args: &Args, database: &Database) -> Result<()> {
    let runner =
        env::current_exe()?.with_file_name(format!("ptxgen-gpu{}", env::consts::EXE_SUFFIX));
    ensure!(
        runner.is_file(),
        "there is no {}; `cargo install` and `cargo build` put it there",
        runner.display()
    );
    let is_free =
        fs::read_dir(&args.out).map_or(!args.out.exists(), |mut entries| entries.next().is_none());
    ensure!(
        is_free || args.out.join(bundle::SUITE).is_file(),
        "{} is in use; choose another --out",
        args.out.display()
    );
    let (whole, chosen) = (
        database.load(&Filters::default())?,
        database.load(&args.filters)?,
    );
    let target = args
        .filters
        .selection(&whole.manual)?
        .target
        .unwrap_or(DEFAULT_TARGET);
    ensure!(
        target.number >= DEFAULT_TARGET.number,
        "the suite runs its cases in clusters, so it needs sm_90 or later"
    );
    let ptxas = Ptxas::find(args.ptxas.as_deref())?;
    let version = ptxas.newest_version(&whole.manual)?;

    let forms = chosen.forms.iter().chain(&chosen.registers);
    let forms = forms.filter(|form| {
        form.disposition <= Disposition::Generic && form.floors.allows(target, version)
    });
    let (forms, skipped): (Vec<&Form>, _) = sample(forms.collect(), args.sample)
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
    let mut calls = forms.into_iter().filter_map(call).collect_vec();
    calls.extend(calls.iter().flat_map(layouts::other_calls).collect_vec());
    kernels.extend(Kernel::pack(calls));
    let modules = kernels
        .chunks(KERNELS_IN_A_MODULE)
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
    output::write(
        &work,
        &[rust::generate(&whole, None, &vocabulary, &templates)?],
    )?;
    let staged = tempfile::tempdir_in(&work)?;
    let bar = Bar::new();
    Journal::new(None, [""], &|stage, done, total| {
        bar.show(stage, done, total)
    })
    .stage("building", &modules, |&(index, kernels)| {
        let folder = work.join(format!("module-{index}"));
        output::write(
            &folder,
            &[suite::generate(
                kernels,
                "../ptx",
                Some(ptxgen_gpu::CONTROL_SOURCE),
                &vocabulary,
                &templates,
            )?],
        )?;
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
                .assemble_some(&ptxas, target, kernels)
                .with_context(|| format!("in {}", folder.display()))?;
            bundle::write_compressed(&staged.path().join(name), &assembly.cubin)
        })
    })?;
    bar.clear();

    let mut cases = cases(&modules, &skipped, &whole);
    let build_plain = |name: &str, sources: &[(&str, &str)], cubin: &str| {
        let folder = work.join(name);
        output::write(
            &folder,
            &[suite::plain_crate(sources, "../ptx", &templates)?],
        )?;
        let builder = Builder::new(&folder, target)
            .ptx(version)
            .target_dir(work.join("target-ordinary"))
            .quiet(true);
        let assembly = builder
            .build()?
            .assemble(&ptxas, target)
            .with_context(|| format!("in {}", folder.display()))?;
        bundle::write_compressed(&staged.path().join(cubin), &assembly.cubin)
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
    if args.filters.selects_only_a_target() {
        let cubin = format!("ordinary{CUBIN}");
        build_plain("ordinary", &ordinary::SOURCES, &cubin)?;
        cases.extend(ordinary::cases(&cubin));
    }
    let suite = Suite {
        isa: whole.manual.version.to_string(),
        target: target.to_string(),
        cases,
        tiles: layouts::tiles()?,
    };
    bundle::write_compressed(
        &staged.path().join(bundle::SUITE),
        &serde_json::to_vec(&suite)?,
    )?;
    fs::copy(runner, staged.path().join("run"))?;
    let bytes = publish(staged.path(), &args.out)
        .with_context(|| format!("cannot write {}", args.out.display()))?;
    let cases = suite.cases.iter().filter(|case| !case.planted).count();
    let (cases, out) = (counted(cases, "case"), args.out.display());
    Ok(writeln!(
        std::io::stdout(),
        "Wrote {out}: {cases} for {target}, {:.1} MB. On the GPU, start {out}/run.",
        bytes as f64 / 1e6
    )?)
}

fn cubin_name(module: usize, kernel: &Kernel<'_>) -> String {
    format!(
        "{module}{}{CUBIN}",
        if kernel.is_alone() { &kernel.name } else { "" }
    )
}

fn sample(forms: Vec<&Form>, most: Option<u32>) -> Vec<&Form> {
    let Some(most) = most else { return forms };
    let sections = forms.chunk_by(|a, b| a.rule.section == b.rule.section);
    sections
        .flat_map(|forms| {
            forms
                .iter()
                .copied()
                .step_by(forms.len().div_ceil(most as usize))
        })
        .collect()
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

/// Replaces the files of any earlier bundle, and returns the size of the new ones.
fn publish(staged: &Path, out: &Path) -> std::io::Result<u64> {
    fs::create_dir_all(out)?;
    let files = fs::read_dir(out)?.flatten().map(|entry| entry.path());
    files
        .filter(|old| old.to_string_lossy().ends_with(CUBIN))
        .try_for_each(fs::remove_file)?;
    fs::read_dir(staged)?
        .map(|entry| entry.and_then(|file| fs::copy(file.path(), out.join(file.file_name()))))
        .sum()
}
