//! Writes the module that tells the functions and the macros what this build can use.

use std::collections::HashSet;

use crate::build::{Build, parse_version};
use crate::isa::{NEEDS, Needs, TARGETS, VERSIONS};

const NO_TARGET: &str = "this build names no target: set PTX_TARGET (such as sm_90a) and PTX_VERSION, \
                         or add `-C target-cpu=sm_90a` to RUSTFLAGS, or build with `ptxgen build --target sm_90a`";

pub fn available(build: Option<&Build>) -> HashSet<&'static str> {
    NEEDS
        .iter()
        .filter(|needs| fault(needs, build).is_none())
        .map(|needs| needs.name)
        .collect()
}

pub fn source(build: Option<&Build>) -> String {
    let mut items = String::new();
    let mut arms = String::new();
    let mut refuse =
        |name: &str, fault: &str| arms += &look_up_arm(name, &format!("({name} {fault:?})"));
    for needs in NEEDS {
        let name = needs.name;
        let Some(fault) = fault(needs, build) else {
            continue;
        };
        refuse(name, &fault);
        let message = format!("{{FORM}} {fault}");
        items += &format!(
            "#[diagnostic::on_unimplemented(message = {message:?}, label = \"not in this build\")]\n\
             pub trait {name}<const FORM: &'static str> {{}}\n"
        );
    }
    if let Some(fault) = build.map_or(
        Some(format!("cannot be used, as {NO_TARGET}")),
        protection_fault,
    ) {
        refuse("Protection", &fault);
    }
    arms += &look_up_arm("$needs:ident", "()");
    items + &export("look_up", &arms) + &export("has", &choices(build))
}

/// An arm of `look_up!`, which `src/floors.rs` describes.
fn look_up_arm(needs: &str, answer: &str) -> String {
    format!(
        "({needs} $then:ident $($rest:tt)*) => {{ $crate::__private::$then! {{ {answer} $($rest)* }} }};\n"
    )
}

/// Why the build cannot use the forms, to follow the spelling of one.
fn fault(needs: &Needs, build: Option<&Build>) -> Option<String> {
    let Some(build) = build else {
        return Some(format!("needs {}, but {NO_TARGET}", needs.in_words));
    };
    let floor = needs
        .floors
        .split(' ')
        .find_map(|cell| cell.strip_prefix(build.target.name)?.strip_prefix(':'));
    let allows = |floor: &str| {
        let (min, max) = floor
            .split_once('-')
            .map_or((floor, None), |(min, max)| (min, parse_version(max)));
        parse_version(min) <= Some(build.version) && max.is_none_or(|max| build.version <= max)
    };
    if floor.is_some_and(allows) {
        return protection_fault(build).filter(|_| needs.convergent);
    }
    let (target, (major, minor)) = (build.target.name, build.version);
    let cure = if floor.is_some() {
        "; choose the version with `ptxgen build --ptx`, `-C target-feature=+ptxNN` or PTX_VERSION"
    } else {
        ""
    };
    Some(format!(
        "needs {}, but this build is for {target} with PTX {major}.{minor}{cure}",
        needs.in_words
    ))
}

fn protection_fault(build: &Build) -> Option<String> {
    build
        .unprotected
        .as_ref()
        .map(|fault| format!("is among the convergent forms, and {fault}"))
}

/// The arms of a macro that gives the first of two blocks if the build has a target's features or a version.
fn choices(build: Option<&Build>) -> String {
    let Some(build) = build else {
        return format!("($($any:tt)*) => {{ compile_error!({NO_TARGET:?}) }};\n");
    };
    let targets = TARGETS
        .iter()
        .map(|target| (target.name, build.includes(target.name)));
    let versions = VERSIONS
        .split(' ')
        .map(|version| (version, parse_version(version) <= Some(build.version)));
    let arm = |(name, has)| {
        format!(
            "({name} $yes:tt $no:tt) => {{ ${} }};\n",
            if has { "yes" } else { "no" }
        )
    };
    let unknown = "($other:tt $yes:tt $no:tt) => { \
                   compile_error!(concat!(\"`\", stringify!($other), \"` is no target or version of this ISA\")) };\n";
    targets.chain(versions).map(arm).collect::<String>() + unknown
}

fn export(name: &str, arms: &str) -> String {
    format!(
        "#[doc(hidden)]\n#[macro_export]\nmacro_rules! __{name} {{\n{arms}}}\npub use __{name} as {name};\n"
    )
}
