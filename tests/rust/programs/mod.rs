//! Generated Rust programs give the same results on the runner, after the builder, as they do on the host.
//!
//! Each program is a module with one kernel, and one crate holds a batch of them. The folder `crate` has the rest of that
//! crate's source.

mod generator;
mod launches;
mod planted;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;
use ptxgen_builder::{BuildError, Builder};
use ptxgen_ptxas::Arch;
use ptxgen_runner::Machine;

use self::generator::THREADS;
use self::launches::{Case, LAUNCHES};
use crate::support::*;
use crate::{PTXAS, SMALL, builder, kernel_crate, second_rust};

/// How many seeds in a row share a crate and a [`Setting`].
const BATCH: u64 = 200;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Setting {
    Usual,
    SecondRust,
    /// LLVM has vectors of two `f32` there, and `min` and `max` of three.
    Sm100,
    /// The builder then tries rustc's jump threading.
    NoBarriers,
    Unoptimised,
}

impl Setting {
    /// The batches take the settings in turn.
    fn of(seed: u64) -> Self {
        use Setting::*;
        let turns = [Usual, SecondRust, Sm100, NoBarriers, Unoptimised];
        turns[(seed / BATCH) as usize % turns.len()]
    }

    fn rustc(self) -> PathBuf {
        match self {
            Self::SecondRust => second_rust().join("bin/rustc"),
            _ => "rustc".into(),
        }
    }

    fn builder(self, folder: &Path) -> Builder {
        match self {
            Self::Usual | Self::NoBarriers => builder(folder, "80"),
            Self::SecondRust => Builder::new(folder, "90a".parse().unwrap())
                .rustc(self.rustc())
                .record_types(false)
                .cache(scratch("cache"))
                .target_dir(scratch("build-programs"))
                .quiet(true),
            Self::Sm100 => builder(folder, "100").ptx("8.8".parse().unwrap()),
            Self::Unoptimised => builder(folder, "80").profile("dev"),
        }
    }
}

fn seeds() -> Range<u64> {
    let Ok(chosen) = std::env::var("PTXGEN_SEEDS") else {
        return 0..if exhaustive() { 50 * BATCH } else { BATCH };
    };
    let bounds = chosen.split_once("..");
    let range = bounds.and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    range.expect("PTXGEN_SEEDS must be a range, such as 40..41")
}

