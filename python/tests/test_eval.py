"""`eval`, against NumPy and ml_dtypes."""

import sys
from typing import Any

import ml_dtypes
import numpy as np
import ptxgen
import pytest

RANDOM = np.random.default_rng(1)
MMA = "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"


@pytest.mark.parametrize(
    ("spelling", "values", "expected"),
    [
        ("add.s32", (2, 3), 5),
        ("sub.s32", (2, 3), -1),
        ("sub.u64", (2, 3), 2**64 - 1),
        ("mul.f32", (0.5, 3), 1.5),
        ("add.f32", (np.float32(0.1), 0), float(np.float32(0.1))),
        ("add.s32", (np.int64(2), "0x10"), 18),
        ("and.pred", (True, False), False),
        ("setp.lt.s32", (1, 2), (True, False)),
        ("setp.lt.s32 p, a, b", (1, 2), True),
        ("addc.cc.u32", (0xFFFFFFFF, 0, True), (0, True)),
        ("cvt.rn.satfinite.e4m3x2.f32", (1000, 1), (1.0, 448.0)),
        ("neg.f16x2", ([1, float("inf")],), (-1.0, float("-inf"))),
        ("mov.b32", (np.float32(1),), 0x3F800000),
        ("mov.b128", ((1, 2),), 2**65 + 1),
        ("lop3", ("a & b | ~c",), 0xD5),
        ("redux.sync.add.s32", (range(32), -1), (496,) * 32),
    ],
)
def test_numbers_give_numbers(spelling: str, values: tuple[object, ...], expected: object) -> None:
    assert repr(ptxgen.eval(spelling, *values)) == repr(expected)


def test_bits_go_in_and_come_out() -> None:
    assert ptxgen.eval("add.f16x2", 0x3C004000, 0x3C003C00, bits=True) == 0x40004200
    packed = np.array([0x3C004000], np.uint32)
    assert_same(ptxgen.eval("add.f16x2", packed, (1.0, 1.0), bits=True), packed + 0x04000200)


def assert_same(result: Any, expected: Any) -> None:
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    assert result.tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("f16", np.float16), ("bf16", ml_dtypes.bfloat16), ("f32", np.float32), ("f64", np.float64)],
)
def test_arrays_broadcast_as_in_numpy(name: str, dtype: Any) -> None:
    a = RANDOM.normal(size=(3, 1, 700)).astype(dtype)[:, :, ::-1]
    b = RANDOM.normal(size=(5, 1)).astype(dtype)
    assert_same(ptxgen.eval(f"mul.rn.{name}", a, b), a * b)
    assert_same(ptxgen.eval(f"mul.rn.{name}", a[:0], 2), a[:0])


def test_a_long_array_keeps_its_order() -> None:
    a = np.arange(300_001, dtype=np.int32)
    assert_same(ptxgen.eval("mad.lo.s32", a, 3, a[::-1]), 3 * a + a[::-1])


def test_elements_are_converted_to_the_operands_types() -> None:
    whole, fractions = np.arange(-5, 5), RANDOM.normal(size=10)
    assert_same(ptxgen.eval("mul.wide.s16", whole, 300), (whole * 300).astype(np.int32))
    assert_same(ptxgen.eval("abs.s32", whole.astype(">i2")), abs(whole).astype(np.int32))
    assert_same(ptxgen.eval("neg.f32", fractions), -fractions.astype(np.float32))
    assert_same(ptxgen.eval("neg.f16", fractions), -fractions.astype(np.float16))
    assert_same(ptxgen.eval("popc.b32", np.array(7)), np.array(3, np.uint32))
    less, not_less = ptxgen.eval("setp.lt.s32", whole, 0)
    assert_same(less, whole < 0)
    assert_same(ptxgen.eval("selp.s32", 1, -1, not_less), np.where(less, -1, 1).astype(np.int32))


