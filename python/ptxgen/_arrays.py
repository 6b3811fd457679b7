"""Describes the objects of NumPy, PyTorch, CuPy and ctypes to the native half.

No framework is imported here. One that has made an argument is in `sys.modules` already.
"""

from __future__ import annotations

import ctypes
import operator
import sys
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from typing import Any

from . import _dtypes
from ._errors import InvalidTypeError, InvalidValueError


@dataclass(slots=True)
class Array:
    """Where an array lies. Its strides are in bytes, and `allocation` is the start and the end of
    the array that it is a view of."""

    address: int
    allocation: tuple[int, int]
    element: str | None
    item_bytes: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    is_writable: bool = True
    is_cuda: bool = False
    gpu: int | None = None
    stream: int | None = None


@dataclass(slots=True)
class Elements:
    """A copy of an array's elements, with its last dimension innermost."""

    element: str | None
    shape: tuple[int, ...]
    contents: bytes


@dataclass(slots=True)
class Scalar:
    element: str
    bits: int


Field = tuple[str, int, "str | None", "list[Field]"]
"""A field's name, its offset, the one type of its numbers, and its own fields."""


@dataclass(slots=True)
class Struct:
    contents: bytes
    fields: list[Field]


@dataclass(slots=True)
class Address:
    address: int


def is_a(value: object, package: str, class_name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(package), class_name, ()))


def describe(value: Any) -> object:
    """What a launch's argument is: one of the classes above, or a plain value."""
    if is_a(value, "torch", "Tensor"):
        return _of_tensor(value)
    if is_a(value, "numpy", "ndarray"):
        is_record = value.ndim == 0 and value.dtype.names is not None
        return _of_record(value) if is_record else _of_numpy(value)
    if is_a(value, "numpy", "void"):
        return _of_record(value)
    if (scalar := scalar_of(value)) is not None:
        return scalar
    if (interface := getattr(value, "__cuda_array_interface__", None)) is not None:
        return _of_cuda_interface(value, interface)
    if isinstance(value, ctypes.c_void_p):
        return Address(value.value or 0)
    if isinstance(value, ctypes.Structure):
        return Struct(bytes(value), _fields_of_ctypes(type(value)))
    if isinstance(value, ctypes.Union | ctypes.Array | bytes):
        return bytes(memoryview(value))
    if is_a(value, "array", "array") or isinstance(value, bytearray | memoryview):
        return _of_buffer(memoryview(value))
    if is_dataclass(value) and not isinstance(value, type):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if isinstance(value, float):
        return float(value)
    if hasattr(value, "__index__") and not hasattr(value, "__len__"):
        return operator.index(value)
    raise InvalidTypeError(
        f"a kernel cannot take `{type(value).__name__}`; give a number, None, a NumPy array, "
        "a tensor, a CUDA array, a tensor map, a tuple of fields, a ctypes struct or bytes"
    )


def scalar_of(value: Any) -> Scalar | None:
    """A number of NumPy, ml_dtypes or ctypes, with its type."""
    element = None
    if is_a(value, "numpy", "generic"):
        element, contents = _dtypes.IN_PTX.get(value.dtype.name), value.tobytes()
    elif isinstance(value, ctypes._SimpleCData):
        element, contents = _element_of(memoryview(value)), bytes(value)
    return None if element is None else Scalar(element, int.from_bytes(contents, "little"))


def elements_of(value: Any) -> Elements | None:
    """The contents of an array of NumPy or CuPy, or of a tensor."""
    if is_a(value, "cupy", "ndarray"):
        value = value.get()
    if is_a(value, "numpy", "ndarray"):
        _refuse_objects(value)
        little = value.astype(value.dtype.newbyteorder("<"), copy=False)
        return Elements(_dtypes.IN_PTX.get(value.dtype.name), value.shape, little.tobytes())
    if not is_a(value, "torch", "Tensor"):
        return None
    dense = value.detach().cpu().resolve_conj().resolve_neg().contiguous()
    contents = ctypes.string_at(_of_tensor(dense).address, dense.numel() * dense.element_size())
    return Elements(_dtypes.of_torch(value.dtype), tuple(value.shape), contents)


def _refuse_objects(value: Any) -> None:
    if value.dtype.hasobject:
        raise InvalidTypeError("the array holds Python objects; give an array of numbers")


def _check_dtype(value: Any) -> None:
    _refuse_objects(value)
    if not value.dtype.isnative:
        raise InvalidTypeError(
            "the array is big-endian, and a GPU is not; give `a.astype(a.dtype.newbyteorder('<'))`"
        )


def _of_record(value: Any) -> Struct | bytes:
    _check_dtype(value)
    fields = _fields_of_numpy(value.dtype)
    return Struct(value.tobytes(), fields) if fields else bytes(value.tobytes())


def _fields_of_numpy(dtype: Any) -> list[Field]:
    fields: list[Field] = []
    for name in dtype.names or ():
        part, offset = dtype.fields[name][:2]
        fields.append((name, offset, _dtypes.part_of_numpy(part), _fields_of_numpy(part)))
    return fields


