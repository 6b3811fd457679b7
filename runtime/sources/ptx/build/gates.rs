//! Decides which gates a build passes, and writes the errors for the others.

use crate::build::{Build, parse_version};
use crate::isa::{GATES, Gate, TARGETS, VERSIONS};

const NO_TARGET: &str = "this build names no target: set PTX_TARGET (such as sm_90a) and PTX_VERSION, \
                         or add `-C target-cpu=sm_90a` to RUSTFLAGS, or build with `ptxgen build --target sm_90a`";

/// The gate of `ptx_raw!`, which has no floors and is taken to be convergent.
const PROTECTION: &str = "protection";

/// A gate that the build does not pass.
pub struct Refusal {
    pub gate: &'static str,
    /// The reason reads on from the spelling of a form.
    reason: String,
}

/// `build` is `None` if nothing names a target.
pub fn refusals(build: Option<&Build>) -> Vec<Refusal> {
    let mut refusals = Vec::new();
    let mut refuse = |gate, reason: Option<String>| {
        refusals.extend(reason.map(|reason| Refusal { gate, reason }));
    };
    let Some(build) = build else {
        for gate in GATES {
            let reason = format!("needs {}, but {NO_TARGET}", gate.in_words);
            refuse(gate.name, Some(reason));
        }
        refuse(PROTECTION, Some(format!("cannot be used, as {NO_TARGET}")));
        return refusals;
    };
    for gate in GATES {
        refuse(gate.name, fault(gate, build));
    }
    refuse(PROTECTION, protection_fault(build));
    refusals
}

/// The gates that the build passes, although its target compiles their forms to a trap.
pub fn trapping(build: &Build) -> Vec<&'static str> {
    let traps = |gate: &&Gate| {
        gate.traps
            .split(' ')
            .any(|target| target == build.target.name)
            && fault(gate, build).is_none()
    };
    GATES.iter().filter(traps).map(|gate| gate.name).collect()
}

/// The module `gates`: a trait for each refusal, which nothing implements, and the macros
/// `look_up!` and `has!`.
pub fn source(refusals: &[Refusal], build: Option<&Build>) -> String {
    let (mut traits, mut arms) = (String::new(), String::new());
    for Refusal { gate, reason } in refusals {
        let message = format!("{{FORM}} {reason}");
        traits += &format!(
            "#[diagnostic::on_unimplemented(message = {message:?}, label = \"not in this build\")]\n\
             pub trait {gate}<const FORM: &'static str> {{}}\n"
        );
        arms += &look_up_arm(gate, &format!("({gate} {reason:?})"));
    }
    for gate in build.into_iter().flat_map(trapping) {
        arms += &format!(
            "({gate} require $form:tt) => {{ const _: () = {{ \
             #[deprecated = concat!(\"`\", $form, \"` traps on this target\")] const FORM: () = (); FORM }}; }};\n"
        );
    }
    arms += &look_up_arm("$gate:ident", "()");
    traits + &export("look_up", &arms) + &export("has", &has_arms(build))
}

/// An arm of `look_up!`, which `src/floors.rs` describes.
fn look_up_arm(gate: &str, answer: &str) -> String {
    format!(
        "({gate} $then:ident $($rest:tt)*) => {{ $crate::__private::$then! {{ {answer} $($rest)* }} }};\n"
    )
}

fn fault(gate: &Gate, build: &Build) -> Option<String> {
    let mut cells = gate.floors.split(' ');
    let floor = cells.find_map(|cell| cell.strip_prefix(build.target.name)?.strip_prefix(':'));
    let cure = match floor {
        Some(floor) if allows(floor, build) => {
            return if gate.convergent {
                protection_fault(build)
            } else {
                None
            };
        }
        Some(_) => {
            "; choose the version with `ptxgen build --ptx`, `-C target-feature=+ptxNN` or PTX_VERSION"
        }
        None => "",
    };
    let (target, (major, minor)) = (build.target.name, build.version);
    Some(format!(
        "needs {}, but this build is for {target} with PTX {major}.{minor}{cure}",
        gate.in_words
    ))
}

/// `floor` is `7.8`, or `6.0-6.3`.
fn allows(floor: &str, build: &Build) -> bool {
    let version = Some(build.version);
    match floor.split_once('-') {
        Some((first, last)) => parse_version(first) <= version && version <= parse_version(last),
        None => parse_version(floor) <= version,
    }
}

fn protection_fault(build: &Build) -> Option<String> {
    let fault = build.unprotected.as_ref()?;
    Some(format!("is among the convergent forms, and {fault}"))
}

/// The arms of `has!`, which gives the first of two blocks if the build has a target's features or
/// a version.
fn has_arms(build: Option<&Build>) -> String {
    let Some(build) = build else {
        return format!("($($any:tt)*) => {{ compile_error!({NO_TARGET:?}) }};\n");
    };
    let arm = |name: &str, has: bool| {
        let block = if has { "$yes" } else { "$no" };
        format!("({name} $yes:tt $no:tt) => {{ {block} }};\n")
    };
    let mut arms = String::new();
    for target in TARGETS {
        arms += &arm(target.name, build.includes(target.name));
    }
    for version in VERSIONS.split(' ') {
        arms += &arm(version, parse_version(version) <= Some(build.version));
    }
    arms + "($other:tt $yes:tt $no:tt) => { \
            compile_error!(concat!(\"`\", stringify!($other), \"` is no target or version of this ISA\")) };\n"
}

fn export(name: &str, arms: &str) -> String {
    format!(
        "#[doc(hidden)]\n#[macro_export]\nmacro_rules! __{name} {{\n{arms}}}\npub use __{name} as {name};\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const GATE: Gate = Gate {
        name: "example",
        convergent: true,
        in_words: "something",
        floors: "sm_70:6.0-6.3 sm_90a:8.2",
        traps: "",
    };

    fn build(target: &str, version: (u8, u8)) -> Build {
        Build {
            target: TARGETS.iter().find(|known| known.name == target).unwrap(),
            version,
            unprotected: None,
            protects_helpers: true,
        }
    }

    #[test]
    fn a_build_passes_from_the_first_version_to_the_last_on_a_listed_target() {
        for (target, version, passes) in [
            ("sm_70", (6, 3), true),
            ("sm_70", (6, 4), false),
            ("sm_90a", (8, 1), false),
            ("sm_90a", (8, 2), true),
            ("sm_90", (8, 2), false),
        ] {
            let fault = fault(&GATE, &build(target, version));
            assert_eq!(fault.is_none(), passes, "{target} {version:?}");
        }
    }

    #[test]
    fn a_convergent_gate_needs_protection_too() {
        let mut build = build("sm_90a", (8, 2));
        build.unprotected = Some("a flag is missing".to_owned());
        assert!(fault(&GATE, &build).unwrap().ends_with("a flag is missing"));
    }
}
