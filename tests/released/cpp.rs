//! The signature of every C++ function. nvcc judges whether a call written against it still compiles.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use regex::Regex;
use tempfile::tempdir;

use crate::Program;
use crate::signatures::{self, Functions};
use crate::support::*;

const FILE: &str = "cpp-functions.txt.gz";

/// A signature's fields are its constants, its parameters and its result.
pub fn pin(release: &Program) {
    let folder = tempdir().unwrap();
    succeeds(release(folder.path()).args(["emit", "cuda", "--out=."]));
    let declaration =
        Regex::new(r"(?m)^template <(.*)class Call = void>\n.*PTX_FUNCTION (.*) (\w+)\((.*)\) \{$")
            .unwrap();
    let mut functions = Functions::new();
    for (path, text) in files_in(&folder.path().join("cuda/include/ptx")) {
        let namespace = if path == "sreg.cuh" { "sreg::" } else { "" };
        for found in declaration.captures_iter(&String::from_utf8(text).unwrap()) {
            let (_, [constants, result, name, parameters]) = found.extract();
            let signature = [constants.trim_end_matches(", "), parameters, result].join("\t");
            let paths = functions.entry(signature).or_default();
            paths.insert(format!("{namespace}{name}"));
        }
    }
    signatures::pin(FILE, functions);
}

/// A function with a signature's parameters, which gives them to each of `paths`. The calls are not
/// evaluated, so they need no particular target and no constant in range.
fn caller(index: usize, signature: &str, paths: &BTreeSet<String>) -> String {
    let (constants, parameters, result) = signature.split('\t').collect_tuple().unwrap();
    let zeros = constants
        .split(", ")
        .filter_map(|constant| constant.rsplit_once(' '))
        .map(|(kind, _)| format!("static_cast<{kind}>(0)"))
        .join(", ");
    let constants = if zeros.is_empty() {
        zeros
    } else {
        format!("<{zeros}>")
    };
    // A comma within a type, as in `Array<float, 4>`, leaves a piece that does not close its bracket.
    let arguments = parameters
        .split(", ")
        .filter(|piece| piece.contains('>') || !piece.contains('<'))
        .filter_map(|piece| piece.rsplit(' ').next())
        .join(", ");
    let take = if result == "void" {
        String::new()
    } else {
        format!("take<{result}>")
    };
    let mut calls = paths.iter().map(|path| {
        format!("  static_assert(compiles<decltype({take}(ptx::{path}{constants}({arguments})))>);")
    });
    format!(
        "inline __device__ void f{index}({parameters}) {{\n{}\n}}\n",
        calls.join("\n")
    )
}

fn compile(folder: &Path, source: &Path, target: &str) {
    succeeds(
        Command::new(tool("nvcc"))
            .args([
                "-std=c++17",
                "-ptx",
                "-w",
                "-Icuda/include",
                "-o",
                "out.ptx",
            ])
            .arg(format!("-arch={target}"))
            .arg(source)
            .current_dir(folder),
    );
}

#[test]
fn a_call_of_every_function_compiles_and_so_does_the_kernel() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    succeeds(ptxgen(folder).args(["emit", "cuda", "--out=."]));
    let mut source = "#include <ptx/ptx.cuh>\nusing namespace ptx;\n\
                      template <class Result> __device__ void take(Result);\n\
                      template <class> constexpr bool compiles = true;\n"
        .to_owned();
    for (index, (signature, paths)) in signatures::read(FILE).iter().enumerate() {
        source += &caller(index, signature, paths);
    }
    fs::write(folder.join("calls.cu"), source).unwrap();
    compile(folder, Path::new("calls.cu"), "sm_90a");
    for target in ["sm_90a", "sm_100a"] {
        compile(folder, &root().join("tests/released/kernel.cu"), target);
    }
}
