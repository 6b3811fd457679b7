//! The signature of every generated function. rustc judges whether a call written against it still compiles.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Write};
use std::process::Command;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use itertools::Itertools;
use regex::Regex;
use tempfile::tempdir;

use crate::support::*;
use crate::{Program, pinned};

/// Writes a line for each signature: whether it is safe, its generics, parameters and result, and then each function's
/// module and name.
pub fn pin(release: &Program) {
    let folder = tempdir().unwrap();
    succeeds(release(folder.path()).args(["emit", "rust", "--out=."]));
    let declaration =
        Regex::new(r"(?m)^ *pub (unsafe )?fn (\w+)(?:<(.*?)>)?\((.*?)\)(?: -> (.*?))?(?:;| \{)$")
            .unwrap();
    let mut signatures: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (path, text) in files_in(&folder.path().join("ptx/src")) {
        if !path.starts_with("opcodes/") && path != "sreg.rs" {
            continue;
        }
        let module = path.trim_end_matches(".rs").replace('/', "::");
        for found in declaration.captures_iter(&String::from_utf8(text).unwrap()) {
            let part =
                |index: usize, absent| found.get(index).map_or(absent, |part| part.as_str().trim());
            let signature = [part(1, "safe"), part(3, ""), part(4, ""), part(5, "()")].join("\t");
            signatures
                .entry(signature)
                .or_default()
                .push(format!("{module}::{}", &found[2]));
        }
    }
    let mut file = GzEncoder::new(Vec::new(), Compression::best());
    for (signature, paths) in signatures {
        writeln!(file, "{signature}\t{}", paths.join(" ")).unwrap();
    }
    fs::write(pinned("functions.txt.gz"), file.finish().unwrap()).unwrap();
}

/// A function with the signature of a line, which calls each function of that line by both its paths.
fn caller(index: usize, line: &str) -> String {
    let (safety, generics, parameters, result, paths) = line.split('\t').collect_tuple().unwrap();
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
    let calls = paths.split(' ').map(|path| {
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
    let mut signatures = String::new();
    GzDecoder::new(fs::File::open(pinned("functions.txt.gz")).unwrap())
        .read_to_string(&mut signatures)
        .unwrap();
    let callers: String = signatures
        .lines()
        .enumerate()
        .map(|(index, line)| caller(index, line))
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
            .current_dir(&folder),
    );
}
