//! The flags of the commands, and the types in their JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use itertools::Itertools;
use regex::Regex;
use serde_json::Value;
use tempfile::tempdir;

use crate::support::*;
use crate::{Program, database, pinned};

/// Each output's name and command, and the file that it writes if it does not print. Between them the commands give
/// every field.
const OUTPUTS: [(&str, &str, Option<&str>); 17] = [
    (
        "show",
        "show --format json add.s32 ld.global.f32 vmad.s32.s32.s32 shfl.up.b32 lop3.b32 bra %tid.x stir",
        None,
    ),
    (
        "query",
        "query --format json --opcode shfl,vadd,mma,call,tensormap,stacksave",
        None,
    ),
    (
        "query",
        "query --format json --opcode shfl,add --target sm_90",
        None,
    ),
    ("query", "query --format json --refused", None),
    ("check", "check --format json k.ptx", None),
    ("check", "check --format json k.ptx --target sm_75", None),
    ("lower", "lower --format json div.rn.f32 --target 90", None),
    (
        "lower",
        "lower --format json add.s32 --target 90 --sass",
        None,
    ),
    ("targets", "targets --format json", None),
    ("info", "info --format json", None),
    (
        "sql",
        "sql --format json SELECT(1)AS'one',NULL'none',2.5'half','x'AS'text'",
        None,
    ),
    ("diff", "diff --format json 9.3 9.4 --db released.db", None),
    ("diff", "diff --format json 9.4 9.3 --db released.db", None),
    (
        "census",
        "census --format json k.ptx k.cu --target sm_80",
        None,
    ),
    (
        "dispositions",
        "census --format json --dispositions project.toml",
        None,
    ),
    ("export", "emit json", Some("generated/json/isa.json")),
    (
        "fixtures",
        "emit fixtures --opcode shfl,elect",
        Some("generated/fixtures/manifest.json"),
    ),
];

const MODULE: &str = ".version 8.0\n.target sm_90\n.entry k {\n.reg .b32 r;\nredux.sync.add.s32 r, r, -1;\nstir.u32 r;\n\
                      wgmma.fence.sync.aligned;\nadd.s32 r r;\n[\n}\n";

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

fn json_types(program: &Program) -> Types {
    let folder = database::folder_with_copy();
    let folder = folder.path();
    fs::rename(folder.join("ptxgen.db"), folder.join("released.db")).unwrap();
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
    let mut types = Types::new();
    for (name, arguments, file) in OUTPUTS {
        let output = program(folder).args(arguments.split(' ')).output().unwrap();
        let text = file.map_or(output.stdout, |file| fs::read(folder.join(file)).unwrap());
        assert!(
            !text.is_empty(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        for value in serde_json::Deserializer::from_slice(&text).into_iter::<Value>() {
            note_types(&value.unwrap(), name, &mut types);
        }
    }
    types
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

pub fn pin(release: &Program) {
    let lines = json_types(release)
        .into_iter()
        .map(|(path, types)| format!("{path} {}\n", types.iter().join(" ")));
    fs::write(pinned("json-types.txt"), lines.collect::<String>()).unwrap();
    fs::write(
        pinned("flags.txt"),
        flags(release, tempdir().unwrap().path(), &[]).join("\n") + "\n",
    )
    .unwrap();
}

#[test]
fn every_json_field_is_there_with_no_new_type() {
    let present = json_types(&ptxgen_with_tools);
    for line in fs::read_to_string(pinned("json-types.txt"))
        .unwrap()
        .lines()
    {
        let (path, released) = line.split_once(' ').unwrap();
        let types = present
            .get(path)
            .unwrap_or_else(|| panic!("{path} is gone"));
        assert!(
            types
                .iter()
                .all(|name| released.split(' ').contains(name.as_str())),
            "{line} is now {types:?}"
        );
    }
}

#[test]
fn every_command_takes_its_flags() {
    let present = flags(&ptxgen, tempdir().unwrap().path(), &[]);
    for line in fs::read_to_string(pinned("flags.txt")).unwrap().lines() {
        let (command, released) = line.split_once(": ").unwrap();
        let now = present
            .iter()
            .find_map(|line| line.strip_prefix(command)?.strip_prefix(": "));
        let now = now
            .unwrap_or_else(|| panic!("`{command}` is gone"))
            .split(' ')
            .collect_vec();
        assert!(
            released.split(' ').all(|flag| now.contains(&flag)),
            "{line} is now {now:?}"
        );
    }
}
