//! The templates of the suite's generated sources.

use std::sync::LazyLock;

use ptxgen_codegen::templates::Templates;

macro_rules! files {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../templates/", $name)))),*]
    };
}

pub static TEMPLATES: LazyLock<Templates> = LazyLock::new(|| {
    let files = files!(
        "Cargo.toml.tera",
        "calls.rs.tera",
        "cases.cu.tera",
        "layouts.rs.tera",
        "ordinary.rs.tera",
        "rows.cuh"
    );
    Templates::new(files).expect("the templates are part of the source")
});
