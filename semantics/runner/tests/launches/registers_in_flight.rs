//! The registers of a `wgmma` product belong to it from its fence until its wait.

use ptxgen_runner::{Hazard, HazardKind};

use crate::support::kernel;

/// Zeroes a tile, two sets of accumulators and a fragment of A.
const PROLOGUE: &str = ".reg .b32 %x<4>, %y<4>, %a<4>; .reg .b64 %tile; .local .b32 cell;
    mov.u32 %r0, tile; mad.lo.u32 %r1, %t, 16, %r0; st.shared.v4.u32 [%r1], {0, 0, 0, 0}; fence.proxy.async; bar.sync 0;
    shr.u32 %r0, %r0, 4; cvt.u64.u32 %tile, %r0; or.b64 %tile, %tile, 0x1000080000;
    ld.shared.v4.u32 {%x0, %x1, %x2, %x3}, [%r1]; ld.shared.v4.u32 {%y0, %y1, %y2, %y3}, [%r1];
    ld.shared.v4.u32 {%a0, %a1, %a2, %a3}, [%r1];";

/// The statement for one word of a script.
fn statement(word: &str) -> String {
    let vector = |name: &str| format!("{{%{name}0, %{name}1, %{name}2, %{name}3}}");
    let product = |sums: &str, a: &str, adds: u32| {
        let (sums, a) = (vector(sums), vector(a));
        format!(
            "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {sums}, {a}, %tile, {adds}, 1, 1, 0;"
        )
    };
    match word.split_once(':').unwrap_or((word, "")) {
        ("fence", _) => "wgmma.fence.sync.aligned;".to_owned(),
        ("commit", _) => "wgmma.commit_group.sync.aligned;".to_owned(),
        ("wait", pending) => format!("wgmma.wait_group.sync.aligned {pending};"),
        ("product", sums) => product(sums, "a", 1),
        ("fresh", sums) => product(sums, "a", 0),
        ("of", a) => product("y", a, 1),
        ("read", name) => format!("st.global.u32 [%own], %{name};"),
        ("spill", name) => format!("cvta.local.u64 %d0, cell; st.u32 [%d0], %{name};"),
        ("reload", name) => format!("ld.local.u32 %{name}, [cell];"),
        ("write", name) => format!("and.b32 %{name}, %t, 0;"),
        ("zero", name) => format!("mov.b32 %{name}, 0;"),
        (to, from) => format!("mov.b32 %{to}, %{from};"),
    }
}

fn hazards(script: &str) -> Vec<Hazard> {
    let statements: Vec<String> = script.split(' ').map(statement).collect();
    let body = format!("{PROLOGUE}\n{}", statements.join("\n"));
    let kernel = kernel(".shared .align 1024 .b8 tile[2048];", &body).on(1, 128);
    let (report, _) = kernel.try_seed(0).unwrap();
    assert_eq!(report.fault, None, "{script}");
    report.hazards
}

/// The only hazard about registers, whose message or cure must have some words.
#[track_caller]
fn only(script: &str, words: &str) -> Hazard {
    let mut found = hazards(script);
    found.retain(|it| it.message.contains("register") || it.message.contains("`wgmma.fence`"));
    let has_words = |it: &Hazard| it.message.contains(words) || it.cure.contains(words);
    assert!(
        matches!(&found[..], [it] if has_words(it)),
        "{script}: {found:#?}"
    );
    found.remove(0)
}

#[test]
fn right_pipelines_are_silent() {
    for script in [
        "fence product:x product:x commit wait:0 read:x0 write:a0",
        "fence product:x commit product:y commit wait:1 read:x0 wait:0 read:y0",
        "fence product:x commit product:x commit wait:1 product:x commit wait:0 read:x3",
        "fence product:x commit commit wait:1 read:x0",
        "fence zero:x0 y1:x1 x1:y1 product:x commit wait:0 read:x0",
        "fence product:x commit r5:x0 zero:x0 wait:0 read:r5",
        "fence product:x commit r5:x0 x0:r5 product:x commit wait:0 read:x0",
        "fence product:x commit wait:0 write:x0 fence product:x commit wait:0",
        "fence product:x commit r5:a0 a0:r5 product:x commit wait:0 read:x0",
        "x0:r9 fence fresh:x commit wait:0 read:x0",
    ] {
        assert_eq!(hazards(script), [], "{script}");
    }
}

#[test]
fn a_use_before_the_wait_names_the_product_and_the_wait_that_would_cover_it() {
    let hazard = only(
        "fence product:x commit read:x1 read:x2 wait:0",
        "`%x1` is read",
    );
    assert_eq!(
        (hazard.kind, hazard.is_tolerated),
        (HazardKind::InFlight, false)
    );
    assert_eq!(
        hazard.other.unwrap().place.line + 2,
        hazard.access.place.line
    );
    for (script, words) in [
        (
            "fence product:x commit wait:1 read:x0",
            "wait_group.sync.aligned 0",
        ),
        (
            "fence product:x commit product:y commit wait:2 read:x0",
            "wait_group.sync.aligned 1",
        ),
        (
            "fence product:x commit product:x commit wait:1 read:x0",
            "an accumulator",
        ),
        ("fence product:x wait:0 read:x0", "has not been committed"),
        ("fence product:x commit write:x0", "`%x0` is written"),
        ("fence product:x commit zero:x0", "`%x0` is written"),
        ("fence product:x commit write:a2", "a fragment of A"),
        ("fence product:x commit a2:t", "a fragment of A"),
        ("fence product:x commit r5:x0 read:r5", "`%x0` is read"),
        ("fence product:x of:x", "`%x0` is read"),
    ] {
        let script = format!("{script} commit wait:0");
        assert!(!only(&script, words).is_tolerated, "{script}");
    }
    assert!(only("fence product:x commit read:a0 wait:0", "a fragment of A").is_tolerated);
}

#[test]
fn a_missing_fence_is_an_error_unless_compilers_do_the_same() {
    for (script, words, is_tolerated) in [
        ("product:x product:y", "first product", false),
        (
            "fence product:x commit wait:0 write:x0 product:x",
            "`%x0` is written",
            false,
        ),
        (
            "fence product:x commit write:r5 y0:r5 product:y",
            "`%y0` is written",
            false,
        ),
        ("fence write:a0 product:x", "`%a0` is written", true),
        (
            "fence product:x commit wait:0 read:x0 product:x",
            "`%x0` is read",
            true,
        ),
    ] {
        let hazard = only(&format!("{script} commit wait:0"), words);
        assert_eq!(hazard.is_tolerated, is_tolerated, "{script}");
        assert!(hazard.cure.contains("`wgmma.fence.sync.aligned`"));
    }
}

#[test]
fn a_product_passes_on_what_is_undefined() {
    let hazard = only(
        "x0:r9 fence product:x commit wait:0 read:x1 read:x0",
        "`%r9`",
    );
    assert_eq!(hazard.kind, HazardKind::Uninitialized);
}

#[test]
fn unoptimised_code_that_keeps_accumulators_in_local_memory_gets_only_notes() {
    let found = hazards(
        "fence product:x spill:x0 spill:x1 commit reload:x0 reload:a0 product:x spill:x0 commit wait:0 read:x0",
    );
    assert!(found.iter().all(|it| it.is_tolerated), "{found:#?}");
    assert!(found.iter().any(|it| it.message.contains("`%x0` is read")));
    let other = "fence product:x commit spill:y0 read:x0 wait:0";
    assert!(!only(other, "`%x0` is read").is_tolerated);
}
