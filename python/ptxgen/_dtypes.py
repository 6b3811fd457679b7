"""The frameworks' names for PTX's types."""

from __future__ import annotations

import importlib
from typing import Any

_OF_NUMPY = {
    "bool": "pred",
    **{f"int{bits}": f"s{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"u{bits}" for bits in (8, 16, 32, 64)},
    **{f"float{bits}": f"f{bits}" for bits in (16, 32, 64)},
}
_OF_ML_DTYPES = {
    "bfloat16": "bf16",
    "float8_e4m3fn": "e4m3",
    "float8_e5m2": "e5m2",
    "float8_e8m0fnu": "ue8m0",
    "float6_e2m3fn": "e2m3",
    "float6_e3m2fn": "e3m2",
    "float4_e2m1fn": "e2m1",
    "int4": "s4",
    "uint4": "u4",
}
IN_PTX = _OF_NUMPY | _OF_ML_DTYPES
"""PyTorch has the same names as NumPy and ml_dtypes."""

_IN_NUMPY = {in_ptx: name for name, in_ptx in IN_PTX.items()} | {"bool": "bool", "b128": "V16"}

OF_TYPE_STRING = {
    "b1": "pred",
    **{f"i{size}": f"s{8 * size}" for size in (1, 2, 4, 8)},
    **{f"u{size}": f"u{8 * size}" for size in (1, 2, 4, 8)},
    **{f"f{size}": f"f{8 * size}" for size in (2, 4, 8)},
}
"""By the kind and the size in an array interface's `typestr`."""


_PARTS = IN_PTX | {"complex32": "f16", "complex64": "f32", "complex128": "f64"}


def part_of_numpy(dtype: Any) -> str | None:
    """The one type of number that an element is or is made of."""
    if dtype.names is None:
        return _PARTS.get(dtype.base.name)
    parts = {part_of_numpy(dtype[name]) for name in dtype.names}
    return parts.pop() if len(parts) == 1 else None


def part_of_torch(dtype: object) -> str | None:
    return _PARTS.get(str(dtype).removeprefix("torch."))


def of_torch(dtype: object) -> str | None:
    return IN_PTX.get(str(dtype).removeprefix("torch."))


def to_numpy(element: str) -> Any:
    """The dtype for an array of results. Untyped bits are unsigned."""
    name = _IN_NUMPY.get(element) or f"uint{element.removeprefix('b')}"
    if name in _OF_ML_DTYPES:
        return getattr(importlib.import_module("ml_dtypes"), name)
    return name
