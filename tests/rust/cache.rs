//! A build gives the module of the crate as it is now, whatever earlier builds left behind.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::tempdir;

use crate::support::*;
use crate::{SMALL, builder, kernel_crate};

/// A crate with no wrappers, whose manifest ends with `settings`.
fn write_crate(folder: &Path, name: &str, settings: &str, source: &str) {
    fs::create_dir_all(folder.join("src")).unwrap();
    fs::write(
        folder.join("Cargo.toml"),
        format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n{settings}"),
    )
    .unwrap();
    // Writing it again would make cargo compile it again.
    if !folder.join("src/lib.rs").exists() {
        fs::write(folder.join("src/lib.rs"), format!("#![no_std]\n{source}")).unwrap();
    }
}

fn kernel(value: &str) -> String {
    format!("#[unsafe(no_mangle)] pub extern \"ptx-kernel\" fn k(p: &mut u32) {{ *p = {value} }}")
}

/// Builds with the first settings, the second and the first again, each twice.
fn assert_follows(value: &str, [first, second]: [(&str, &str); 2]) {
    let folder = tempdir().unwrap();
    write_crate(
        &folder.path().join("one"),
        "one",
        "",
        "pub const VALUE: u32 = 1111;",
    );
    write_crate(
        &folder.path().join("two"),
        "two",
        "",
        "pub const VALUE: u32 = 2222;",
    );
    let kernels = folder.path().join("kernels");
    for ((settings, wanted), (_, unwanted)) in [(first, second), (second, first), (first, second)] {
        write_crate(&kernels, "kernels", settings, &kernel(value));
        for _ in 0..2 {
            let ptx = builder(&kernels, "80")
                .target_dir(folder.path().join("target"))
                .build()
                .unwrap()
                .ptx;
            assert!(
                ptx.contains(wanted) && !ptx.contains(unwanted),
                "with {settings}:\n{ptx}"
            );
        }
    }
}

#[test]
fn the_module_follows_the_default_features() {
    let settings = [
        ("[features]\nfast = []\ndefault = []", "1111"),
        ("[features]\nfast = []\ndefault = [\"fast\"]", "2222"),
    ];
    assert_follows(
        "if cfg!(feature = \"fast\") { 2222 } else { 1111 }",
        settings,
    );
}

#[test]
fn the_module_follows_the_profile() {
    let settings = [
        ("", "1110"),
        ("[profile.release]\noverflow-checks = true", "trap"),
    ];
    assert_follows("core::convert::identity(u32::MAX) + 1111", settings);
}

#[test]
fn the_module_follows_a_dependency() {
    let one = "[dependencies]\nhelper = { package = \"one\", path = \"../one\" }";
    assert_follows(
        "helper::VALUE",
        [(one, "1111"), (&one.replace("one", "two"), "2222")],
    );
}

#[test]
fn a_deleted_emptied_or_altered_file_in_the_cache_is_made_again() {
    let folder = tempdir().unwrap();
    let (kernels, target_dir) = (folder.path().join("kernels"), folder.path().join("target"));
    write_crate(&kernels, "kernels", "", &kernel("1111"));
    let build = || {
        builder(&kernels, "80")
            .target_dir(&target_dir)
            .build()
            .unwrap()
            .ptx
    };
    let whole = build();
    assert_has(&whole, &["1111"]);
    let builder_files = files_in(&target_dir.join("ptxgen"))
        .into_keys()
        .filter(|name| !name.ends_with("Cargo.lock"));
    let builder_files: Vec<PathBuf> = builder_files
        .map(|name| target_dir.join("ptxgen").join(name))
        .collect();
    assert!(
        builder_files
            .iter()
            .any(|path| path.ends_with("module.ptx"))
    );
    let damages: [fn(&Path); 3] = [
        |path| fs::remove_file(path).unwrap(),
        |path| fs::write(path, "").unwrap(),
        |path| {
            fs::write(
                path,
                fs::read_to_string(path).unwrap().replace("1111", "2222"),
            )
            .unwrap()
        },
    ];
    for (path, damage) in itertools::iproduct!(&builder_files, damages) {
        damage(path);
        assert_eq!(build(), whole, "{}", path.display());
    }
}

#[test]
fn a_module_that_ptxas_refuses_or_a_cubin_that_cannot_be_written_leaves_the_earlier_files() {
    let out = tempdir().unwrap();
    let build = |source: &str, cubin: &str| {
        let mut command = ptxgen_with_tools(out.path());
        command
            .arg("build")
            .arg(kernel_crate("refused", &SMALL, source));
        command
            .args([
                "--target=80",
                "--out=k.ptx",
                "--cubin",
                cubin,
                "--target-dir",
            ])
            .arg(scratch("build-80"));
        command
    };
    succeeds(&mut build("kernel fn first() {}", "k.cubin"));
    let earlier = files_in(out.path());
    let refusal = fails(&mut build(
        "kernel fn second() { ptx::ptx_raw!(\"stir.u32;\") }",
        "k.cubin",
    ));
    assert_has(&refusal, &["k.ptx was not written", "stir.u32"]);
    assert_has(
        &fails(&mut build("kernel fn third() {}", "k.cubin/inside")),
        &["cannot use k.cubin/inside"],
    );
    assert!(files_in(out.path()) == earlier);
}

#[test]
fn a_crate_can_gain_and_lose_a_panic_handler_and_the_feature_for_kernels() {
    let supplied = "#![feature(abi_ptx)] #[panic_handler] fn stop(_: &core::panic::PanicInfo) -> ! { loop {} }";
    for start in ["", supplied, ""] {
        let module = crate::build("supplier", "80", &format!("{start} kernel fn k() {{}}"));
        assert_eq!(module.kernels, ["k"]);
    }
    assert_has(
        &crate::build_error("supplier", "80", "extern crate std;"),
        &["must be #![no_std]"],
    );
}
