"""A Rust kernel as an operator of PyTorch, which `torch.compile` keeps in one graph.

The same operator runs on the CPU with CPU tensors, and on a GPU with CUDA tensors:

    ptxgen build examples/python/kernels --target sm_80 --out target/kernels/swiglu.ptx
    python examples/python/swiglu.py
"""

from pathlib import Path

import ptxgen
import torch

MODULE = ptxgen.Module(Path(__file__).parents[2] / "target" / "kernels" / "swiglu.ptx")
THREADS = 256


@torch.library.custom_op("example::swiglu", mutates_args=())
def swiglu(gate: torch.Tensor, up: torch.Tensor) -> torch.Tensor:
    out = empty_result(gate, up)
    if blocks := (out.numel() + THREADS - 1) // THREADS:
        # The launch checks the dtypes and the devices, and gives each slice its length.
        MODULE["swiglu"].launch(blocks, THREADS, gate.contiguous(), up.contiguous(), out)
    return out


def empty_result(gate: torch.Tensor, up: torch.Tensor) -> torch.Tensor:
    torch._check(gate.shape == up.shape, lambda: "`gate` and `up` must have the same shape")
    return gate.new_empty(gate.shape)


# The compiler traces with tensors that have no memory, so it needs the result without the launch.
swiglu.register_fake(empty_result)


def feed_forward(x: torch.Tensor, first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
    gate, up = (x @ first).chunk(2, dim=-1)
    hidden: torch.Tensor = swiglu(gate, up)
    return hidden @ second


def compare(device: str, mode: str = "default") -> None:
    """Checks the compiled layer against PyTorch's own operators."""
    compiled = torch.compile(feed_forward, fullgraph=True, mode=mode)
    # The mode `reduce-overhead` records a CUDA graph in the second call, and then replays it.
    for _ in range(3):
        x, first, second = (torch.randn(*it, device=device) for it in ((9, 8), (8, 80), (40, 8)))
        gate, up = (x @ first).chunk(2, dim=-1)
        expected = (torch.nn.functional.silu(gate) * up) @ second
        torch.testing.assert_close(compiled(x, first, second), expected, rtol=1e-4, atol=1e-3)


if __name__ == "__main__":
    for name in ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]:
        compare(name)
        print(f"On {name}, the compiled layer agrees with PyTorch's.")
