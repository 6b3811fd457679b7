//! The cases of the suite as calls of the functions that `emit cuda` writes.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use itertools::Itertools;
use ptxgen_codegen::cuda::function_path;
use ptxgen_isa_model::Target;
use ptxgen_ptxas::{Ptxas, Tool};
use ptxgen_syntax::{Directive, Linkage, Parser, StatementKind};
use serde_json::json;

use crate::call::Call;
use crate::kernel::Kernel;
use crate::templates::TEMPLATES;

const PATIENCE: Duration = Duration::from_secs(1200);

/// A source with a function `case_N` for each call, which takes a thread's row.
pub fn source<'a>(calls: impl IntoIterator<Item = &'a Call<'a>>) -> Result<String> {
    let case = |call: &Call<'_>| {
        let spelling = &call.form.spelling;
        json!({
            "header": if spelling.is_special_register() { "sreg" } else { spelling.opcode() },
            "function": function_path(call.form),
            "constants": call.constants.iter().map(|(_, value)| value).collect_vec(),
        })
    };
    let cases = calls.into_iter().map(case).collect_vec();
    let context = json!({ "cases": cases, "rows": TEMPLATES.file("rows.cuh")? });
    Ok(TEMPLATES.render("cases.cu.tera", &context)?)
}

/// Copies of the kernels, whose cases call the functions of their [`source`].
pub(crate) fn delegating<'a>(kernels: &[Kernel<'a>]) -> Vec<Kernel<'a>> {
    let mut kernels = kernels.to_vec();
    let calls = kernels.iter_mut().flat_map(|kernel| &mut kernel.calls);
    for (index, call) in calls.enumerate() {
        *call = call.clone().delegated_to(&format!("case_{index}"));
    }
    kernels
}

/// The functions of a compiled [`source`], as a crate of [`delegating`] kernels includes them.
fn without_header(ptx: &str) -> String {
    let (mut kept, mut from) = (String::new(), 0);
    for statement in Parser::new(ptx) {
        let StatementKind::Directive { keyword, directive } = statement.kind else {
            continue;
        };
        let dropped_until = match directive {
            Directive::Version(_) | Directive::Target(_) | Directive::AddressSize(_) => {
                statement.span.end
            }
            // ptxas compiles a visible function even where the kernels that are asked for do not call it.
            Directive::Function(head) if head.linkage == Linkage::Visible => keyword.offset,
            _ => continue,
        };
        kept += &ptx[from..statement.span.start];
        from = dropped_until;
    }
    kept + &ptx[from..]
}

pub(crate) struct Compiler {
    nvcc: Tool,
    target: Target,
    headers: PathBuf,
}

impl Compiler {
    /// Finds the nvcc beside `ptxas`. `headers` is the folder that has those of `emit cuda`.
    pub fn new(ptxas: &Ptxas, target: Target, headers: &Path) -> Result<Self> {
        Ok(Self {
            nvcc: Tool::nvcc(ptxas.path())?,
            target,
            headers: headers.to_owned(),
        })
    }

    /// The PTX of a function for each case.
    pub fn compile(&self, kernels: &[Kernel<'_>]) -> Result<String> {
        let folder = ptxgen_files::Folder::new()?;
        let (file, ptx) = (
            folder.path().join("cases.cu"),
            folder.path().join("cases.ptx"),
        );
        let calls = kernels.iter().flat_map(|kernel| &kernel.calls);
        fs::write(&file, source(calls)?)?;
        let architecture = format!("-arch=compute_{}", self.target.short());
        let options = ["-std=c++17", "-ptx", "-rdc=true", &architecture].map(OsStr::new);
        let paths = [
            "-I".as_ref(),
            self.headers.as_os_str(),
            "-o".as_ref(),
            ptx.as_os_str(),
            file.as_os_str(),
        ];
        let run = self.nvcc.run(&[&options[..], &paths].concat(), PATIENCE)?;
        ensure!(
            run.ending.is_success(),
            "nvcc {}:\n{}",
            run.ending,
            run.stderr
        );
        Ok(without_header(&fs::read_to_string(ptx)?))
    }
}

#[test]
fn included_functions_lose_their_header_and_are_not_visible() {
    let ptx = ".version 9.0\n.target sm_90a .address_size 64\n.extern .func g();\n  .visible .func f() { ret; }";
    assert_eq!(
        without_header(ptx),
        "\n \n.extern .func g();\n  .func f() { ret; }"
    );
}
