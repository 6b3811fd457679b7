//! What the end-to-end tests share: the program, the outside tools and the real pages.

#![allow(dead_code, reason = "each test program uses a part")]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use ptxgen::builtin;
use ptxgen_isa_model::{Form, Isa};
use ptxgen_isa_rules::Curated;
use ptxgen_isa_store::snapshot;
use ptxgen_isa_store::store::Store;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A folder that lasts from run to run, for caches that are slow to fill.
pub fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// The CUDA tree that `scripts/fetch-tools` made.
pub fn cuda_home() -> PathBuf {
    let home = root().join(".tools/cuda/nvidia/cu13");
    assert!(
        home.join("bin/ptxas").exists(),
        "no ptxas in {}: run scripts/fetch-tools",
        home.display()
    );
    home
}

/// CUTLASS's headers.
pub fn cutlass() -> PathBuf {
    let headers = root().join(".tools/cutlass/cutlass_library/source/include");
    assert!(
        headers.exists(),
        "no CUTLASS: run scripts/fetch-tools --all"
    );
    headers
}

pub fn tool(name: &str) -> PathBuf {
    cuda_home().join("bin").join(name)
}

/// The program, run in `folder`, with no CUDA, no database but the folder's, and a cache of the tests' own.
pub fn ptxgen(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ptxgen"));
    command
        .current_dir(folder)
        .env_remove("PTXGEN_DB")
        .env_remove("CUDA_HOME")
        .env("PTXGEN_CACHE", scratch("cache"));
    command
}

/// The program as in [`ptxgen`], with the fetched tools ahead of any others.
pub fn ptxgen_with_tools(folder: &Path) -> Command {
    let mut command = ptxgen(folder);
    let path = std::env::var_os("PATH").unwrap_or_default();
    let path = std::iter::once(cuda_home().join("bin")).chain(std::env::split_paths(&path));
    command.env("PATH", std::env::join_paths(path).unwrap());
    let source = root().join(".tools/rust-src/lib/rustlib/src/rust");
    if source.exists() {
        command.env("PTXGEN_RUST_SRC", source);
    }
    command
}

/// The standard output of a command that must succeed.
#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?} failed:\n{}",
        text_of(&output)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// All the output of a command that must fail without a panic.
#[track_caller]
pub fn fails(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let text = text_of(&output);
    assert!(
        matches!(output.status.code(), Some(1 | 2)),
        "{command:?} ended with {}:\n{text}",
        output.status
    );
    text
}

/// Returns a command's standard output, and then its standard error.
pub fn text_of(output: &Output) -> String {
    format!(
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    )
}

/// The page of one ISA version, from a folder in `PTXGEN_MANUALS` whose name starts with that version.
/// A test that calls this is ignored unless `build.rs` saw that variable, and set `has_manuals`.
pub fn manual(version: &str) -> PathBuf {
    let manuals = std::env::var_os("PTXGEN_MANUALS").expect("PTXGEN_MANUALS is not set");
    let folders = std::fs::read_dir(root().join(&manuals))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut pages = folders.filter(|folder| {
        folder
            .file_name()
            .unwrap()
            .to_string_lossy()
            .starts_with(version)
    });
    pages
        .next()
        .unwrap_or_else(|| panic!("{manuals:?} has no folder for {version}"))
        .join("index.html")
}

/// The 9.5 page as the manual of 9.6, a release that has `target`.
pub fn as_9_6(page: &str, target: &str) -> String {
    let end_of_history = "</tr>\n</tbody>\n</table>\n<p><a class=\"reference internal\" href=\"#release-notes-a-spec";
    let release = format!("</tr>\n<tr><td>PTX ISA 9.6</td><td>CUDA 13.6</td><td>{target}</td>");
    page.replace("PTX ISA 9.5 documentation", "PTX ISA 9.6 documentation")
        .replace(end_of_history, &(release + end_of_history))
}

/// Whether to check everything, as `scripts/test --exhaustive` asks, and not a seeded sample.
pub fn exhaustive() -> bool {
    std::env::var_os("PTXGEN_EXHAUSTIVE").is_some()
}

pub static CURATED: LazyLock<Curated> = LazyLock::new(|| builtin::curated().unwrap());
/// The built-in snapshot.
pub static ISA: LazyLock<Isa> =
    LazyLock::new(|| snapshot::load(builtin::snapshot_files(), &CURATED).unwrap());

/// The snapshot with only the candidates of some opcodes, which is quick to store.
pub fn part(opcodes: &[&str]) -> Isa {
    let candidates = ISA
        .candidates()
        .filter(|form| opcodes.contains(&form.spelling.opcode()));
    Isa::new(ISA.manual.clone(), candidates.cloned().collect())
}

/// Writes a database that counts as expanded by the present rules, so that a part stays a part.
pub fn create(path: &Path, isas: &[&Isa]) {
    let mut store = Store::in_memory(&builtin::schema().unwrap()).unwrap();
    for isa in isas {
        store.save_built_in(isa, builtin::RULES).unwrap();
    }
    assert!(store.copy_to(path).unwrap());
}

/// Up to `count` forms of each run that has one `key`, chosen by a fixed seed; all of them in an exhaustive run.
pub fn sample<'a, K: PartialEq>(
    forms: &[&'a Form],
    count: usize,
    key: impl Fn(&Form) -> K,
) -> Vec<&'a Form> {
    let mut random = fastrand::Rng::with_seed(94);
    let count = if exhaustive() { forms.len() } else { count };
    let runs = forms.chunk_by(|a, b| key(a) == key(b));
    runs.flat_map(|run| random.choose_multiple(run.iter().copied(), count.min(run.len())))
        .collect()
}

/// Each line of a command's output, as JSON, whatever its exit status.
pub fn json_lines(command: &mut Command) -> Vec<serde_json::Value> {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{}", text_of(&output))))
        .collect()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    let squeezed = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in parts {
        assert!(squeezed.contains(part), "no {part:?} in:\n{text}");
    }
}

/// Writes a shell script that can be run. A child writes it, so that no other thread's child holds it open.
pub fn script(path: &Path, body: &str) {
    let write = "printf '#!/bin/sh\\n%s\\n' \"$2\" > \"$1\" && chmod +x \"$1\"";
    succeeds(
        Command::new("sh")
            .args(["-c", write, "sh"])
            .arg(path)
            .arg(body),
    );
}

/// A copy of `command`, with files limited to this many blocks of 512 bytes, as on a disk that fills.
pub fn with_file_limit(command: &Command, blocks: usize) -> Command {
    after_shell_line(&format!("trap '' XFSZ; ulimit -f {blocks}"), command)
}

/// Runs a command until it has written 500 KiB of one file, where a signal kills it.
#[track_caller]
pub fn assert_is_killed_writing(command: &Command) {
    let mut limited = after_shell_line("ulimit -c 0; ulimit -f 1000", command);
    let output = limited.output().unwrap();
    assert_eq!(output.status.code(), None, "{}", text_of(&output));
}

fn after_shell_line(line: &str, command: &Command) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{line}; exec \"$@\""), "sh"]);
    shell
        .arg(command.get_program())
        .args(command.get_args())
        .current_dir(command.get_current_dir().unwrap());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    shell
}

/// Every file under a folder, with its contents.
pub fn files_in(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    let name = |path: &Path| {
        path.strip_prefix(folder)
            .unwrap()
            .to_string_lossy()
            .into_owned()
    };
    entries
        .map(|entry| (name(entry.path()), std::fs::read(entry.path()).unwrap()))
        .collect()
}
