//! What stops a run or keeps it from starting.

use ptxgen_runner::{FaultKind, MbarrierState, SourceLine};

use crate::memory::HEAP;
use crate::support::kernel;
use crate::synchronisation::GRID_BARRIER;

#[test]
fn a_fault_names_its_thread_its_lines_and_its_buffer() {
    let body = "\n.loc 1 20 3\n.loc 2 7 1, function_name name, inlined_at 1 20 3\nst.global.u32 [%own], 1;";
    let kernel = kernel(".file 1 \"a.cu\" .file 2 \"b.h\"", body)
        .on(3, 64)
        .with(vec![0; 170]);
    let fault = kernel.fault();
    assert_eq!(
        fault.message,
        "a write of 4 bytes at offset 680 of `data` is outside its 680 bytes"
    );
    assert_eq!(
        (fault.block, fault.thread, fault.buffer.as_deref()),
        ([2, 0, 0], [42, 0, 0], Some("data"))
    );
    assert!(
        kernel
            .text
            .lines()
            .nth(fault.place.line - 1)
            .unwrap()
            .starts_with("st.global.u32")
    );
    let source = |file: &str, line, column| SourceLine {
        file: file.into(),
        line,
        column,
    };
    assert_eq!(
        fault.place.source,
        [source("b.h", 7, 1), source("a.cu", 20, 3)]
    );
}

#[test]
fn each_wrong_statement_is_explained() {
    use FaultKind::{Illegal, Misaligned, OutOfBounds, Trap, Unsupported};
    let declarations = format!(
        "{HEAP} .shared .align 16 .u32 s[4]; .shared .u32 next[4]; .extern .shared .b8 more[]; .const .u32 c[2];
        .func deep() {{ .local .b8 pad[4000]; call deep; }}"
    );
    for (body, kind, words) in [
        (
            "ld.u32 %r0, [%data+-4];",
            OutOfBounds,
            "offset -4 of `data`",
        ),
        (
            "ld.u32 %r0, [%data+2];",
            Misaligned,
            "offset 2 of `data` is misaligned",
        ),
        (
            "ld.v4.u32 {%r0,%r1,%r2,%r3}, [%own];",
            Misaligned,
            "multiple of 16",
        ),
        ("ld.u32 %r0, [0];", OutOfBounds, "null pointer"),
        (
            "st.shared.u32 [next], 0; st.shared.u32 s[%t], 0;",
            OutOfBounds,
            "offset 16 of `s` in shared memory",
        ),
        (
            "st.shared.u8 [more], 0;",
            OutOfBounds,
            "the 0 bytes of dynamic shared memory",
        ),
        (
            ".local .u32 a[2], b; st.local.u32 a[%t], 0;",
            OutOfBounds,
            "offset 8 of `a` in local memory",
        ),
        (
            "ld.const.u32 %r0, [c+8];",
            OutOfBounds,
            "of `c` is outside its 8 bytes",
        ),
        (
            "cvta.const.u64 %d0, c; st.u32 [%d0], 0;",
            OutOfBounds,
            "can only read",
        ),
        (
            "cvta.shared.u64 %d0, s; ld.global.u32 %r0, [%d0];",
            OutOfBounds,
            "not in global memory",
        ),
        (
            "mapa.shared::cluster.u32 %r0, s, 1; ld.shared::cluster.u32 %r0, [%r0];",
            OutOfBounds,
            "outside the cluster",
        ),
        (
            "call (%d0), malloc, (8); call free, (%d0); ld.u32 %r0, [%d0];",
            OutOfBounds,
            "freed",
        ),
        ("call free, (%data);", Illegal, "`malloc` did not give"),
        ("call deep;", OutOfBounds, "the stack overflows"),
        (
            "shape: .callprototype _ (); call %data, shape;",
            OutOfBounds,
            "no function starts",
        ),
        (
            "list: .branchtargets end; brx.idx %t, list; end: ret;",
            Illegal,
            "index is 1",
        ),
        ("bar.sync 16;", Illegal, "only 16 barriers"),
        ("bar.sync 0, 33;", Illegal, "multiple of 32"),
        (
            "cp.async.cg.shared.global [s], [%data+8], 16;",
            Misaligned,
            "`data`",
        ),
        (
            "cp.async.bulk.global.shared::cta.bulk_group [%data], [s], 32;",
            OutOfBounds,
            "of `s`",
        ),
        (
            ".local .u32 a; cvta.local.u64 %d0, a; red.add.u32 [%d0], 1;",
            Illegal,
            "on local memory",
        ),
        ("trap;", Trap, "`trap`"),
        (
            "tex.1d.v4.u32.s32 {%r0,%r1,%r2,%r3}, [%data, {%t}];",
            Unsupported,
            "`tex.1d.v4.u32.s32`",
        ),
        ("multimem.st.b32 [%data], %t;", Unsupported, "no `multimem`"),
        ("ld.someday.u32 %r0, [%data];", Unsupported, "`.someday`"),
    ] {
        let fault = kernel(&declarations, body).fault();
        assert!(
            fault.kind == kind && fault.message.contains(words),
            "{body}: {fault:?}"
        );
    }
}

