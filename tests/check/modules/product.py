# Writes a Triton matrix product's PTX for a target, with no GPU: product.py 90 > triton-sm_90a.ptx
import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def product(a, b, c, depth, TILE: tl.constexpr):
    lines, steps = tl.arange(0, TILE), tl.arange(0, 16)
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, depth, 16):
        left = tl.load(a + lines[:, None] * depth + start + steps[None, :])
        right = tl.load(b + (start + steps[:, None]) * TILE + lines[None, :])
        total = tl.dot(left, right, total)
    tl.store(c + lines, tl.exp(tl.max(total, 1)).to(tl.bfloat16))


signature = {"a": "*fp16", "b": "*fp16", "c": "*bf16", "depth": "i32", "TILE": "constexpr"}
aligned = {(index,): [["tt.divisibility", 16]] for index in range(4)}
source = triton.compiler.ASTSource(product, signature, {"TILE": 64}, aligned)
ptx = triton.compile(source, GPUTarget("cuda", int(sys.argv[1]), 32), {"num_stages": 2}).asm["ptx"]
sys.stdout.write(ptx.replace(sys.path[0], "."))
