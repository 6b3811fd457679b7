//! The table of ordering rules, against every built-in form and against answers read from the manual.

use itertools::Itertools;
use ptxgen_isa_model::ordering::{ORDERING, OrderingRules};
use ptxgen_isa_model::read_curated_file;
use ptxgen_meaning::ordering::StatedOrdering;
use serde_json::{Value, json};

use crate::forms_of;
use crate::support::*;

#[test]
fn every_rule_is_used_and_every_form_that_touches_memory_has_one() {
    let faults = ORDERING.faults(&ISA.forms);
    assert!(faults.is_empty(), "{}", faults.iter().join("\n"));
}

#[test]
fn a_fault_that_is_planted_in_the_table_is_found() {
    let forms = part(&["cp", "wgmma", "discard"]).forms;
    let table = ptxgen_data::curated(OrderingRules::FILE);
    let known = ORDERING.faults(&forms);
    for (from, to, fault) in [
        (
            "\".prefetch\"",
            "\".prefech\"",
            "no form of `cp` matches `.prefech`",
        ),
        (
            "\".ca || .cg\"",
            "\"bits(type) > 8\"",
            "in `bits(type) > 8`",
        ),
        ("space = \"space2\"", "space = \"vec\"", "lacks its space"),
        ("space = \"space2\"", "space = \"space\"", "another space"),
        ("[\"discard\"]", "[\"ldu\"]", "`discard` has no rule"),
        ("\"istypep\"", "\"discard\"", "has a rule and is exempt"),
        ("signals = 2", "signals = 1", "signals what is no mbarrier"),
        ("tensor_map = 1", "tensor_map = 2", "tensor map elsewhere"),
        ("starts = \"products\"", "", "leaves nothing in flight"),
        (
            "\"wgmma.fence\"",
            "\"wgmma.fense\"",
            "no form is `wgmma.fense`",
        ),
    ] {
        let edited = table.replacen(from, to, 1);
        let rules: OrderingRules = read_curated_file(OrderingRules::FILE, &edited).unwrap();
        assert_has(
            &rules.faults(&forms).difference(&known).join("\n"),
            &[fault],
        );
    }
}

fn stated(spelling: &str) -> Value {
    let form = forms_of(spelling).first().expect(spelling);
    json!(StatedOrdering::of(form))
}

/// The values at some paths, with spaces between them. A null or a false is `-`.
fn values(spelling: &str, paths: &[&str]) -> String {
    let stated = stated(spelling);
    let text = |path: &&str| match stated.pointer(path) {
        None | Some(Value::Null | Value::Bool(false)) => "-".to_owned(),
        Some(Value::Bool(true)) => path.rsplit('/').next().unwrap().to_owned(),
        Some(value) => value.as_str().unwrap().to_owned(),
    };
    paths.iter().map(text).join(" ")
}

/// Each line of `table` is a spelling, and then its values at `paths`.
fn assert_values(paths: &[&str], table: &str) {
    for line in table.trim().lines() {
        let (spelling, expected) = line.trim().split_once(' ').unwrap();
        assert_eq!(values(spelling, paths), expected, "{spelling}");
    }
}

#[test]
fn scopes_and_semantics_have_the_manuals_defaults() {
    assert_values(
        &[
            "/orders/role",
            "/orders/scope",
            "/orders/acquires",
            "/orders/releases",
            "/orders/sequential",
        ],
        "
        ld.weak.global.u32 - - - - -
        ld.volatile.shared.u32 - sys - - -
        ld.mmio.relaxed.sys.global.u32 - sys - - -
        ld.acquire.cluster.u32 - cluster acquires - -
        st.release.cta.shared::cluster.u32 - cta - releases -
        atom.shared::cta.add.u32 - gpu - - -
        atom.acq_rel.sys.global.cas.b32 - sys acquires releases -
        multimem.red.add.u32 - sys - - -
        multimem.ld_reduce.add.u32 - - - - -
        st.async.cluster.mbarrier::complete_tx::bytes.u32 - - - - -
        red.async.relaxed.cluster.mbarrier::complete_tx::bytes.add.u32 - cluster - - -
        st.async.release.gpu.global.u32 - gpu - releases -
        cp.reduce.async.bulk.tensor.1d.global.shared::cta.add.bulk_group - gpu - - -
        membar.gl fence gpu acquires releases sequential
        fence.sc.cta fence cta acquires releases sequential
        fence.cluster fence cluster acquires releases -
        fence.mbarrier_init.release.cluster fence cluster - releases -
        membar.proxy.alias proxy-fence - acquires releases -
        bar.cta.sync barrier cta acquires releases -
        barrier.cta.arrive barrier cta - releases -
        barrier.cluster.arrive barrier cluster - releases -
        barrier.cluster.arrive.relaxed barrier cluster - - -
        barrier.cluster.wait barrier cluster acquires - -
        mbarrier.arrive.expect_tx.shared.b64 arrival cta - releases -
        mbarrier.expect_tx.shared.b64 transactions cta - - -
        mbarrier.try_wait.parity.shared.b64 wait cta acquires - -
        mbarrier.try_wait.relaxed.cluster.shared.b64 wait cluster - - -
        mbarrier.inval.b64 invalidation - - - -
        cp.async.bulk.prefetch.L2.global hint - - - -
        tcgen05.fence::before_thread_sync tensor-fence - - releases -
        ",
    );
}

