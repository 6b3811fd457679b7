//! Compares machine code with libcu++'s. Both sides read their arguments from memory, and addresses as pointers.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use itertools::Itertools;
use ptxgen::builtin;
use ptxgen_gpu_plan::call::{Call, Route};
use ptxgen_isa_model::{Disposition, Form, Isa};
use ptxgen_syntax::SpellingRef;
use rayon::prelude::*;
use regex::Regex;
use tempfile::tempdir;

use super::{home, nvcc, source_of};
use crate::forms_of;
use crate::support::*;

const CALLS_IN_A_SOURCE: usize = 150;

/// More members for the suite's `Row`.
const READERS: &str = "struct Row {
  PTX_FUNCTION void get(ptx::Global& value) { value = ptx::to_global(take<void*>()); }
  PTX_FUNCTION void get(ptx::Shared& value) { value = ptx::to_shared(take<void*>()); }
  PTX_FUNCTION void get(ptx::SharedCluster& value) { value = ptx::to_shared(take<void*>()); }
  template <class Element, int count> PTX_FUNCTION void get(Element (&array)[count]) {
    _Pragma(\"unroll\") for (int index = 0; index < count; index++) get(array[index]); }
  template <class Element, int count> PTX_FUNCTION void put(Element (&array)[count]) {
    _Pragma(\"unroll\") for (int index = 0; index < count; index++) put(array[index]); }";

/// What stands for the parameters of libcu++'s templates.
const TYPES: &str = "#include <cuda/ptx>
using _B8 = unsigned char; using _B16 = unsigned short; using _B32 = unsigned; using _B64 = Word; using _B128 = ptx::B128;
using _U32 = unsigned; using _U64 = Word; using _S32 = int; using _S64 = long long; using _Type = unsigned;
struct _B256 { Word words[4]; };
template <class T> using Plain = cuda::std::remove_cv_t<cuda::std::remove_reference_t<T>>;
";

/// One statement of libcu++, and the body of a kernel that leads to it.
struct Theirs {
    forms: Vec<&'static Form>,
    body: String,
}

fn their_statements() -> Vec<Theirs> {
    let function = Regex::new(r"(?s)template <([^{;/]*?)>\s*_CCCL_DEVICE_API\s+([^{;(]*?)\s(\w+)\(([^{;]*?)\)\s*\{(.*?)\n\}").unwrap();
    let branch = Regex::new(
        r#"(?s)(?:if constexpr \(([^{]*?)\)\s*\{\s*)?asm(?: volatile)?\s*\(((?:\s*"[^"]*")+)"#,
    )
    .unwrap();
    let word = Regex::new(r"%?[a-z][\w.:]*").unwrap();
    let folder = cuda_home().join("include/cccl/cuda/__ptx/instructions/generated");
    let mut found = Vec::new();
    for path in fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .sorted()
    {
        let header = fs::read_to_string(path).unwrap().replace("= {}", "= 0");
        let functions = function
            .captures_iter(&header)
            .map(|it| it.extract().1)
            .collect_vec();
        for &[template, result, name, parameters, body] in &functions {
            // No call can reach a function whose overload has one more parameter, with a default.
            let squeezed = |text: &str| text.split_whitespace().join("");
            let hides_it = |other: &[&str; 5]| {
                other[2] == name
                    && squeezed(other[3])
                        .strip_prefix(&squeezed(parameters))
                        .is_some_and(|more| more.contains('='))
            };
            if functions.iter().any(hides_it) {
                continue;
            }
            for statement in branch.captures_iter(body) {
                let condition = statement.get(1).map_or("", |it| it.as_str());
                let text: String = statement[2].split('"').skip(1).step_by(2).collect();
                let text = text.replace("\\n", " ").replace("\\t", " ");
                let words = word.find_iter(&text).map(|it| forms_of(it.as_str()));
                let ours = words.filter(|forms| !forms.is_empty()).max_by_key(|forms| {
                    let spelling = &forms[0].spelling;
                    spelling.is_special_register() || name.starts_with(spelling.opcode())
                });
                let forms = ours.unwrap_or_default().iter().copied();
                let forms = forms
                    .filter(|form| form.disposition <= Disposition::Generic)
                    .collect_vec();
                // A branch on a type's size is not the one that `TYPES` leads to.
                if !forms.is_empty() && !condition.contains("sizeof") {
                    found.push(Theirs {
                        forms,
                        body: call(template, result, name, parameters, condition),
                    });
                }
            }
        }
    }
    found
}

fn call(template: &str, result: &str, name: &str, parameters: &str, condition: &str) -> String {
    let (mut before, mut after, mut arguments) = (String::new(), String::new(), Vec::new());
    let words = condition.split_whitespace().collect_vec();
    for parameter in parameters
        .split(',')
        .map(str::trim)
        .filter(|it| !it.is_empty())
    {
        let parameter = parameter.split(" =").next().unwrap();
        let Some(start) = parameter.rfind("__") else {
            arguments.push(format!("{parameter}{{}}"));
            continue;
        };
        let variable = parameter[start..].split(')').next().unwrap();
        let of = parameter.replace(variable, "");
        if let Some(test) = words.windows(3).find(|test| test[0] == variable) {
            arguments.push(format!("cuda::ptx::{}", test[2]));
        } else if of.contains("n32_t") {
            let default = template.split("_N32 = ").nth(1).unwrap_or("0");
            arguments.push(format!(
                "cuda::ptx::n32_t<{}>{{}}",
                default.split(',').next().unwrap()
            ));
        } else {
            let is_result = of.contains('&') && !of.starts_with("const");
            before += &format!("Plain<{of}> {variable};");
            if is_result {
                after += &format!("row.put({variable});");
            } else {
                before += &format!("row.get({variable});");
            }
            arguments.push(variable.to_owned());
        }
    }
    let result = result.trim();
    let is_deduced = !result.starts_with('_') || parameters.contains(result);
    let explicit = if is_deduced {
        String::new()
    } else {
        format!("<{result}>")
    };
    let call = format!("cuda::ptx::{name}{explicit}({})", arguments.join(", "));
    match result {
        "void" => format!("{before} {call}; {after}"),
        _ => format!("{before} row.put({call}); {after}"),
    }
}

/// libcu++ is called with constants of 0, and `tensormap.replace` is shorter with those.
fn with_zeros(form: &Form) -> Call<'_> {
    let call = Call::new(form, Route::Function, true).unwrap();
    match &call.constants[..] {
        [(name, _)] if form.spelling.opcode() == "tensormap" && name != "size" => {
            call.with_constant(name, 0).unwrap()
        }
        _ => call,
    }
}

/// For each kernel, its statements without the names of their registers, and the length of its machine code.
fn compile(source: &str, target: &str, headers: &Path) -> HashMap<String, (Vec<String>, usize)> {
    let (folder, arch) = (tempdir().unwrap(), format!("-arch={target}"));
    succeeds(nvcc(folder.path(), headers, source).args(["-w", "-ptx", &arch]));
    succeeds(
        Command::new(tool("ptxas"))
            .current_dir(&folder)
            .args([&arch, "k.ptx", "-o=k.cubin"]),
    );
    let sass = succeeds(
        Command::new(tool("nvdisasm"))
            .current_dir(&folder)
            .args(["-c", "k.cubin"]),
    );
    let lengths: HashMap<&str, usize> = sass
        .split("\n.text.")
        .skip(1)
        .map(|code| {
            let counted = code
                .lines()
                .filter(|line| line.trim_start().starts_with("/*") && !line.contains("NOP"));
            (code.split(':').next().unwrap(), counted.count())
        })
        .collect();
    let ptx = fs::read_to_string(folder.path().join("k.ptx")).unwrap();
    ptx.split(".entry ")
        .skip(1)
        .map(|kernel| {
            let name = kernel.split('(').next().unwrap();
            let inline = kernel
                .split("// begin inline asm")
                .skip(1)
                .filter_map(|it| it.split("// end").next());
            (
                name.to_owned(),
                (
                    inline
                        .flat_map(|text| text.split(';'))
                        .map(outline)
                        .collect(),
                    lengths[name],
                ),
            )
        })
        .collect()
}

/// The spelling's parts in order of name, and the punctuation of the operands, with `#` for a constant.
fn outline(statement: &str) -> String {
    let statement = statement.trim_start_matches(|it: char| it.is_whitespace() || it == '{');
    let (spelling, operands) = statement
        .split_once(char::is_whitespace)
        .unwrap_or((statement, ""));
    let parts = operands.split_inclusive([',', '[', '|']).map(|part| {
        let is_constant = part
            .trim_start()
            .starts_with(|it: char| it.is_ascii_digit() || it == '-');
        if is_constant {
            "#"
        } else if part.trim_start().starts_with('_') {
            "_"
        } else if part.ends_with('[') {
            "["
        } else {
            "r"
        }
    });
    format!(
        "{} {}",
        SpellingRef::new(spelling).words().sorted().join("."),
        { parts }.join("")
    )
}

#[test]
fn no_function_gives_more_machine_code_than_libcudacxx_s() {
    let mut theirs = their_statements();
    assert!(theirs.len() > 1700, "{}", theirs.len());
    if !exhaustive() {
        theirs = theirs
            .into_iter()
            .unique_by(|it| it.forms[0].rule)
            .collect();
    }
    let folder = tempdir().unwrap();
    let forms = theirs
        .iter()
        .flat_map(|it| it.forms.iter().copied())
        .unique_by(|form| form.syntax());
    let isa = Isa::new(ISA.manual.clone(), forms.cloned().collect());
    let files = ptxgen_codegen::cuda::generate(&isa, &builtin::template_files()).unwrap();
    ptxgen_codegen::output::write(folder.path(), &[files]).unwrap();

    let by_home = theirs
        .iter()
        .into_group_map_by(|it| it.forms.iter().find_map(|form| home(form)).unwrap());
    let sources = by_home.iter().flat_map(|(target, all)| {
        all.chunks(CALLS_IN_A_SOURCE)
            .map(move |some| (*target, some))
    });
    let compared: Vec<(String, usize, usize)> = sources.collect_vec().par_iter().flat_map_iter(|&(target, theirs)| {
        let forms = theirs.iter().flat_map(|it| it.forms.iter().copied());
        let forms = forms.filter(|form| form.floors.allows(target.parse().unwrap(), ISA.manual.version));
        let forms = forms.unique_by(|form| form.syntax()).collect_vec();
        let mut source = source_of(&forms.iter().map(|form| with_zeros(form)).collect_vec());
source = source.replace("struct Row {", READERS) + TYPES;
        for (index, Theirs { body, .. }) in theirs.iter().enumerate() {
            source += &format!("extern \"C\" CASE void theirs_{index}(Word* words) {{ Row row{{words}}; {body} }}\n");
        }
        let compiled = compile(&source, target, &folder.path().join("cuda/include"));
        let pairs = theirs.iter().enumerate().filter_map(|(index, it)| {
            let (statements, length) = &compiled[&format!("theirs_{index}")];
            let mut ours = forms.iter().enumerate().filter(|(_, form)| form.spelling == it.forms[0].spelling);
            ours.find_map(|(case, form)| {
                let (ours, our_length) = &compiled[&format!("case_{case}")];
                let opcode = if form.spelling.is_special_register() { "mov" } else { form.spelling.opcode() };
                let is_same = |line: &String| line.split(['.', ' ']).contains(&opcode) && statements.contains(line);
                ours.iter().any(is_same).then(|| (form.syntax(), *our_length, *length))
            })
        });
        pairs.collect_vec()
    }).collect();

    let longer = compared
        .iter()
        .filter(|(_, ours, theirs)| ours > theirs)
        .collect_vec();
    let shorter = compared
        .iter()
        .filter(|(_, ours, theirs)| ours < theirs)
        .count();
    println!(
        "{} of {} statements compared, {shorter} shorter",
        compared.len(),
        theirs.len()
    );
    assert!(longer.is_empty(), "{longer:#?}");
    assert!(compared.len() * 10 > theirs.len() * 8);
}
