//! The SASS of a Rust kernel against that of the same kernel written in PTX.

use std::collections::HashMap;
use std::process::Command;

use itertools::Itertools;
use ptxgen_gpu_plan::call::{Call, Route};
use ptxgen_gpu_plan::kernel::Kernel;
use ptxgen_isa_model::ordering::{Completion, ORDERING};
use ptxgen_isa_model::{Direction, Disposition, Usage};
use ptxgen_probe::Header;
use rayon::prelude::*;

use crate::build_kernels;
use crate::every_form::home;
use crate::support::*;

/// docs/rust.md gives the causes.
const EXCEPTIONS: &[&str] = &[
    "sub.cc.",
    "subc.cc.",
    "mbarrier.try_wait.phase_type::primary",
];

/// Loads each register from its word of the row, runs the statement, and stores each result.
fn by_hand(name: &str, call: &Call<'_>) -> String {
    let (form, mut before, mut after) = (call.form, String::new(), String::new());
    let (mut read, mut written, mut constants) = (0.., call.input_words().., call.constants.iter());
    let statement = form.statement(|index, operand, element| {
        if operand.immediate == Usage::Must {
            return constants.next().unwrap().1.clone();
        }
        let (register, bits) = (format!("r{index}_{element}"), operand.bits);
        before += &if bits == 1 {
            format!(".reg .pred {register};")
        } else {
            format!(".reg .b{bits} {register};")
        };
        let at =
            |words: &mut std::ops::RangeFrom<usize>| format!("[row+{}]", 8 * words.next().unwrap());
        if operand.direction != Direction::Out {
            before += &match bits {
                1 => format!(
                    "ld.global.b32 t, {}; setp.ne.b32 {register}, t, 0;",
                    at(&mut read)
                ),
                128 => format!(
                    "ld.global.b64 l, {}; ld.global.b64 h, {}; mov.b128 {register}, {{l, h}};",
                    at(&mut read),
                    at(&mut read)
                ),
                _ => format!("ld.global.b{bits} {register}, {};", at(&mut read)),
            };
        }
        if operand.direction != Direction::In {
            after += &match bits {
                1 => format!(
                    "selp.b32 t, 1, 0, {register}; st.global.b32 {}, t;",
                    at(&mut written)
                ),
                128 => format!(
                    "mov.b128 {{l, h}}, {register}; st.global.b64 {}, l; st.global.b64 {}, h;",
                    at(&mut written),
                    at(&mut written)
                ),
                _ => format!("st.global.b{bits} {}, {register};", at(&mut written)),
            };
        }
        let is_selected = operand
            .selector
            .as_ref()
            .is_some_and(|selector| selector.required);
        if is_selected {
            register + &constants.next().unwrap().1
        } else {
            register
        }
    });
    let add = if form.spelling.opcode().starts_with("sub") {
        "sub"
    } else {
        "add"
    };
    if form.contract.carry_in {
        before += &format!(
            "ld.global.b32 t, [row+{}]; set.ne.u32.b32 t, t, 0; {add}.cc.u32 t, 1, t;",
            8 * read.start
        );
    }
    if form.contract.carry_out {
        after += &format!(
            "{add}c.u32 t, 0, 0; and.b32 t, t, 1; st.global.b32 [row+{}], t;",
            8 * written.start
        );
    }
    let (mut directive, mut statements) = ("", Vec::new());
    if form.spelling.opcode() == "setmaxnreg" {
        directive = ".maxnreg 128";
        if form.spelling.has(".inc") {
            statements.push("setmaxnreg.dec.sync.aligned.u32 120;".to_owned());
        }
    }
    let completion = ORDERING.completion_of(form);
    let fence = completion.as_ref().and_then(|it| it.fence.as_ref());
    statements.extend(fence.map(|fence| format!("{fence};")));
    statements.push(statement);
    let completing = completion.iter().flat_map(Completion::after);
    statements.extend(completing.map(|statement| format!("{statement};")));
    format!(
        ".visible .entry {name}(.param .u64 p) {directive} {{ .reg .b64 row, l, h; .reg .b32 t; ld.param.u64 row, [p]; \
         cvta.to.global.u64 row, row; {before} {} {after} ret; }}\n",
        statements.join(" ")
    )
}

