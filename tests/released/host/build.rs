fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The line that the guide of release 422ac75 shows.
    let module = ptxgen_builder::Builder::new("../kernels", "sm_90a".parse()?)
        .build_in_script("kernels.ptx")?;
    // The page on ordinary Rust names this field.
    let _warnings: Vec<String> = module.warnings;
    Ok(())
}