@pytest.mark.parametrize("name", ["u16", "s16", "b16", "u64", "s64", "f16", "f32", "f64"])
@pytest.mark.parametrize("dtype", [np.int8, np.int64, np.uint64, np.float16, np.float64])
def test_an_element_is_converted_as_one_number_is(name: str, dtype: Any) -> None:
    edges = [0, 1, -1, 0.1, 2**15, -(2**15), 65519, 65520, 2**16, 2**63, 1e-8, 1e39, np.inf, np.nan]
    with np.errstate(all="ignore"):
        elements = np.array(edges).astype(dtype)
    spelling = "cvt.f32.f16" if name == "f16" else f"mov.{name} d, a"
    for element in elements:
        outcomes = []
        for value in (element, np.array(element)):
            try:
                outcomes.append(repr(np.asarray(ptxgen.eval(spelling, value)).item()))
            except ptxgen.InvalidValueError:
                outcomes.append("refused")
        assert outcomes[0] == outcomes[1], element


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("e4m3", ml_dtypes.float8_e4m3fn),
        ("e5m2", ml_dtypes.float8_e5m2),
        ("e2m3", ml_dtypes.float6_e2m3fn),
        ("e2m1", ml_dtypes.float4_e2m1fn),
    ],
)
def test_lanes_are_the_last_axis(name: str, dtype: Any, monkeypatch: pytest.MonkeyPatch) -> None:
    pairs = RANDOM.uniform(-5, 5, (50, 2)).astype(np.float32)
    narrow = (f"cvt.rn.satfinite.{name}x2.f32", pairs[:, 1], pairs[:, 0])
    assert_same(ptxgen.eval(*narrow), pairs.astype(dtype))
    widened = ptxgen.eval(f"cvt.rn.f16x2.{name}x2", pairs.astype(dtype))
    assert_same(widened, pairs.astype(dtype).astype(np.float16))
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    assert_same(ptxgen.eval(*narrow), widened.astype(np.float32))


def test_a_warp_is_32_elements_of_the_last_axis() -> None:
    values = RANDOM.integers(0, 99, (40, 32), np.int32)
    sums = np.broadcast_to(values.sum(1, np.int32, keepdims=True), values.shape)
    assert_same(ptxgen.eval("redux.sync.add.s32", values, -1), sums)
    swapped, _ = ptxgen.eval("shfl.sync.bfly.b32", values.ravel(), 1, 31, -1)
    assert (swapped == values.ravel()[np.arange(values.size) ^ 1]).all()


def test_a_product_takes_whole_matrices() -> None:
    a, b, c = (RANDOM.integers(-9, 9, shape) for shape in ((16, 16), (16, 8), (16, 8)))
    assert_same(ptxgen.eval(MMA, a.astype(np.float16), b, c), (a @ b + c).astype(np.float32))
    assert ptxgen.eval(MMA, a.tolist(), b.tolist(), 0) == tuple(map(tuple, (a @ b).tolist()))


@pytest.mark.parametrize("divisor", [0, np.array([1, 0])])
def test_a_result_that_ptx_leaves_open_warns(divisor: object) -> None:
    with pytest.warns(ptxgen.Notice, match="zero"):
        ptxgen.eval("div.u32", 1, divisor)


@pytest.mark.parametrize(
    ("arguments", "kind", "words"),
    [
        (("add.s33", 1, 2), KeyError, "add.s32"),
        (("add.s32", 1), TypeError, "takes 2 values, not 1"),
        (("add.s32", 1, None), TypeError, "value 2: .* not `NoneType`"),
        (("add.s32", 1, 1.5), ValueError, "not a whole number"),
        (("add.s32", 1, 10**400), ValueError, "does not fit s32"),
        (("ld.global.f32", 1), ValueError, "accesses memory"),
        (("add.u16", np.array([1, 65536]), 1), ValueError, "operand a, element 1: 65536"),
        (("add.s32", np.ones(3, int), np.ones(4, int)), ValueError, "does not broadcast"),
        (("add.s32", np.ones(3, complex), 1), TypeError, "complex128"),
        (("neg.f16x2", np.ones(3)), ValueError, "last axis of 2"),
        (("redux.sync.add.s32", np.ones(33, int), -1), ValueError, "multiple of 32"),
        ((MMA, np.ones((16, 16)), np.ones((8, 16)), 0), ValueError, "transpose"),
    ],
)
def test_an_exception_names_the_cause(arguments: Any, kind: type[Exception], words: str) -> None:
    with pytest.raises(kind, match=words) as raised:
        ptxgen.eval(*arguments)
    assert isinstance(raised.value, ptxgen.Error)
