//! The floors of what is not a plain form: the hand-written functions, attributes, constants and selectors.

use ptxgen_isa_model::{Floors, Target, Version};
use ptxgen_isa_rules::expand::{Written, operand_floors};
use ptxgen_ptxas::Arch;
use rayon::prelude::*;

use crate::support::*;
use crate::{PTXAS, SMALL, build, build_error, builder, kernel_crate};

const HAND_WRITTEN: &str = "kernel fn k(shared: ptx::Shared<u32>, p: *mut u32) {
    *shared.to_cluster().to_ptr() = ptx::SharedCluster::from_ptr(p).to_bits();
    *p = ptx::Accumulator::<u32, 4>::zeroed().wait::<0>()[0];
}";

#[test]
fn a_hand_written_function_has_the_floors_of_its_form() {
    let pending = "pub unsafe fn f(results: ptx::Pending<u32>) -> u32 { results.wait() }";
    assert_has(
        &build_error("hand_written", "80", &format!("{HAND_WRITTEN} {pending}")),
        &[
            "\"cvta.shared::cluster.u64\" needs sm_90 and later from PTX 7.8, but this build is for sm_80",
            "\"cvta.to.shared::cluster.u64\" needs sm_90",
            "\"wgmma.wait_group.sync.aligned\" needs sm_90a",
            "\"tcgen05.wait::ld.sync.aligned\" needs",
            "4 previous errors",
        ],
    );
    let module = build("hand_written", "90a", HAND_WRITTEN);
    module.assemble(&PTXAS, module.target).unwrap();

    let source =
        "kernel fn k(map: ptx::kernel::TensorMap, p: *mut usize) { *p = map.address().addr() }";
    let old = builder(&kernel_crate("old_map", &SMALL, source), "80").ptx(Version::new(7, 0));
    let error = old
        .target_dir(scratch("build-7.0"))
        .build()
        .unwrap_err()
        .to_string();
    assert_has(
        &error,
        &["\"cvta.param.u64\" needs sm_70 and later from PTX 7.7"],
    );
}

