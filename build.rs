//! Tells cargo about the embedded folders, and names the rules that this build expands by.

#[path = "build/rules_hash.rs"]
mod rules_hash;

fn main() {
    for folder in ["migrations", "templates"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    // Without the manuals, the tests that read them are reported as ignored.
    println!("cargo::rerun-if-env-changed=PTXGEN_MANUALS");
    println!("cargo::rustc-check-cfg=cfg(has_manuals)");
    if std::env::var_os("PTXGEN_MANUALS").is_some_and(|folder| !folder.is_empty()) {
        println!("cargo::rustc-cfg=has_manuals");
    }
    let rules = rules_hash::of(&rules_hash::built_in_files());
    println!("cargo::rustc-env=PTXGEN_RULES={rules}");
}
