//! The files of `ptxgen new`, apart from the wrappers. They are the user's to edit, so no manifest
//! records them.

use ptxgen_isa_model::Target;
use ptxgen_runtime::Sources;
use serde_json::json;

use crate::Error;
use crate::templates::{SUFFIX, Templates};

/// The folder of the wrappers.
pub const VENDOR: &str = "vendor";

/// The file that tells the build script where ptxgen is.
pub const PROGRAM_FILE: &str = ".ptxgen-path";

/// Each file's path, and its template's, which is never a hidden file.
const RENDERED: [(&str, &str); 7] = [
    (".gitignore", "gitignore"),
    ("Cargo.toml", "Cargo.toml"),
    ("README.md", "README.md"),
    ("host/Cargo.toml", "host/Cargo.toml"),
    ("host/build.rs", "host/build.rs"),
    ("kernels/Cargo.toml", "kernels/Cargo.toml"),
    ("shared/Cargo.toml", "shared/Cargo.toml"),
];

/// The path and the text of each file.
pub fn generate(target: Target, templates: &Templates) -> Result<Vec<(String, String)>, Error> {
    let context = json!({ "target": target.to_string(), "program_file": PROGRAM_FILE });
    let mut files = Vec::new();
    for (path, template) in RENDERED {
        let text = templates.render(&format!("workspace/{template}{SUFFIX}"), &context)?;
        files.push((path.to_owned(), text));
    }
    for (path, text) in Sources::Workspace.files() {
        files.push((path, text.to_owned()));
    }
    Ok(files)
}
