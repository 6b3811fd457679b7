//! The export, a user's own templates, and the explorer.

use std::fs;
use std::process::Command;

use tempfile::tempdir;

use crate::support::*;

#[test]
fn the_example_template_gives_a_header_that_nvcc_compiles() {
    let folder = tempdir().unwrap();
    succeeds(
        ptxgen(folder.path())
            .args(["emit", "custom", "--opcode=redux", "--out=.", "--templates"])
            .arg(root().join("examples/templates/cuda-header")),
    );
    let kernel = "#include \"wrappers.cuh\"\n__global__ void k(int *p, float *q) { *p = redux_sync_min_s32(*p, ~0u); *q = redux_sync_max_abs_f32(*q, ~0u); }";
    fs::write(folder.path().join("k.cu"), kernel).unwrap();
    succeeds(Command::new(tool("nvcc")).current_dir(&folder).args([
        "-cubin",
        "-arch=sm_100a",
        "k.cu",
    ]));
    assert_has(
        &succeeds(Command::new(tool("nvdisasm")).arg(folder.path().join("k.cubin"))),
        &["REDUX.MIN.S32", "REDUX.MAXABS.F32"],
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
fn every_field_of_the_export_is_documented() {
    fn keys(value: &serde_json::Value, found: &mut std::collections::BTreeSet<String>) {
        found.extend(
            value
                .as_object()
                .into_iter()
                .flatten()
                .map(|(key, _)| key.clone()),
        );
        let inner = value
            .as_object()
            .into_iter()
            .flat_map(|object| object.values())
            .chain(value.as_array().into_iter().flatten());
        inner.for_each(|inner| keys(inner, found));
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

#[test]
fn the_explorer_works_from_a_file_in_chromium() {
    let folder = tempdir().unwrap();
    succeeds(ptxgen(folder.path()).args(["emit", "site", "--out=."]));
    let site = folder.path().join("site");
    assert!(files_in(&site).values().map(Vec::len).sum::<usize>() < 10_000_000);
    fs::write(site.join("drive.js"), include_str!("drive.js")).unwrap();
    let page = fs::read_to_string(site.join("index.html")).unwrap();
    fs::write(
        site.join("driven.html"),
        page.replace("</body>", "<script src=\"drive.js\"></script></body>"),
    )
    .unwrap();

    let is_there = |name: &&str| Command::new(name).arg("--version").output().is_ok();
    let browser = ["chromium", "chromium-browser", "google-chrome"]
        .into_iter()
        .find(is_there)
        .expect("run scripts/fetch-tools --all");
    let mut chromium = Command::new(browser);
    chromium.args([
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
    ]);
    chromium
        .args([
            "--window-size=390,800",
            "--virtual-time-budget=20000",
            "--dump-dom",
        ])
        .arg(format!(
            "--user-data-dir={}",
            folder.path().join("profile").display()
        ));
    let dom = succeeds(chromium.arg(format!("file://{}/driven.html", site.display())));
    assert!(
        dom.contains("<output>passed</output>"),
        "{}",
        dom.rsplit("<output>").next().unwrap()
    );
}
