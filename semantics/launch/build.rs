//! Tells the build script of `ptxgen-runtime` where the source lies, which `ptxgen emit rust` vendors.

fn main() -> Result<(), std::env::VarError> {
    let package = std::env::var("CARGO_MANIFEST_DIR")?;
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::metadata=source={package}/src");
    Ok(())
}
