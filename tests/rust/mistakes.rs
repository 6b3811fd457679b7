//! Mistakes that assemble cleanly in hand-written PTX, and must not compile here.

use crate::support::*;
use crate::{SMALL, build_error, builder, count, kernel_crate};

fn refusal(name: &str, target: &str, body: &str) -> String {
    let source =
        format!("kernel fn k(global: ptx::Global, shared: ptx::Shared, x: u32) {{ {body} }}");
    build_error(name, target, &source)
}

#[test]
fn a_wrong_spelling_names_its_qualifier_and_what_could_stand_there() {
    let errors = refusal(
        "spelling",
        "80",
        "ptx::ptx!(\"fma.rx.f32\", 1.0, 1.0, 1.0); ptx::ptx!(\"st.global.v8.b16\", global, [0; 8]);",
    );
    assert_has(
        &errors,
        &[
            "`.rx` does not fit; in its place put one of `.rm`, `.rn`, `.rp`, `.rz`",
            "`st.global.v8.b16` is not a form",
        ],
    );
}

#[test]
fn a_selector_that_ptxas_reads_as_a_type_is_refused() {
    let errors = refusal(
        "selector",
        "80",
        "ptx::ptx!(\"vadd4.u32.u32.u32\", x => \".b1024\", x, x);",
    );
    assert_has(&errors, &["reads `.b1024` as a type"]);
}

#[test]
fn types_keep_spaces_directions_carries_and_results_in_flight_apart() {
    let body = "ptx::ldmatrix_sync_aligned_m8n8_x1_b16(shared);
        ptx::ptx!(\"ld.shared.u32\", global);
        ptx::addc_u32(x, x);
        let loaded: [u32; 1] = ptx::ptx!(\"tcgen05.ld.sync.aligned.32x32b.x1.b32\", ptx::Tmem::from_bits(x));
        let (_, least): ([u32; 2], u32) = ptx::ptx!(\"tcgen05.ld.red.sync.aligned.32x32b.x2.min.u32\", ptx::Tmem::from_bits(x)).wait();
        ptx::Accumulator::<f32, 4>::zeroed().0[0];";
    let errors = refusal("types", "107a", body);
    assert_has(
        &errors,
        &[
            "found `Shared`",
            "found `Global`",
            "argument #3 of type `bool` is missing",
            "found `Pending<",
            "private field",
            "5 previous errors",
        ],
    );
}

#[test]
fn an_unsafe_form_needs_unsafe_and_an_immediate_its_range() {
    let errors = refusal(
        "safety",
        "80",
        "fn safe(p: ptx::Global) -> u32 { ptx::ptx!(\"add.u32\", 1, 2) + ptx::ptx!(\"ld.global.u32\", p) }",
    );
    assert_has(&errors, &["ld_global_u32` is unsafe", "1 previous error"]);
    assert_has(
        &refusal(
            "range",
            "80",
            "ptx::ptx!(\"st.global.u32\", global, ptx::lop3_b32::<256>(x, x, x));",
        ),
        &["must be in 0..=255"],
    );
}

#[test]
fn a_missing_floor_names_the_form_what_it_needs_and_what_the_build_has() {
    let errors = refusal(
        "floors",
        "80",
        "ptx::add_f32x2(Default::default(), Default::default());",
    );
    assert_has(
        &errors,
        &[
            "\"add.f32x2\" needs sm_100 and later from PTX 8.6, but this build is for sm_80 with PTX 8.7",
        ],
    );
    assert_has(
        &refusal("floors", "80", "ptx::ptx!(\"clmad.lo.u64\", 1, 2, 3);"),
        &["`clmad.lo.u64` needs", "from PTX 9.3", "PTX_VERSION"],
    );
}

#[test]
fn one_source_serves_several_targets_and_the_macro_takes_guards_offsets_and_selectors() {
    let source = "kernel fn k(p: ptx::Global<u32>, x: u32, q: bool) {
        let sum = ptx::match_target! {
            sm_107a => { ptx::ptx!(\"clmad.lo.u64\", x.into(), 2, 3) as u32 }
            sm_80 => { ptx::redux_sync_add_u32(x, !0) }
            _ => { x }
        };
        let loaded = ptx::ptx!(@!q, \"ld.u32.global\", [p + 16]).unwrap_or(sum);
        let [a, b] = [x, loaded].map(|word| u128::from(word) << 64);
        let old = ptx::ptx!(\"atom.global.cas.b128\", p, a, b);
        ptx::ptx!(\"st.global.u32\", [p - 4], ptx::ptx!(\"vadd.u32.u32.u32\" => \".b1\", old as u32 => \".h1\", x, x));
    }";
    for (target, newest) in [("100f", 0), ("107a", 1)] {
        let module = builder(&kernel_crate("several", &SMALL, source), target)
            .build()
            .unwrap();
        assert_eq!(
            [count(&module, "clmad"), count(&module, "redux")],
            [newest, 1 - newest]
        );
        assert_has(
            &module.ptx,
            &[
                &format!(".target sm_{target}"),
                "@ptx_guard ld.global.u32",
                "+16]",
                "+-4]",
                ".b1,",
                ".h1,",
            ],
        );
        module.assemble(&crate::PTXAS, module.target).unwrap();
    }
}
