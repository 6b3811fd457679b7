//! The generated crates and `ptxgen build`, against rustc, ptxas and nvdisasm.

mod build;
mod cache;
mod collectives;
mod convergence;
mod cost;
mod crates;
mod emulation;
mod every_form;
mod examples;
mod features;
mod floors;
mod gpu;
mod helpers;
mod host;
mod interface;
mod launching;
mod lines;
mod llvm_23;
mod mistakes;
mod ordinary;
mod printing;
mod programs;
mod references;
mod registers;
#[path = "../support/mod.rs"]
mod support;
mod toolchains;
mod warnings;
mod workspace;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use ptxgen_builder::{Builder, Module};
use ptxgen_codegen::output;
use ptxgen_gpu_plan::kernel::Kernel;
use ptxgen_isa_model::Disposition;
use ptxgen_probe::Header;
use ptxgen_ptxas::Ptxas;
use support::*;

static PTXAS: LazyLock<Ptxas> = LazyLock::new(|| Ptxas::find(Some(&tool("ptxas"))).unwrap());

/// A crate with few named functions, which builds in a moment.
static SMALL: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = scratch("small");
    succeeds(ptxgen(&folder).args([
        "emit",
        "rust",
        "--out=.",
        "--opcode=add,addc,activemask,bar,shfl.sync,ldmatrix,lop3,mov,redux,spcompress,tensormap",
    ]));
    folder.join("ptx")
});

/// A copy of the small crate, with some text of one file replaced.
fn edited_crate(name: &str, file: &str, text: &str, replacement: &str) -> PathBuf {
    let folder = scratch(name);
    for (path, contents) in files_in(SMALL.parent().unwrap()) {
        let mut contents = String::from_utf8(contents).unwrap();
        if path == file {
            assert!(contents.contains(text), "no {text:?} in {file}");
            contents = contents.replace(text, replacement);
        }
        fs::create_dir_all(folder.join(&path).parent().unwrap()).unwrap();
        fs::write(folder.join(&path), contents).unwrap();
    }
    folder.join("ptx")
}

/// The folder of a second Rust, whose `core` is prebuilt as rustup's is.
fn second_rust() -> PathBuf {
    let prefix = root().join(".tools/second-rust");
    assert!(
        prefix.join("bin/rustc").exists(),
        "no Rust in {}: run scripts/fetch-second-rust",
        prefix.display()
    );
    prefix
}

/// Compiling `core` for a chip takes longer than most tests. So only an exhaustive run does that for every chip.
fn uses_second_rust(target: &str) -> bool {
    // A test for sm_100 needs the first Rust, as only there LLVM joins two `min`s.
    let is_common = matches!(target.trim_start_matches("sm_"), "80" | "90a" | "100");
    !is_common && !exhaustive()
}

/// The program as in [`ptxgen_with_tools`], with the Rust that [`builder`] has for that target.
fn ptxgen_building_for(folder: &Path, target: &str) -> Command {
    let mut command = ptxgen_with_tools(folder);
    if uses_second_rust(target) {
        command
            .env("RUSTC", second_rust().join("bin/rustc"))
            .env_remove("PTXGEN_RUST_SRC");
    }
    command
}

/// Builds of one target share a folder, and so the wrappers.
fn builder(folder: &Path, target: &str) -> Builder {
    let builder = Builder::new(folder, target.parse().unwrap())
        .cache(scratch("cache"))
        .record_types(false)
        .quiet(true);
    let builder = builder.target_dir(scratch(&format!("build-{target}")));
    let source = root().join(".tools/rust-src");
    if !source.exists() {
        builder
    } else if uses_second_rust(target) {
        builder.rustc(second_rust().join("bin/rustc"))
    } else {
        builder.rust_src(source)
    }
}

/// A `no_std` crate whose `ptx` is at that path.
fn kernel_crate(name: &str, ptx: &Path, source: &str) -> PathBuf {
    let folder = scratch(&format!("crates/{name}"));
    let manifest = format!(
        "[package]\nname = \"{name}\"\nedition = \"2024\"\n[dependencies]\nptx-intrinsics.path = {ptx:?}\n[workspace]\n"
    );
    fs::create_dir_all(folder.join("src"))
        .and(fs::write(folder.join("Cargo.toml"), manifest))
        .unwrap();
    let source = source.replace(
        "kernel fn",
        "#[unsafe(no_mangle)] pub unsafe extern \"ptx-kernel\" fn",
    );
    fs::write(
        folder.join("src/lib.rs"),
        format!("#![no_std]\n#![allow(unsafe_op_in_unsafe_fn)]\n{source}"),
    )
    .unwrap();
    folder
}

/// Cargo for a host program, with no GPU. All such programs share a folder, and so their dependencies.
fn host_cargo(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO"));
    for (name, value) in ptxgen_with_tools(folder).get_envs() {
        command.envs(value.map(|value| (name, value)));
    }
    command.args(args).current_dir(folder);
    command.env("CUDA_VISIBLE_DEVICES", "").env_remove("PTXGEN");
    command.env("CARGO_TARGET_DIR", scratch("workspace"));
    command.env("CARGO_PROFILE_DEV_DEBUG", "false");
    command
}

