use std::process::Command;

use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::support::*;

/// `verify --force` through a ptxas that first runs some shell, in which `$module` is its input.
fn verify(folder: &TempDir, opcodes: &str, shell: &str) -> Command {
    let path = folder.path().join("ptxas");
    script(
        &path,
        &format!(
            "for module; do :; done\n[ -f \"$module\" ] && {{ {shell}\n}}\nexec '{}' \"$@\"",
            tool("ptxas").display()
        ),
    );
    let mut command = ptxgen(folder.path());
    command
        .args(["verify", "--force", "--opcode", opcodes, "--ptxas"])
        .arg(path);
    command
}

/// Gives a folder a database of some opcodes. Without one, `verify` would first copy the whole snapshot.
fn store(folder: &TempDir, opcodes: &[&str]) {
    create(&folder.path().join("ptxgen.db"), &[&part(opcodes)]);
}

fn form(folder: &TempDir, spelling: &str) -> Value {
    json_lines(ptxgen(folder.path()).args(["show", "--format=json", spelling]))[0]["forms"][0]
        .take()
}

#[test]
fn a_crash_costs_only_its_form_and_the_rest_come_out_as_stored() {
    let (folder, empty) = (tempdir().unwrap(), tempdir().unwrap());
    store(&folder, &["clmad", "clz", "shfl", "mbarrier"]);
    // A refused form is tried at every version from its floor on, so a recent one takes the fewest runs.
    let crash = "grep -q 'clmad.hi.u64' \"$module\" && kill -SEGV $$; grep -q 'clz.b64' \"$module\" && grep -q volatile \"$module\" && kill -SEGV $$";
    assert_has(
        &succeeds(&mut verify(&folder, "clmad,clz,shfl,mbarrier.inval", crash)),
        &["1 do not compile, 1 are refused"],
    );
    assert_has(
        &fails(ptxgen(folder.path()).args(["show", "clmad.hi.u64"])),
        &["ptxas says", "SIGSEGV"],
    );
    assert_eq!(form(&folder, "clz.b64")["ptxas"], "13.5.37");
    for spelling in ["clmad.lo.u64", "shfl.up.b32", "mbarrier.inval.b64"] {
        assert_eq!(form(&folder, spelling), form(&empty, spelling));
    }
}

#[test]
fn a_failure_of_ptxas_itself_is_no_verdict_and_is_not_resumed() {
    let starved = "echo 'ptxas fatal   : Memory allocation failure' >&2; exit 255";
    let failures = [
        ("clz.b64", starved),
        ("volatile", starved),
        (".target sm_90$", starved),
        (
            "clz.b64",
            "echo \"ptxas $module, line 9; fatal   : Memory allocation failure\" >&2; exit 255",
        ),
        (
            "clz.b64",
            "echo 'what():  std::bad_alloc' >&2; kill -ABRT $$",
        ),
        (
            "clz.b64",
            "echo \"ptxas fatal   : Output file 'a' could not be opened\" >&2; exit 255",
        ),
        ("clz.b64", "kill -BUS $$"),
        ("clz.b64", "exit 127"),
        (
            "clz.b64",
            "echo \"ptxas fatal   : Trouble $$\" >&2; exit 255",
        ),
    ];
    let (folder, empty) = (tempdir().unwrap(), tempdir().unwrap());
    for (text, failure) in failures {
        let shell = format!("grep -q '{text}' \"$module\" && {{ {failure}; }}");
        let error = fails(&mut verify(&folder, "clz", &shell));
        assert_has(&error, &["ptxas gave no verdict"]);
        assert!(!folder.path().join("ptxgen.db").exists(), "{failure}");
    }
    let mut lowerings = verify(
        &folder,
        "clz",
        &format!("grep -q clz.b64 \"$module\" && {{ {starved}; }}"),
    );
    lowerings
        .args(["--lowerings", "--nvdisasm"])
        .arg(tool("nvdisasm"));
    assert_has(&fails(&mut lowerings), &["ptxas gave no verdict"]);

    store(&folder, &["clz"]);
    // One crash that does not repeat, and a form that this ptxas cannot compile, cost nothing either.
    let once = "grep -q clz.b64 \"$module\" && ! grep -q clz.b32 \"$module\" && mkdir once 2>/dev/null && kill -SEGV $$";
    let narrow = ["--match", "clz.b64"];
    assert_has(
        &succeeds(verify(&folder, "clz", once).args(narrow)),
        &["1 assemble"],
    );
    assert!(folder.path().join("once").exists());
    succeeds(&mut verify(&folder, "clz", ":"));
    let mut lowerings = verify(
        &folder,
        "clz",
        "grep -q clz.b64 \"$module\" && kill -SEGV $$",
    );
    succeeds(
        lowerings
            .args(["--lowerings", "--nvdisasm"])
            .arg(tool("nvdisasm")),
    );
    assert_eq!(form(&folder, "clz.b64"), form(&empty, "clz.b64"));
}

#[test]
fn a_killed_run_writes_no_database_and_the_next_resumes() {
    let folder = tempdir().unwrap();
    let kill = "grep -q volatile \"$module\" && kill -KILL $PPID";
    assert!(!verify(&folder, "sad", kill).status().unwrap().success());
    assert!(!folder.path().join("ptxgen.db").exists());
    let only_compiling =
        "grep -q sad \"$module\" && ! grep -q volatile \"$module\" && kill -KILL $PPID";
    assert_has(
        &succeeds(&mut verify(&folder, "sad", only_compiling)),
        &["Resumed after 46", "6 assemble"],
    );
}

