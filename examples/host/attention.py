"""Checks attention against PyTorch in f64, and times it beside cuDNN.

It needs the packages torch and cuda-bindings. Its argument is the cubin that `ptxgen build` wrote.
"""

import ctypes
import statistics
import sys
from collections.abc import Callable
from typing import Any

import torch
from cuda.bindings import driver
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

DIMENSION = 128
SHARED_BYTES = 192 << 10
CHECKED_LENGTHS = [1, 63, 128, 129, 300, 1000, 2049]
TIMED_SHAPES = [(64, 4096), (16, 16384)]
ROUNDS = 15
LAUNCHES = 10


def checked(result: tuple[Any, ...]) -> Any:
    if result[0] != driver.CUresult.CUDA_SUCCESS:
        sys.exit(f"the driver says {result[0].name}")
    return result[-1]


def tensor_map(tensor: torch.Tensor, box_rows: int) -> Any:
    _, heads, length, _ = tensor.shape
    return checked(
        driver.cuTensorMapEncodeTiled(
            driver.CUtensorMapDataType.CU_TENSOR_MAP_DATA_TYPE_BFLOAT16,
            3,
            tensor.data_ptr(),
            [driver.cuuint64_t(size) for size in (DIMENSION, length, heads)],
            [driver.cuuint64_t(2 * DIMENSION * rows) for rows in (1, length)],
            [driver.cuuint32_t(size) for size in (64, box_rows, 1)],
            [driver.cuuint32_t(1)] * 3,
            driver.CUtensorMapInterleave.CU_TENSOR_MAP_INTERLEAVE_NONE,
            driver.CUtensorMapSwizzle.CU_TENSOR_MAP_SWIZZLE_128B,
            driver.CUtensorMapL2promotion.CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
            driver.CUtensorMapFloatOOBfill.CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
        )
    )


class Problem:
    """Random queries, keys and values, and the launch that attends to them."""

    def __init__(self, module: Any, heads: int, length: int, causal: bool) -> None:
        self.causal = causal
        shape = (1, heads, length, DIMENSION)
        self.inputs = [torch.randn(shape, device="cuda", dtype=torch.bfloat16) for _ in "qkv"]
        self.output = torch.full_like(self.inputs[0], torch.nan)
        name = b"causal_attention" if causal else b"attention"
        self.kernel = checked(driver.cuModuleGetFunction(module, name))
        limit = driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
        checked(driver.cuFuncSetAttribute(self.kernel, limit, SHARED_BYTES))
        maps = [tensor_map(tensor, 128) for tensor in self.inputs] + [tensor_map(self.output, 64)]
        self.arguments = (
            (*maps, heads, length, DIMENSION**-0.5),
            (None, None, None, None, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_float),
        )
        self.blocks = torch.cuda.get_device_properties(0).multi_processor_count

    def run_ours(self) -> None:
        grid, block = (self.blocks, 1, 1), (384, 1, 1)
        checked(
            driver.cuLaunchKernel(self.kernel, *grid, *block, SHARED_BYTES, 0, self.arguments, 0)
        )

    def run_cudnn(self) -> None:
        with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
            scaled_dot_product_attention(*self.inputs, is_causal=self.causal)

    def check(self) -> None:
        self.run_ours()
        for head in range(self.output.shape[1]):
            inputs = [tensor[:, head : head + 1].double() for tensor in self.inputs]
            wanted = scaled_dot_product_attention(*inputs, is_causal=self.causal)
            # The weights and the result are each rounded to 8 bits.
            allowed = wanted.abs().amax(dim=-1, keepdim=True) / 64
            if not ((self.output[:, head : head + 1] - wanted).abs() <= allowed).all():
                sys.exit(f"head {head} of {tuple(self.output.shape)} is wrong")


def seconds(run: Callable[[], None]) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    run()
    start.record()
    for _ in range(LAUNCHES):
        run()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1e3 / LAUNCHES


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("there is no NVIDIA GPU here")
    torch.manual_seed(1)
    torch.cuda.synchronize()
    print(torch.cuda.get_device_name(), "with cuDNN", torch.backends.cudnn.version())
    module = checked(driver.cuModuleLoad(sys.argv[1].encode()))
    for causal in (False, True):
        mode = "causal" if causal else "full"
        for length in CHECKED_LENGTHS:
            Problem(module, 150, length, causal).check()
        print(f"{mode}: right for the lengths {CHECKED_LENGTHS}")
        for heads, length in TIMED_SHAPES:
            problem = Problem(module, heads, length, causal)
            problem.check()
            # The two take turns, so that neither has the cooler card.
            times = [(seconds(problem.run_ours), seconds(problem.run_cudnn)) for _ in range(ROUNDS)]
            operations = (2 if causal else 4) * heads * length**2 * DIMENSION
            ours, cudnn = (
                operations / statistics.median(each) / 1e12 for each in zip(*times, strict=True)
            )
            print(
                f"{mode}, {heads} heads of {length}: right; {ours:.0f} TFLOP/s, cuDNN {cudnn:.0f}, "
                f"ratio {ours / cudnn:.3f}"
            )


if __name__ == "__main__":
    main()
