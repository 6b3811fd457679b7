//! Tells cargo about the embedded folders, and `lib.rs` where those of the vendored crates are.

fn main() -> Result<(), std::env::VarError> {
    let binding = std::env::var("DEP_PTXGEN_BINDING_SOURCE")?;
    let forms = std::env::var("DEP_PTXGEN_FORMS_SOURCE")?;
    let launch = std::env::var("DEP_PTXGEN_LAUNCH_SOURCE")?;
    println!("cargo::rustc-env=BINDING_SOURCE={binding}");
    println!("cargo::rustc-env=FORMS_SOURCE={forms}");
    println!("cargo::rustc-env=LAUNCH_SOURCE={launch}");
    for folder in [
        "ptx",
        "ptx-macros",
        "ptx-host",
        "workspace",
        &binding,
        &forms,
        &launch,
    ] {
        println!("cargo::rerun-if-changed={folder}");
    }
    Ok(())
}
