//! What the tables say of Rust until its generator is there.

use ptxgen_isa_db::Form;

pub fn function_path(_: &Form) -> Option<String> {
    None
}

pub fn call(_: &Form) -> Option<String> {
    None
}
