//! maturin builds either programs or an extension, and the wheel needs both. So this script builds both in one run of
//! cargo, which compiles the library once. It leaves the programs where `pyproject.toml` finds them.

#[cfg(not(feature = "wheel"))]
fn main() {}

#[cfg(feature = "wheel")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    wheel::build()
}

#[cfg(feature = "wheel")]
mod wheel {
    use std::collections::BTreeSet;
    use std::env::{self, var};
    use std::error::Error;
    use std::fs;
    use std::path::{Path, PathBuf};
    use std::process::{Command, Stdio};

    use serde_json::Value;

    /// Cargo and maturin set these for this script. Dependencies that saw them would not share an ordinary build.
    const OWN_PREFIXES: [&str; 4] = ["CARGO_CFG_", "CARGO_MANIFEST_", "CARGO_PKG_", "PYO3_"];
    const OWN_NAMES: [&str; 7] = [
        "DEBUG",
        "HOST",
        "OPT_LEVEL",
        "OUT_DIR",
        "PROFILE",
        "RUSTC",
        "TARGET",
    ];

    pub fn build() -> Result<(), Box<dyn Error>> {
        let out = PathBuf::from(var("OUT_DIR")?);
        // No such file is ever made, so this script always runs, and the inner cargo decides what has changed.
        println!("cargo::rerun-if-changed={}", out.join("never").display());
        let built = cargo(&out.join("target"))?.output()?;
        if !built.status.success() {
            return Err("cargo could not build ptxgen; its messages are above".into());
        }

        let mut searched = BTreeSet::new();
        for line in String::from_utf8(built.stdout)?.lines() {
            let artifact: Value = serde_json::from_str(line)?;
            // A dependency may link with a system's library from a folder that its build script names.
            let native_folders = artifact["linked_paths"].as_array().into_iter().flatten();
            for folder in native_folders.filter_map(Value::as_str) {
                println!("cargo::rustc-link-search={folder}");
            }
            if let Some(program) = artifact["executable"].as_str().map(Path::new) {
                let name = program.file_name().ok_or("a program has no name")?;
                fs::copy(program, out.join(name))?;
            } else if let Some(library) = artifact["filenames"][0].as_str().map(Path::new) {
                let is_extension = artifact["target"]["name"] == "ptxgen_python";
                let kind = if is_extension { "crate" } else { "dependency" };
                searched.extend(library.parent().map(|it| (kind, it.to_owned())));
            }
        }
        for (kind, folder) in searched {
            println!("cargo::rustc-link-search={kind}={}", folder.display());
        }
        Ok(())
    }

    fn cargo(target_dir: &Path) -> Result<Command, Box<dyn Error>> {
        let mut cargo = Command::new(var("CARGO")?);
        cargo.args(["build", "--locked", "--package=ptxgen"]);
        cargo.arg("--package=ptxgen-python");
        cargo.arg("--message-format=json-render-diagnostics");
        cargo.arg("--target-dir").arg(target_dir);
        if var("PROFILE")? == "release" {
            cargo.arg("--release");
        }
        if var("TARGET")? != var("HOST")? {
            cargo.arg("--target").arg(var("TARGET")?);
        }
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            if OWN_NAMES.contains(&&*text) || OWN_PREFIXES.iter().any(|it| text.starts_with(it)) {
                cargo.env_remove(name);
            }
        }
        cargo.env("CARGO_BUILD_RUSTC", var("RUSTC")?);
        // The stable ABI is the same for every interpreter, so PyO3 need not look for one.
        cargo.env("PYO3_NO_PYTHON", "1");
        // The outer cargo has locked its own folder. The tests name theirs here, to share what they have compiled.
        let shared = env::var_os("PTXGEN_WHEEL_BUILD_DIR").map(PathBuf::from);
        let build_dir = shared.as_deref().unwrap_or(target_dir);
        cargo.env("CARGO_BUILD_BUILD_DIR", build_dir);
        cargo.stderr(Stdio::inherit());
        Ok(cargo)
    }
}
