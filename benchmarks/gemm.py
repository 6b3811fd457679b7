"""Times the GEMM example at 512³ in `ptxgen run` and in mmasim, and compares the bits.

Usage: gemm.py PTXGEN MODULE.ptx, in a folder for scratch files. `benchmarks/run gemm` does that.
"""

# The linters have none of the packages that this script needs.
# mypy: disable-error-code="import-not-found"

import resource
import statistics
import subprocess
import sys
import time

import numpy as np
import torch
from mmasim.nv_ptx.sim import WGMMA

SIZE = 512
M, N, K = 64, 256, 16


def processor_time_of(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def bits_of(matrix: torch.Tensor) -> np.ndarray:
    return matrix.bfloat16().view(torch.uint16).numpy()


def by_runner(ptxgen: str, module: str, a: torch.Tensor, b: torch.Tensor, *flags: str) -> float:
    """Writes results/c.npy, and gives the median time of the whole command."""
    command = [ptxgen, "run", module, "--kernel", f"gemm_128x{N}", "--grid", "8", "--block", "384"]
    command += ["--out", "results", *flags, "--"]
    for name, matrix, rows in [("a", a, 128), ("b", b, N), ("c", torch.zeros_like(a), 16)]:
        np.save(name, bits_of(matrix))
        command.append(f"tensormap:{name}.npy,type=bf16,box={rows}x64,swizzle=128")
    # This tile has no narrow strip, so any map serves as the fourth.
    command += [command[-1], *[str(SIZE)] * 3]
    return statistics.median(processor_time_of(command) for _ in range(5))


def by_mmasim(a: torch.Tensor, b: torch.Tensor) -> tuple[torch.Tensor, float]:
    """Gives a · bᵀ from the kernel's own products, and the time that those take."""
    product = WGMMA("Hopper", f"m{M}n{N}k{K}.f32.bf16.bf16")
    c = torch.zeros(SIZE, SIZE)
    start = time.process_time()
    for row in range(0, SIZE, M):
        for column in range(0, SIZE, N):
            sums = torch.zeros(M, N)
            for depth in range(0, SIZE, K):
                along = slice(depth, depth + K)
                sums = product(a[row : row + M, along], b[column : column + N, along].T, sums)
            c[row : row + M, column : column + N] = sums
    return c, time.process_time() - start


def main(ptxgen: str, module: str) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(1)
    a, b = ((2 * torch.rand(SIZE, SIZE) - 1).bfloat16() for _ in range(2))
    with_hazards = by_runner(ptxgen, module, a, b)
    ours = by_runner(ptxgen, module, a, b, "--no-hazards")
    c, theirs = by_mmasim(a, b)
    print(f"ptxgen run, the whole command: {with_hazards * 1000:.0f} ms of processor time")
    print(f"ptxgen run --no-hazards: {ours * 1000:.0f} ms")
    print(f"mmasim, the products alone: {theirs * 1000:.0f} ms, {theirs / ours:.0f} times as long")
    if not np.array_equal(np.load("results/c.npy"), bits_of(c)):
        sys.exit("The results differ.")
    print("The results have the same bits.")


if __name__ == "__main__":
    main(*sys.argv[1:])
