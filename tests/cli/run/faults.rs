//! What a fault says. The example of each code runs in `codes.rs`.

use serde_json::json;

use super::{answer, folder_with, module, run};
use crate::support::*;

#[test]
fn a_fault_has_its_thread_its_lines_its_buffer_and_its_callers() {
    let function = ".func put(.reg .b64 address) { .loc 1 7 3 st.global.u32 [address], 1; }";
    let body = "ld.param.u64 %d0, [out]; mov.u32 %r0, %ctaid.y; mad.lo.u32 %r0, %r0, 4, %t;
        mad.wide.u32 %d0, %r0, 4, %d0; .loc 1 20 1 call put, (%d0);";
    let text = module(function, ".param .u64 out", body) + ".file 1 \"a\u{1b}[2Jb.cu\"\n";
    let folder = folder_with(&text);
    let line = "--grid 1,2 --block 4 --out out -- y=zeros:u32:6";
    let mut diagnostic = answer(&folder, line)["diagnostics"][0].take();
    assert_eq!(
        diagnostic["message"].take(),
        "a write of 4 bytes at offset 24 of `y` is outside its 24 bytes \
         (block 0,1,0, thread 2,0,0, line 4, from a\\u{1b}[2Jb.cu:7)\n\
         called from `k` at line 11, from a\\u{1b}[2Jb.cu:20"
    );
    for (field, value) in [
        ("severity", json!("error")),
        ("code", json!("out-of-bounds")),
        ("line", json!(4)),
        ("column", json!(43)),
        ("spelling", json!("st.global.u32")),
        ("block", json!([0, 1, 0])),
        ("thread", json!([2, 0, 0])),
        ("function", json!("put")),
        ("buffer", json!("y")),
    ] {
        assert_eq!(diagnostic[field], value, "{field}");
    }
    assert_eq!(diagnostic["source"][0]["line"], 7);
    assert_eq!(diagnostic["callers"][0]["source"][0]["line"], 20);

    let output = run(&folder, line).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let printed = text_of(&output);
    assert_has(&printed, &["k.ptx:4:43: error:", "called from `k`"]);
    assert!(output.stdout.is_empty() && !printed.contains('\u{1b}'));
    assert!(!folder.path().join("out").exists());
}

#[test]
fn a_deadlock_says_what_each_warp_waits_for() {
    let body = ".shared .align 8 .b64 full; setp.eq.u32 %p0, %t, 0;
        @%p0 mbarrier.init.shared.b64 [full], 3; bar.sync 0;
        @%p0 mbarrier.arrive.expect_tx.shared.b64 _, [full], 512;
        setp.ge.u32 %p1, %t, 32; @%p1 bra DONE;
        WAIT: mbarrier.try_wait.parity.shared.b64 %p2, [full], 0; @!%p2 bra WAIT;
        DONE: bar.sync 1;";
    let folder = folder_with(&module("", "", body));
    let diagnostic = answer(&folder, "--grid 1 --block 128")["diagnostics"][0].take();
    let waits = [
        "warp 0 of block 0,0,0 waits for phase 0 of the mbarrier at offset 0 of `full`",
        "2 of 3 arrivals and 512 bytes (line 14)",
        "warps 1-3 of block 0,0,0 wait for barrier 1, at which 96 of 128 threads have arrived (line 15)",
    ];
    assert_has(diagnostic["message"].as_str().unwrap(), &waits);
    assert_has(&fails(&mut run(&folder, "--grid 1 --block 128")), &waits);
    assert_eq!(
        diagnostic["waits"][0]["mbarrier"],
        json!({"phase": 0, "expected_arrivals": 3, "missing_arrivals": 2, "missing_bytes": 512})
    );
}

#[test]
fn a_limit_names_the_flag_that_raises_it() {
    let folder = folder_with(&module("", "", "AGAIN: add.u32 %t, %t, 1; bra AGAIN;"));
    let printed = fails(&mut run(&folder, "--max-steps 1e3"));
    assert_has(&printed, &["1000 steps; --max-steps raises", "[limit]"]);

    let recursion = ".func deep() { .local .b8 frame[1000]; st.local.u8 [frame], 1; call deep; }";
    let folder = folder_with(&module(recursion, "", "call deep;"));
    let printed = fails(&mut run(&folder, "--max-memory 200K"));
    assert_has(&printed, &["204800 bytes; --max-memory raises", "[limit]"]);
}
