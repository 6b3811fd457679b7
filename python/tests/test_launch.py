"""What holds for a launch on every device. Each test runs on each framework's arrays."""

import ctypes
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import ptxgen
import pytest
from conftest import Device
from ptxgen import Module

FLOATS = np.arange(8, dtype=np.float32)
MATRIX = np.arange(40 * 96, dtype=np.int32).reshape(40, 96)


def test_results_are_written_in_place(nvcc: Module, device: Device) -> None:
    x, y = device.put(FLOATS), device.put(0 * FLOATS)
    nvcc["lib::scale"].launch(2, (4, 1), np.int64(7), 2, x, y)
    assert device.get(y).tolist() == [0, 2, 4, 6, 8, 10, 12, 0]


def test_a_view_gives_the_address_of_its_first_element(nvcc: Module, device: Device) -> None:
    x, expected = device.put(FLOATS.reshape(4, 2)), FLOATS.reshape(4, 2).copy()
    nvcc["strided"].launch(1, 32, x[1:, 1], 2, 3)
    expected[1:, 1] += 1
    assert (device.get(x) == expected).all()


def test_arguments_that_overlap_alias(nvcc: Module, device: Device) -> None:
    x, seen = device.put(np.zeros(4, np.int32)), device.put(np.zeros(1, np.int32))
    nvcc["alias"].launch(1, 1, x[2:], x[2:3], seen)
    assert (device.get(x).tolist(), device.get(seen).tolist()) == ([0, 0, 41, 0], [42])


@pytest.mark.parametrize("end", [4, 6])
def test_views_of_one_array_keep_their_distance(nvcc: Module, device: Device, end: int) -> None:
    x, out = device.put(FLOATS + 1), device.put(np.zeros(1, np.int64))
    nvcc["distance"].launch(1, 1, x[1:4], x[end:], out)
    nvcc["clear"].launch(1, 1, x[1:4], x[end:])
    assert device.get(out)[0] == end - 1 == (device.get(x) == 0).sum()


def test_a_pair_of_floats_is_not_one_number(nvcc: Module, device: Device) -> None:
    out = device.put(FLOATS[:1])
    nvcc["pair"].launch(1, 1, (np.float32(1.5), np.float32(2)), out)
    assert device.get(out)[0] == 3.5
    for wrong in (1.5, 1, out):
        with pytest.raises(TypeError, match="needs a struct of 8 bytes"):
            nvcc["pair"].launch(1, 1, wrong, out)


def test_none_is_a_null_pointer(nvcc: Module, device: Device) -> None:
    out = device.put(FLOATS[:1])
    nvcc["optional"].launch(1, 1, None, out)
    assert device.get(out)[0] == -1


class Plain(ctypes.Structure):
    _fields_ = [("tag", ctypes.c_char), ("weight", ctypes.c_double), ("count", ctypes.c_int)]


RECORD = np.array((1, 0.5, 6), np.dtype("i1,f8,i4", align=True))


@pytest.mark.parametrize(
    "struct",
    [
        Plain(1, 0.5, 6),
        bytes(Plain(1, 0.5, 6)),
        RECORD,
        RECORD[()],
        (np.int8(1), np.float64(0.5), ctypes.c_int(6)),
    ],
    ids=lambda it: type(it).__name__,
)
def test_a_struct_has_many_spellings(nvcc: Module, device: Device, struct: object) -> None:
    out = device.put(np.zeros(1))
    nvcc["plain"].launch(1, 1, struct, out)
    assert device.get(out)[0] == 4


def test_a_struct_can_hold_an_array(nvcc: Module, device: Device) -> None:
    out = device.put(FLOATS[:3])
    nvcc["pointing"].launch(1, 1, (np.int32(2), out, np.float32(9)))
    assert device.get(out).tolist() == [9, 9, 2]


def test_variables_last_between_launches(nvcc_path: Path, device: Device) -> None:
    module, out = Module(nvcc_path), device.put(FLOATS[:4])
    module.set("weights", FLOATS[4:])
    module["weigh"].launch(1, 4, out)
    assert device.get(out).tolist() == [4, 5, 6, 7]
    module.set("weights", device.put(FLOATS[1:2]))
    assert module.get("weights", np.float32).tolist() == [1, 5, 6, 7]
    module["count"].launch(2, 32)
    assert module.get("counter") == 74
    module.set("counter", -3)
    module["count"].launch(1, 1, device=device.name)
    assert module.get("counter", ctypes.c_int, device=device.name).value == -2


def test_large_shared_memory_needs_only_its_size(nvcc: Module, device: Device) -> None:
    out = device.put(np.zeros(64, np.int32))
    nvcc["dynamic"].launch(1, 64, out, 49_999, shared=200_000)
    assert device.get(out).tolist() == list(range(63, -1, -1))
    with pytest.raises(ValueError, match="give the size in bytes as `shared`"):
        nvcc["dynamic"].launch(1, 64, out, 63)
    with pytest.raises(ValueError, match="the most is 232448"):
        nvcc["dynamic"].launch(1, 64, out, 63, shared=300_000)


