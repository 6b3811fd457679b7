"""Kernels in Triton, at small sizes."""

# record triton-rows: rows
# record triton-integers: integers
# record triton-products: products
# record triton-descriptors: descriptors
# record triton-attention: attentions

import sys

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.jit
def softmax(source, target, columns, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    at = tl.program_id(0) * columns + column
    row = tl.load(source + at, mask=column < columns, other=-float("inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(target + at, powers / tl.sum(powers), mask=column < columns)


@triton.jit
def layer_norm(source, weights, target, COLUMNS: tl.constexpr):
    column = tl.arange(0, COLUMNS)
    at = (tl.program_id(0) * 4 + tl.arange(0, 4))[:, None] * COLUMNS + column[None, :]
    rows = tl.load(source + at).to(tl.float32)
    centred = rows - tl.sum(rows, 1)[:, None] / COLUMNS
    scale = tl.rsqrt(tl.sum(centred * centred, 1) / COLUMNS + 1e-5)
    tl.store(target + at, centred * scale[:, None] * tl.load(weights + column)[None, :])


@triton.jit
def running_sums(source, sums, places):
    at = tl.arange(0, 4)[:, None] * 128 + tl.arange(0, 128)[None, :]
    rows = tl.load(source + at)
    tl.store(sums + at, tl.cumsum(rows, 1) + tl.cumprod(rows, 0, reverse=True))
    tl.store(places + tl.arange(0, 4), tl.argmax(rows, 1))


@triton.jit
def constant_divisors(source, target):
    at = tl.arange(0, 128)
    values = tl.load(source + at)
    for row in tl.static_range(8):
        tl.store(target + row * 128 + at, values / (300 + 67 * row))


@triton.jit
def transpose(source, target):
    row, column = tl.arange(0, 32), tl.arange(0, 64)
    tile = tl.load(source + row[:, None] * 64 + column[None, :])
    tl.store(target + column[:, None] * 32 + row[None, :], tl.trans(tile).to(tl.float8e4nv))


@triton.jit
def sort(keys, COUNT: tl.constexpr):
    at = tl.program_id(0) * COUNT + tl.arange(0, COUNT)
    tl.store(keys + at, tl.sort(tl.load(keys + at), descending=True))


@triton.jit
def histogram(source, bins):
    values = tl.load(source + tl.program_id(0) * 256 + tl.arange(0, 256))
    tl.atomic_add(bins + tl.arange(0, 32), tl.histogram(values & 31, 32))


@triton.jit
def locked_sum(source, lock, sums, extremes):
    at = tl.arange(0, 128)
    values = tl.load(source + tl.program_id(0) * 128 + at)
    tl.atomic_max(extremes + at % 8, values.to(tl.float32) - 500)
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.store(sums + at, tl.load(sums + at, volatile=True) + values)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


@triton.jit
def dropout(source, target, seed):
    at = tl.program_id(0) * 256 + tl.arange(0, 256)
    tl.store(target + at, tl.where(tl.rand(seed, at) > 0.3, tl.load(source + at) / 0.7, 0.0))


@triton.jit
def inline_assembly(source, target):
    at = tl.arange(0, 512)
    result = tl.inline_asm_elementwise(
        "{ .reg .b32 t; prmt.b32 t, $1, 0, 0x0123; vabsdiff4.u32.u32.u32 $0, t, $1, t; }",
        "=r,r",
        [tl.load(source + at)],
        dtype=tl.uint8,
        is_pure=True,
        pack=4,
    )
    tl.store(target + at, result)


@triton.jit
def product(a, b, c, depth, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    row, column, step = tl.arange(0, M), tl.arange(0, N), tl.arange(0, K)
    sums = tl.zeros((M, N), c.dtype.element_ty)
    for start in range(0, depth, K):
        left = tl.load(a + row[:, None] * depth + (start + step)[None, :])
        right = tl.load(b + column[None, :] * depth + (start + step)[:, None])
        sums = tl.dot(left, right, sums, out_dtype=c.dtype.element_ty)
    tl.store(c + row[:, None] * N + column[None, :], sums)


@triton.jit
def descriptor_product(a, b, c, depth):
    row = tl.program_id(0) * 64
    sums = tl.zeros((64, 32), tl.float32)
    for start in range(0, depth, 32):
        sums = tl.dot(a.load([row, start]), b.load([start, 0]), sums)
    c.store([row, 0], sums.to(tl.float16))


@triton.jit
def attention(q, k, v, out, length, M: tl.constexpr, D: tl.constexpr):
    row, feature = tl.program_id(0) * M + tl.arange(0, M), tl.arange(0, D)
    queries = tl.load(q + row[:, None] * D + feature[None, :])
    highest = tl.full((M,), -float("inf"), tl.float32)
    total = tl.zeros((M,), tl.float32)
    sums = tl.zeros((M, D), tl.float32)
    for start in range(0, length, 32):
        column = start + tl.arange(0, 32)
        at = column[:, None] * D + feature[None, :]
        scores = tl.dot(queries, tl.trans(tl.load(k + at))) * 0.25
        scores = tl.where(row[:, None] >= column[None, :], scores, -1e6)
        new_highest = tl.maximum(highest, tl.max(scores, 1))
        weights = tl.exp2(scores - new_highest[:, None])
        shrink = tl.exp2(highest - new_highest)
        total = total * shrink + tl.sum(weights, 1)
        sums = tl.dot(weights.to(v.dtype.element_ty), tl.load(v + at), sums * shrink[:, None])
        highest = new_highest
    tl.store(out + row[:, None] * D + feature[None, :], sums / total[:, None])


def normal(*shape, dtype=torch.float32, seed=0, scale=1):
    values = torch.randn(shape, generator=torch.Generator().manual_seed(seed))
    return (values * scale).to(dtype).cuda()


def zeros(*shape, dtype=torch.float32):
    return torch.zeros(shape, dtype=dtype).cuda()


def rows():
    softmax[(3,)](normal(600), zeros(600), 200, 256)
    source = normal(8, 128, dtype=torch.bfloat16)
    layer_norm[(2,)](source, normal(128), zeros(8, 128, dtype=torch.bfloat16), 128)
    running_sums[(1,)](normal(512), zeros(512), zeros(4, dtype=torch.int32))
    transpose[(1,)](normal(2048, dtype=torch.half), zeros(2048, dtype=torch.float8_e4m3fn))
    constant_divisors[(1,)](normal(128), zeros(8, 128))
    dropout[(2,)](normal(512), zeros(512), 1234)


def integers():
    values = normal(512, dtype=torch.int32, scale=300)
    histogram[(2,)](values, zeros(32, dtype=torch.int32))
    lock, sums = zeros(1, dtype=torch.int32), zeros(128, dtype=torch.int32)
    locked_sum[(4,)](values, lock, sums, normal(8, scale=100))
    inline_assembly[(1,)](values.view(torch.uint8), zeros(512, dtype=torch.uint8))
    sort[(2,)](normal(512), 256)


def products():
    # A tile of 64 rows uses wgmma, and a smaller one uses mma.
    for m, dtype, sum_type in [
        (64, torch.half, torch.float32),
        (64, torch.bfloat16, torch.float32),
        (64, torch.float32, torch.float32),
        (64, torch.int8, torch.int32),
        (64, torch.float8_e4m3fn, torch.float32),
        (64, torch.float8_e5m2, torch.float32),
        (64, torch.half, torch.half),
        (32, torch.half, torch.float32),
        (32, torch.float32, torch.float32),
        (32, torch.int8, torch.int32),
        (32, torch.float8_e4m3fn, torch.float32),
    ]:
        step, scale = 32 if dtype.itemsize == 1 else 16, 30 if dtype == torch.int8 else 1
        a = normal(m, 3 * step, dtype=dtype, scale=scale)
        b = normal(16, 3 * step, dtype=dtype, scale=scale, seed=1)
        product[(1,)](a, b, zeros(m, 16, dtype=sum_type), 3 * step, m, 16, step)


def descriptors():
    a = TensorDescriptor.from_tensor(normal(100, 80, dtype=torch.half), [64, 32])
    b = TensorDescriptor.from_tensor(normal(80, 32, dtype=torch.half, seed=1), [32, 32])
    c = TensorDescriptor.from_tensor(zeros(100, 32, dtype=torch.half), [64, 32])
    descriptor_product[(2,)](a, b, c, 80)


def attentions():
    for m, dtype in [(64, torch.half), (32, torch.bfloat16)]:
        q, k, v = (normal(64, 32, dtype=dtype, seed=seed) for seed in range(3))
        attention[(64 // m,)](q, k, v, zeros(64, 32, dtype=dtype), 64, m, 32)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
    torch.cuda.synchronize()
