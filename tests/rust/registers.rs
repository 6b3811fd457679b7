//! Which registers the statements of a built kernel name.

use std::path::Path;

use itertools::Itertools;
use regex::Regex;

use crate::{SMALL, builder, edited_crate, kernel_crate};

/// The registers in the one line of the module that has `spelling`.
fn registers_of(name: &str, ptx: &Path, source: &str, spelling: &str) -> Vec<String> {
    let module = builder(&kernel_crate(name, ptx, source), "107a")
        .target_dir(crate::support::scratch(&format!("build-{name}")))
        .build()
        .unwrap_or_else(|error| panic!("{error}"));
    let lines = module.ptx.lines().filter(|line| line.contains(spelling));
    let line = lines.exactly_one().ok().unwrap();
    let register = Regex::new(r"%r[sd]?\d+").unwrap();
    let found = register.find_iter(line);
    found.map(|name| name.as_str().to_owned()).collect()
}

/// The block sets the carry, adds, and reads the carry. Its inputs are dead after it, so a compiler
/// would be free to reuse their registers.
#[test]
fn a_block_of_statements_has_a_register_of_its_own_for_each_input_and_result() {
    let source = "kernel fn k(p: *mut (u32, bool), a: u32, b: u32, carry: bool) {
        *p = ptx::addc_cc_u32(a, b, carry);
    }";
    let registers = registers_of("carry_block", &SMALL, source, "addc.cc.u32");
    assert_eq!(registers.len(), 5);
    assert!(registers.iter().all_unique(), "{registers:?}");
}

#[test]
fn equal_values_in_a_vector_get_distinct_registers_only_because_the_wrapper_asks() {
    let source = "kernel fn k(p: *mut u64, x: u32) { *p = ptx::mov_b64_pack2([x, x]) }";
    let registers = registers_of("vector", &SMALL, source, "mov.b64 %rd");
    assert_eq!(registers.len(), 3);
    assert!(registers.iter().all_unique(), "{registers:?}");

    let apart = "inout(reg32) a0 => _, inout(reg32) a1 => _";
    let plain = "in(reg32) a0, in(reg32) a1";
    let weakened = edited_crate("plain-inputs", "ptx/src/opcodes/mov.rs", apart, plain);
    let registers = registers_of("plain_vector", &weakened, source, "mov.b64 %rd");
    assert_eq!(registers[1], registers[2]);
}
