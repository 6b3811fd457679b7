#!/usr/bin/env python3
"""Prints the constants of `ptx::math` as Rust source.

Usage: scripts/fit-math.py > runtime/sources/ptx/src/math/constants.rs

Each polynomial has the least maximum relative error that Lawson's algorithm finds. Its
coefficients are rounded to f32 one at a time, lowest first, and the rest are fitted
again, so that they make up for each rounding.
"""

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

POINTS = 200
ROUNDS = 60
PRECISION_BITS = 320

TANH_NEAR = 0.75
ERF_NEAR = 1.0
ERF_FLAT = 4.0


@dataclass(frozen=True)
class Fit:
    """A polynomial P for which `base(t) + factor(t) * P(t)` is close to `exact(t)`."""

    name: str
    formula: str
    terms: int
    interval: tuple[float, float]
    exact: Callable[[float], float]
    base: Callable[[float], float]
    factor: Callable[[float], float]
    #: The error in `exact(t)` that changes the final result by all of its value.
    scale: Callable[[float], float] | None = None


def to_f32(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


def dot(left: list[float], right: list[float]) -> float:
    return math.fsum(a * b for a, b in zip(left, right, strict=True))


def least_squares(columns: list[list[float]], wanted: list[float]) -> list[float]:
    """Solves by Gram-Schmidt, which is more accurate than the normal equations."""
    if not columns:
        return []
    first, *others = columns
    norm = dot(first, first)
    shares = [dot(first, column) / norm for column in [*others, wanted]]
    *others_left, wanted_left = (
        [value - share * along for value, along in zip(column, first, strict=True)]
        for column, share in zip([*others, wanted], shares, strict=True)
    )
    rest = least_squares(others_left, wanted_left)
    return [shares[-1] - dot(shares[:-1], rest), *rest]


def minimax(columns: list[list[float]], wanted: list[float]) -> list[float]:
    """Repeats least squares, each time with more weight where the error was large."""
    weights = [1.0] * len(wanted)
    solution: list[float] = []
    for _ in range(ROUNDS):
        *weighted, weighted_wanted = (
            [value * math.sqrt(weight) for value, weight in zip(column, weights, strict=True)]
            for column in [*columns, wanted]
        )
        solution = least_squares(weighted, weighted_wanted)
        for point, row in enumerate(zip(*columns, strict=True)):
            weights[point] *= abs(dot(list(row), solution) - wanted[point])
        total = sum(weights)
        weights = [weight / total for weight in weights]
    return solution


def solve(fit: Fit) -> tuple[list[float], float]:
    """The coefficients, lowest first, and their largest relative error."""
    low, high = fit.interval
    angles = (math.pi * (point + 0.5) / POINTS for point in range(POINTS))
    points = [low + (high - low) * (1 - math.cos(angle)) / 2 for angle in angles]
    scale = fit.scale or fit.exact
    wanted = [(fit.exact(t) - fit.base(t)) / scale(t) for t in points]
    columns = [[fit.factor(t) * t**power / scale(t) for t in points] for power in range(fit.terms)]
    coefficients = []
    for power, column in enumerate(columns):
        coefficient = to_f32(minimax(columns[power:], wanted)[0])
        coefficients.append(coefficient)
        wanted = [left - coefficient * term for left, term in zip(wanted, column, strict=True)]
    return coefficients, max(map(abs, wanted))


def inverse_series(n: int, sign: int) -> Fraction:
    """atan(1/n) if `sign` is -1, and atanh(1/n) if it is 1."""
    terms = range(PRECISION_BITS // 2)
    return sum((Fraction(sign**k, (2 * k + 1) * n ** (2 * k + 1)) for k in terms), Fraction())


PI = 16 * inverse_series(5, -1) - 4 * inverse_series(239, -1)
LOG2_E = 1 / (2 * inverse_series(3, 1))


def parts(value: Fraction, count: int) -> list[float]:
    """Positive f32 values whose sum is close to `value`."""
    found = []
    for _ in range(count):
        step = Fraction(2) ** (math.frexp(value)[1] - 24)
        part = value // step * step
        found.append(float(part))
        value -= part
    return found


def fits() -> list[Fit]:
    near_one = (math.sqrt(0.5) - 1, math.sqrt(2) - 1)
    log2_e = parts(LOG2_E, 1)[0]
    # A little more than an eighth of a turn, as the count of quarter turns is rounded.
    squared_angles = (0.0, (math.pi / 4 + 0.01) ** 2)
    root = math.sqrt
    return [
        Fit(
            "LN",
            "ln(1 + t) = t + t² P(t)",
            9,
            near_one,
            exact=math.log1p,
            base=lambda t: t,
            factor=lambda t: t * t,
        ),
        Fit(
            "LOG2",
            "log2(1 + t) = LOG2_E[0] t + t² P(t)",
            9,
            near_one,
            exact=lambda t: math.log1p(t) / math.log(2),
            base=lambda t: log2_e * t,
            factor=lambda t: t * t,
        ),
        Fit(
            "LOG2_OF_RATIO",
            "log2((1 + x) / (1 - x)) = 2 log2(e) x + x³ P(x²)",
            4,
            (0.0, (3 - 2 * root(2)) ** 2),
            exact=lambda t: 2 * math.atanh(root(t)) / math.log(2),
            base=lambda t: 2 * root(t) / math.log(2),
            factor=lambda t: t * root(t),
        ),
        Fit(
            "EXP2",
            "2^t = 1 + t P(t)",
            6,
            (-0.5, 0.5),
            exact=lambda t: math.pow(2, t),
            base=lambda _: 1.0,
            factor=lambda t: t,
        ),
        Fit(
            "SIN",
            "sin(x) = x + x³ P(x²)",
            3,
            squared_angles,
            exact=lambda t: math.sin(root(t)),
            base=root,
            factor=lambda t: t * root(t),
        ),
        Fit(
            "COS",
            "cos(x) = 1 + x² P(x²)",
            4,
            squared_angles,
            exact=lambda t: math.cos(root(t)),
            base=lambda _: 1.0,
            factor=lambda t: t,
        ),
        Fit(
            "TANH",
            "tanh(x) = x + x³ P(x²), below TANH_NEAR",
            5,
            (0.0, TANH_NEAR**2),
            exact=lambda t: math.tanh(root(t)),
            base=root,
            factor=lambda t: t * root(t),
        ),
        Fit(
            "ERF",
            "erf(x) = x + x P(x²), below ERF_NEAR",
            7,
            (0.0, ERF_NEAR**2),
            exact=lambda t: math.erf(root(t)),
            base=root,
            factor=root,
        ),
        Fit(
            "LOG2_OF_ERFC",
            "erf(t) = 1 - 2^P(t), from ERF_NEAR to ERF_FLAT",
            7,
            (ERF_NEAR, ERF_FLAT),
            exact=lambda t: math.log2(math.erfc(t)),
            base=lambda _: 0.0,
            factor=lambda _: 1.0,
            scale=lambda t: math.erf(t) / (math.erfc(t) * math.log(2)),
        ),
    ]


def literal(value: float) -> str:
    """The shortest text that gives this f32."""
    texts = (f"{value:.{digits}e}" for digits in range(9))
    return next(text for text in texts if to_f32(float(text)) == value)


def print_array(comment: str, name: str, kind: str, literals: list[str]) -> None:
    print(f"\n/// {comment}\n#[rustfmt::skip]")
    print(f"pub const {name}: [{kind}; {len(literals)}] = [")
    print("".join(f"    {text},\n" for text in literals) + "];")


def main() -> None:
    print("//! The output of ptxgen's `scripts/fit-math.py`. Lowest powers come first.")
    print("\n#![allow(clippy::approx_constant)]\n")
    limits = {"TANH_NEAR": TANH_NEAR, "ERF_NEAR": ERF_NEAR, "ERF_FLAT": ERF_FLAT}
    for name, limit in limits.items():
        print(f"pub const {name}: f32 = {limit};")
    for name, text, value, count in [
        ("LOG2_E", "log2(e)", LOG2_E, 2),
        ("QUARTER_TURN", "π/2", PI / 2, 3),
    ]:
        literals = [literal(part) for part in parts(value, count)]
        print_array(f"{text}, as a sum.", name, "f32", literals)
    bits = 2**224 * 2 // PI
    words = [f"{bits >> shift & 0xFFFFFFFF:#010x}" for shift in range(224, -1, -32)]
    comment = "2/π in base 2^32, from the digit before the point."
    print_array(comment, "QUARTER_TURNS_PER_RADIAN", "u32", words)
    for fit in fits():
        coefficients, error = solve(fit)
        comment = f"`{fit.formula}`, to {-math.log2(error):.0f} bits."
        print_array(comment, fit.name, "f32", list(map(literal, coefficients)))


if __name__ == "__main__":
    main()
