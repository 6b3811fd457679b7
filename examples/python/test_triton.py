"""A Triton kernel with inline assembly, tested with no GPU: `pytest examples/python`.

Triton's interpreter cannot run inline assembly. So Triton compiles the kernel for an H100, which
needs no GPU, and ptxgen runs the PTX on NumPy arrays.
"""

import importlib
from collections.abc import Callable

import numpy as np
import ptxgen
import pytest
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

BLOCK = 256
Launch = Callable[..., None]


@triton.jit
def dequantise(packed, out, scale, n, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]
    """Turns the 4-bit numbers at bits 0 and 16 of each word into floats, and adds the two."""
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    # A half with the bits 0x6400 is 1024, and its lowest bit counts 1.
    low, high = tl.inline_asm_elementwise(
        """{
            .reg .b32 biased, bias;
            mov.b32 bias, 0x64006400;
            lop3.b32 biased, $2, 0x000f000f, bias, 0xea;
            sub.f16x2 biased, biased, bias;
            mov.b32 {$0, $1}, biased;
        }""",
        "=h,=h,r",
        [tl.load(packed + at, mask=at < n)],
        dtype=(tl.float16, tl.float16),
        is_pure=True,
        pack=1,
    )
    tl.store(out + at, scale * (low + high).to(tl.float32), mask=at < n)


@pytest.fixture(scope="module")
def launch() -> Launch:
    """Launches the kernel with Triton's own parameters, less the constants."""
    types = {"packed": "*i32", "out": "*fp32", "scale": "fp32", "n": "i32", "BLOCK": "constexpr"}
    source = triton.compiler.ASTSource(dequantise, types, constexprs={"BLOCK": BLOCK})
    compiled = triton.compile(source, target=GPUTarget("cuda", 90, 32))
    kernel = ptxgen.Module(compiled.asm["ptx"])[compiled.name]

    def launch(blocks: int, *arguments: object) -> None:
        kernel.launch(blocks, kernel.block, *arguments, shared=compiled.metadata.shared)

    return launch


def test_it_agrees_with_numpy(launch: Launch) -> None:
    packed = np.random.default_rng(1).integers(-(2**31), 2**31, 1000, np.int32)
    out = np.zeros(1000, np.float32)
    launch(triton.cdiv(1000, BLOCK), packed, out, 0.5, 1000)
    np.testing.assert_array_equal(out, 0.5 * ((packed & 15) + (packed >> 16 & 15)))


def test_a_wrong_length_is_a_fault_that_names_the_source(launch: Launch) -> None:
    with pytest.raises(ptxgen.KernelError, match=r"test_triton\.py.*out-of-bounds"):
        launch(1, np.zeros(100, np.int32), np.zeros(101, np.float32), 0.5, 101)


def test_a_missing_argument_is_an_error(launch: Launch) -> None:
    with pytest.raises(TypeError, match="takes 4 arguments, and the launch gives 3"):
        launch(1, np.zeros(1, np.int32), np.zeros(1, np.float32), 1)


@pytest.mark.cuda
def test_on_a_gpu_it_agrees_with_tritons_own_launch(launch: Launch) -> None:
    torch = importlib.import_module("torch")
    packed = torch.randint(0, 2**31, (1000,), dtype=torch.int32, device="cuda")
    ours, theirs = torch.zeros(2, 1000, device="cuda")
    launch(4, packed, ours, 0.5, 1000)
    dequantise[(4,)](packed, theirs, 0.5, 1000, BLOCK)
    assert ours.any() and torch.equal(ours, theirs)
