//! Snapshots of what `check` prints for each code.
//!
//! Each input under `tests/diagnostics` is named after a code, and the `.out` file beside it holds the output.
//! An input's first line may be a comment such as `// flags: --target sm_90`.

use std::fs;

use ptxgen_check::check::Code;
use rayon::prelude::*;

use crate::support::*;

const SUFFIX: &str = ".out";
/// These codes are about an `asm` statement or its operand list.
const ONLY_OF_SOURCES: &[Code] = &[
    Code::Constraint,
    Code::Volatile,
    Code::Clobber,
    Code::Scope,
    Code::Unresolved,
];
/// No binary is committed, so `tests/check/binaries` builds the examples of these.
const OF_BINARIES: &[Code] = &[Code::Unloadable, Code::Partial, Code::NoGpuCode];
/// These codes need a whole kernel, or a `.version` that is newer than the data.
const ONLY_OF_MODULES: &[Code] = &[
    Code::Kernel,
    Code::Unknown,
    Code::Race,
    Code::Proxy,
    Code::InFlight,
    Code::Mbarrier,
    Code::Address,
];

/// Compares each input's output with its snapshot, or with `PTXGEN_BLESS` set writes the snapshot.
fn assert_snapshots_hold(folder: &str) {
    let folder = root().join("tests/diagnostics").join(folder);
    let files = files_in(&folder);
    let difference = |(name, bytes): (&String, &Vec<u8>)| {
        if let Some(input) = name.strip_suffix(SUFFIX) {
            assert!(files.contains_key(input), "{name} has no input");
            return None;
        }
        let first_line = str::from_utf8(bytes).unwrap().lines().next().unwrap();
        let (_, flags) = first_line.split_once(" flags: ").unwrap_or_default();
        let output = ptxgen(&folder)
            .args(["check", name])
            .args(flags.split_whitespace())
            .output()
            .unwrap();
        let printed = format!("{}[{}]\n", text_of(&output), output.status);
        let snapshot = folder.join(format!("{name}{SUFFIX}"));
        if std::env::var_os("PTXGEN_BLESS").is_some() {
            fs::write(&snapshot, &printed).unwrap();
        }
        let expected = fs::read_to_string(snapshot).unwrap_or_default();
        if printed == expected {
            return None;
        }
        Some(format!(
            "--- {name}{SUFFIX} has:\n{expected}--- but check printed:\n{printed}"
        ))
    };
    let differences: Vec<String> = files.par_iter().filter_map(difference).collect();
    assert!(
        differences.is_empty(),
        "{}\nIf the new output is right, run this test with PTXGEN_BLESS=1.",
        differences.join("\n")
    );
}

/// Asserts that each code, but for `exceptions`, has a snapshot that bears its name and shows it.
fn assert_covers_codes(folder: &str, exceptions: &[Code]) {
    let files = files_in(&root().join("tests/diagnostics").join(folder));
    let mut missing = Vec::new();
    let exceptions = [exceptions, OF_BINARIES].concat();
    let codes = Code::ALL.iter().filter(|code| !code.is_of_a_launch());
    for code in codes.filter(|code| !exceptions.contains(code)) {
        let shows_code = |(name, bytes): (&String, &Vec<u8>)| {
            name.starts_with(code.name())
                && name.ends_with(SUFFIX)
                && String::from_utf8_lossy(bytes).contains(&format!(" [{}]\n", code.name()))
        };
        if !files.iter().any(shows_code) {
            missing.push(code.name());
        }
    }
    assert!(
        missing.is_empty(),
        "tests/diagnostics/{folder} lacks {missing:?}"
    );
}

#[test]
fn modules_give_their_snapshots_which_cover_every_code() {
    assert_snapshots_hold("modules");
    assert_covers_codes("modules", ONLY_OF_SOURCES);
}

#[test]
fn sources_give_their_snapshots_which_cover_every_code() {
    assert_snapshots_hold("sources");
    assert_covers_codes("sources", ONLY_OF_MODULES);
}
