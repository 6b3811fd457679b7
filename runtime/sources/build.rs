//! Tells cargo about the embedded folders, and `lib.rs` where the one of `ptxgen-binding` is.

fn main() -> Result<(), std::env::VarError> {
    let binding = std::env::var("DEP_PTXGEN_BINDING_SOURCE")?;
    println!("cargo::rustc-env=BINDING_SOURCE={binding}");
    for folder in ["ptx", "ptx-macros", "workspace", &binding] {
        println!("cargo::rerun-if-changed={folder}");
    }
    Ok(())
}
