"""Times a launch from Python beside Triton's, on a GPU. It needs the packages torch and triton.

Usage: python benchmarks/launch.py [SWIGLU_PTX]

Each way queues the same small kernel, with three tensors and a length. The time is the host's, for
a batch that fits the driver's queue. The ways take turns, and the median batch of each counts.
SWIGLU_PTX is the module of examples/python/kernels, whose slices and dtypes are checked too.
"""

import statistics
import sys
import time
from collections.abc import Callable

import ptxgen
import torch
import triton
import triton.language as tl

LENGTH, BLOCK = 1024, 256
LAUNCHES_IN_A_BATCH, BATCHES = 200, 101


@triton.jit
def add(a, b, out, n, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(a + at, mask=at < n) + tl.load(b + at, mask=at < n), mask=at < n)


def microseconds_for_each(launch: Callable[[], object]) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(LAUNCHES_IN_A_BATCH):
        launch()
    return (time.perf_counter() - start) / LAUNCHES_IN_A_BATCH * 1e6


def main() -> None:
    a, b, out = torch.rand(3, LENGTH, device="cuda")
    grid = (LENGTH // BLOCK, 1, 1)
    compiled = add[grid](a, b, out, LENGTH, BLOCK)
    bound, module = compiled[grid], ptxgen.Module(compiled.asm["ptx"])
    threads = module["add"].block
    ways: dict[str, Callable[[], object]] = {
        "Triton: add[grid](…)": lambda: add[grid](a, b, out, LENGTH, BLOCK),
        "Triton: the compiled kernel, past its JIT": lambda: bound(a, b, out, LENGTH, BLOCK),
        "ptxgen: Triton's PTX": lambda: module["add"].launch(grid, threads, a, b, out, LENGTH),
        "torch.add(out=…)": lambda: torch.add(a, b, out=out),
    }
    for name, launch in ways.items():
        out.zero_()
        launch()
        assert torch.equal(out, a + b), name
    if len(sys.argv) > 1:
        rust = ptxgen.Module(sys.argv[1])
        ways["ptxgen: a Rust kernel"] = lambda: rust["swiglu"].launch(grid, BLOCK, a, b, out)

    times: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(BATCHES):
        for name, launch in ways.items():
            times[name].append(microseconds_for_each(launch))
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}, Triton {triton.__version__}")
    for name, batches in times.items():
        print(f"{name:44} {statistics.median(batches):6.2f} µs")


if __name__ == "__main__":
    main()
