//! The explorer, from a file and in a window the size of a phone's. `drive.js` does the clicking.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use tempfile::tempdir;

use crate::support::*;

/// The address of the site that both browsers open.
static SITE: LazyLock<String> = LazyLock::new(|| {
    let folder = scratch("explorer");
    // An earlier run may have left other files.
    let _ = fs::remove_dir_all(folder.join("site"));
    driven_site(&folder)
});

/// Writes the site with the driving script, and returns its address.
fn driven_site(folder: &Path) -> String {
    succeeds(ptxgen(folder).args(["emit", "site", "--out=."]));
    let site = folder.join("site");
    assert!(files_in(&site).values().map(Vec::len).sum::<usize>() < 10_000_000);
    let count = |filters: &str| {
        let count = succeeds(
            ptxgen(folder)
                .args(["query", "--count"])
                .args(filters.split(' ')),
        );
        format!("({}).toLocaleString('en-US')", count.trim())
    };
    let counts = format!(
        "const COUNTS = {{ needs: {}, cvtNeeds: {}, lost: {} }};\n",
        count("--needs sm_107f"),
        count("--needs sm_107f --opcode cvt"),
        count("--target sm_90a --not-target sm_120a")
    );
    fs::write(site.join("drive.js"), counts + include_str!("drive.js")).unwrap();
    let page = fs::read_to_string(site.join("index.html")).unwrap();
    let driven = page.replace("</body>", "<script src=\"drive.js\"></script></body>");
    fs::write(site.join("driven.html"), driven).unwrap();
    format!("file://{}/driven.html", site.display())
}

fn installed<'a>(names: &[&'a str]) -> &'a str {
    let is_there = |name: &&&str| Command::new(name).arg("--version").output().is_ok();
    names
        .iter()
        .find(is_there)
        .expect("run scripts/fetch-tools --all")
}

#[test]
fn it_works_in_chromium() {
    let folder = tempdir().unwrap();
    let mut chromium = Command::new(installed(&[
        "chromium",
        "chromium-browser",
        "google-chrome",
    ]));
    chromium.args([
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--window-size=390,940",
        "--virtual-time-budget=60000",
        "--dump-dom",
    ]);
    chromium.arg(format!(
        "--user-data-dir={}",
        folder.path().join("profile").display()
    ));
    let dom = succeeds(chromium.arg(&*SITE));
    assert!(
        dom.contains("<output>passed</output>"),
        "{}",
        dom.rsplit("<output>").next().unwrap()
    );
}

#[test]
fn it_works_in_firefox() {
    let folder = tempdir().unwrap();
    let profile = folder.path().join("profile");
    fs::create_dir(&profile).unwrap();
    // The console goes to standard output, and Firefox contacts no server.
    let settings = "user_pref('devtools.console.stdout.content', true);\nuser_pref('network.dns.disabled', true);\n";
    fs::write(profile.join("user.js"), settings).unwrap();
    let mut firefox = Command::new("timeout")
        .args([
            "180",
            installed(&["firefox", "firefox-esr"]),
            "--headless",
            "--no-remote",
            "--profile",
        ])
        .arg(&profile)
        .arg(&*SITE)
        .envs([
            ("MOZ_HEADLESS_WIDTH", "500"),
            ("MOZ_HEADLESS_HEIGHT", "940"),
        ])
        .env("HOME", folder.path())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(firefox.stdout.take().unwrap())
        .lines()
        .map_while(Result::ok);
    let verdict = lines.find(|line| line.contains("verdict: "));
    // `timeout` passes the signal on.
    Command::new("kill")
        .arg(firefox.id().to_string())
        .status()
        .unwrap();
    firefox.wait().unwrap();
    assert_has(&verdict.unwrap_or_default(), &["verdict: passed"]);
}
