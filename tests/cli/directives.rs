//! What `show` says of directives.

use std::process::Command;

use ptxgen_isa_model::SectionKind;
use ptxgen_lookup::wording::{DIRECTIVE_USAGES, DirectivePlace};

use crate::support::*;

#[test]
fn show_explains_every_directive_however_it_is_typed() {
    let sections = ISA.manual.sections_of(SectionKind::Directive);
    let names: Vec<&String> = sections.flat_map(|section| &section.names).collect();
    let answers = json_lines(ptxgen(root()).args(["show", "--format=json"]).args(&names));
    assert!(names.len() > 40 && answers.len() == names.len());
    for answer in answers {
        assert!(
            answer["directive"]["usage"]["syntax"].is_string(),
            "{answer}"
        );
    }
    for text in [".reqntid", "reqntid", ".reqntid 128, 1, 1"] {
        let shown = succeeds(ptxgen(root()).args(["show", text]));
        assert_has(
            &shown,
            &[
                ".reqntid X {, Y {, Z}}",
                "between a kernel's parameters and its body",
                "from PTX 2.1",
            ],
        );
    }
    assert_has(
        &succeeds(ptxgen(root()).args(["show", ".shared"])),
        &["#shared-state-space"],
    );
}

#[test]
fn every_example_assembles_in_its_place() {
    let folder = tempfile::tempdir().unwrap();
    for (name, usage) in &DIRECTIVE_USAGES.0 {
        let at = |place: DirectivePlace| {
            if usage.place == place {
                usage.example.as_str()
            } else {
                ""
            }
        };
        let line = |directive: &str, usual: &str| {
            if name == directive {
                usage.example.clone()
            } else {
                format!("{directive} {usual}")
            }
        };
        let target = if name == ".version" {
            "sm_90"
        } else {
            "sm_107f"
        };
        let module = format!(
            "{}\n{}\n{}\n.file 1 \"a.cu\"\n{}\n.func callee() {} {{ trap; }}\n.entry kernel() {} {{\n{}\nret; }}\n",
            line(".version", "9.5"),
            line(".target", target),
            line(".address_size", "64"),
            at(DirectivePlace::Module),
            at(DirectivePlace::Function),
            at(DirectivePlace::Kernel),
            at(DirectivePlace::Body),
        );
        std::fs::write(folder.path().join("a.ptx"), &module).unwrap();
        let architecture = if name == ".target" { "sm_90a" } else { target };
        let output = Command::new(tool("ptxas"))
            .current_dir(&folder)
            .args(["-arch", architecture, "a.ptx"])
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{module}{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}
