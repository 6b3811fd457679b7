//! Which registers the statements of a built kernel name.

use std::path::Path;

use itertools::Itertools;
use regex::Regex;

use crate::support::{files_in, scratch};
use crate::{SMALL, builder, edited_crate, kernel_crate};

/// The registers in the one line of the module that has `spelling`.
fn registers_of(name: &str, ptx: &Path, source: &str, spelling: &str) -> Vec<String> {
    let module = builder(&kernel_crate(name, ptx, source), "107a")
        .target_dir(scratch(&format!("build-{name}")))
        .build()
        .unwrap_or_else(|error| panic!("{error}"));
    let lines = module.ptx.lines().filter(|line| line.contains(spelling));
    let line = lines.exactly_one().ok().unwrap();
    let register = Regex::new(r"%r[sd]?\d+").unwrap();
    let found = register.find_iter(line);
    found.map(|name| name.as_str().to_owned()).collect()
}

/// The constraints that rustc gives LLVM for the one `asm!` of a kernel.
fn constraints_of(name: &str, ptx: &Path, source: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let builder = builder(&kernel_crate(name, ptx, source), "80");
    builder.target_dir(folder.path()).build().unwrap();
    let files = files_in(folder.path());
    let (_, ir) = files.iter().find(|(it, _)| it.ends_with(".ll")).unwrap();
    let call = Regex::new(r#" asm ".*", "(.*)"\("#).unwrap();
    call.captures(str::from_utf8(ir).unwrap()).unwrap()[1].to_owned()
}

/// The block sets the carry, adds, and reads the carry. `&` tells LLVM that a result may be written
/// before the last input is read.
#[test]
fn a_block_of_statements_keeps_its_results_apart_from_its_inputs() {
    let source = "kernel fn k(p: *mut (u32, bool), a: u32, b: u32, carry: bool) {
        *p = ptx::addc_cc_u32(a, b, carry);
    }";
    let constraints = constraints_of("carry_block", &SMALL, source);
    assert_eq!(constraints, "=&r,=&r,r,r,r");

    let file = "ptx/src/opcodes/addc.rs";
    let weakened = edited_crate("late-results", file, " out(reg32)", " lateout(reg32)");
    assert_eq!(
        constraints_of("late_block", &weakened, source),
        "=r,=r,r,r,r"
    );
}

#[test]
fn equal_values_in_a_vector_get_distinct_registers_only_because_the_wrapper_asks() {
    let source = "kernel fn k(p: *mut u64, x: u32) { *p = ptx::mov_b64_pack2([x, x]) }";
    let registers = registers_of("vector", &SMALL, source, "mov.b64 %rd");
    assert_eq!(registers.len(), 3);
    assert!(registers.iter().all_unique(), "{registers:?}");

    let apart = "inout(reg32) halves0 => _, inout(reg32) halves1 => _";
    let plain = "in(reg32) halves0, in(reg32) halves1";
    let weakened = edited_crate("plain-inputs", "ptx/src/opcodes/mov.rs", apart, plain);
    let registers = registers_of("plain_vector", &weakened, source, "mov.b64 %rd");
    assert_eq!(registers[1], registers[2]);
}
