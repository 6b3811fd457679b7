use ptxgen_builder::{BuildError, Builder, Module, default_version};
use ptxgen_ptxas::Ptxas;
use ptxgen_isa_model::{Target, Version};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let target: Target = "sm_80".parse()?;
    let version: Version = "8.5".parse()?;
    assert!(version < default_version(target));
    let builder = Builder::new("../kernels", target)
        .ptx(version)
        .profile("release")
        .quiet(true);
    let builder = builder
        .features(["printing"])
        .default_features(false)
        .rustc_flag("-Copt-level=2")
        .env("NAME", "value");
    let module: Module = builder.build_in_script("kernels.ptx")?;
    assert_eq!(
        (module.target, module.version, &module.kernels[..]),
        (target, version, &["everyday".to_owned()][..])
    );
    assert!(
        module
            .inputs
            .iter()
            .any(|path| path.ends_with("kernels/src/lib.rs"))
    );

    let assembly = module.assemble(&Ptxas::find(None)?, target)?;
    assert!(
        !assembly.cubin.is_empty()
            && assembly.kernels[0].registers > 0
            && assembly.kernels[0].shared >= 256
    );
    assert!(matches!(
        Builder::new("nowhere", target).build(),
        Err(BuildError::NoCrate(_))
    ));

    // The line that the guide of release 422ac75 shows.
    ptxgen_builder::Builder::new("../kernels", "sm_90a".parse()?).build_in_script("guide.ptx")?;
    Ok(())
}
