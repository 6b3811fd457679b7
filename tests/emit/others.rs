//! The export, and a user's own templates.

use std::fs;
use std::process::Command;

use tempfile::tempdir;

use crate::support::*;

#[test]
fn the_example_template_gives_python_with_predicates_and_vectors() {
    let folder = tempdir().unwrap();
    succeeds(
        ptxgen(folder.path())
            .args([
                "emit",
                "custom",
                "--opcode=testp,selp,mov,tanh,mul,cvt",
                "--out=.",
                "--templates",
            ])
            .arg(root().join("examples/templates/triton")),
    );
    let python = fs::read_to_string(folder.path().join("ptx.py")).unwrap();
    assert_has(
        &python,
        &[
            "def testp_finite_f32(x0):",
            r#"{ .reg .pred t0; testp.finite.f32 t0, $1; selp.u32 $0, 1, 0, t0; }", "=r,f","#,
            r#""mov.b64 {$0, $1}, $2;", "=r,=r,l", [x0], dtype=(tl.int32, tl.int32),"#,
        ],
    );
    for (name, result) in [
        ("tanh_approx_f16", "dtype=tl.float16,"),
        ("tanh_approx_bf16", "dtype=tl.bfloat16,"),
        ("tanh_approx_f16x2", "dtype=tl.int32,"),
        ("mul_hi_u32", "dtype=tl.uint32,"),
        ("mul_hi_s32", "dtype=tl.int32,"),
        ("mul_wide_u32", "dtype=tl.uint64,"),
        ("cvt_rna_tf32_f32", "dtype=tl.float32,"),
        ("cvt_rzi_s8_f32", ").to(tl.int8)"),
    ] {
        let (_, rest) = python.split_once(&format!("def {name}(")).unwrap();
        assert_has(rest.split("@triton").next().unwrap(), &[result]);
    }
    succeeds(
        Command::new("python3")
            .current_dir(&folder)
            .args(["-m", "py_compile", "ptx.py"]),
    );

    fs::create_dir(folder.path().join("own"))
        .and(fs::write(
            folder.path().join("own/a.txt.tera"),
            "{{ isa }}\n{{ nothing }}",
        ))
        .unwrap();
    assert_has(
        &fails(ptxgen(folder.path()).args(["emit", "custom", "--opcode=redux", "--templates=own"])),
        &["a.txt.tera:2"],
    );
}

#[test]
fn other_files_are_copied_as_they_are_and_only_an_output_s_own_files_are_deleted() {
    let folder = tempdir().unwrap();
    let at = |path: &str| folder.path().join(path);
    let emit = |arguments: &[&str]| {
        succeeds(
            ptxgen(folder.path())
                .arg("emit")
                .args(arguments)
                .args(["--opcode=redux", "--out=out"]),
        )
    };
    let picture = b"\x89PNG\r\n\x1a\n\xff\0";
    for name in ["first", "second"] {
        fs::create_dir(at(name)).unwrap();
        fs::write(at(&format!("{name}/{name}.txt.tera")), "{{ isa }}").unwrap();
    }
    fs::write(at("first/logo.png"), picture).unwrap();
    script(&at("first/go"), "echo went");
    emit(&["custom", "--templates=first"]);
    assert_eq!(fs::read(at("out/logo.png")).unwrap(), picture);
    assert_eq!(
        succeeds(Command::new("test").arg("-x").arg(at("out/go"))),
        ""
    );

    emit(&["json"]);
    fs::copy(at("out/json/isa.json"), at("out/json/copy.json")).unwrap();
    emit(&["json"]);
    emit(&["custom", "--templates=second"]);
    fs::remove_file(at("first/logo.png")).unwrap();
    emit(&["custom", "--templates=first"]);
    let left = [
        "out/json/copy.json",
        "out/first.txt",
        "out/second.txt",
        "out/logo.png",
    ]
    .map(|path| at(path).exists());
    assert_eq!(left, [true, true, true, false]);
}

#[test]
fn every_field_of_the_export_is_documented() {
    fn keys(value: &serde_json::Value, found: &mut std::collections::BTreeSet<String>) {
        for (key, inner) in value.as_object().into_iter().flatten() {
            found.insert(key.clone());
            // The keys of `slots` are the manual's own names, those of `drivers` are CUDA releases, and
            // descriptors.toml describes those of `descriptors`.
            if !["slots", "drivers", "descriptors"].contains(&key.as_str()) {
                keys(inner, found);
            }
        }
        for inner in value.as_array().into_iter().flatten() {
            keys(inner, found);
        }
    }
    let (folder, mut found) = (tempdir().unwrap(), Default::default());
    succeeds(ptxgen(folder.path()).args(["emit", "json", "--opcode=vadd,redux", "--out=."]));
    keys(
        &serde_json::from_slice(&fs::read(folder.path().join("json/isa.json")).unwrap()).unwrap(),
        &mut found,
    );
    let docs = fs::read_to_string(root().join("docs/export.md")).unwrap();
    let missing: Vec<_> = found
        .iter()
        .filter(|key| !key.starts_with("sm_") && !docs.contains(&format!("`{key}`")))
        .collect();
    assert!(found.len() > 50 && missing.is_empty(), "{missing:?}");
}
