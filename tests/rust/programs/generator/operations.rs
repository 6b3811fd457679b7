//! The operations on scalars, as Rust with holes. None can panic, and none has a result that Rust leaves open.
//!
//! | Hole | What fills it |
//! |---|---|
//! | `$same` | An expression of the operation's own type |
//! | `$bool`, `$u32`, `$integer` | An expression of that type, or of any integer type |
//! | `$unsigned`, `$signed` | An integer expression of the same width |
//! | `$Type`, `$Wide` | The name of the type, or of one that is twice as wide |
//! | `$constant`, `$zero` | A constant of the type, or a zero of either sign |
//! | `$divisor` | A finite constant other than 0 and the integer -1 |
//! | `$count` | A number of bits that is less than the width |
//! | `$compare` | A comparison operator |
//!
//! Rust leaves open the sign and the payload of a computed NaN, and which zero `min` and `max` give. So `settled`
//! replaces any NaN whose bits are read, and adding 0 makes a zero positive. LLVM must not see that 0, or it may drop the sum.

pub const INTEGER: &[&str] = &[
    "$same.wrapping_add($same)",
    "$same.wrapping_sub($same)",
    "$same.wrapping_mul($same)",
    "$same.wrapping_mul($constant).wrapping_add($same)",
    "$same.wrapping_neg()",
    "$same.wrapping_pow($u32 % 5)",
    "$same.saturating_add($same)",
    "$same.saturating_sub($same)",
    "$same.saturating_mul($same)",
    "$same.checked_add($same).unwrap_or($same)",
    "$same.checked_sub($same).unwrap_or($same)",
    "$same.checked_mul($same).unwrap_or($same)",
    "$same.checked_div($same).unwrap_or($same)",
    "$same.checked_rem($same).unwrap_or($same)",
    "$same.checked_div_euclid($same).unwrap_or($same)",
    "$same.checked_rem_euclid($same).unwrap_or($same)",
    "$same.checked_neg().unwrap_or($same)",
    "$same.checked_shl($u32).unwrap_or($same)",
    "$same.checked_ilog2().unwrap_or(7) as $Type",
    "let (x, y) = ($same, $same); x.checked_div(y).unwrap_or(x) ^ x.checked_rem(y).unwrap_or(y)",
    "let (x, carry) = $same.overflowing_add($same); x.wrapping_add(carry as $Type)",
    "let (x, borrow) = $same.overflowing_sub($same); x.wrapping_sub(borrow as $Type)",
    "$same / $divisor",
    "$same % $divisor",
    "$same.rem_euclid($divisor)",
    "$same & $same",
    "$same | $same",
    "$same ^ $same",
    "!$same",
    "let (x, y, z) = ($same, $same, $same); x & z | y & !z",
    "$same << $count",
    "$same >> $count",
    "$same << $count >> $count",
    "($same >> $count) & ((1 as $Type) << $count).wrapping_sub(1)",
    "($same & $constant) >> $count",
    "$same << $count | ($unsigned >> $count) as $Type",
    "$same.wrapping_shl($u32)",
    "$same.wrapping_shr($u32)",
    "$same.unbounded_shl($u32)",
    "$same.unbounded_shr($u32)",
    "$same.rotate_left($u32)",
    "$same.rotate_right($u32)",
    "$same.rotate_left($count)",
    "$same.swap_bytes()",
    "$same.reverse_bits()",
    "$same.count_ones() as $Type",
    "$same.leading_zeros() as $Type",
    "$same.trailing_zeros() as $Type",
    "$same.min($same)",
    "$same.max($same)",
    "$same.max(0).min($constant)",
    "$same.min($constant).max(0)",
    "let (x, y) = ($same, $same); $same.clamp(x.min(y), x.max(y))",
    "let (x, y) = ($same, $same); if x $compare y { x } else { y }",
    "$same.abs_diff($same) as $Type",
    "$same.midpoint($same)",
    "$same.cmp(&$same) as $Type",
    "$signed.wrapping_abs() as $Type",
    "$signed.saturating_abs() as $Type",
    "$signed.signum() as $Type",
    "$signed.saturating_add_unsigned($unsigned) as $Type",
    "$unsigned.saturating_add_signed($signed) as $Type",
    "$unsigned.checked_next_power_of_two().unwrap_or(3) as $Type",
    "(($same as $Wide).wrapping_mul($same as $Wide) >> $count >> $count) as $Type",
    "(($same as $Wide).wrapping_mul($constant as $Wide) >> $count) as $Type",
    "($same as $Wide).wrapping_add($same as $Wide).clamp($Type::MIN as $Wide, $Type::MAX as $Wide) as $Type",
    "$Type::try_from($integer).unwrap_or($same)",
    "let mut x = $same.to_le_bytes(); let y = x.len(); x.swap($count % y, $count % y); $Type::from_be_bytes(x)",
    "let (x, y) = ($same.to_le_bytes(), $same.to_le_bytes()); \
     $Type::from_le_bytes(core::array::from_fn(|i| if i % 2 == 0 { x[i] } else { y[i / 2] }))",
    "let (x, y) = ($same.to_le_bytes(), $same.to_le_bytes()); \
     $Type::from_le_bytes(core::array::from_fn(|i| x[i].wrapping_add(y[i])))",
];