@pytest.mark.parametrize("size", [2, 16])
def test_clusters(nvcc: Module, device: Device, size: int) -> None:
    out = device.put(np.zeros(32, np.int32))
    nvcc["ranks"].launch(32, 1, out, cluster=size)
    assert (device.get(out) == np.arange(32) % size).all()


def test_launches_that_overlap_or_cooperate(nvcc: Module, device: Device) -> None:
    x = device.put(np.zeros(4, np.int32))
    for _ in range(20):
        nvcc["increment"].launch(1, 4, x, overlap=True)
    nvcc["increment"].launch(1, 4, x, cooperative=True)
    assert device.get(x).tolist() == [21] * 4


@pytest.mark.parametrize("kernel", ["box_by_value", "box_by_pointer"])
@pytest.mark.parametrize("swizzle", [None, 128])
def test_a_tensor_map_has_its_views_shape_and_strides(
    nvcc: Module, device: Device, kernel: str, swizzle: int | None
) -> None:
    tensor_map = ptxgen.TensorMap(device.put(MATRIX)[2:, 4:68], box=(8, 32), swizzle=swizzle)
    out = device.put(np.ones((8, 8, 4), np.int32))
    nvcc[kernel].launch(1, 1, tensor_map, 40, 3, out)
    box = np.pad(MATRIX[5:13, 44:68], ((0, 0), (0, 8))).reshape(8, 8, 4)
    rows, chunks = np.ogrid[:8, :8]
    assert (device.get(out) == box[rows, chunks ^ rows if swizzle else chunks]).all()


def test_a_tensor_map_names_each_broken_limit(device: Device) -> None:
    matrix = device.put(MATRIX)
    with pytest.raises(ptxgen.InvalidValueError) as raised:
        ptxgen.TensorMap(matrix[:, 1:], box=(300, 64), swizzle=64)
    for words in ("address", "300", "at most 16 elements"):
        assert words in str(raised.value)
    with pytest.raises(ValueError, match="must be neighbours"):
        ptxgen.TensorMap(matrix.T, box=(8, 8))
    with pytest.raises(ValueError, match="spans 15744 bytes, and the array has 15360"):
        ptxgen.TensorMap(matrix, box=(8, 8), shape=(41, 96))
    with pytest.raises(ValueError, match="`swizzle` cannot be `48`"):
        ptxgen.TensorMap(matrix, box=(8, 8), swizzle=48)


@pytest.mark.parametrize(
    ("arguments", "kind", "words"),
    [
        ((8, 2.0, "x"), TypeError, "takes 4 arguments, and the launch gives 3\n  1. "),
        ((8, 2.0, "x", "x", 0), TypeError, "takes 4 arguments"),
        ((8.0, 2.0, "x", "x"), TypeError, "argument 1 .* needs an integer"),
        ((2**32, 2.0, "x", "x"), ValueError, "argument 1 .* does not fit"),
        ((2**200, 2.0, "x", "x"), ValueError, "argument 1 .* more than 127 bits"),
        ((8, 1e39, "x", "x"), ValueError, "argument 2 .* does not fit f32"),
        (("x", 2.0, "x", "x"), TypeError, "needs a number, and the argument is an array"),
        ((8, 2.0, 4096, "x"), TypeError, "argument 3 .* needs an array, and .* integer 4096"),
        ((8, 2.0, [1.0], "x"), TypeError, "needs an array"),
        ((8, 2.0, "text", "x"), TypeError, "argument 3 .* cannot take `str`"),
    ],
)
def test_arguments_are_checked(
    nvcc: Module, device: Device, arguments: tuple[object, ...], kind: type[Exception], words: str
) -> None:
    x = device.put(FLOATS)
    with pytest.raises(kind, match=words) as raised:
        nvcc["scale"].launch(1, 8, *[x if it == "x" else it for it in arguments])
    assert isinstance(raised.value, ptxgen.Error)
    assert (device.get(x) == FLOATS).all()


def test_an_array_is_no_count(nvcc: Module, device: Device) -> None:
    x = device.put(FLOATS)
    with pytest.raises(TypeError, match="argument 2 .* needs an integer, and .* an array"):
        nvcc["strided"].launch(1, 1, x, x, 1)
    with pytest.raises(TypeError, match="argument 3 .* needs an integer, and .* an array"):
        nvcc["strided"].launch(1, 1, x, 1, x)


def test_a_pointer_that_is_only_compared_is_no_count(nvcc: Module, device: Device) -> None:
    x = device.put(FLOATS)
    nvcc["clear"].launch(1, 1, x, x[3:])
    assert device.get(x).tolist() == [0, 0, 0, 3, 4, 5, 6, 7]


