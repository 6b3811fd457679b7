//! The pairs of inputs for a group: every two edge values, and seeded random ones.

use ptxgen_gpu_kernels::shared::Inputs;

const RANDOM_PAIRS: usize = 4096;

pub fn pairs(inputs: Inputs) -> Vec<(u128, u128)> {
    let edges = edges(inputs);
    let mut pairs: Vec<(u128, u128)> = edges
        .iter()
        .flat_map(|&a| edges.iter().map(move |&b| (a, b)))
        .collect();
    let mut random = fastrand::Rng::with_seed(13);
    // Half are of any magnitude, and half are of the sizes that programs mostly have.
    let mut value = |is_everyday: bool| match inputs {
        Inputs::Integers if is_everyday => random.u128(..) >> random.u32(..128),
        Inputs::F32 if is_everyday => ((random.f32() - 0.5) * 10f32.powi(random.i32(-3..12)))
            .to_bits()
            .into(),
        Inputs::F64 if is_everyday => ((random.f64() - 0.5) * 10f64.powi(random.i32(-3..22)))
            .to_bits()
            .into(),
        _ => random.u128(..),
    };
    pairs.extend((0..RANDOM_PAIRS).map(|index| (value(index % 2 == 0), value(index % 2 == 0))));
    pairs
}

fn edges(inputs: Inputs) -> Vec<u128> {
    macro_rules! float_edges {
        ($float:ident) => {{
            let powers =
                [7, 8, 15, 16, 23, 24, 31, 32, 53, 63, 64].map(|power| $float::powi(2.0, power));
            let limits = [
                $float::MIN_POSITIVE,
                $float::MAX,
                $float::INFINITY,
                f32::MAX as _,
                f32::MIN_POSITIVE as _,
            ];
            let everyday = [
                0.0,
                0.1,
                0.5,
                1.0,
                1.5,
                2.5,
                3.0,
                1e8,
                1e10,
                core::$float::consts::TAU,
            ];
            let beside = powers
                .into_iter()
                .chain([1.0, $float::MIN_POSITIVE])
                .map($float::next_down);
            let nans = [
                $float::NAN,
                $float::from_bits($float::INFINITY.to_bits() + 1),
            ];
            let magnitudes = powers
                .into_iter()
                .chain(limits)
                .chain(everyday)
                .chain(beside)
                .chain(nans);
            magnitudes
                .chain([$float::from_bits(1)])
                .flat_map(|x| [x, -x])
                .map(|x| x.to_bits().into())
                .collect()
        }};
    }
    match inputs {
        Inputs::Integers => {
            let powers = [0, 2, 3, 4, 5, 6, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64, 127]
                .map(|power| 1u128 << power);
            let beside = powers
                .into_iter()
                .flat_map(|power| [power - 1, power, power + 1]);
            beside
                .flat_map(|value| [value, value.wrapping_neg()])
                .collect()
        }
        Inputs::F32 => float_edges!(f32),
        Inputs::F64 => float_edges!(f64),
    }
}