pub const FLOAT: &[&str] = &[
    "$same + $same",
    "$same - $same",
    "$same * $same",
    "$same / $same",
    "$same * $same + $same",
    "$same / $divisor",
    "1.0 / $same",
    "-$same",
    "$same.abs()",
    "-$same.abs()",
    "$same.signum()",
    "$same.copysign(settled!($Type, $same))",
    "$same % $same",
    "$same % $same",
    "$same % $divisor",
    "$same % -$same.abs()",
    "$same % ((1u32 << ($u32 % 32)) as $Type)",
    "let (x, y) = ($same, $same); if $bool { x } else { x % y }",
    "let (x, y) = ($same, $same); if y.is_finite() { x % y } else { x }",
    "let (x, y) = ($same, $same); if y.is_infinite() | $bool { x } else { x % y }",
    "let (x, y) = ($same, $same); (x % y + y) % y",
    "core::$Type::math::rem_euclid($same, $same)",
    "core::$Type::math::rem_euclid($same, $divisor)",
    "core::$Type::math::div_euclid($same, $same)",
    "core::$Type::math::fract($same)",
    "core::$Type::math::round($same)",
    "core::$Type::math::round_ties_even($same)",
    "$same.floor()",
    "$same.ceil()",
    "$same.trunc()",
    "$same.abs().sqrt()",
    "$same.mul_add($same, $same)",
    "$same.min($same) + black_box(0.0)",
    "$same.max($same) + black_box(0.0)",
    "$same.min($divisor)",
    "$same.max($divisor)",
    "$same.min($same).min($same) + black_box(0.0)",
    "$same.max(0.0).min(1.0) + black_box(0.0)",
    "$same.clamp($zero, 1.0)",
    "$same.clamp(-2.5, $zero)",
    "let (x, y) = ($same, $same); if x <= y { $same.clamp(x, y) } else { x }",
    "let (x, y) = ($same, $same); if x $compare y { x } else { y }",
    "let (x, y) = ($same, $same); if x $compare y { y } else { x }",
    "let (x, y) = ($same, $constant); if x $compare y { x } else { y }",
    "let (x, y) = ($same, $constant); if x $compare y { y } else { x }",
    "let x = $same; if x $compare 0.0 { x } else { $zero }",
    "let x = $same; if x $compare 0.0 { $zero } else { x }",
    "let x = $same; if x $compare 0.0 { -x } else { $zero }",
    "let x = $same; if x $compare 0.0 { x } else { -x }",
    "let (x, y) = ($same, $same); if x $compare y { -x } else { -y }",
    "let (x, y) = ($same, $same); (if x $compare 0.0 { x } else { $zero }) * y",
    "let (x, y) = ($same, $same); let kept = x $compare 0.0; (if kept { x } else { $zero }) - (if kept { y } else { $zero })",
    "let x = $same; if x < $zero { $zero } else if x > $divisor { $constant } else { x }",
    "let x = $same; if x.is_nan() || x $compare 0.0 { $zero } else { x }",
    "let (x, y) = ($same, $integer as $Type); if x $compare y { x } else { y }",
    "$same.midpoint($same)",
    "$same.next_up()",
    "settled!($Type, $Type::from_bits($unsigned))",
];

/// The exact shapes that LLVM gets wrong. They would be rare among the others.
pub const CORRECTED: &[&str] = &[
    "let x = $same; if x < 0.0 { x } else { 0.0 }",
    "let x = $same; if x > 0.0 { x } else { -0.0 }",
    "let x = $same; if x >= 0.0 { x } else { 0.0 }",
    "let x = $same; if 0.0 > x { x } else { $zero }",
    "let x = black_box(settled!($Type, $same)); (black_box(-x).to_bits() % 1001) as $Type",
    "let x = black_box(settled!($Type, $same)); (black_box(x.abs()).to_bits() % 1001) as $Type",
];

/// Operations on a float that give its bits. A change of sign must keep the other bits of any NaN.
pub const FLOAT_BITS: &[&str] = &[
    "settled!($Type, $same).to_bits()",
    "(-$Type::from_bits($unsigned)).to_bits()",
    "$Type::from_bits($unsigned).abs().to_bits()",
    "$Type::from_bits($unsigned).copysign($Type::from_bits($unsigned)).to_bits()",
    "$Type::from_bits($unsigned).copysign($divisor).to_bits()",
    "(if $bool { $Type::from_bits($unsigned) } else { -$Type::from_bits($unsigned) }).to_bits()",
];

pub const INTEGER_TESTS: &[&str] = &[
    "$same $compare $same",
    "$same $compare $same",
    "$same $compare $constant",
    "$same & $constant == 0",
    "$same.overflowing_add($same).1",
    "$same.overflowing_mul($same).1",
    "$unsigned.is_power_of_two()",
    "($constant..=$constant).contains(&$same)",
];

pub const FLOAT_TESTS: &[&str] = &[
    "$same $compare $same",
    "!($same $compare $same)",
    "$same $compare $constant",
    "$same $compare $zero",
    "$same.is_nan()",
    "$same.is_finite()",
    "$same.is_infinite()",
    "$same.is_normal()",
    "$same.is_subnormal()",
    "settled!($Type, $same).is_sign_negative()",
    "settled!($Type, $same).total_cmp(&settled!($Type, $same)).is_lt()",
    "$same.partial_cmp(&$same) $compare Some(core::cmp::Ordering::Equal)",
];

pub const LOGIC: &[&str] = &[
    "$same && $same",
    "$same || $same",
    "$same & $same",
    "$same | $same",
    "$same $compare $same",
    "!$same",
];

pub const COMPARISONS: [&str; 10] = ["<", "<", "<=", "<=", ">", ">", ">=", ">=", "==", "!="];
