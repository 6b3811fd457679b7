//! The source of what the builder adds to a kernel crate. The other files of this folder are
//! compiled for the GPU.

pub(super) const PANIC: &str = include_str!("panic.rs");
pub(super) const PANIC_MESSAGES: &str = include_str!("panic_messages.rs");
pub(super) const COMPILER_BUILTINS: &str = include_str!("compiler_builtins.rs");
pub(super) const ARITHMETIC: &str = include_str!("arithmetic.rs");
pub(super) const MEMORY: &str = include_str!("memory.ptx");

/// The Rust source of the exact `%`, which the generated `ptx` crate has too.
pub const REMAINDER_SOURCE: &str = include_str!("remainder.rs");

/// The crate of small formatters, by the names of its files. The first is its root.
pub(super) const FORMATTERS: [(&str, &str); 5] = [
    ("ptxgen_formatters", include_str!("formatters/root.rs")),
    ("decimal", include_str!("formatters/decimal.rs")),
    ("floats", include_str!("formatters/floats.rs")),
    ("derived", include_str!("formatters/derived.rs")),
    ("padding", include_str!("formatters/padding.rs")),
];

#[cfg(test)]
mod formatters;
#[cfg(test)]
mod remainder;

#[cfg(test)]
mod tests {
    use super::remainder::{remainder_f32, remainder_f64};

    /// Random bits, and the values beside zero, the least normal, one, and infinity.
    fn magnitudes(least_normal: u64, one: u64, infinity: u64) -> Vec<u64> {
        let mut random = fastrand::Rng::with_seed(13);
        let edges = [1, least_normal, one, infinity]
            .into_iter()
            .flat_map(|bits| [bits - 1, bits, bits + 1]);
        let subnormal: Vec<u64> = (0..40)
            .map(|_| random.u64(..least_normal) >> random.u32(..20))
            .collect();
        edges
            .chain(subnormal)
            .chain((0..400).map(|_| random.u64(..infinity)))
            .collect()
    }

    macro_rules! agrees_with_the_cpu {
        ($name:ident, $float:ident, $function:ident) => {
            #[test]
            fn $name() {
                let [least_normal, one, infinity] = [$float::MIN_POSITIVE, 1.0, $float::INFINITY]
                    .map(|value| value.to_bits() as u64);
                let values = magnitudes(least_normal, one, infinity)
                    .into_iter()
                    .map(|bits| $float::from_bits(bits as _));
                let values: Vec<$float> = values
                    .chain([0.1, 3.0, 1e10])
                    .flat_map(|value| [value, -value])
                    .collect();
                for (&a, &b) in itertools::iproduct!(&values, &values) {
                    let (ours, cpus) = ($function(a, b), a % b);
                    assert!(
                        ours.to_bits() == cpus.to_bits() || (ours.is_nan() && cpus.is_nan()),
                        "{a:e} % {b:e}"
                    );
                }
            }
        };
    }
    agrees_with_the_cpu!(the_f32_remainder_is_the_cpu_s, f32, remainder_f32);
    agrees_with_the_cpu!(the_f64_remainder_is_the_cpu_s, f64, remainder_f64);
}
