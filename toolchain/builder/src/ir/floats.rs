//! The operations on floats that LLVM's back end changes: `%`, and a choice between a value and zero.

use super::body::{Body, Instruction, value};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Float {
    F32,
    F64,
}

/// One lane of an `frem`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Remainder {
    /// Whether the program's own `if` discards the result whenever the divisor is infinite. LLVM may
    /// then let one selection serve for that `if` and for its own test of the divisor.
    pub is_guarded: bool,
}

/// A choice such as `if x < 0.0 { x } else { 0.0 }`, which LLVM may turn into `min` or `max`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct ZeroBound {
    pub float: Float,
    pub bound: Bound,
    pub is_negative_zero: bool,
    pub tie: Tie,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bound {
    Min,
    Max,
}

/// What a choice gives when its value is a zero too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tie {
    Constant,
    Value,
}

impl Float {
    pub const ALL: [Self; 2] = [Self::F32, Self::F64];

    /// The type's name in PTX and in Rust.
    pub fn name(self) -> &'static str {
        match self {
            Self::F32 => "f32",
            Self::F64 => "f64",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|float| float.name() == name)
    }

    /// The type of an operand such as `double %x` or `<2 x float> %x`.
    fn of(operand: &str) -> Option<Self> {
        operand.split([' ', '>']).find_map(|word| match word {
            "float" => Some(Self::F32),
            "double" => Some(Self::F64),
            _ => None,
        })
    }

    /// LLVM 22 writes a constant in decimal or as the bits of an `f64`. LLVM 23 writes the bits of
    /// its own type after `f0x`.
    fn constant(self, text: &str) -> Option<f64> {
        if text == "zeroinitializer" {
            return Some(0.0);
        }
        if let Some(digits) = text.strip_prefix("0x") {
            return u64::from_str_radix(digits, 16).ok().map(f64::from_bits);
        }
        match (self, text.strip_prefix("f0x")) {
            (Self::F32, Some(digits)) => {
                Some(f32::from_bits(u32::from_str_radix(digits, 16).ok()?).into())
            }
            (Self::F64, Some(digits)) => u64::from_str_radix(digits, 16).ok().map(f64::from_bits),
            (Self::F32, None) => text.parse::<f32>().ok().map(f64::from),
            (Self::F64, None) => text.parse().ok(),
        }
    }

    /// The constants of an operand: one for a scalar or a splat, and else one for each lane.
    fn constants(self, operand: &str) -> Vec<f64> {
        let lanes = operand.split(", ");
        lanes
            .filter_map(|lane| self.constant(value(lane)))
            .collect()
    }
}

impl Remainder {
    /// The lanes of an `frem` that LLVM gets wrong.
    pub(super) fn read(instruction: &Instruction<'_>, body: &Body<'_>) -> Vec<Self> {
        let [dividend, divisor] = instruction.operands()[..] else {
            return Vec::new();
        };
        let divisors = Float::of(dividend).map_or(Vec::new(), |float| float.constants(divisor));
        let lanes = dividend
            .split_once('<')
            .and_then(|(_, vector)| vector.split_once(" x ")?.0.parse().ok());
        let count = match divisors[..] {
            [all] if divides_exactly(all) => 0,
            [] | [_] => lanes.unwrap_or(1),
            _ => divisors.iter().filter(|&&it| !divides_exactly(it)).count(),
        };
        let is_guarded = is_guarded(instruction, value(divisor), body);
        vec![Self { is_guarded }; count]
    }
}

/// Whether LLVM's own code for a remainder by this constant is right, as it is for 1, 2, 4 and so
/// on.
pub(crate) fn divides_exactly(divisor: f64) -> bool {
    const FRACTION: u64 = (1 << (f64::MANTISSA_DIGITS - 1)) - 1;
    divisor.is_finite() && divisor.abs() >= 1.0 && divisor.to_bits() & FRACTION == 0
}

fn is_guarded(remainder: &Instruction<'_>, divisor: &str, body: &Body<'_>) -> bool {
    let Some(result) = remainder.result else {
        return false;
    };
    body.users(result).all(|user| {
        let ("select", &[condition, if_true, if_false]) = (user.opcode, &user.values()[..]) else {
            return false;
        };
        match truth_if_infinite(condition, divisor, body, MOST_LEVELS) {
            Some(true) => if_true != result,
            Some(false) => if_false != result,
            None => false,
        }
    })
}

