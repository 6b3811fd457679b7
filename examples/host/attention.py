"""Checks attention against PyTorch in f64, and times it beside cuDNN.

It needs the packages torch and ptxgen. Its argument is the PTX that `ptxgen build` wrote.
"""

import statistics
import sys
from collections.abc import Callable
from pathlib import Path

import ptxgen
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

DIMENSION = 128
CHECKED_LENGTHS = [1, 63, 128, 129, 300, 1000, 2049]
TIMED_SHAPES = [
    (128, 512),
    *((heads, 1024) for heads in (32, 64, 128, 256, 512)),
    (64, 2048),
    (64, 4096),
    (16, 16384),
]
ROUNDS = 15
LAUNCHES = 10


class Problem:
    """Random queries, keys and values, and the launch that attends to them."""

    def __init__(self, module: ptxgen.Module, heads: int, length: int, causal: bool) -> None:
        self.heads, self.length, self.causal = heads, length, causal
        shape = (1, heads, length, DIMENSION)
        self.inputs = [torch.randn(shape, device="cuda", dtype=torch.bfloat16) for _ in "qkv"]
        self.output = torch.empty_like(self.inputs[0])
        self.kernel = module["causal_attention" if causal else "attention"]
        self.maps = [ptxgen.TensorMap(each[0], (1, 128, 64), swizzle=128) for each in self.inputs]
        self.maps.append(ptxgen.TensorMap(self.output[0], (1, 64, 64), swizzle=128))
        # There is a block for each SM, in whole clusters of two.
        self.blocks = torch.cuda.get_device_properties(0).multi_processor_count // 2 * 2

    def run_ours(self) -> None:
        self.kernel.launch(self.blocks, None, *self.maps, self.heads, self.length, DIMENSION**-0.5)

    def run_cudnn(self) -> None:
        with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
            scaled_dot_product_attention(*self.inputs, is_causal=self.causal)

    def sharpen(self) -> None:
        """Makes the earlier keys larger, so that weights overflow unless the kernel rescales."""
        self.inputs[1] *= torch.linspace(50, 1, self.length, device="cuda")[:, None]

    def check(self) -> None:
        self.output.fill_(torch.nan)
        self.run_ours()
        # The reference holds all its scores in memory, so it takes some heads at a time.
        for heads in torch.arange(self.heads).split(max(1, 2**27 // self.length**2)):
            inputs = [tensor[:, heads].double() for tensor in self.inputs]
            wanted = scaled_dot_product_attention(*inputs, is_causal=self.causal)
            # The weights and the result are each rounded to 8 bits.
            allowed = wanted.abs().amax(dim=-1, keepdim=True) / 64
            if not ((self.output[:, heads] - wanted).abs() <= allowed).all():
                sys.exit(f"the result for {self.heads} heads of {self.length} is wrong")


def capture(run: Callable[[], None]) -> torch.cuda.CUDAGraph:
    """Records some launches as a CUDA graph, so that their time includes no Python."""
    run()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(LAUNCHES):
            run()
    return graph


def seconds(graph: torch.cuda.CUDAGraph) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    # The first replay keeps the GPU busy while the timed one is queued.
    graph.replay()
    start.record()
    graph.replay()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1e3 / LAUNCHES


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("there is no NVIDIA GPU here")
    torch.manual_seed(1)
    print(torch.cuda.get_device_name(), "with cuDNN", torch.backends.cudnn.version())
    module = ptxgen.Module(Path(sys.argv[1]))
    for causal in (False, True):
        mode = "causal" if causal else "full"
        for length in CHECKED_LENGTHS:
            problem = Problem(module, 150, length, causal)
            problem.check()
            problem.sharpen()
            problem.check()
        print(f"{mode}: right for the lengths {CHECKED_LENGTHS}")
        for heads, length in TIMED_SHAPES:
            problem = Problem(module, heads, length, causal)
            problem.check()
            graphs = [capture(problem.run_ours), capture(problem.run_cudnn)]
            # The two take turns, so that neither has the cooler card.
            times = [[seconds(graph) for graph in graphs] for _ in range(ROUNDS)]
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