#[test]
fn generated_programs_give_the_host_s_results() {
    let mut failures = Vec::new();
    for (_, seeds) in &seeds().chunk_by(|seed| seed / BATCH) {
        failures.extend(failures_in_batch(&seeds.collect_vec()));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn failures_in_batch(seeds: &[u64]) -> Vec<String> {
    let setting = Setting::of(seeds[0]);
    let mut cases = seeds.iter().copied().map(Case::new).collect_vec();
    if setting == Setting::NoBarriers {
        cases.retain(|case| !case.program.has_barriers);
    }
    let ptx = build_for_the_gpu(&mut cases, setting);
    // Without optimisation, the host's code shares few faults with the GPU's.
    let expected = run_on_the_host(&cases, setting, "-Copt-level=0");
    if seeds.iter().copied().eq(0..BATCH) {
        for (correction, ptx) in planted::without_each_correction(&ptx) {
            let is_noticed = differences(&cases, &ptx, &expected).next().is_some();
            assert!(is_noticed, "no program needs {correction}");
        }
    }
    let found = differences(&cases, &ptx, &expected).collect_vec();
    let mut failures = Vec::new();
    for (seed, difference) in found {
        if !is_wrong_on_every_target(Case::new(seed), &ptx, setting) {
            let next = seed + 1;
            failures.push(format!(
                "PTXGEN_SEEDS={seed}..{next} ({setting:?}): {difference}"
            ));
        }
    }
    failures
}

/// Whether an optimised build for the host agrees with the runner. The builder cannot see such a fault of LLVM.
fn is_wrong_on_every_target(case: Case, ptx: &str, setting: Setting) -> bool {
    // With optimisation, the host would assume that no other thread reaches the memory behind a reference.
    if case.program.has_barriers {
        return false;
    }
    let cases = [case];
    let optimised = run_on_the_host(&cases, setting, "-Copt-level=3");
    differences(&cases, ptx, &optimised).next().is_none()
}

/// The source of a crate, for the platform in that file of the folder `crate`.
fn crate_source(cases: &[Case], platform: &str) -> String {
    let folder = root().join("tests/rust/programs/crate");
    let (platform, prelude) = (folder.join(platform), folder.join("prelude.rs"));
    format!(
        "#![feature(core_float_math)]\n#![allow(warnings)]\n\
         #[path = {platform:?}] mod platform;\n#[path = {prelude:?}] mod prelude;\n\
         const THREADS: usize = {THREADS};\n{}",
        cases.iter().map(|case| &case.program.source).format("")
    )
}

/// Drops the programs that the builder refuses to correct, which must be few. Returns a module that ptxas accepts.
fn build_for_the_gpu(cases: &mut Vec<Case>, setting: Setting) -> String {
    let most_refusals = 1 + cases.len() / 25;
    let mut refusals = Vec::new();
    loop {
        let folder = kernel_crate("programs", &SMALL, &crate_source(cases, "gpu.rs"));
        let faults = match setting.builder(&folder).build() {
            Ok(module) => {
                let report = PTXAS.run(&module.ptx, Arch::Virtual(module.target), &[]);
                let report = report.unwrap();
                assert!(report.is_success(), "{}", report.log);
                return module.ptx;
            }
            Err(BuildError::Faults(faults)) => faults,
            Err(error) => panic!("{setting:?}, in {}: {error}", folder.display()),
        };
        let names = faults
            .iter()
            .flat_map(|it| it.split(['`', ':', '<', '>', '&', ' ']));
        let names = names.collect_vec();
        cases.retain(|case| !names.contains(&case.program.name.as_str()));
        refusals.extend(faults);
        assert!(refusals.len() <= most_refusals, "{refusals:#?}");
    }
}

/// The memory of each case after its launches.
fn run_on_the_host(cases: &[Case], setting: Setting, optimisation: &str) -> Vec<Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    let kernel = |case: &Case| {
        format!(
            "({}, |memory| unsafe {{ {} }})",
            case.size,
            case.host_call()
        )
    };
    let source = format!(
        "{}fn main() {{ platform::run(&[{}], {LAUNCHES}) }}",
        crate_source(cases, "host.rs"),
        cases.iter().map(kernel).format(",\n")
    );
    let before = cases.iter().map(|case| &case.before[..]).collect_vec();
    fs::write(folder.path().join("main.rs"), source).unwrap();
    fs::write(folder.path().join("memory"), before.concat()).unwrap();
    succeeds(
        Command::new(setting.rustc())
            .args([
                "main.rs",
                "--edition=2024",
                "-Cpanic=abort",
                "-Ccodegen-units=1",
            ])
            .arg(optimisation)
            .env("RUSTC_BOOTSTRAP", "1")
            .current_dir(&folder),
    );
    succeeds(Command::new(folder.path().join("main")).current_dir(&folder));
    let after = fs::read(folder.path().join("memory")).unwrap();
    let mut rest = &after[..];
    let memory = |case: &Case| rest.split_off(..case.before.len()).unwrap().to_vec();
    cases.iter().map(memory).collect()
}

/// The seed of each program whose results on the runner are not the host's, and a report that ends with its source.
fn differences(
    cases: &[Case],
    ptx: &str,
    expected: &[Vec<u8>],
) -> impl Iterator<Item = (u64, String)> {
    let mut machine = Machine::default();
    let module = machine.load(ptx).unwrap();
    cases.iter().zip(expected).filter_map(move |(case, host)| {
        let difference = case.compare(&mut machine, &module, host).err()?;
        Some((case.program.seed, difference + &case.program.source))
    })
}