#[test]
fn what_no_thread_reaches_is_not_refused() {
    let body = "setp.gt.u32 %p0, %t, 99; @%p0 tcgen05.fence::before_thread_sync; st.u32 [%own], 1;";
    assert_eq!(kernel("", body).result(), [1; 32]);
}

#[test]
fn a_deadlock_says_what_each_warp_waits_for() {
    let body = ".shared .b64 full; setp.eq.u32 %p0, %t, 0; @%p0 mbarrier.init.shared.b64 [full], 3;
        @%p0 mbarrier.arrive.expect_tx.shared.b64 _, [full], 48; bar.sync 0; setp.lt.u32 %p0, %t, 64; @%p0 bra end;
        spin: mbarrier.try_wait.parity.shared.b64 %p1, [full], 0; @!%p1 bra spin;
        end: bar.sync 1;";
    let fault = kernel("", body).on(5, 96).fault();
    assert_eq!(
        (fault.kind, &*fault.place.spelling),
        (FaultKind::Deadlock, "mbarrier.try_wait.parity.shared.b64")
    );
    let [polling, at_barrier] = &fault.waits[..] else {
        panic!("{fault:?}")
    };
    let state = MbarrierState {
        phase: 0,
        expected_arrivals: 3,
        missing_arrivals: 2,
        missing_bytes: 48,
    };
    assert_eq!(
        (&polling.warps[..], polling.mbarrier),
        (&[2][..], Some(state))
    );
    assert_eq!(at_barrier.warps, [0, 1]);
    assert_eq!(
        at_barrier.reason,
        "barrier 1, at which 64 of 96 threads have arrived"
    );
}

#[test]
fn every_kind_of_endless_wait_is_a_deadlock_in_any_order() {
    for (body, blocks, words) in [
        ("spin: bra spin;", 2, "nothing changes"),
        (
            "spin: add.u32 %r1, %r1, 1; mov.u64 %d0, %clock64; ld.volatile.u32 %r0, [%own]; setp.eq.u32 %p0, %r0, 0; @%p0 bra spin;",
            2,
            "of `data`",
        ),
        (
            "spin: nanosleep.u32 9; ld.volatile.u32 %r0, [%data]; setp.eq.u32 %p0, %r0, 0; @%p0 bra spin;",
            2,
            "of `data`",
        ),
        (
            "setp.lt.u32 %p0, %t, 16; @%p0 bar.warp.sync -1; bar.sync 0;",
            1,
            "0xffff0000",
        ),
        ("barrier.cluster.wait;", 1, "no `barrier.cluster.arrive`"),
        (
            ".shared .b64 m; spin: mbarrier.test_wait.parity.shared.b64 %p0, [m], 0; @!%p0 bra spin;",
            1,
            "not initialised",
        ),
    ] {
        for seed in 0..3 {
            let fault = kernel("", body)
                .without_hazards()
                .on(blocks, 32)
                .try_seed(seed)
                .unwrap()
                .0
                .fault
                .unwrap();
            assert!(
                fault.kind == FaultKind::Deadlock && fault.waits[0].reason.contains(words),
                "{body}: {fault:?}"
            );
        }
    }
}

