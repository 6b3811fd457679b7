//! Kernels from nvcc, Triton and rustc give the bytes that they gave on a GPU.
//!
//! `launches.zip` was recorded on an H200, with CUDA 13.0 and Triton 3.6. To record it again, run this from here:
//! `../../../../../scripts/record-launches.py launches.zip programs/*.cu programs/*.py`.
//! `EXAMPLE_MODULES` must name the folder that `programs/examples.py` asks for.

mod deletions;
mod record;

use std::io::{Cursor, Read};
use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use ptxgen_runner::{FaultKind, HazardKind};
use rustc_hash::FxHashMap;
use zip::ZipArchive;

use record::{Files, Module, Record};

/// The driver's error for a failed assertion.
const ASSERTION_FAILED: &str = "returned 710";

/// The kernels that have a hazard. libcu++ refills the first one's tile with no proxy fence.
const FAULTY: [(&str, HazardKind); 2] = [
    ("barrier_phases", HazardKind::Proxy),
    ("barrier_in_branches", HazardKind::Divergence),
];

fn is_exhaustive() -> bool {
    std::env::var_os("PTXGEN_EXHAUSTIVE").is_some()
}

fn files() -> Files {
    files_in(include_bytes!("launches.zip"))
}

fn files_in(archive: &[u8]) -> Files {
    let mut archive = ZipArchive::new(Cursor::new(archive)).unwrap();
    let mut files = Files::default();
    for index in 0..archive.len() {
        let (mut file, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        files.insert(file.name().to_owned(), bytes);
    }
    files
}

fn ptx_of(module: &Module, files: &Files) -> String {
    let bytes = match module {
        Module::File(name) => files[name].clone(),
        Module::Compiled { source, options } => {
            let package = Path::new(env!("CARGO_MANIFEST_DIR"));
            let output = Command::new(package.join("../../.tools/cuda/nvidia/cu13/bin/nvcc"))
                .current_dir(package.join("tests/launches/recorded/programs"))
                .args(["-ptx", "-o", "-", source])
                .args(options)
                .output()
                .expect("no nvcc: run scripts/fetch-tools");
            assert!(
                output.status.success(),
                "{}",
                String::from_utf8_lossy(&output.stderr)
            );
            output.stdout
        }
    };
    String::from_utf8(bytes).unwrap()
}

/// Fails with the first way in which the runner's results differ from the GPU's.
fn compare(record: &Record, ptx: &str, files: &Files, seed: u64) -> Result<(), String> {
    let (report, buffers) = record
        .replay(ptx, files, seed)
        .map_err(|it| it.to_string())?;
    match (report.fault, &record.error) {
        (None, None) => {}
        (Some(fault), Some(error))
            if fault.kind == FaultKind::Trap && error.ends_with(ASSERTION_FAILED) =>
        {
            return Ok(());
        }
        (fault, error) => {
            return Err(format!(
                "the fault is {fault:?}, and the GPU's is {error:?}"
            ));
        }
    }
    let faults = report.hazards.iter().filter(|it| !it.is_tolerated);
    let expected = FAULTY.iter().filter(|(name, _)| *name == record.kernel);
    if !faults
        .map(|it| it.kind)
        .unique()
        .eq(expected.map(|it| it.1))
    {
        return Err(format!("the hazards are {:?}", report.hazards));
    }
    for (buffer, (ours, name)) in buffers.iter().zip_eq(&record.after).enumerate() {
        let mut pairs = ours.iter().zip_eq(&files[name]);
        if let Some(at) = pairs.position(|(ours, theirs)| ours != theirs) {
            return Err(format!("buffer {buffer} differs at byte {at}"));
        }
    }
    // Threads print in any order.
    if !report
        .output
        .lines()
        .sorted()
        .eq(record.printed.lines().sorted())
    {
        return Err(format!(
            "it printed {:?}, and the GPU {:?}",
            report.output, record.printed
        ));
    }
    Ok(())
}

/// Replays the launches whose names in the archive start with this.
fn replay(prefix: &str) {
    let files = files();
    let names = files.keys().filter(|name| name.starts_with(prefix));
    let names = names.sorted().collect_vec();
    assert!(!names.is_empty(), "the archive has no launch of {prefix}");
    let (mut modules, mut differences) = (FxHashMap::default(), Vec::new());
    for name in names {
        let record: Record = serde_json::from_slice(&files[name]).unwrap();
        let ptx = modules
            .entry(record.module.clone())
            .or_insert_with(|| ptx_of(&record.module, &files));
        for seed in 0..if is_exhaustive() { 20 } else { 2 } {
            if let Err(difference) = compare(&record, ptx, &files, seed) {
                differences.push(format!("{name}, with seed {seed}: {difference}"));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn the_features_of_cpp_match_the_gpu() {
    replay("language");
}

#[test]
fn threads_that_work_together_match_the_gpu() {
    replay("threads");
}

#[test]
fn intrinsics_match_the_gpu() {
    replay("arithmetic");
}

#[test]
fn common_habits_match_the_gpu() {
    replay("habits");
}

#[test]
fn hoppers_copies_match_the_gpu() {
    replay("hopper");
}

#[test]
fn triton_kernels_match_the_gpu() {
    replay("triton");
}

#[test]
fn our_examples_match_the_gpu() {
    replay("examples");
}

/// nvcc takes a few seconds for each of these.
#[test]
fn nvidias_libraries_match_the_gpu() {
    replay("libdevice/");
    replay("groups/");
    if is_exhaustive() {
        replay("narrow/");
        replay("cub/");
    }
}
