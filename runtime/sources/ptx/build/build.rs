//! The target and the PTX version of this build, from rustc's flags and the environment.

use std::env;
use std::process::Command;

use crate::isa::{TARGETS, Target, VERSIONS};

/// Major and minor.
pub type Version = (u8, u8);

pub struct Build {
    pub target: &'static Target,
    pub version: Version,
    /// Why convergent forms cannot be kept from being copied or merged, and the cure.
    pub unprotected: Option<String>,
    /// Whether the build has [`HELPER_FLAG`].
    pub protects_helpers: bool,
}

/// The protection calls `activemask`, which came with these.
const FIRST_PROTECTED_TARGET: &str = "sm_30";
const FIRST_PROTECTED_VERSION: Version = (6, 2);

/// Keeps LLVM from copying a call to a helper before it has seen the collective in it.
pub const HELPER_FLAG: &str = "-force-attribute=convergent";

impl Build {
    /// `None` if nothing names a target.
    pub fn from_environment() -> Result<Option<Self>, String> {
        check_unstable_features()?;
        let flags = Flags::from_environment();
        let (source, name) = match (variable("PTX_TARGET"), flags.cpu()) {
            (Some(name), _) => ("PTX_TARGET", name),
            (None, Some(name)) => ("-C target-cpu", name.to_owned()),
            (None, None) => return Ok(None),
        };
        let target = find_target(&name).ok_or_else(|| {
            let names: Vec<_> = TARGETS.iter().map(|target| target.name).collect();
            format!(
                "{source} is {name:?}, which is not a target of this ISA: use one of {}",
                names.join(", ")
            )
        })?;
        let first = first_version(target);
        let version = match variable("PTX_VERSION") {
            Some(text) => documented_version(&text)?,
            None => flags.version().map_or(first, |version| version.max(first)),
        };
        if version < first {
            return Err(format!(
                "{} needs PTX {} or later: raise PTX_VERSION",
                target.name, target.since
            ));
        }
        let protects_helpers = flags
            .values("llvm-args")
            .any(|given| given.contains(HELPER_FLAG));
        let mut build = Self {
            target,
            version,
            unprotected: None,
            protects_helpers,
        };
        build.unprotected = build.protection_fault(&flags);
        Ok(Some(build))
    }

    pub fn includes(&self, target: &str) -> bool {
        self.target
            .includes
            .split(' ')
            .any(|included| included == target)
    }

    fn protection_fault(&self, flags: &Flags) -> Option<String> {
        let cpu = flags
            .cpu()
            .filter(|cpu| llvm_knows(cpu))
            .and_then(find_target);
        let llvm_version = flags.version().max(cpu.map(first_version));
        let fault = if !self.includes(FIRST_PROTECTED_TARGET)
            || self.version < FIRST_PROTECTED_VERSION
        {
            "their protection needs sm_30 and PTX 6.2 or later; add `-C target-feature=+ptx62` to RUSTFLAGS"
        } else if flags.threads_jumps() {
            "rustc could copy them into the arms of a branch; add `-Zmir-enable-passes=-JumpThreading` to RUSTFLAGS, \
             or build with `ptxgen build`"
        } else if cpu.is_none() || llvm_version < Some(FIRST_PROTECTED_VERSION) {
            "their protection needs a `-C target-cpu` of sm_75 or later that LLVM knows, or an earlier one with \
             `-C target-feature=+ptx62`; name a newer target in PTX_TARGET, or build with `ptxgen build`"
        } else {
            return None;
        };
        Some(fault.to_owned())
    }
}

/// rustc's `-C` and `-Z` options, each as `name=value`.
struct Flags(Vec<String>);

impl Flags {
    fn from_environment() -> Self {
        let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
        let option = |flag: &str| {
            let rest = ["-C", "-Z", "--codegen="]
                .iter()
                .find_map(|prefix| flag.strip_prefix(prefix));
            let (name, value) = rest.unwrap_or(flag).split_once('=')?;
            Some(format!("{}={value}", name.replace('_', "-")))
        };
        Self(flags.split('\x1f').filter_map(option).collect())
    }

    fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let lists = self
            .0
            .iter()
            .filter_map(move |option| option.strip_prefix(name)?.strip_prefix('='));
        lists.flat_map(|list| list.split(','))
    }

    fn cpu(&self) -> Option<&str> {
        self.values("target-cpu").last()
    }

    fn version(&self) -> Option<Version> {
        let numbers = self
            .values("target-feature")
            .filter_map(|feature| feature.strip_prefix("+ptx")?.parse().ok());
        numbers.max().map(|number: u8| (number / 10, number % 10))
    }

    fn threads_jumps(&self) -> bool {
        self.values("mir-enable-passes")
            .filter(|pass| pass.ends_with("JumpThreading"))
            .last()
            != Some("-JumpThreading")
    }
}

pub fn parse_version(text: &str) -> Option<Version> {
    let (major, minor) = text.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

fn documented_version(text: &str) -> Result<Version, String> {
    let version = VERSIONS
        .split(' ')
        .find(|&version| version == text)
        .and_then(parse_version);
    version.ok_or_else(|| {
        format!(
            "PTX_VERSION is {text:?}, which is not a version of this ISA: use one of {VERSIONS}"
        )
    })
}

fn first_version(target: &Target) -> Version {
    parse_version(target.since).unwrap_or_default()
}

/// Takes `sm_90a`, `SM_90A`, `sm90a`, `90a`, `9.0a` and `compute_90a`.
fn find_target(name: &str) -> Option<&'static Target> {
    let name = name.to_ascii_lowercase().replace('.', "");
    let short = name
        .trim_start_matches("compute")
        .trim_start_matches("sm")
        .trim_start_matches('_');
    TARGETS
        .iter()
        .find(|target| target.name.strip_prefix("sm_") == Some(short))
}

pub fn variable(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

fn ask_rustc(arguments: &[&str]) -> Option<String> {
    let output = Command::new(env::var_os("RUSTC")?)
        .args(arguments)
        .output()
        .ok()?;
    if !output.status.success() {
        return None;
    }
    String::from_utf8(output.stdout).ok()
}

/// Given a chip that it does not know, LLVM only warns, and then crashes on the protection.
fn llvm_knows(cpu: &str) -> bool {
    let cpus = ask_rustc(&["--print=target-cpus", "--target=nvptx64-nvidia-cuda"]);
    cpus.is_none_or(|cpus| cpus.split_whitespace().any(|known| known == cpu))
}

fn check_unstable_features() -> Result<(), String> {
    let is_stable = |version: String| !version.contains("-nightly") && !version.contains("-dev");
    if variable("RUSTC_BOOTSTRAP").is_none() && ask_rustc(&["--version"]).is_some_and(is_stable) {
        return Err("inline assembly for nvptx64 is unstable: build with `ptxgen build`, or set RUSTC_BOOTSTRAP=1 \
                    and add `-Zmir-enable-passes=-JumpThreading` to RUSTFLAGS"
            .to_owned());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(options: &[&str]) -> Flags {
        Flags(options.iter().map(|&option| option.to_owned()).collect())
    }

    #[test]
    fn a_target_is_found_however_people_write_it() {
        for name in ["sm_90a", "SM_90A", "sm90a", "90a", "9.0a", "compute_90a"] {
            assert_eq!(find_target(name).map(|target| target.name), Some("sm_90a"));
        }
        assert!(find_target("sm_91").is_none());
    }

    #[test]
    fn the_last_chip_and_the_highest_version_win() {
        let flags = flags(&[
            "target-cpu=sm_70",
            "target-feature=+ptx87,+ptx62",
            "target-cpu=sm_80",
        ]);
        assert_eq!(flags.cpu(), Some("sm_80"));
        assert_eq!(flags.version(), Some((8, 7)));
    }

    #[test]
    fn jumps_are_threaded_unless_the_last_word_on_them_is_no() {
        let threads = |passes: &str| flags(&[passes]).threads_jumps();
        assert!(threads("mir-enable-passes=-Inline"));
        assert!(threads("mir-enable-passes=-JumpThreading,+JumpThreading"));
        assert!(!threads("mir-enable-passes=+JumpThreading,-JumpThreading"));
    }
}
