//! The arithmetic of `aligned` for everyday values, on eight columns at once with AVX2.
//!
//! If the exponents are moderate, an f32 holds each product exactly, and an i32 holds the sum of the aligned terms. The
//! code notes any value for which that fails, and the caller then computes the product in the general way.

use std::arch::x86_64::*;
use std::cell::RefCell;

use bytemuck::cast;
use ptxgen_forms::number::Format;

use crate::aligned::Core;
use crate::form::Shape;
use crate::operands::Operands;

const LANES: usize = 8;
/// Every block is a multiple of so many products, so the inner loops take that many at once.
const UNROLLED: usize = 4;
/// A factor is moderate if its exponent is no further from zero than this.
const FACTOR_REACH: i32 = 50;
/// This is the same for a product or a sum.
const TERM_REACH: i32 = 2 * FACTOR_REACH;
/// The exponent of a zero is so low that a product with a zero never decides an alignment.
const ZERO_EXPONENT: i32 = -10_000;

/// The exact values of eight elements, and the exponents by which they are aligned.
#[derive(Clone, Copy)]
struct Elements {
    values: __m256,
    exponents: __m256i,
}

/// The unpacked factors. Each thread keeps their memory from one product to the next.
#[derive(Default)]
struct Room {
    a_values: Vec<[f32; LANES]>,
    a_exponents: Vec<[i32; LANES]>,
    /// Eight columns of B.
    b: Vec<Elements>,
    /// The rows of those that one row of a sparse A multiplies.
    chosen: Vec<Elements>,
}

thread_local! {
    static ROOM: RefCell<Room> = RefCell::default();
}

/// Computes D. It gives `false`, and leaves anything in D, if the form, a value or the processor does not suit it.
pub fn multiply(core: Core, operands: &Operands<'_>, d: &mut [u64]) -> bool {
    let (form, types) = (operands.form, operands.form.types);
    let (Some(a), Some(b), Some(sum)) = (types.a.format(), types.b.format(), types.d.format())
    else {
        return false;
    };
    let is_plain =
        types.c == types.d && form.scaling.is_none() && core.group.is_none() && !form.saturates;
    // A product of two significands is less than 4.
    let block = core.block.get();
    let has_small_sums = block << (core.term_bits + 2) <= 1 << 31 && block.is_multiple_of(UNROLLED);
    if !(is_plain
        && has_small_sums
        && is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("f16c"))
    {
        return false;
    }
    let task = Task {
        core,
        operands,
        formats: [a, b, sum],
    };
    // SAFETY: The processor has both features.
    #[expect(unsafe_code)]
    ROOM.with_borrow_mut(|room| unsafe { task.run(room, d) })
}

struct Task<'a> {
    core: Core,
    operands: &'a Operands<'a>,
    /// The formats of A, of B and of the sums.
    formats: [Format; 3],
}

impl Task<'_> {
    #[target_feature(enable = "avx2,f16c")]
    fn run(&self, room: &mut Room, d: &mut [u64]) -> bool {
        let Operands { form, columns, .. } = self.operands;
        let (Shape { m, n, k }, kept) = (form.shape, form.kept_columns());
        let [a_format, b_format, sum_format] = self.formats;
        if !self.unpack_a(Reader::new(a_format, FACTOR_REACH), room) {
            return false;
        }
        let a_values = room.a_values.as_flattened().as_chunks().0;
        let a_exponents = room.a_exponents.as_flattened().as_chunks().0;
        let (b, d) = (self.operands.b.as_chunks().0, d.as_chunks_mut().0);
        let (c, _) = self.operands.c.as_chunks();
        let (mut b_reader, mut adder) = (
            Reader::new(b_format, FACTOR_REACH),
            Adder::new(self.core, sum_format),
        );
        let (strips, in_row) = (n / LANES, kept / UNROLLED);
        let in_block = in_row.min(self.core.block.get() / UNROLLED);
        room.b.resize(k, b_reader.read(splat(0)));
        room.chosen.resize(kept, b_reader.read(splat(0)));

        for strip in 0..strips {
            for (row, elements) in room.b.iter_mut().enumerate() {
                *elements = b_reader.read(load(&b[row * strips + strip]));
            }
            for row in 0..m {
                let mut factors = &room.b;
                if !columns.is_empty() {
                    for (chosen, &column) in room.chosen.iter_mut().zip(&columns[row * kept..]) {
                        *chosen = room.b[column];
                    }
                    factors = &room.chosen;
                }
                let (at, mut first) = (row * strips + strip, row * in_row);
                let mut sums = load(&c[at]);
                for block in factors.as_chunks().0.chunks(in_block) {
                    let end = first + block.len();
                    sums = adder.add(sums, &a_values[first..end], &a_exponents[first..end], block);
                    first = end;
                }
                d[at] = widened(sums);
            }
        }
        b_reader.were_all_moderate() && adder.reader.were_all_moderate()
    }

    /// Says whether all of A is moderate.
    #[target_feature(enable = "avx2")]
    fn unpack_a(&self, mut reader: Reader, room: &mut Room) -> bool {
        let negation = _mm256_set1_ps(if self.operands.negates { -0.0 } else { 0.0 });
        let (a, _) = self.operands.a.as_chunks();
        room.a_values.resize(a.len(), [0.0; LANES]);
        room.a_exponents.resize(a.len(), [0; LANES]);
        for ((words, values), exponents) in
            a.iter().zip(&mut room.a_values).zip(&mut room.a_exponents)
        {
            let elements = reader.read(load(words));
            *values = cast(_mm256_xor_ps(elements.values, negation));
            *exponents = cast(elements.exponents);
        }
        reader.were_all_moderate()
    }
}

