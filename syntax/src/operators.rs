//! The binary operators, which PTX shares with C.

/// Each binary operator with its precedence. A longer one comes before its own start.
pub const OPERATORS: [(&str, u8); 18] = [
    ("||", 1),
    ("&&", 2),
    ("==", 6),
    ("!=", 6),
    ("<=", 7),
    (">=", 7),
    ("<<", 8),
    (">>", 8),
    ("|", 3),
    ("^", 4),
    ("&", 5),
    ("<", 7),
    (">", 7),
    ("+", 9),
    ("-", 9),
    ("*", 10),
    ("/", 10),
    ("%", 10),
];

/// Applies one of the [`OPERATORS`] to two integers. A division by zero gives 0.
pub fn apply(operator: &str, left: i64, right: i64) -> i64 {
    match operator {
        "||" => (left != 0 || right != 0).into(),
        "&&" => (left != 0 && right != 0).into(),
        "==" => (left == right).into(),
        "!=" => (left != right).into(),
        "<=" => (left <= right).into(),
        ">=" => (left >= right).into(),
        "<" => (left < right).into(),
        ">" => (left > right).into(),
        "<<" => left.wrapping_shl(right as u32),
        ">>" => left.wrapping_shr(right as u32),
        "|" => left | right,
        "^" => left ^ right,
        "&" => left & right,
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        _ if right == 0 => 0,
        "/" => left.wrapping_div(right),
        _ => left.wrapping_rem(right),
    }
}

/// Does what [`apply`] does, to the bits of two unsigned integers.
pub(crate) fn apply_unsigned(operator: &str, left: i64, right: i64) -> i64 {
    match operator {
        "<=" | ">=" | "<" | ">" => apply(operator, left ^ i64::MIN, right ^ i64::MIN),
        ">>" => (left as u64).wrapping_shr(right as u32) as i64,
        "/" => (left as u64).checked_div(right as u64).unwrap_or(0) as i64,
        "%" => (left as u64).checked_rem(right as u64).unwrap_or(0) as i64,
        _ => apply(operator, left, right),
    }
}