/// An H200 hangs in the same case.
#[test]
fn a_barrier_with_a_count_waits_for_a_warp_that_has_exited() {
    let leaving_from = |first: u32| {
        kernel(
            "",
            &format!("setp.ge.u32 %p0, %t, {first}; @%p0 ret; bar.sync 1, 128;"),
        )
        .on(1, 128)
    };
    assert_eq!(leaving_from(100).try_seed(0).unwrap().0.fault, None);
    assert_eq!(
        leaving_from(96).fault().waits[0].reason,
        "barrier 1, at which 96 of 128 threads have arrived"
    );
}

#[test]
fn blocks_that_wait_for_more_than_a_gpu_holds_are_in_a_deadlock() {
    let mut kernel = kernel("", GRID_BARRIER).on(140, 1);
    kernel.launch.shared_bytes = 200_000;
    assert!(
        kernel
            .fault()
            .message
            .ends_with("no room to start the other 8 blocks")
    );
}

#[test]
fn the_limits_stop_a_run() {
    let mut counting = kernel("", "spin: add.u64 %d0, %d0, 1; bra spin;").on(3, 64);
    counting.limits.steps = 100_000;
    assert_eq!(counting.fault().kind, FaultKind::StepLimit);
    let mut recursing = kernel(".func deep() { call deep; }", "call deep;").on(4, 256);
    recursing.limits.memory_bytes = 1 << 20;
    assert_eq!(recursing.fault().kind, FaultKind::MemoryLimit);
    let copies = ".shared .u32 s; spin: cp.async.ca.shared.global [s], [%data], 4; bra spin;";
    let mut copying = kernel("", copies).on(4, 256);
    copying.limits.memory_bytes = 1 << 20;
    assert_eq!(copying.fault().kind, FaultKind::MemoryLimit);
    let huge = kernel(".global .b8 huge[1000000000000];", "").try_seed(0);
    assert!(huge.unwrap_err().to_string().contains("`huge`"));
}

#[test]
fn a_launch_that_a_gpu_would_refuse_is_refused() {
    for (tuning, grid, block, cluster, shared_bytes, words) in [
        ("", [0, 1, 1], [1, 1, 1], None, 0, "grid's size in x is 0"),
        ("", [1, 65536, 1], [1, 1, 1], None, 0, "from 1 to 65535"),
        ("", [1, 1, 1], [1, 1, 65], None, 0, "from 1 to 64"),
        ("", [1, 1, 1], [64, 32, 1], None, 0, "2048 threads"),
        (
            "",
            [1, 1, 1],
            [1, 1, 1],
            None,
            232_449,
            "the most is 232448",
        ),
        (
            "",
            [3, 1, 1],
            [1, 1, 1],
            Some([2, 1, 1]),
            0,
            "multiple of the cluster",
        ),
        (
            "",
            [32, 1, 1],
            [1, 1, 1],
            Some([32, 1, 1]),
            0,
            "from 1 to 16",
        ),
        (
            ".reqntid 128",
            [1, 1, 1],
            [64, 2, 1],
            None,
            0,
            "requires a block of 128,1,1",
        ),
        (
            ".maxntid 16, 2",
            [1, 1, 1],
            [33, 1, 1],
            None,
            0,
            "allows 32",
        ),
        (
            ".reqnctapercluster 2",
            [4, 1, 1],
            [1, 1, 1],
            Some([4, 1, 1]),
            0,
            "requires a cluster of 2,1,1",
        ),
        (
            ".explicitcluster",
            [1, 1, 1],
            [1, 1, 1],
            None,
            0,
            "must give a cluster",
        ),
        (
            ".maxclusterrank 2",
            [4, 1, 1],
            [1, 1, 1],
            Some([4, 1, 1]),
            0,
            "allows 2",
        ),
    ] {
        let mut kernel = kernel("", "");
        kernel.text = kernel
            .text
            .replace("data) {", &format!("data) {tuning} {{"));
        (kernel.launch.grid, kernel.launch.block) = (grid, block);
        (kernel.launch.cluster, kernel.launch.shared_bytes) = (cluster, shared_bytes);
        let reason = kernel.try_seed(0).unwrap_err().to_string();
        assert!(reason.contains(words), "{reason}");
    }
    let unlinked = kernel(".extern .func helper();", "call helper;").try_seed(0);
    assert!(unlinked.unwrap_err().to_string().contains("`helper`"));
}