#[test]
fn a_full_disk_leaves_no_database() {
    let folder = tempdir().unwrap();
    succeeds(ptxgen(folder.path()).arg("targets"));
    assert_has(
        &fails(&mut with_file_limit(&verify(&folder, "brev", ":"), 2000)),
        &["ptxgen.db"],
    );
    assert_eq!(
        files_in(folder.path()).into_keys().collect::<Vec<_>>(),
        ["ptxas"]
    );
}

#[test]
fn an_old_ptxas_leaves_what_it_cannot_judge() {
    let folder = tempdir().unwrap();
    store(&folder, &["clmad", "fns"]);
    let old = "grep -q '^.version 9.[1-5]' \"$module\" && echo 'ptxas fatal : Unsupported .version' >&2 && exit 255";
    assert_has(
        &succeeds(&mut verify(&folder, "clmad,fns", old)),
        &["up to 9.0", "2 forms unjudged", "Measured 1 candidate"],
    );
    assert_eq!(form(&folder, "clmad.lo.u64")["floors"]["sm_90"], "9.3");
    assert_eq!(form(&folder, "fns.b32")["floors"]["sm_107"], "9.4");
}

/// The mock acts as ptxas 12.4, which stops at PTX 8.4 and takes `multimem.st.cluster.b32`.
#[test]
fn an_old_ptxas_makes_no_form_of_a_refused_candidate() {
    let (folder, empty) = (tempdir().unwrap(), tempdir().unwrap());
    store(&folder, &["multimem"]);
    let old = r#"grep -Eq '^.version (9|8.[5-8])' "$module" && echo 'ptxas fatal : Unsupported .version' >&2 && exit 255
        sed -i 's/multimem.st.cluster/multimem.st/' "$module""#;
    assert_has(
        &succeeds(&mut verify(&folder, "multimem.st", old)),
        &["up to 8.4", "Measured"],
    );
    assert_has(
        &fails(ptxgen(folder.path()).args(["show", "multimem.st.cluster.b32"])),
        &["ptxas says"],
    );
    let support = "SELECT spelling, target, min_version FROM form_support WHERE spelling GLOB 'multimem.st.*' ORDER BY 1, 2";
    let floors = |folder: &TempDir| succeeds(ptxgen(folder.path()).args(["sql", support]));
    assert_eq!(floors(&folder), floors(&empty));
}

#[test]
fn ptxas_is_found_under_cuda_home_or_else_the_cure_is_named() {
    let folder = tempdir().unwrap();
    let bare = || {
        let mut command = ptxgen(folder.path());
        command
            .env("PATH", "")
            .env("HOME", folder.path())
            .args(["verify", "--opcode=brev"]);
        command
    };
    assert_has(
        &succeeds(bare().env("CUDA_HOME", cuda_home())),
        &["ptxas 13.5.37", "--force"],
    );
    assert_has(
        &fails(bare().args(["--ptxas", "/bin/true"])),
        &["does not work as ptxas"],
    );
    if !std::path::Path::new("/usr/local/cuda").exists() {
        assert_has(&fails(&mut bare()), &["pip install nvidia-cuda-nvcc"]);
    }
}

#[test]
fn the_committed_fixtures_pass_and_a_wrong_one_fails() {
    let folder = tempdir().unwrap();
    let run = |set: &std::path::Path| {
        let mut command = ptxgen_with_tools(folder.path());
        command.args(["verify", "--fixtures"]).arg(set);
        command
    };
    assert_has(
        &succeeds(&mut run(&root().join("generated/fixtures"))),
        &[" 0 failed, 0 too new"],
    );
    succeeds(ptxgen(folder.path()).args([
        "emit",
        "fixtures",
        "--all",
        "--opcode=redux",
        "--out=.",
    ]));
    succeeds(&mut run(folder.path()));
    let manifest = std::fs::read(root().join("generated/fixtures/manifest.json")).unwrap();
    let manifest: serde_json::Value = serde_json::from_slice(&manifest).unwrap();
    let mut whys = std::collections::BTreeSet::new();
    for fixture in manifest["fixtures"].as_array().unwrap() {
        let text = |key: &str| fixture[key].as_str().unwrap();
        let is_refused = text("expect") == "refuse";
        let has_reason = |case: &serde_json::Value| case["reason"].is_string() == is_refused;
        assert!(
            fixture["cases"].as_array().unwrap().iter().all(has_reason),
            "{}",
            text("file")
        );
        whys.insert(text("why"));
        if !is_refused {
            let file = root().join("generated/fixtures").join(text("file"));
            succeeds(
                std::process::Command::new(tool("ptxas"))
                    .current_dir(&folder)
                    .args(["-arch", text("arch")])
                    .arg(file),
            );
        }
    }
    assert!(whys.contains("wrong-operand"));
    for (file, from, to) in [
        ("at-floor", "redux.sync", "redux"),
        ("wrong-target", "sm_75", "sm_80"),
    ] {
        let files = files_in(&folder.path().join("fixtures").join(file));
        let (name, text) = files
            .into_iter()
            .find(|(_, text)| String::from_utf8_lossy(text).contains(from))
            .unwrap();
        std::fs::write(
            folder.path().join("fixtures").join(file).join(&name),
            String::from_utf8_lossy(&text).replace(from, to),
        )
        .unwrap();
        assert_has(
            &fails(&mut run(folder.path())),
            &[&format!("{file}/{name}")],
        );
    }
}
