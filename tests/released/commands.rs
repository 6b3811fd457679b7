//! The flags of the commands, and the types in their JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use itertools::Itertools;
use regex::Regex;
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::support::*;
use crate::{NEWEST, Program, RELEASES, pinned};

const MODULE: &str = ".version 8.0\n.target sm_90\n.entry k {\n.reg .b32 r;\nredux.sync.add.s32 r, r, -1;\nstir.u32 r;\n\
                      wgmma.fence.sync.aligned;\nadd.s32 r r;\n[\n}\n";

const GUARDED: &str = r#"__device__ void f(int r) {
#if __CUDA_ARCH__ < 700
  asm("membar.gl;");
#endif
  asm("redux.sync.add.s32 %0, %0, -1;" : "+r"(r));
}"#;

/// The types that each field takes, by its path. A key that is a target's name stands as `*`.
type Types = BTreeMap<String, BTreeSet<String>>;

fn note_types(value: &Value, path: &str, types: &mut Types) {
    let name = match value {
        Value::Null => "null",
        Value::Bool(_) => "bool",
        Value::Number(number) if number.is_f64() => "float",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(items) => {
            items
                .iter()
                .for_each(|item| note_types(item, &format!("{path}[]"), types));
            "array"
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                note_types(
                    field,
                    &format!("{path}.{}", if key.starts_with("sm_") { "*" } else { key }),
                    types,
                );
            }
            "object"
        }
    };
    types
        .entry(path.to_owned())
        .or_default()
        .insert(name.to_owned());
}

/// A folder with the files that the pinned commands read.
fn inputs() -> TempDir {
    let inputs = tempdir().unwrap();
    let folder = inputs.path();
    for release in RELEASES {
        let copy = folder.join(format!("{release}.db"));
        fs::copy(pinned(release, "database.db"), copy).unwrap();
    }
    fs::write(folder.join("guarded.cu"), GUARDED).unwrap();
    fs::write(folder.join("k.ptx"), MODULE).unwrap();
    fs::write(
        folder.join("k.cu"),
        "asm(\"ld.global.\" TYPE \" %0, [%1];\"); asm(\"add.s33 %0, %1, %2;\");",
    )
    .unwrap();
    fs::copy(
        root().join("examples/census/ptx.toml"),
        folder.join("project.toml"),
    )
    .unwrap();
    inputs
}

/// Runs the commands that were pinned with a release, and adds their fields to `types`.
fn note_outputs(program: &Program, folder: &Path, release: &str, types: &mut Types) {
    let commands = fs::read_to_string(pinned(release, "json-commands.txt")).unwrap();
    for line in commands.lines() {
        let (name, command) = line.split_once(": ").unwrap();
        let (arguments, file) = match command.split_once(" > ") {
            Some((arguments, file)) => (arguments, Some(file)),
            None => (command, None),
        };
        let output = program(folder).args(arguments.split(' ')).output().unwrap();
        let text = file.map_or(output.stdout, |file| fs::read(folder.join(file)).unwrap());
        assert!(
            !text.is_empty(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        for value in serde_json::Deserializer::from_slice(&text).into_iter::<Value>() {
            note_types(&value.unwrap(), name, types);
        }
    }
}

/// A line for `command` and each command under it, with its flags.
fn flags(program: &Program, folder: &Path, command: &[&str]) -> Vec<String> {
    let help = succeeds(program(folder).args(command).arg("-h"));
    let flag = Regex::new(r"(?m)^ {2,6}(?:(-\w), )?(--[\w-]+)").unwrap();
    let found = flag
        .captures_iter(&help)
        .flat_map(|found| found.iter().skip(1).flatten().collect_vec());
    let mut lines = vec![format!(
        "{}: {}",
        command.join(" "),
        found.map(|name| name.as_str()).sorted().join(" ")
    )];
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    for name in listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
    {
        if name != "help" {
            lines.extend(flags(program, folder, &[command, &[name]].concat()));
        }
    }
    lines
}

pub fn pin(program: &Program) {
    let (folder, mut types) = (inputs(), Types::new());
    for release in RELEASES {
        note_outputs(program, folder.path(), release, &mut types);
    }
    let lines = types
        .into_iter()
        .map(|(path, types)| format!("{path} {}\n", types.iter().join(" ")));
    fs::write(pinned(NEWEST, "json-types.txt"), lines.collect::<String>()).unwrap();
    let lines = flags(program, folder.path(), &[]);
    fs::write(pinned(NEWEST, "flags.txt"), lines.join("\n") + "\n").unwrap();
}

#[test]
fn every_json_field_is_there_with_no_new_type() {
    let (folder, mut present) = (inputs(), Types::new());
    for release in RELEASES {
        note_outputs(&ptxgen_with_tools, folder.path(), release, &mut present);
        let lines = fs::read_to_string(pinned(release, "json-types.txt")).unwrap();
        for line in lines.lines() {
            let (path, released) = line.split_once(' ').unwrap();
            let types = present
                .get(path)
                .unwrap_or_else(|| panic!("{release}: {path} is gone"));
            assert!(
                types
                    .iter()
                    .all(|name| released.split(' ').contains(name.as_str())),
                "{release}: {line} is now {types:?}"
            );
        }
    }
}

#[test]
fn the_export_is_schema_1() {
    let folder = tempdir().unwrap();
    succeeds(ptxgen(folder.path()).args(["emit", "json", "--opcode=elect", "--out=."]));
    let export = fs::read(folder.path().join("json/isa.json")).unwrap();
    assert_eq!(
        serde_json::from_slice::<Value>(&export).unwrap()["schema"],
        1
    );
}

#[test]
fn every_command_takes_its_flags() {
    let present = flags(&ptxgen, tempdir().unwrap().path(), &[]);
    for release in RELEASES {
        let lines = fs::read_to_string(pinned(release, "flags.txt")).unwrap();
        for line in lines.lines() {
            let (command, released) = line.split_once(": ").unwrap();
            let now = present
                .iter()
                .find_map(|line| line.strip_prefix(command)?.strip_prefix(": "));
            let now = now
                .unwrap_or_else(|| panic!("{release}: `{command}` is gone"))
                .split(' ')
                .collect_vec();
            assert!(
                released.split(' ').all(|flag| now.contains(&flag)),
                "{release}: {line} is now {now:?}"
            );
        }
    }
}