#[test]
fn work_in_flight_names_its_proxy_its_fence_its_commit_and_its_wait() {
    assert_values(
        &["/proxy", "/fences/0", "/fences/1", "/commit", "/completion"],
        "
        st.bulk.shared::cta generic - - - -
        ld.global.nc.f32 readonly - - - -
        tex.1d.v4.f32.f32 texture - - - -
        sust.b.1d.b32.trap surface - - - -
        cp.async.cg.shared.global generic - - cp.async.commit_group cp.async.wait_group
        st.async.mbarrier::complete_tx::bytes.u32 generic - - - mbarrier.try_wait
        cp.async.bulk.global.shared::cta.bulk_group async fence.proxy.async - cp.async.bulk.commit_group cp.async.bulk.wait_group
        multimem.cp.async.bulk.global.shared::cta.bulk_group async fence.proxy.async - cp.async.bulk.commit_group cp.async.bulk.wait_group
        cp.async.bulk.tensor.2d.shared::cta.global.mbarrier::complete_tx::bytes async fence.proxy.async fence.proxy.tensormap::generic - mbarrier.try_wait
        cp.async.bulk.prefetch.tensor.1d.L2.global - fence.proxy.tensormap::generic - - -
        clusterlaunchcontrol.try_cancel.async.mbarrier::complete_tx::bytes.b128 async fence.proxy.async - - mbarrier.try_wait
        wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 async fence.proxy.async wgmma.fence wgmma.commit_group wgmma.wait_group
        tcgen05.mma.cta_group::1.kind::f16 async fence.proxy.async tcgen05.fence::after_thread_sync tcgen05.commit mbarrier.try_wait
        tcgen05.ld.sync.aligned.16x128b.x1.b32 - - - - tcgen05.wait::ld
        tcgen05.alloc.cta_group::1.sync.aligned.b32 generic - - - -
        ",
    );
}

#[test]
fn commits_waits_and_fences_say_what_they_cover() {
    assert_values(
        &["/commits", "/completes", "/orders/only", "/orders/bridges", "/orders/direction/later"],
        "
        cp.async.commit_group copies - - - -
        cp.async.wait_group - copies - - -
        cp.async.wait_all copies copies - - -
        cp.async.bulk.commit_group bulk-copies - - - -
        cp.async.bulk.wait_group.read - bulk-copies reads - -
        wgmma.wait_group.sync.aligned - products - - -
        fabric.submit.op_restrict::fetching fabric - fetches - -
        griddepcontrol.wait - earlier-grids - - -
        fence.proxy.async - - - async -
        fence.proxy.async.global - - global async -
        fence.proxy.async.shared::cta - - shared async -
        fence.proxy.async::generic.release.sync_restrict::shared::cluster::read.cluster - - shared-reads async async
        fence.proxy.tensormap::generic.acquire.gpu - - - tensormap tensormap
        fence.proxy.generic::fabric.alias.acquire.sys - - - fabric generic
        ",
    );
}

#[test]
fn the_sentences_name_every_statement_of_the_fields() {
    let all = ISA
        .forms
        .iter()
        .filter_map(ptxgen_meaning::ordering::rules_of);
    for stated in all.unique().map(|it| StatedOrdering::new(&it)) {
        let named = stated
            .fences
            .iter()
            .chain(&stated.commit)
            .chain(&stated.completion);
        let text = stated.sentences.join(" ");
        assert_has(&text, &named.copied().collect_vec());
        assert!(text.ends_with('.') && !text.contains("for ,"), "{text}");
    }
}

#[test]
fn a_form_that_shares_no_memory_has_no_ordering() {
    for spelling in [
        "add.s32",
        "ld.param.u64",
        "st.local.u32",
        "vote.sync.all.pred",
    ] {
        assert_eq!(stated(spelling), Value::Null, "{spelling}");
    }
}

#[test]
fn show_the_export_and_both_wrappers_state_the_same_sentences() {
    let (folder, spelling) = (scratch("ordering"), "wgmma.commit_group.sync.aligned");
    let expected = stated(spelling);
    let sentence = expected["sentences"][0].as_str().unwrap();
    assert_has(sentence, &["`wgmma.mma_async`", "`wgmma.wait_group`"]);

    let text = succeeds(ptxgen(&folder).args(["show", spelling]));
    assert_has(&text, &[&format!("Ordering {sentence}")]);
    let shown = succeeds(ptxgen(&folder).args(["show", spelling, "--format", "json"]));
    let shown: Value = serde_json::from_str(&shown).unwrap();
    assert_eq!(shown["forms"][0]["ordering"], expected);

    let filter = ["--match", "wgmma.commit_group*", "--out", "out"];
    for output in ["json", "cuda", "rust"] {
        succeeds(ptxgen(&folder).args(["emit", output]).args(filter));
    }
    let read = |path: &str| std::fs::read_to_string(folder.join("out").join(path)).unwrap();
    assert_has(
        &read("cuda/include/ptx/wgmma.cuh"),
        &[&format!("// Ordering: // {sentence}")],
    );
    assert_has(&read("ptx/src/opcodes/wgmma.rs"), &["# Ordering", sentence]);
    let export: Value = serde_json::from_str(&read("json/isa.json")).unwrap();
    let index = &export["instructions"][0]["groups"][0]["orderings"][0];
    assert_eq!(
        export["orderings"][index.as_u64().unwrap() as usize],
        expected
    );
}
