//! The headers of `emit cuda`, against nvcc, NVRTC and libcu++.

mod libcudacxx;
mod usage;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use itertools::Itertools;
use ptxgen::builtin;
use ptxgen_gpu_plan::call::{Call, Route};
use ptxgen_gpu_plan::cpp;
use ptxgen_isa_model::{Disposition, Form, Isa};
use rayon::prelude::*;
use tempfile::tempdir;

use crate::support::*;

const CASES_IN_A_SOURCE: usize = 400;

/// The folder to include from, as `emit cuda` writes it with no filter.
static HEADERS: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = scratch("headers");
    succeeds(ptxgen(&folder).args(["emit", "cuda", "--out=."]));
    folder.join("cuda/include")
});
/// nvcc on `source`, which it finds as `k.cu` in the folder.
fn nvcc(folder: &Path, headers: &Path, source: &str) -> Command {
    fs::write(folder.join("k.cu"), source).unwrap();
    let mut command = Command::new(tool("nvcc"));
    command
        .current_dir(folder)
        .args(["-std=c++17", "k.cu", "-I"])
        .arg(headers);
    command
}

/// One of a few targets that between them have every form that this nvcc can compile.
fn home(form: &Form) -> Option<&'static str> {
    let has_it = |name: &&str| {
        form.floors
            .allows(name.parse().unwrap(), ISA.manual.version)
    };
    ["sm_90a", "sm_107a", "sm_120a", "sm_100a"]
        .into_iter()
        .find(has_it)
}

/// The source has a kernel `case_N` for each call.
fn source_of(calls: &[Call<'_>]) -> String {
    "#define CASE __global__\n".to_owned() + &cpp::source(calls).unwrap()
}

/// Each form must stand in the PTX of its own kernel, and ptxas must make machine code of that.
fn compile_each(mut forms: Vec<&Form>, headers: &Path) {
    // CUDA C++ cannot give a kernel the directive that these need. `gpu bundle --cpp` calls them from a kernel that has it.
    forms.retain(|form| !form.spelling.as_str().starts_with("%perctamemory"));
    let by_home = forms.into_iter().into_group_map_by(|form| home(form));
    for form in by_home.get(&None).into_iter().flatten() {
        let is_removed = form
            .floors
            .iter()
            .all(|(target, floor)| floor.max.is_some() || target.number < 75);
        assert!(is_removed, "no target has {}", form.syntax());
    }
    let sources = by_home.iter().flat_map(|(home, forms)| {
        home.iter()
            .cartesian_product(forms.chunks(CASES_IN_A_SOURCE))
    });
    sources
        .collect_vec()
        .par_iter()
        .for_each(|(target, forms)| {
            let (folder, arch) = (tempdir().unwrap(), format!("-arch={target}"));
            let calls = forms
                .iter()
                .map(|form| Call::new(form, Route::Function, true).unwrap());
            let source = source_of(&calls.collect_vec())
                .replace("CASE __global__", "CASE __global__ __maxnreg__(248)");
            succeeds(nvcc(folder.path(), headers, &source).args([
                "-ptx",
                &arch,
                "-Xcudafe=--promote_warnings",
            ]));
            let ptx = fs::read_to_string(folder.path().join("k.ptx")).unwrap();
            for (form, kernel) in forms.iter().zip_eq(ptx.split(".entry ").skip(1)) {
                let mut words = kernel.split([' ', '\t', ';']);
                assert!(
                    words.contains(&form.spelling.as_str()),
                    "{} was optimised away",
                    form.syntax()
                );
            }
            succeeds(
                Command::new(tool("ptxas"))
                    .current_dir(&folder)
                    .args([&arch, "k.ptx"]),
            );
        });
}

fn forms_that_are(disposition: Disposition) -> Vec<&'static Form> {
    let all = ISA.forms.iter().chain(&ISA.registers);
    all.filter(|form| form.disposition == disposition).collect()
}

#[test]
fn the_functions_of_every_rule_compile_and_assemble() {
    compile_each(
        sample(&forms_that_are(Disposition::Strict), 1, |form| form.rule),
        &HEADERS,
    );
}

#[test]
fn generic_forms_have_functions_too() {
    let generic = forms_that_are(Disposition::Generic);
    let by_rule = generic.chunk_by(|a, b| a.rule == b.rule);
    let forms = by_rule.map(|forms| forms[forms.len() / 2]).collect_vec();
    let isa = Isa::new(ISA.manual.clone(), forms.iter().copied().cloned().collect());
    let (folder, files) = (
        tempdir().unwrap(),
        ptxgen_codegen::cuda::generate(&isa, &builtin::template_files()),
    );
    ptxgen_codegen::output::write(folder.path(), &[files.unwrap()]).unwrap();
    compile_each(forms, &folder.path().join("cuda/include"));
}

#[test]
fn check_finds_no_fault_in_the_headers() {
    let report = succeeds(ptxgen(&HEADERS).args(["check", "."]));
    let functions = forms_that_are(Disposition::Strict).len();
    let counted = report
        .lines()
        .find_map(|line| line.split_once(" statements in "));
    let statements = counted.map(|(count, _)| count.replace(',', "").parse::<usize>().unwrap());
    assert!(statements >= Some(functions), "{report}");
    assert_has(&report, &[" 0 errors, 0 warnings"]);
}
