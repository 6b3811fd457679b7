//! The signature of every generated Rust function. rustc judges whether a call written against it still compiles.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use itertools::Itertools;
use regex::Regex;
use tempfile::tempdir;

use crate::Program;
use crate::signatures::{self, Functions};
use crate::support::*;

const FILE: &str = "rust-functions.txt.gz";

/// A signature's fields are whether it is safe, its generics, its parameters and its result.
pub fn pin(release: &Program) {
    let folder = tempdir().unwrap();
    succeeds(release(folder.path()).args(["emit", "rust", "--out=."]));
    let declaration =
        Regex::new(r"(?m)^ *pub (unsafe )?fn (\w+)(?:<(.*?)>)?\((.*?)\)(?: -> (.*?))?(?:;| \{)$")
            .unwrap();
    let mut functions = Functions::new();
    for (path, text) in files_in(&folder.path().join("ptx/src")) {
        if !path.starts_with("opcodes/") && path != "sreg.rs" {
            continue;
        }
        let module = path.trim_end_matches(".rs").replace('/', "::");
        for found in declaration.captures_iter(&String::from_utf8(text).unwrap()) {
            let part =
                |index: usize, absent| found.get(index).map_or(absent, |part| part.as_str().trim());
            let signature = [part(1, "safe"), part(3, ""), part(4, ""), part(5, "()")].join("\t");
            functions
                .entry(signature)
                .or_default()
                .insert(format!("{module}::{}", &found[2]));
        }
    }
    let layouts = fs::read_to_string(folder.path().join("ptx/src/layout.rs")).unwrap();
    let signature = "safe\t\tthread: u32, index: usize\tu32".to_owned();
    functions.insert(signature, layout_functions(&layouts));
    signatures::pin(FILE, functions);
}

/// A macro writes these functions, so they have no declaration to read.
fn layout_functions(source: &str) -> BTreeSet<String> {
    let formula = Regex::new(r"(\w+) = \|thread, index\|").unwrap();
    let mut paths = BTreeSet::new();
    for module in source.split("\npub mod ").skip(1) {
        let (name, body) = module.split_once(' ').unwrap();
        for found in formula.captures_iter(body) {
            paths.insert(format!("layout::{name}::{}", &found[1]));
        }
    }
    paths
}

/// A function with a signature, which calls each of `paths`, and imports it from the crate's root too.
fn caller(index: usize, signature: &str, paths: &BTreeSet<String>) -> String {
    let (safety, generics, parameters, result) = signature.split('\t').collect_tuple().unwrap();
    let named = Regex::new(r"(\w+): ").unwrap();
    let names = |list: &str| {
        named
            .captures_iter(list)
            .map(|found| found[1].to_owned())
            .collect_vec()
    };
    let pointee = generics.starts_with('T').then(|| "T".to_owned());
    let (constants, arguments) = (
        pointee.into_iter().chain(names(generics)).join(", "),
        names(parameters).join(", "),
    );
    let calls = paths.iter().map(|path| {
        let call = format!("ptx::{path}::<{constants}>({arguments})");
        let call = if safety == "unsafe" {
            format!("unsafe {{ {call} }}")
        } else {
            call
        };
        let at_the_root = path
            .strip_prefix("opcodes::")
            .and_then(|path| path.split_once("::"));
        let import =
            at_the_root.map_or(String::new(), |(_, name)| format!("use ptx::{name} as _;"));
        // The type `!` cannot be written here, but only it converts to any other.
        format!(
            "    {import} let _: {} = {call};\n",
            if result == "!" { "&str" } else { result }
        )
    });
    format!(
        "fn f{index}<{generics}>({parameters}) {{\n{}}}\n",
        calls.collect::<String>()
    )
}

#[test]
fn a_call_of_every_function_compiles() {
    let callers: String = signatures::read(FILE)
        .iter()
        .enumerate()
        .map(|(index, (signature, paths))| caller(index, signature, paths))
        .collect();
    let folder = scratch("released-functions");
    let wrappers = root().join("generated/ptx");
    let manifest = format!(
        "[package]\nname = \"calls\"\nedition = \"2024\"\n[dependencies]\nptx-intrinsics.path = {wrappers:?}\n[workspace]\n"
    );
    fs::create_dir_all(folder.join("src")).unwrap();
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::write(
        folder.join("src/lib.rs"),
        format!("#![no_std]\n#![allow(unused)]\nuse ptx::*;\n{callers}"),
    )
    .unwrap();
    succeeds(
        Command::new(env!("CARGO"))
            .args(["check", "--quiet", "--message-format=short"])
            // The tests that lint the examples check the same wrappers in this folder.
            .env("CARGO_TARGET_DIR", scratch("host"))
            .current_dir(&folder),
    );
}