#[test]
fn the_hand_written_assembly_needs_nothing_that_a_target_could_lack() {
    let sources = files_in(&root().join("runtime/sources/ptx/src"))
        .into_values()
        .map(|text| String::from_utf8(text).unwrap());
    let statement = regex::Regex::new(r#"\basm!\(\s*(?:concat!\()?"(\S*)"#).unwrap();
    let mut starts: Vec<String> = sources
        .flat_map(|text| {
            statement
                .captures_iter(&text)
                .map(|found| found[1].to_owned())
                .collect::<Vec<_>>()
        })
        .collect();
    starts.sort();
    starts.dedup();
    // `activemask` and `bar.warp.sync` are only in the waits for mbarriers, whose own floors are higher.
    assert_eq!(
        starts,
        [
            ".pragma",
            "/*",
            "//",
            "activemask.b32",
            "address_of_parameter",
            "bar.warp.sync",
            "mov.b32",
            "mov.u32",
            "mov.u64",
            "{{"
        ]
    );
}

#[test]
fn conversions_between_pointers_and_addresses_are_all_safe() {
    let source = "#![forbid(unsafe_code)]
        pub fn f(p: *const u8) -> [*mut u8; 2] {
            [ptx::Shared::from_ptr(p).to_ptr(), ptx::ptx!(\"cvta.shared.u64\", ptx::ptx!(\"cvta.to.shared.u64\", p))]
        }";
    build("safe_addresses", "80", source);
    assert!(
        ISA.forms
            .iter()
            .filter(|form| form.spelling.opcode() == "cvta")
            .all(|form| form.contract.is_safe())
    );
}

/// Holds floors to ptxas on every target, at each floor and just below it.
fn assert_ptxas_has_floors(floors: &Floors, kernel: &str) {
    let targets = ISA
        .manual
        .targets
        .iter()
        .filter(|info| info.target.number >= 75 && info.renamed.is_none());
    let takes = |target: Target, version: Version| {
        let module = format!(".version {version}\n.target {target}\n.address_size 64\n{kernel}\n");
        PTXAS
            .run(&module, Arch::Virtual(target), &[])
            .unwrap()
            .is_success()
    };
    targets.par_bridge().for_each(|info| {
        let floor = floors.get(info.target).map(|floor| floor.min);
        let below = ISA
            .manual
            .versions()
            .rfind(|&version| floor.is_none_or(|floor| version < floor));
        assert!(
            floor.is_none_or(|floor| takes(info.target, floor)),
            "{kernel} on {}",
            info.target
        );
        assert!(
            below.is_none_or(|below| !takes(info.target, below)),
            "{kernel} on {} at {below:?}",
            info.target
        );
    });
}

#[test]
fn an_attribute_has_the_floors_that_ptxas_gives_its_directive() {
    let source =
        "kernel fn k() { ptx::attributes!(threads = 32, cluster = 2, min_per_block_memory = 64); }";
    assert_has(
        &build_error("attributes", "80", source),
        &[
            "`.reqnctapercluster` needs sm_90 and later from PTX 7.8",
            "`.minperctamemory` needs sm_80 and later from PTX 9.4",
        ],
    );
    for (register, directive) in [
        ("%cluster_nctarank", ".reqnctapercluster 2"),
        ("%perctamemorysize", ".minperctamemory 64"),
    ] {
        let form = ISA
            .registers
            .iter()
            .find(|form| form.spelling.as_str() == register)
            .unwrap();
        assert_ptxas_has_floors(&form.floors, &format!(".entry k() {directive} {{}}"));
    }
}

#[test]
fn a_constant_or_a_selector_below_its_own_floor_does_not_compile() {
    let kernel = |call: &str| format!("kernel fn k(map: ptx::Global) {{ {call}; }}");
    let function = |mode: u32| {
        kernel(&format!(
            "ptx::tensormap_replace_tile_swizzle_mode_global_b1024_b32::<{mode}>(map)"
        ))
    };
    let by_macro = |kind: u32| {
        kernel(&format!(
            "ptx::ptx!(\"tensormap.replace.tile.elemtype.global.b1024.b32\", map, {kind})"
        ))
    };
    let unified = kernel("ptx::ptx!(\"ld.global.u32\", map => \".unified\")");
    assert_has(
        &build_error("constants", "90a", &function(4)),
        &[
            "swizzle_mode.global.b1024.b32` with NEW_VAL = 4 needs sm_103a from PTX 8.8",
            "but this build is for sm_90a",
        ],
    );
    assert_has(
        &build_error("constants", "90a", &by_macro(14)),
        &["with NEW_VAL = 14 needs sm_100a"],
    );
    assert_has(
        &build_error("constants", "80", &unified),
        &["`.unified` needs sm_90 and later from PTX 8.0"],
    );
    for (target, source) in [
        ("90a", function(3)),
        ("90a", by_macro(12)),
        ("100a", by_macro(14)),
        ("90a", unified),
    ] {
        let module = build("constants", target, &source);
        module.assemble(&PTXAS, module.target).unwrap();
    }
}

#[test]
fn the_floors_of_constants_are_ptxas_s() {
    let mut checked = 0;
    for form in ISA
        .forms
        .iter()
        .filter(|form| form.spelling.opcode() != "ld")
    {
        for found in operand_floors(form, &ISA.manual, &CURATED.vocabulary) {
            let Written::Constant(value) = found.written else {
                panic!("{}: {found:?}", form.spelling)
            };
            let kernel = format!(
                ".entry k() {{ .reg .b64 a; {} [a], {value}; }}",
                form.spelling
            );
            if form.spelling.has(".global") || exhaustive() {
                assert_ptxas_has_floors(&found.floors.intersect(&form.floors), &kernel);
                checked += 1;
            }
        }
    }
    assert!(checked >= 4);
}