@pytest.mark.parametrize(
    ("grid", "block", "words"),
    [
        (0, 8, "grid's size in x is 0"),
        (-1, 8, "`grid`: -1 is out of range"),
        (8 / 4, 8, "`grid`: it must be an integer"),
        (1, (1, 1, 1, 1), "one to three sizes"),
        (1, (64, 32), "2048 threads"),
        (1, None, "no size for its block"),
    ],
)
def test_sizes_are_checked(nvcc: Module, device: Device, grid: Any, block: Any, words: str) -> None:
    with pytest.raises(ptxgen.Error, match=words):
        nvcc["scale"].launch(grid, block, 0, 1.0, None, device.put(FLOATS))


def test_a_structs_size_is_checked(nvcc: Module, device: Device) -> None:
    out = device.put(np.zeros(1))
    with pytest.raises(ValueError, match="it has 24 bytes, and the argument has 13"):
        nvcc["plain"].launch(1, 1, np.zeros((), "i1,f8,i4"), out)
    with pytest.raises(TypeError, match="field 1: .* a number with a type"):
        nvcc["plain"].launch(1, 1, (1, 0.5, 6), out)


def test_a_slice_gets_its_length(rust: Module, device: Device) -> None:
    out = device.put(0 * FLOATS)
    rust["scale"].launch(1, 32, 2, device.put(FLOATS), out[1:5])
    rust["scale"].launch(1, 32, 3, device.put(FLOATS[:0]), out)
    assert device.get(out).tolist() == [0, 0, 2, 4, 6, 0, 0, 0]
    assert rust["scale"].parameters[1] == ("inputs", "&[f32]")
    with pytest.raises(TypeError, match=r"`inputs: &\[f32\]`.* the array has f64"):
        rust["scale"].launch(1, 32, 2, device.put(np.zeros(8)), out)
    with pytest.raises(ValueError, match="not contiguous"):
        rust["scale"].launch(1, 32, 2, out[::2], out)
    with pytest.raises(TypeError, match="needs an array"):
        rust["scale"].launch(1, 32, 2, None, out)


def test_a_number_has_its_rust_type(rust: Module, device: Device) -> None:
    out, numbers = device.put(np.zeros(4, np.int64)), rust["numbers"]
    numbers.launch(1, 1, out, 255, -5, 2**40, True)
    assert device.get(out).tolist() == [255, -5, 2**40, 1]
    for wrong in ((256, 0, 0, True), (0, 2**31, 0, True), (0, 0, -1, True), (0, 0, 0, 2)):
        with pytest.raises(ValueError, match="does not fit"):
            numbers.launch(1, 1, out, *wrong)
    with pytest.raises(TypeError, match="`size: usize`.* needs an integer"):
        numbers.launch(1, 1, out, 0, 0, out, True)
    with pytest.raises(ValueError, match="the array has 24 bytes"):
        numbers.launch(1, 1, out[:3], 0, 0, 0, True)


@dataclass
class Step:
    flag: bool
    out: object
    count: int
    offsets: tuple[float, float]
    mode: int


def test_a_rust_struct_is_laid_out_by_its_record(rust: Module, device: Device) -> None:
    out = device.put(np.zeros(3))
    rust["step"].launch(1, 1, (True, out, 10, (0.5, 2), 1))
    by_name = {"mode": 5, "out": out[1:], "count": 10, "offsets": [0.5, 2], "flag": False}
    rust["step"].launch(1, 1, by_name)
    rust["step"].launch(1, 1, Step(True, out[2:], 10, (0.5, 2), 5))
    assert device.get(out).tolist() == [12, 9.5, 8]
    with pytest.raises(ValueError, match="field `mode`: 2 is no variant; give 1 for Add"):
        rust["step"].launch(1, 1, (True, out, 10, (0.5, 2), 2))
    with pytest.raises(TypeError, match="`flag` is missing"):
        rust["step"].launch(1, 1, {"out": out})


def test_the_record_gives_constants_shared_memory_and_stack(rust: Module, device: Device) -> None:
    weight, words = device.put(FLOATS[:1]), device.put(np.zeros(2, np.int32))
    rust.set("WEIGHTS", [1, 2, 3, 4.5])
    rust["weigh"].launch(1, 1, weight)
    rust["spacious"].launch(1, None, words)
    rust["recursive"].launch(1, 1, words[1:], 50)
    assert (device.get(weight)[0], device.get(words).tolist()) == (4.5, [25_007, 1275])
    with pytest.raises(ValueError, match="requires a block of 1,1,1"):
        rust["spacious"].launch(1, 32, words)
    with pytest.raises(ValueError, match="needs 100000 bytes"):
        rust["spacious"].launch(1, 1, words, shared=1024)