/// How deep a condition's `&&`, `||` and `!` are followed.
const MOST_LEVELS: usize = 6;

/// The value that a condition must have when `divisor` is infinite, if that decides it.
fn truth_if_infinite(
    condition: &str,
    divisor: &str,
    body: &Body<'_>,
    levels: usize,
) -> Option<bool> {
    if let Ok(constant) = condition.parse() {
        return Some(constant);
    }
    let (instruction, below) = (body.definition(condition)?, levels.checked_sub(1)?);
    let truth = |part| truth_if_infinite(part, divisor, body, below);
    let decided_by = |deciding: bool, first, second| match (truth(first), truth(second)) {
        (first, second) if first == second => first,
        (first, second) => [first, second]
            .contains(&Some(deciding))
            .then_some(deciding),
    };
    match (instruction.opcode, &instruction.values()[..]) {
        ("or", &[first, second]) | ("select", &[first, "true", second]) => {
            decided_by(true, first, second)
        }
        ("and", &[first, second]) | ("select", &[first, second, "false"]) => {
            decided_by(false, first, second)
        }
        ("xor", &[first, second]) => Some(truth(first)? != truth(second)?),
        ("fcmp", &[tested, limit]) => {
            let is_magnitude = body.definition(tested).is_some_and(is_absolute_value);
            let tests_divisor = is_magnitude && unsigned(tested, body) == unsigned(divisor, body);
            let is_infinity = Float::of(instruction.text)?.constant(limit) == Some(f64::INFINITY);
            let holds_for_equals = ["oeq", "ueq", "oge", "uge", "ole", "ule", "ord"]
                .iter()
                .any(|predicate| instruction.has(predicate));
            (tests_divisor && is_infinity).then_some(holds_for_equals)
        }
        _ => None,
    }
}

fn is_absolute_value(instruction: &Instruction<'_>) -> bool {
    let intrinsic = instruction.intrinsic();
    intrinsic.is_some_and(|name| name.starts_with("fabs."))
}

/// The value from which this one differs at most in its sign.
fn unsigned<'a>(mut name: &'a str, body: &Body<'a>) -> &'a str {
    while let Some(instruction) = body.definition(name)
        && (instruction.opcode == "fneg" || is_absolute_value(instruction))
        && let [source] = instruction.values()[..]
    {
        name = source;
    }
    name
}

impl ZeroBound {
    /// The bounds that a `select` is: none, or one for each lane whose constant is a zero.
    ///
    /// LLVM converts only a strict comparison, and only if a NaN gives the constant, as `min` does.
    pub(super) fn read(select: &Instruction<'_>, body: &Body<'_>) -> Vec<Self> {
        let [condition, if_true, if_false] = select.operands()[..] else {
            return Vec::new();
        };
        let comparison = body.definition(value(condition));
        let (Some(comparison), Some(float)) = (comparison, Float::of(if_true)) else {
            return Vec::new();
        };
        let ("fcmp", &[compared, limit]) = (comparison.opcode, &comparison.operands()[..]) else {
            return Vec::new();
        };
        let (bound, tie, kept, constant) = if comparison.has("olt") {
            (Bound::Min, Tie::Constant, if_true, if_false)
        } else if comparison.has("ogt") {
            (Bound::Max, Tie::Constant, if_true, if_false)
        } else if comparison.has("ugt") {
            (Bound::Min, Tie::Value, if_false, if_true)
        } else if comparison.has("ult") {
            (Bound::Max, Tie::Value, if_false, if_true)
        } else {
            return Vec::new();
        };
        if value(kept) != value(compared) || !float.constants(limit).contains(&0.0) {
            return Vec::new();
        }
        let zeros = float.constants(constant).into_iter();
        zeros
            .filter(|&constant| constant == 0.0)
            .map(|zero| Self {
                float,
                bound,
                is_negative_zero: zero.is_sign_negative(),
                tie,
            })
            .collect()
    }

    /// Whether `min` or `max`, which take -0 to be less than 0, give what the choice does.
    pub fn survives(self) -> bool {
        let prefers_the_constant = self.is_negative_zero == (self.bound == Bound::Min);
        prefers_the_constant == (self.tie == Tie::Constant)
    }
}