/// Unpacks the elements of one format.
struct Reader {
    magnitude_mask: __m256i,
    /// The number of bits below the exponent.
    fraction_bits: __m256i,
    /// The number of bits above the sign.
    spare_bits: __m256i,
    least_exponent: __m256i,
    /// The least and the greatest magnitude that is moderate, apart from zero.
    moderate: [__m256i; 2],
    /// A lane is negative once it has had a value that is not moderate.
    failures: __m256i,
}

impl Reader {
    #[inline]
    #[target_feature(enable = "avx2")]
    fn new(format: Format, reach: i32) -> Self {
        let fraction_bits = format.smallest_normal().trailing_zeros();
        let magnitude_of = |exponent: i32| {
            let field = (exponent - format.least_exponent() + 1).max(0) as u64;
            (field << fraction_bits).min(format.largest()) as i32
        };
        Self {
            magnitude_mask: splat(format.magnitude(u64::MAX) as i32),
            fraction_bits: splat(fraction_bits as i32),
            spare_bits: splat(32 - format.bits() as i32),
            least_exponent: splat(format.least_exponent()),
            moderate: [splat(magnitude_of(-reach)), splat(magnitude_of(reach))],
            failures: splat(0),
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn read(&mut self, bits: __m256i) -> Elements {
        let magnitudes = _mm256_and_si256(bits, self.magnitude_mask);
        let are_zero = _mm256_cmpeq_epi32(magnitudes, splat(0));
        let [least, greatest] = self.moderate;
        self.note(_mm256_andnot_si256(
            are_zero,
            _mm256_cmpgt_epi32(least, magnitudes),
        ));
        self.note(_mm256_cmpgt_epi32(magnitudes, greatest));

        // The subtraction saturates, since a subnormal has the exponent of the least normal value.
        let steps = _mm256_subs_epu16(_mm256_srlv_epi32(magnitudes, self.fraction_bits), splat(1));
        let significands =
            _mm256_sub_epi32(magnitudes, _mm256_sllv_epi32(steps, self.fraction_bits));
        let exponents = _mm256_add_epi32(steps, self.least_exponent);
        let units = power_of_two(_mm256_andnot_si256(
            are_zero,
            _mm256_sub_epi32(exponents, self.fraction_bits),
        ));
        let values = _mm256_mul_ps(_mm256_cvtepi32_ps(significands), units);
        Elements {
            values: _mm256_or_ps(
                values,
                cast(signs(_mm256_sllv_epi32(bits, self.spare_bits))),
            ),
            exponents: _mm256_blendv_epi8(exponents, splat(ZERO_EXPONENT), are_zero),
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn note(&mut self, failures: __m256i) {
        self.failures = _mm256_or_si256(self.failures, failures);
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn were_all_moderate(&self) -> bool {
        _mm256_movemask_ps(cast(self.failures)) == 0
    }
}

/// Adds blocks of products to sums of one format.
struct Adder {
    reader: Reader,
    is_f16: bool,
    term_bits: __m256i,
    least_exponent: __m256i,
    dropped_bits: __m256i,
}

impl Adder {
    #[inline]
    #[target_feature(enable = "avx2")]
    fn new(core: Core, format: Format) -> Self {
        Self {
            reader: Reader::new(format, TERM_REACH),
            is_f16: format == Format::F16,
            term_bits: splat(core.term_bits.into()),
            // Only zeros lie below the reach, and it does not matter how those are aligned.
            least_exponent: splat(i32::from(core.least_exponent(format)).max(-TERM_REACH)),
            dropped_bits: splat(core.dropped_bits() as i32),
        }
    }

    /// Gives the bits of eight sums after one more block.
    #[inline]
    #[target_feature(enable = "avx2,f16c")]
    fn add(
        &mut self,
        sums: __m256i,
        a_values: &[[f32; UNROLLED]],
        a_exponents: &[[i32; UNROLLED]],
        b: &[[Elements; UNROLLED]],
    ) -> __m256i {
        let sums = self.reader.read(sums);
        let mut largest = _mm256_max_epi32(sums.exponents, self.least_exponent);
        for (a, b) in a_exponents.iter().zip(b) {
            let exponent = |at: usize| _mm256_add_epi32(splat(a[at]), b[at].exponents);
            let first = _mm256_max_epi32(exponent(0), exponent(1));
            let second = _mm256_max_epi32(exponent(2), exponent(3));
            largest = _mm256_max_epi32(largest, _mm256_max_epi32(first, second));
        }

        let scales = power_of_two(_mm256_sub_epi32(self.term_bits, largest));
        let aligned = |values: __m256| _mm256_cvttps_epi32(_mm256_mul_ps(values, scales));
        let mut products = splat(0);
        for (a, b) in a_values.iter().zip(b) {
            let term = |at: usize| aligned(_mm256_mul_ps(_mm256_set1_ps(a[at]), b[at].values));
            let first = _mm256_add_epi32(term(0), term(1));
            let second = _mm256_add_epi32(term(2), term(3));
            products = _mm256_add_epi32(products, _mm256_add_epi32(first, second));
        }
        let start = aligned(sums.values);
        let totals = _mm256_add_epi32(products, start);
        // An addition has overflowed if its sign differs from those of both terms.
        self.reader.note(_mm256_and_si256(
            _mm256_xor_si256(totals, products),
            _mm256_xor_si256(totals, start),
        ));
        self.round(
            totals,
            power_of_two(_mm256_sub_epi32(largest, self.term_bits)),
        )
    }

    /// Gives the bits of some numbers of units: truncated for f32, or else the nearest f16.
    #[inline]
    #[target_feature(enable = "avx2,f16c")]
    fn round(&mut self, totals: __m256i, units: __m256) -> __m256i {
        let magnitudes = _mm256_abs_epi32(totals);
        // The least i32 has no magnitude, and stays negative.
        self.reader.note(magnitudes);
        let nearest = _mm256_cvtepi32_ps(magnitudes);
        let errors = _mm256_sub_epi32(_mm256_cvttps_epi32(nearest), magnitudes);
        // A true comparison is -1, which steps back to the f32 before.
        let truncated = _mm256_add_epi32(cast(nearest), _mm256_cmpgt_epi32(errors, splat(0)));
        if !self.is_f16 {
            let kept = _mm256_andnot_si256(self.dropped_bits, truncated);
            return _mm256_or_si256(cast(_mm256_mul_ps(cast(kept), units)), signs(totals));
        }
        // The lowest bit stands for all that was truncated, so that the second rounding sees no false tie.
        let marked = _mm256_or_si256(truncated, _mm256_min_epu32(errors, splat(1)));
        let values = _mm256_mul_ps(cast(marked), units);
        let halves = _mm256_cvtepu16_epi32(_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(values));
        let are_zero = _mm256_cmpeq_epi32(halves, splat(0));
        _mm256_or_si256(
            halves,
            _mm256_andnot_si256(are_zero, _mm256_srli_epi32::<16>(signs(totals))),
        )
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn splat(value: i32) -> __m256i {
    _mm256_set1_epi32(value)
}

#[inline]
#[target_feature(enable = "avx2")]
fn signs(bits: __m256i) -> __m256i {
    _mm256_and_si256(bits, splat(i32::MIN))
}

/// Two to some powers that a normal f32 can have.
#[inline]
#[target_feature(enable = "avx2")]
fn power_of_two(powers: __m256i) -> __m256 {
    cast(_mm256_slli_epi32::<23>(_mm256_add_epi32(
        powers,
        splat(127),
    )))
}

/// The lower halves of eight words.
#[inline]
#[target_feature(enable = "avx2")]
fn load(words: &[u64; LANES]) -> __m256i {
    let [first, second]: [__m256; 2] = cast(*words);
    let pairs = _mm256_shuffle_ps::<0b10_00_10_00>(first, second);
    _mm256_permute4x64_epi64::<0b11_01_10_00>(cast(pairs))
}

#[inline]
#[target_feature(enable = "avx2")]
fn widened(bits: __m256i) -> [u64; LANES] {
    let [first, second]: [__m128i; 2] = cast(bits);
    cast([_mm256_cvtepu32_epi64(first), _mm256_cvtepu32_epi64(second)])
}

#[cfg(test)]
mod tests;
