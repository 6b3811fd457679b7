//! The general code is the oracle here, since the GPU suite and `mmasim` have checked it.

use fastrand::Rng;
use ptxgen_forms::number::Type;

use crate::form::Form;
use crate::operands::{Inputs, Operands};
use crate::parameters::{self, Method};
use crate::{aligned, vector};

/// Numbers whose exponents are near `centre`. Some sets have zeros, only one sign, or significands near 2.
fn elements(random: &mut Rng, element: Type, count: usize, centre: i32) -> Vec<u64> {
    let format = element.format().unwrap();
    let spread = random.choice([0, 0, 1, 4, 12]).unwrap();
    let (zeros, negatives) = (
        random.choice([0.0, 0.0, 0.3, 0.95]).unwrap(),
        random.choice([0.0, 0.5, 0.5]).unwrap(),
    );
    let variation = random.choice([1.0, 1.0, 0.001]).unwrap();
    let mut element = |_| {
        let size =
            (1.999 - variation * random.f64()) * 2f64.powi(centre + random.i32(-spread..=spread));
        let magnitude = if random.f64() < zeros {
            0
        } else {
            format.nearest(size).min(format.largest())
        };
        let sign = if random.f64() < negatives {
            format.sign_bit()
        } else {
            0
        };
        // The bits above an element must be ignored.
        magnitude | sign | random.u64(..) << format.bits()
    };
    (0..count).map(&mut element).collect()
}

#[test]
fn every_product_that_is_accepted_has_the_bits_of_the_general_code() {
    let mut random = Rng::with_seed(1);
    let rounds = if std::env::var_os("PTXGEN_EXHAUSTIVE").is_some() {
        10_000
    } else {
        200
    };
    for (spelling, target, reach) in [
        ("mma.m16n8k16.f32.f16.f16.f32", "sm_90", 20),
        ("mma.m16n8k16.f16.f16.f16.f16", "sm_90", 13),
        ("mma.m16n8k16.f16.f16.f16.f16", "sm_80", 13),
        ("mma.m8n8k4.f32.f16.f16.f32", "sm_70", 20),
        ("mma.m16n8k16.f32.bf16.bf16.f32", "sm_90", 66),
        ("mma.m16n8k16.f32.bf16.bf16.f32", "sm_80", 66),
        ("mma.sp.m16n8k16.f32.tf32.tf32.f32", "sm_90", 66),
        ("mma.m16n8k32.f32.e5m2.e4m3.f32", "sm_89", 9),
        ("wgmma.mma_async.m8n16k32.f16.e4m3.e5m2", "sm_90a", 9),
        ("wgmma.mma_async.sp.m8n16k64.f32.e4m3.e4m3", "sm_90a", 9),
    ] {
        let form = Form::decode(spelling).unwrap();
        let Method::Aligned(core) = parameters::find(&form, target).unwrap().method else {
            panic!("{spelling} is not a tensor core's");
        };
        let (shape, types, mut accepted) = (form.shape, form.types, 0);
        for round in 0..rounds {
            let centre = random.i32(-reach..=reach);
            let mut metadata = Vec::new();
            if let Some(sparsity) = form.sparsity {
                let groups = 0..shape.m * shape.k / sparsity.group();
                metadata.extend(groups.map(|_| random.choice(sparsity.patterns()).unwrap()));
            }
            let c_centre = 2 * centre + random.choice([0, 0, -10, 10, 30]).unwrap();
            let mut c = elements(&mut random, types.c, shape.m * shape.n, c_centre);
            if round % 16 == 0 {
                c[round % 64] = types.c.format().unwrap().nan();
            }
            let inputs = Inputs {
                a: &elements(&mut random, types.a, shape.m * form.kept_columns(), centre),
                b: &elements(&mut random, types.b, shape.k * shape.n, centre),
                c: Some(&c),
                metadata: &metadata,
                negates_a: form.can_negate() && random.bool(),
                ..Inputs::default()
            };
            let (operands, mut d) = (Operands::check(&form, &inputs).unwrap(), vec![0; c.len()]);
            if vector::multiply(core, &operands, &mut d) {
                assert_eq!(
                    d,
                    aligned::multiply(core, &operands),
                    "{spelling} on {target}, round {round}"
                );
                accepted += 1;
            }
        }
        assert!(
            accepted > rounds / 3 || !is_x86_feature_detected!("avx2"),
            "{spelling}: {accepted}"
        );
    }
}
