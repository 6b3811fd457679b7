"""Launches the repository's examples at small sizes.

The argument is a folder with each example's module, from `ptxgen build --target sm_90a`.
"""

# record examples: $EXAMPLE_MODULES

import ctypes
import shutil
import sys
from ctypes import byref, c_char_p, c_uint32, c_uint64, c_void_p
from pathlib import Path

import numpy as np

CUDA = ctypes.CDLL("libcuda.so.1")
RANDOM = np.random.default_rng(1)
# These numbers are from cuda.h.
MAX_DYNAMIC_SHARED, BFLOAT16, SWIZZLE_128 = 8, 9, 3


def call(function: str, *arguments: object) -> None:
    status = CUDA[function](*arguments)
    assert status == 0, f"{function} returned {status}"


def buffer(array: np.ndarray) -> bytes:
    address, size = c_uint64(), c_uint64(array.nbytes)
    call("cuMemAlloc_v2", byref(address), size)
    call("cuMemcpyHtoD_v2", address, array.tobytes(), size)
    return bytes(address)


def numbers(kind: str, *shape: int) -> np.ndarray:
    values = RANDOM.uniform(-2, 2, shape)
    if kind == "bf16":
        return (values.astype("f4").view("u4") >> 16).astype("u2")
    return values.astype({"f16": "f2", "f32": "f4", "f64": "f8"}[kind])


def tensor_map(array: np.ndarray, *box: int) -> bytes:
    rank, space = array.ndim, ctypes.create_string_buffer(256)
    aligned = ctypes.addressof(space) + -ctypes.addressof(space) % 128
    sizes = (c_uint64 * rank)(*array.shape[::-1])
    strides = (c_uint64 * rank)(*array.strides[-2::-1])
    tile, steps = (c_uint32 * rank)(*box[::-1]), (c_uint32 * rank)(*[1] * rank)
    tensor = (BFLOAT16, rank, c_uint64.from_buffer_copy(buffer(array)), sizes, strides)
    call("cuTensorMapEncodeTiled", c_void_p(aligned), *tensor, tile, steps, 0, SWIZZLE_128, 0, 0)
    return ctypes.string_at(aligned, 128)


def launch(example: str, kernel: str, shape: tuple[int, int, int], *arguments: object) -> None:
    """The shape has the blocks, the threads and the dynamic shared bytes."""
    module, function = c_void_p(), c_void_p()
    ptx = Path(shutil.copy(Path(sys.argv[1], f"{example}.ptx"), ".")).read_bytes()
    call("cuModuleLoadData", byref(module), ptx)
    call("cuModuleGetFunction", byref(function), module, kernel.encode())
    blocks, threads, shared = shape
    call("cuFuncSetAttribute", function, MAX_DYNAMIC_SHARED, shared)
    values = (c_char_p * len(arguments))(*map(bytes_of, arguments))
    call("cuLaunchKernel", function, blocks, 1, 1, threads, 1, 1, shared, None, values, None)
    call("cuCtxSynchronize")


def bytes_of(argument: object) -> bytes:
    """An integer has 64 bits, of which a narrower parameter takes the lower ones."""
    if isinstance(argument, np.ndarray):
        return buffer(argument)
    if isinstance(argument, bytes):
        return argument
    return np.array(argument, "f4" if isinstance(argument, float) else "u8").tobytes()


def simple_examples() -> None:
    a, b, zeros = numbers("f32", 300), numbers("f32", 300), np.zeros(300, "f4")
    launch("vector-add", "vector_add", (2, 256, 0), a, b, zeros, 300)
    values = np.arange(1011, dtype="u4")
    launch("reduction", "reduction", (3, 256, 0), values, 1011, np.zeros(1, "u4"))
    a, b = numbers("f16", 16, 16), numbers("f16", 8, 16)
    launch("mma-tile", "mma_tile", (1, 32, 0), a, b, np.zeros((16, 8), "f4"))
    for kind in ("f32", "f16", "bf16"):
        rows, weights = numbers(kind, 2, 1000), numbers(kind, 1000)
        arguments = (rows, np.zeros_like(rows), 1000)
        launch("softmax", f"softmax_{kind}", (2, 64, 0), *arguments)
        launch("softmax", f"rms_norm_{kind}", (2, 64, 0), *arguments, weights, 1e-5)
    values = 3 * numbers("f32", 256, 3)
    for name in (
        "rsqrt",
        "round",
        "exp",
        "exp2",
        "ln",
        "log2",
        "powf",
        "sin",
        "cos",
        "tanh",
        "erf",
    ):
        launch("math", f"apply_{name}", (1, 256, 0), values, np.zeros(256, "f4"))
    launch("math", "apply_rsqrt_f64", (1, 256, 0), abs(values).astype("f8"), np.zeros(256, "f8"))


def products() -> None:
    m, n, k = 256, 128, 128
    a, b = tensor_map(numbers("bf16", m, k), 128, 64), tensor_map(numbers("bf16", n, k), 128, 64)
    c = tensor_map(np.zeros((m, n), "u2"), 16, 64)
    launch("gemm", "gemm_128x128", (2, 384, 224 << 10), a, b, c, c, m, n, k)
    shape = (1, 130, 128)
    inputs = [tensor_map(numbers("bf16", *shape), 1, 128, 64) for _ in "qkv"]
    for kernel in ("attention", "causal_attention"):
        output = tensor_map(np.zeros(shape, "u2"), 1, 64, 64)
        launch("attention", kernel, (2, 384, 192 << 10), *inputs, output, 1, 130, 0.125)


context = c_void_p()
call("cuInit", 0)
call("cuDevicePrimaryCtxRetain", byref(context), 0)
call("cuCtxSetCurrent", context)
simple_examples()
products()