/// A kernel crate with only these features of `ptx`.
fn crate_with_features(name: &str, ptx: &Path, features: &[&str], source: &str) -> PathBuf {
    let folder = kernel_crate(name, ptx, source);
    let manifest = format!(
        "[package]\nname = \"{name}\"\nedition = \"2024\"\n[workspace]\n\
         [dependencies.ptx-intrinsics]\npath = {ptx:?}\ndefault-features = false\nfeatures = {features:?}\n"
    );
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    folder
}

/// Edits the manifest of a crate that ptxgen wrote, so that it has only these features of `ptx`.
fn keep_only_features(folder: &Path, features: &[&str]) {
    let path = folder.join("Cargo.toml");
    let manifest = fs::read_to_string(&path).unwrap();
    let (before, after) = manifest.split_once("ptx-intrinsics = {").unwrap();
    let entry = format!("ptx-intrinsics = {{ default-features = false, features = {features:?},");
    fs::write(path, [before, &entry, after].concat()).unwrap();
}

/// Compiles kernels that call the committed crate.
fn build_kernels(name: &str, kernels: &[Kernel<'_>], header: Header) -> Module {
    let (folder, ptx) = (
        scratch(&format!("crates/{name}")),
        root().join("generated/ptx"),
    );
    let files = ptxgen_gpu_plan::crates::of_calls(
        kernels,
        ptx.to_str().unwrap(),
        false,
        &CURATED.vocabulary,
    )
    .unwrap();
    output::overwrite(&folder, &[files]).unwrap();
    if !exhaustive() {
        // Builds of one header share the wrappers if they ask for the same features.
        let mut features = every_form::opcodes_at_home(header);
        let calls = kernels.iter().flat_map(|kernel| &kernel.calls);
        let named = calls.filter(|call| call.form.disposition == Disposition::Strict);
        let instructions = named.filter(|call| !call.form.spelling.is_special_register());
        features.extend(instructions.map(|call| call.form.spelling.opcode()));
        keep_only_features(&folder, &Vec::from_iter(features));
    }
    let lane = scratch(&format!("lane-{}-{}", header.target, header.version));
    let builder = builder(&folder, &header.target.to_string())
        .ptx(header.version)
        .target_dir(lane);
    builder.build().unwrap_or_else(|error| {
        panic!(
            "{name}: {}",
            error.to_string().chars().take(3000).collect::<String>()
        )
    })
}

/// How often some text stands in a module, outside the marks of collectives.
fn count(module: &Module, spelling: &str) -> usize {
    module
        .ptx
        .split("/* collective ")
        .flat_map(|part| {
            part.split_once("*/")
                .map_or(part, |it| it.1)
                .matches(spelling)
        })
        .count()
}

/// Builds a kernel crate on the small wrappers.
#[track_caller]
fn build(name: &str, target: &str, source: &str) -> Module {
    builder(&kernel_crate(name, &SMALL, source), target)
        .build()
        .unwrap_or_else(|error| panic!("{error}"))
}

/// Why a kernel crate on the small wrappers does not build.
#[track_caller]
fn build_error(name: &str, target: &str, source: &str) -> String {
    builder(&kernel_crate(name, &SMALL, source), target)
        .build()
        .unwrap_err()
        .to_string()
}

/// The text of the kernel of that name, or of the first function whose symbol ends with it.
#[track_caller]
fn body<'a>(ptx: &'a str, name: &str) -> &'a str {
    let (_, rest) = ptx
        .split_once(&format!("{name}(\n"))
        .unwrap_or_else(|| panic!("no {name} in:\n{ptx}"));
    rest.split("\n}").next().unwrap()
}

/// What a plain cargo build for sm_80 needs to find `core`.
fn sysroot_flag() -> String {
    static BUILT: std::sync::Once = std::sync::Once::new();
    BUILT.call_once(|| drop(build("first", "80", "kernel fn k() {}")));
    let folders = fs::read_dir(scratch("cache/sysroots"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let folders = folders.filter(|folder| {
        folder
            .file_name()
            .unwrap()
            .to_string_lossy()
            .contains("-sm_80-")
    });
    let folder = folders
        .max_by_key(|folder| folder.metadata().unwrap().modified().unwrap())
        .unwrap();
    let has_core = folder
        .join("lib/rustlib/nvptx64-nvidia-cuda/lib/libcore.rlib")
        .exists();
    if has_core {
        format!("--sysroot={}", folder.display())
    } else {
        "-Cdebuginfo=0".to_owned()
    }
}

fn machine_code(module: &Module) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("k.cubin"),
        module.assemble(&PTXAS, module.target).unwrap().cubin,
    )
    .unwrap();
    succeeds(Command::new(tool("nvdisasm")).arg(folder.path().join("k.cubin")))
}

fn with_dependency(folder: PathBuf, dependency: &Path) -> PathBuf {
    let entry = format!(
        "[dependencies]\n{}.path = {dependency:?}\n",
        dependency.file_name().unwrap().display()
    );
    let manifest = fs::read_to_string(folder.join("Cargo.toml"))
        .unwrap()
        .replace("[dependencies]\n", &entry);
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    folder
}

/// Each example's name, and a target that it builds for.
const EXAMPLES: [(&str, &str); 11] = [
    ("vector-add", "90a"),
    ("reduction", "90a"),
    ("scan", "90a"),
    ("filter", "90a"),
    ("faults", "90a"),
    ("math", "90a"),
    ("softmax", "90a"),
    ("mma-tile", "90a"),
    ("gemm", "90a"),
    ("attention", "90a"),
    ("tcgen05", "100a"),
];
