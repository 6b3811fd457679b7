//! The profile's counts are those of Nsight Compute.
//!
//! `scripts/measure-accesses.py` wrote `measured.json.gz` on an H100, with Nsight Compute 2025.3.

use flate2::read::GzDecoder;
use itertools::{Itertools, izip};
use ptxgen_runner::{Cost, Launch, Machine, Profile, StatementCost};
use serde::Deserialize;

use crate::support::{Kernel, SEEDS, kernel};

const ELEMENTS: usize = 2048;

#[derive(Deserialize)]
struct Measured {
    patterns: Vec<Pattern>,
    statements: Vec<Statement>,
}

#[derive(Deserialize)]
struct Pattern {
    mask: u32,
    elements: [u32; 32],
}

/// Each list has a count for each pattern, or is empty if the statement does not access that memory.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Statement {
    text: String,
    width: usize,
    wavefronts: Vec<u64>,
    ideal_wavefronts: Vec<u64>,
    sectors: Vec<u64>,
    ideal_sectors: Vec<u64>,
    /// The hardware's own count, for all the patterns together.
    all_wavefronts: u64,
}

fn measured() -> Measured {
    let file = GzDecoder::new(&include_bytes!("measured.json.gz")[..]);
    serde_json::from_str(&std::io::read_to_string(file).unwrap()).unwrap()
}

/// The statement's costs in shared and in global memory, for each pattern.
fn costs(Statement { text, width, .. }: &Statement, patterns: &[Pattern]) -> [Vec<Cost>; 2] {
    let module = format!(
        ".version 8.3\n.target sm_90\n.address_size 64
        .entry k(.param .u64 data, .param .u32 mask, .param .align 4 .b8 elements[128]) {{
            .reg .pred %on; .reg .b32 %v<4>, %t, %e, %s, %rs; .reg .b64 %w, %g, %rg; .reg .b128 %q;
            .shared .align 128 .b8 tile[{}];
            mov.u32 %t, %tid.x; ld.param.u32 %e, [mask]; bfe.u32 %e, %e, %t, 1; setp.ne.u32 %on, %e, 0;
            mov.u64 %g, elements; mad.wide.u32 %g, %t, 4, %g; ld.param.u32 %e, [%g];
            mov.u32 %s, tile; mad.lo.u32 %rs, %t, {width}, %s; mad.lo.u32 %s, %e, {width}, %s;
            ld.param.u64 %g, [data]; mad.wide.u32 %rg, %t, {width}, %g; mad.wide.u32 %g, %e, {width}, %g;
            {text}
            mov.b32 %e, %v0;
        }}",
        width * ELEMENTS
    );
    let mut machine = Machine::default();
    let kernel = machine.load(&module).unwrap().kernel("k").unwrap();
    let data = machine.allocate("data", vec![0; width * ELEMENTS]).unwrap();
    let (mut shared, mut global) = (Vec::new(), Vec::new());
    for Pattern { mask, elements } in patterns {
        let arguments = vec![
            data.to_le_bytes().into(),
            mask.to_le_bytes().into(),
            elements.map(u32::to_le_bytes).concat(),
        ];
        let launch = Launch {
            profiles: true,
            finds_hazards: false,
            ..Launch::new([1; 3], [32, 1, 1], arguments)
        };
        let report = machine.launch(&kernel, &launch).unwrap();
        assert_eq!(report.fault, None, "{text}");
        let only = |costs: &[StatementCost]| costs.first().map(|it| it.cost).unwrap_or_default();
        shared.push(only(&report.profile.shared));
        global.push(only(&report.profile.global));
    }
    [shared, global]
}

/// Compares the costs of one kind of memory.
///
/// Nsight Compute's ideal for a partial warp is what the lanes would need if they were neighbours. No layout of the
/// memory gives that, so ours may be higher.
fn compare(text: &str, patterns: &[Pattern], ours: &[Cost], theirs: &[u64], ideals: &[u64]) {
    if theirs.is_empty() {
        assert!(ours.iter().all(|it| it.requests == 0), "{text}");
    }
    for (index, (pattern, ours, &theirs, &ideal)) in
        izip!(patterns, ours, theirs, ideals).enumerate()
    {
        assert_eq!(ours.transactions, theirs, "{text} with pattern {index}");
        let may_be_higher = pattern.mask != u32::MAX && text.contains("shared");
        let is_right = ours.ideal == ideal || (may_be_higher && ours.ideal > ideal);
        assert!(
            is_right,
            "{text} with pattern {index}: {ours:?}, and the ideal is {ideal}"
        );
    }
}

fn is_wide_load(statement: &Statement) -> bool {
    statement.text.contains(" ld.shared") && statement.width > 4
}

/// Nsight Compute splits such a copy further if its addresses are scattered, by rules that are not known.
fn bypasses_the_cache(statement: &Statement) -> bool {
    statement.text.starts_with("@%on cp.async.cg")
}