def _fields_of_ctypes(struct: Any) -> list[Field]:
    fields: list[Field] = []
    for base in reversed(struct.__mro__):
        for name, part, *_ in vars(base).get("_fields_", ()):
            inner = _fields_of_ctypes(part) if issubclass(part, ctypes.Structure) else []
            while issubclass(part, ctypes.Array):
                part = part._type_
            number = scalar_of(part()) if issubclass(part, ctypes._SimpleCData) else None
            element = None if number is None else number.element
            fields.append((name, getattr(struct, name).offset, element, inner))
    return fields


def _of_numpy(array: Any) -> Array:
    _check_dtype(array)
    owner = array
    while is_a(owner.base, "numpy", "ndarray"):
        owner = owner.base
    address, is_read_only = array.__array_interface__["data"]
    start = owner.__array_interface__["data"][0]
    allocation = (start, start + owner.nbytes if owner.flags.forc else start)
    element = _dtypes.part_of_numpy(array.dtype)
    shape, strides = array.shape, array.strides
    return Array(address, allocation, element, array.itemsize, shape, strides, not is_read_only)


def _of_tensor(tensor: Any) -> Array:
    if tensor.device.type not in ("cpu", "cuda"):
        raise InvalidValueError(f"the tensor is on {tensor.device}; move it to the CPU or to CUDA")
    try:
        address, strides = tensor.data_ptr(), tensor.stride()
    except RuntimeError:
        address, strides = 0, ()
    if address == 0 and (tensor.numel() > 0 or len(strides) != tensor.dim()):
        raise InvalidTypeError(
            "the tensor has no plain memory; give a dense tensor, and under torch.compile "
            "launch within a torch.library operator"
        )
    size, storage = tensor.element_size(), tensor.untyped_storage()
    array = Array(
        address,
        (storage.data_ptr(), storage.data_ptr() + storage.nbytes()),
        _dtypes.part_of_torch(tensor.dtype),
        size,
        tuple(tensor.shape),
        tuple(size * stride for stride in strides),
    )
    if tensor.is_cuda:
        array.is_cuda, array.gpu = True, tensor.get_device()
        array.stream = sys.modules["torch"].cuda.current_stream(array.gpu).cuda_stream
    return array


def _of_cuda_interface(value: object, interface: dict[str, Any]) -> Array:
    address, is_read_only = interface["data"]
    kind, shape = interface["typestr"][1:], tuple(interface["shape"])
    size = int(kind[1:].partition("[")[0])
    dtype = getattr(value, "dtype", None)
    named = _dtypes.part_of_numpy(dtype) if is_a(dtype, "numpy", "dtype") else None
    return Array(
        address,
        (address, address),
        _dtypes.OF_TYPE_STRING.get(kind, named),
        size,
        shape,
        tuple(interface.get("strides") or _dense_strides(shape, size)),
        is_writable=not is_read_only,
        is_cuda=True,
        stream=interface.get("stream"),
    )


def _dense_strides(shape: tuple[int, ...], item_bytes: int) -> tuple[int, ...]:
    strides = []
    for size in reversed(shape):
        strides.append(item_bytes)
        item_bytes *= size
    return tuple(reversed(strides))


def _of_buffer(buffer: memoryview) -> Array:
    if buffer.readonly or not buffer.c_contiguous:
        raise InvalidValueError("a memoryview must be writable and contiguous; give a NumPy array")
    address = ctypes.addressof((ctypes.c_char * buffer.nbytes).from_buffer(buffer))
    shape, strides = buffer.shape or (), buffer.strides or ()
    return Array(address, (address, address), _element_of(buffer), buffer.itemsize, shape, strides)


def _element_of(buffer: memoryview) -> str | None:
    """PTX's type for one of the `struct` module's formats."""
    letter = buffer.format.lstrip("@=<")
    for kind, letters in (("b", "?"), ("i", "bhilqn"), ("u", "BHILQNc"), ("f", "efd")):
        if len(letter) == 1 and letter in letters:
            return _dtypes.OF_TYPE_STRING[f"{kind}{buffer.itemsize}"]
    return None


def torch_parts() -> tuple[type, Callable[[int], int], list[tuple[object, str | None, int]]] | None:
    """What the native half needs to read CUDA tensors by itself, if PyTorch is using a GPU."""
    torch = sys.modules.get("torch")
    if torch is None or not torch.cuda.is_initialized():
        return None
    dtypes = [it for it in vars(torch).values() if isinstance(it, torch.dtype)]
    described: list[tuple[object, str | None, int]]
    described = [(dtype, _dtypes.part_of_torch(dtype), dtype.itemsize) for dtype in dtypes]
    # The public `current_stream` takes microseconds. PyTorch's own compiler calls this function.
    return torch.Tensor, torch._C._cuda_getCurrentRawStream, described
