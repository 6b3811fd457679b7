//! Tells cargo about the embedded folders, and names the rules that this build expands by.

#[path = "build/rules_hash.rs"]
mod rules_hash;

fn main() {
    for folder in ["migrations", "templates"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    let rules = rules_hash::of(&rules_hash::built_in_files());
    println!("cargo::rustc-env=PTXGEN_RULES={rules}");
}
