//! The corrections on PTX that rustc cannot easily be made to write. `tests/rust` has the rest.

use super::*;
use crate::sources::Sources;

fn finish(body: &str, ir: &str) -> Result<Module, BuildError> {
    let compiled = Compiled {
        ptx: format!(".file 1 \"odd\\\".rs\"\n.visible .entry k()\n{{\n{body}\n}}\n"),
        ir: Ir::read(ir, &Default::default()),
        warnings: Vec::new(),
        inputs: Inputs::default(),
        sources: Sources::default(),
        keeps_lines: false,
    };
    Module::finish(compiled, "", &Builder::new("", "sm_80".parse().unwrap()))
}

#[test]
fn a_correction_changes_only_its_statement_and_never_inline_assembly() {
    let assembly =
        "// begin inline asm\n}\natom.add.u32 %r3, [%rd1], 1; stir ?;\n// end inline asm";
    let ir = "define void @k() {\n  %a = atomicrmw add ptr %p, i32 1 acquire, align 4\n}";
    let body = format!("{assembly}\nmov.b32 %r2, 0; @%p1 atom.add.u32\n %r1, [%rd1], 1; ret;");
    let corrected = body.replace("%p1 atom", "%p1 atom.acquire.sys");
    assert_eq!(
        finish(&body, ir).unwrap().ptx,
        format!(".visible .entry k()\n{{\n{corrected}\n}}\n")
    );
    let lost = finish(assembly, ir).unwrap_err().to_string();
    assert!(lost.contains("cannot find the ordering"), "{lost}");
}

#[test]
fn a_change_of_sign_is_followed_around_a_loop() {
    let body = "again: abs.f32 %r2, %r1; st.f32 [%rd1], %r2; neg.f32 %r1, %r3; bra again;";
    let ptx = finish(body, "").unwrap().ptx;
    assert!(ptx.contains("and.b32 %r2, %r1, 0x7fffffff;"), "{ptx}");
    assert!(ptx.contains("xor.b32 %r1, %r3, 0x80000000;"), "{ptx}");
}

#[test]
fn a_remainder_is_found_in_registers_that_are_set_again_unless_a_branch_leads_into_it() {
    let ir = "define float @k() {\n  %r = frem float %x, %y\n  ret float %r\n}";
    // `div_euclid` goes on to change the truncated quotient.
    let body = |label: &str| {
        format!(
            "div.rn.f32 %r3, %r1, %r2; cvt.rzi.f32.f32 %r4, %r3; {label} neg.f32 %r5, %r4;
            fma.rn.f32 %r6, %r5, %r2, %r1; testp.infinite.f32 %p1, %r2; selp.f32 %r7, %r1, %r6, %p1;
            add.rn.f32 %r4, %r4, %r7; mov.pred %p1, 0;"
        )
    };
    let ptx = finish(&body(""), ir).unwrap().ptx;
    assert!(ptx.contains("ptxgen_remainder_f32"), "{ptx}");
    assert!(ptx.contains("mov.f32 %r7, %r6;"), "{ptx}");
    let error = finish(&body("again:"), ir).unwrap_err().to_string();
    assert!(error.contains("would be inexact"), "{error}");
}

#[test]
fn a_module_that_cannot_be_read_is_an_error() {
    for body in [
        "neg.f32 %r1 %r2;",
        "// begin inline asm\n/* ret;\n// end inline asm",
    ] {
        let error = finish(body, "").unwrap_err().to_string();
        assert!(error.contains("cannot read"), "{error}");
    }
}

#[test]
fn only_an_instruction_counts_as_a_collective() {
    let has_collectives = |body| finish(body, "").unwrap().has_collectives;
    assert!(has_collectives("bar.sync 0;") && !has_collectives("call sync;"));
}