fn instruction_counts(ptx: &str, header: Header) -> HashMap<String, usize> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("k.ptx"), ptx).unwrap();
    succeeds(Command::new(tool("ptxas")).current_dir(&folder).args([
        &format!("-arch={}", header.target),
        "k.ptx",
        "-o",
        "k.cubin",
    ]));
    let listing = succeeds(
        Command::new(tool("nvdisasm"))
            .current_dir(&folder)
            .args(["-c", "k.cubin"]),
    );
    let count = |text: &str| {
        text.lines()
            .filter(|line| line.trim_start().starts_with("/*") && !line.contains("NOP"))
            .count()
    };
    listing
        .split("\n.text.")
        .skip(1)
        .map(|text| (text.split(':').next().unwrap().to_owned(), count(text)))
        .collect()
}

#[test]
fn a_wrapper_costs_no_instruction() {
    let forms = ISA
        .forms
        .iter()
        .filter(|form| form.disposition <= Disposition::Generic && home(form).target.number >= 75)
        .collect_vec();
    let forms = forms
        .chunk_by(|a, b| a.rule.section == b.rule.section)
        .flat_map(|register| [register[0], register[register.len() / 2]])
        .dedup();
    let calls = forms
        .map(|form| Call::new(form, Route::Function, false).unwrap())
        .into_group_map_by(|call| home(call.form));
    let dearer = |(header, calls): (Header, Vec<Call<'_>>)| {
        let kernels = calls
            .into_iter()
            .enumerate()
            .map(|(index, call)| Kernel::single(format!("k{index}"), call))
            .collect_vec();
        let rust = build_kernels(&format!("cost-{}", header.target), &kernels, header);
        let twins: String = kernels
            .iter()
            .map(|kernel| by_hand(&kernel.name, &kernel.calls[0]))
            .collect();
        let twins = format!(
            ".version {}\n.target {}\n.address_size 64\n{twins}",
            header.version, header.target
        );
        let (ours, theirs) = (
            instruction_counts(&rust.ptx, header),
            instruction_counts(&twins, header),
        );
        let dearer = kernels
            .iter()
            .filter(|register| ours[&register.name] > theirs[&register.name]);
        dearer
            .map(|register| {
                format!(
                    "{} {}: {} against {}",
                    register.calls[0].form.spelling,
                    register.name,
                    ours[&register.name],
                    theirs[&register.name]
                )
            })
            .collect_vec()
    };
    let dearer: Vec<String> = calls.into_par_iter().flat_map(dearer).collect();
    let is_listed = |found: &String| EXCEPTIONS.iter().any(|start| found.starts_with(start));
    assert!(
        dearer.iter().all(is_listed)
            && EXCEPTIONS
                .iter()
                .all(|start| dearer.iter().any(|register| register.starts_with(start))),
        "{dearer:#?}"
    );
}

#[test]
fn a_layout_costs_no_more_than_its_formulas_by_hand() {
    let source = r"
        use ptx::layout::wgmma_d_m64n32_b32 as sums;
        kernel fn by_layout(out: *mut u32) {
            let thread = ptx::sreg::tid_x();
            for index in 0..sums::ELEMENTS {
                *out.add(2 * index) = sums::row(thread, index);
                *out.add(2 * index + 1) = sums::column(thread, index);
            }
        }
        kernel fn by_hand(out: *mut u32) {
            let thread = ptx::sreg::tid_x();
            let (row, column) = ((thread >> 5 & 3) * 16 + (thread >> 2 & 7), (thread & 3) * 2);
            for index in 0..16 {
                *out.add(2 * index as usize) = row + (index & 2) * 4;
                *out.add(2 * index as usize + 1) = column + (index >> 2) * 8 + (index & 1);
            }
        }";
    let module = crate::build("layout-cost", "80", source);
    let header = Header {
        target: module.target,
        version: ISA.manual.version,
    };
    let counts = instruction_counts(&module.ptx, header);
    assert!(counts["by_layout"] <= counts["by_hand"], "{counts:?}");
}
