use super::Small;

/// Compares the small formatter with the standard one under each format, which may use `width` and `precision`.
macro_rules! assert_same {
    ($value:expr, $($format:literal)*) => {$(
        assert_eq!(format!($format, Small($value)), format!($format, $value), "{} of {:?}", $format, $value);
    )*};
}

/// How many random values each test takes.
fn count() -> usize {
    if std::env::var_os("PTXGEN_EXHAUSTIVE").is_some() {
        300_000
    } else {
        1_000
    }
}

macro_rules! floats {
    ($type:ident $bits:ident $shortest:ident $rounded:ident) => {
        #[test]
        fn $shortest() {
            let mut random = fastrand::Rng::with_seed(36);
            let fraction_bits = $type::MANTISSA_DIGITS - 1;
            let twos = (0..=2 * $type::MAX_EXP as $bits - 1).map(|exponent| exponent << fraction_bits);
            let tens = (-330..310).map(|power| format!("1e{power}").parse::<$type>().unwrap().to_bits());
            let edges = twos.chain(tens).flat_map(|bits| [bits.saturating_sub(1), bits, bits + 1]);
            let mut all: Vec<$bits> = edges.chain(0..100).collect();
            for _ in 0..count() {
                let short = format!("{}e{}", random.u32(..100_000), random.i32(-30..30));
                // A number with few binary places can lie halfway between two shortest decimals.
                let coarse = (random.$bits(..) >> random.u32(..20)) as $type / 1024.0;
                all.extend([random.$bits(..), short.parse::<$type>().unwrap().to_bits(), coarse.to_bits()]);
            }
            for value in all.into_iter().map($type::from_bits) {
                assert_same!(value, "{:?}" "{:e}");
            }
        }

        #[test]
        fn $rounded() {
            let mut random = fastrand::Rng::with_seed(37);
            let mut values = vec![0.0, 0.5, 1.5, 2.5, 9.5, 0.05, 0.006, 0.125, 0.375, 9.999, 99.5, 1e-4, 1e16, 1e21];
            values.extend([$type::NAN, $type::INFINITY, $type::MAX, $type::MIN_POSITIVE, $type::from_bits(1)]);
            for value in values.clone() {
                values.push(-value);
                assert_same!(value, "{:.1100}" "{:.800e}" "{:.0}" "{:.0e}" "{:.0?}" "{:.1}" "{:.2}" "{:.2e}");
            }
            for _ in 0..count() / 4 {
                let tie = random.i32(-99_999..99_999) as $type / (1 << random.u32(..12)) as $type;
                values.extend([$type::from_bits(random.$bits(..)), tie]);
            }
            for value in values {
                let (width, precision) = (random.usize(..30), random.usize(..12));
                assert_same!(value, "{}" "{:+}" "{:#?}" "{:E}" "{:width$}" "{:é^+width$?}" "{:<0width$e}");
                assert_same!(value, "{:.precision$}" "{:<width$.precision$?}" "{:+0width$.precision$E}");
            }
        }
    };
}
floats!(f32 u32 the_shortest_digits_of_an_f32_are_the_standard_ones an_f32_is_rounded_and_padded_as_usual);
floats!(f64 u64 the_shortest_digits_of_an_f64_are_the_standard_ones an_f64_is_rounded_and_padded_as_usual);
