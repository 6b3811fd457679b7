//! The references against this machine's own arithmetic, and against values worked out from the
//! manual.

use super::*;

fn results(spelling: &str, words: &[u64], count: usize) -> Vec<Expected> {
    let names = if spelling.starts_with("addc") {
        ["a", "b", "carry"]
    } else {
        ["a", "b", "c"]
    };
    let words = names
        .into_iter()
        .zip(words)
        .map(|(name, &word)| (name, vec![word]))
        .collect();
    evaluate(
        &Form::new(spelling),
        &Inputs {
            words,
            constants: &[],
            result_words: count,
        },
    )
    .unwrap()
}

#[test]
fn rounding_to_nearest_is_what_the_processor_does() {
    let (mut random, double) = (
        fastrand::Rng::with_seed(3),
        Type::scalar(NumberKind::F64, 64),
    );
    for _ in 0..3000 {
        let words = [(); 3].map(|()| Type::F32.sample(&mut random));
        let ([a, b, c], wide) = (
            words.map(|word| f32::from_bits(word as u32)),
            double.sample(&mut random),
        );
        for (name, value) in [
            ("add", a + b),
            ("mul", a * b),
            ("div", a / b),
            ("sqrt", a.sqrt()),
            ("fma", a.mul_add(b, c)),
        ] {
            assert!(
                results(&format!("{name}.rn.f32"), &words, 1)[0].admits(value.to_bits().into()),
                "{name} {words:x?}"
            );
        }
        assert!(
            results("sqrt.rn.f64", &[wide], 1)[0].admits(f64::from_bits(wide).sqrt().to_bits())
        );
        assert!(
            results("cvt.rn.f32.f64", &[wide], 1)[0]
                .admits((f64::from_bits(wide) as f32).to_bits().into())
        );
        assert!(results("cvt.rzi.s32.f32", &words[..1], 1)[0].admits((a as i32 as u32).into()));
    }
}

#[test]
fn worked_values_hold_and_their_neighbours_do_not() {
    let (one, tiny) = (0x3f80_0000, 0x3080_0000);
    let cases: &[(&str, &[u64], &[u64])] = &[
        ("add.rp.f32", &[one, tiny], &[one + 1]),
        ("sub.rz.f32", &[one, tiny], &[one - 1]),
        ("sqrt.rp.f32", &[0x4000_0000], &[0x3fb5_04f4]),
        ("add.ftz.f32", &[1, 1], &[0]),
        ("add.sat.f16x2", &[0xbc00_3c00, 0x0000_3c00], &[0x3c00]),
        ("min.f32", &[0, 0x8000_0000], &[0x8000_0000]),
        ("add.sat.s32", &[0x7fff_ffff, 1], &[0x7fff_ffff]),
        ("mul.hi.u64", &[u64::MAX, u64::MAX], &[u64::MAX - 1]),
        ("mul.wide.s16", &[0xffff, 2], &[0xffff_fffe]),
        ("addc.cc.u32", &[0xffff_ffff, 0, 1], &[0, 1]),
        ("sub.cc.u32", &[1, 2], &[0xffff_ffff, 1]),
        ("bfe.s32", &[0xf0, 4, 4], &[0xffff_ffff]),
        ("prmt.b32", &[0x8033_2211, 0x55, 0xb410], &[0xff55_2211]),
        ("setp.ltu.f32", &[0x7fc0_0000, one], &[1, 0]),
        (
            "set.eq.f16x2.f16x2",
            &[0x3c00_0000, 0x3c00_0001],
            &[0x3c00_0000],
        ),
        (
            "cvt.rn.satfinite.e4m3x2.f32",
            &[0x7f80_0000, one],
            &[0x7e38],
        ),
        ("cvt.rna.tf32.f32", &[one + 0x1000], &[one + 0x2000]),
        (
            "cvt.pack.sat.u8.s32.b32",
            &[300, 0xffff_ffff, 0x1234],
            &[0x1234_ff00],
        ),
        (
            "vadd4.u32.u32.u32.sat",
            &[0xff01_0203, 0x0101_0101, 0],
            &[0xff02_0304],
        ),
    ];
    for &(spelling, inputs, wanted) in cases {
        let results = results(spelling, inputs, wanted.len());
        assert_eq!(results.len(), wanted.len(), "{spelling}");
        for (result, &wanted) in results.iter().zip(wanted) {
            assert!(
                result.admits(wanted) && !result.admits(wanted ^ 1),
                "{spelling}: {result:x?}"
            );
        }
    }
}

#[test]
fn an_approximate_form_has_the_manuals_bound_and_no_more() {
    let third = u64::from((1.0f32 / 3.0).to_bits());
    let result = &results("rcp.approx.f32", &[3f32.to_bits().into()], 1)[0];
    assert_eq!(
        [third - 2, third - 1, third, third + 1].map(|got| result.admits(got)),
        [false, true, true, false]
    );
}