#[test]
fn each_pattern_has_the_counts_of_nsight_compute() {
    let Measured {
        patterns,
        statements,
    } = measured();
    assert_eq!((patterns.len(), statements.len()), (300, 69));
    for it in statements
        .iter()
        .filter(|it| !is_wide_load(it) && !bypasses_the_cache(it))
    {
        let [shared, global] = costs(it, &patterns);
        compare(
            &it.text,
            &patterns,
            &shared,
            &it.wavefronts,
            &it.ideal_wavefronts,
        );
        compare(&it.text, &patterns, &global, &it.sectors, &it.ideal_sectors);
    }
}

/// Nsight Compute's counts for each instruction come from a model, which departs from the hardware when lanes load in
/// pairs. The hardware's counter also has a wavefront for each barrier, and one more.
#[test]
fn wide_loads_have_the_wavefronts_that_the_hardware_counts() {
    let Measured {
        patterns,
        statements,
    } = measured();
    let of_barriers = patterns.len() as u64 + 2;
    let without_shared = statements.iter().find(|it| it.wavefronts.is_empty());
    assert_eq!(without_shared.unwrap().all_wavefronts, of_barriers);
    let [first, second] = statements
        .iter()
        .filter(|it| is_wide_load(it))
        .collect_array()
        .unwrap();
    for statement in [first, second] {
        let [shared, _] = costs(statement, &patterns);
        let total: u64 = shared.iter().map(|it| it.transactions).sum();
        assert_eq!(
            total + of_barriers,
            statement.all_wavefronts,
            "{}",
            statement.text
        );
    }
}

#[test]
fn a_gather_that_bypasses_the_cache_has_at_most_the_counts_of_nsight_compute() {
    let Measured {
        patterns,
        statements,
    } = measured();
    let is_gather = |it: &&Statement| bypasses_the_cache(it) && it.text.contains("[%rs]");
    let statement = statements.iter().find(is_gather).unwrap();
    let [shared, global] = costs(statement, &patterns);
    for index in 0..patterns.len() {
        assert!(
            shared[index].transactions <= statement.wavefronts[index],
            "{index}"
        );
        assert!(
            global[index].transactions <= statement.sectors[index],
            "{index}"
        );
    }
}

/// The requests and the transactions of each statement, in shared and in global memory. No seed may change them.
fn profile_of(mut kernel: Kernel) -> [Vec<(u64, u64)>; 2] {
    kernel.launch.profiles = true;
    let profiles = SEEDS.map(|seed| kernel.try_seed(seed).unwrap().0.profile);
    let Profile { shared, global } = profiles.dedup().exactly_one().ok().unwrap();
    let counts = |it: &StatementCost| (it.cost.requests, it.cost.transactions);
    [shared, global].map(|costs| costs.iter().map(counts).collect())
}

#[test]
fn a_step_that_waits_for_its_turn_or_has_undefined_values_is_counted_once() {
    let body = ".shared .align 4 .u32 tile[64]; mov.u32 %r0, tile; mad.lo.u32 %r0, %t, 4, %r0;
        st.shared.u32 [%r0], %r9; ld.shared.u32 %r1, [%r0];
        red.global.add.u32 [%data], 1; ld.relaxed.gpu.global.u32 %r2, [%own]; st.relaxed.gpu.global.u32 [%own], %r1;";
    let [shared, global] = profile_of(kernel("", body).on(5, 64));
    assert_eq!(shared, [(10, 10), (10, 10)]);
    assert_eq!(global, [(10, 10), (10, 40), (10, 40)]);
}

#[test]
fn generic_addresses_count_for_the_memory_that_they_are_in() {
    let body = ".shared .align 4 .u32 tile[1024]; .local .align 4 .u32 own;
        cvta.shared.u64 %d0, tile; mad.wide.u32 %d0, %t, 128, %d0; cvta.local.u64 %d1, own;
        setp.ge.u32 %p0, %t, 5; @%p0 mov.u64 %d0, %own;
        setp.ge.u32 %p0, %t, 16; @%p0 mov.u64 %d0, %d1;
        st.u32 [%d0], 1;";
    assert_eq!(profile_of(kernel("", body)), [[(1, 5)], [(1, 2)]]);
}

/// ptxas makes the same instruction of such an `atom` as of a `red`.
#[test]
fn an_increment_whose_result_is_unused_serves_all_lanes_of_a_word_at_once() {
    let body = ".shared .align 4 .u32 count; mov.u32 %r0, 1;
        atom.shared.add.u32 %r1, [count], %r0;
        atom.shared.add.u32 %r2, [count], 1; st.global.u32 [%own], %r2;";
    let [shared, _] = profile_of(kernel("", body));
    assert_eq!(shared, [(1, 1), (1, 32)]);
}
