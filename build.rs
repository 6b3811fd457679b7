//! The embedded folders are not Rust source, so cargo has to be told about them.

fn main() {
    for folder in ["data", "migrations", "templates"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
