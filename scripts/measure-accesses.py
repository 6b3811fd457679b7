#!/usr/bin/env python3
"""Measures what Nsight Compute counts for each kind of access, to test `run --profile` with.

Usage: scripts/measure-accesses.py OUT.json.gz

It needs an sm_90 GPU, ptxas and ncu, and leaves its scratch files in the current directory.
Each statement has a kernel of one warp, which runs the statement once for each seeded pattern of
addresses. Barriers separate the patterns, so ncu's counters for each instruction tell them apart.
"""

import csv
import ctypes
import gzip
import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

LANES = 32
ELEMENTS = 2048
PATTERNS = 300
# ncu exports a report slowly and on one core, so each has only this many kernels.
KERNELS_IN_A_REPORT = 6
IS_INACTIVE = 0x8000
# These are the titles of ncu's columns.
COUNTERS = {
    "wavefronts": "L1 Wavefronts Shared",
    "ideal_wavefronts": "L1 Wavefronts Shared Ideal",
    "sectors": "L2 Theoretical Sectors Global",
    "ideal_sectors": "L2 Theoretical Sectors Global Ideal",
}
# Those come from a model in ncu. The hardware itself counts this, for a whole kernel.
ALL_WAVEFRONTS = "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"


class Pattern(NamedTuple):
    mask: int
    elements: list[int]


class Statement(NamedTuple):
    """In `text`, `%s` and `%g` address a lane's element of shared and of global memory.

    `%rs` and `%rg` address the element with the lane's own number, and `%on` is the pattern's mask.
    """

    text: str
    width: int


def statements() -> list[Statement]:
    values = {1: "u8 %v0", 2: "u16 %v0", 4: "b32 %v0", 8: "b64 %w", 16: "v4.b32 {%v0,%v1,%v2,%v3}"}
    found = []
    for space, at in (("shared", "[%s]"), ("global", "[%g]")):
        for width, typed in values.items():
            kind, value = typed.split()
            found.append((f"@%on ld.{space}.{kind} {value}, {at};", width))
            found.append((f"@%on st.{space}.{kind} {at}, {value};", width))
        found += [
            (f"@%on atom.{space}.add.u32 %v0, {at}, %v1;", 4),
            (f"@%on red.{space}.add.u32 {at}, %v1;", 4),
            (f"@%on red.{space}.add.u32 {at}, 1;", 4),
            (f"@%on atom.{space}.add.u32 %v0, {at}, 1;", 4),
            (f"@%on atom.{space}.max.u32 %v0, {at}, %v1;", 4),
            (f"@%on atom.{space}.exch.b32 %v0, {at}, %v1;", 4),
            (f"@%on atom.{space}.cas.b32 %v0, {at}, %v1, %v2;", 4),
            (f"@%on atom.{space}.exch.b64 %w, {at}, %w;", 8),
            (f"@%on atom.{space}.cas.b64 %w, {at}, %w, %rg;", 8),
            (f"@%on atom.{space}.exch.b128 %q, {at}, %q;", 16),
        ]
    found.append(("@%on red.global.add.v4.f32 [%g], {%v0,%v1,%v2,%v3};", 16))
    for cache, width in (("ca", 4), ("ca", 8), ("ca", 16), ("cg", 16)):
        for places in ("[%s], [%rg]", "[%rs], [%g]", "[%s], [%g]"):
            found.append((f"@%on cp.async.{cache}.shared.global {places}, {width};", width))
        found.append((f"cp.async.{cache}.shared.global [%s], [%g], {width}, %on;", width))
    for count in (1, 2, 4):
        rows = "{" + ",".join(f"%v{index}" for index in range(count)) + "}"
        for shape in (f"sync.aligned.m8n8.x{count}", f"sync.aligned.m8n8.x{count}.trans"):
            found.append((f"ldmatrix.{shape}.shared.b16 {rows}, [%s];", 16))
            found.append((f"stmatrix.{shape}.shared.b16 [%s], {rows};", 16))
    return [Statement(*each) for each in found]


def some_elements(chance: random.Random) -> list[int]:
    """Gives strides, swizzles, broadcasts, scatters, or mixtures of those."""
    lanes = range(LANES)
    kind = chance.randrange(7)
    if kind == 0:
        stride, start = chance.randrange(35), chance.choice([0, 0, 1, 2, 3, 4, 8])
        return [start + lane * stride for lane in lanes]
    if kind == 1:
        row, pitch = chance.choice([2, 3, 4, 8, 16]), chance.choice([0, 1, 8, 9, 16, 17, 32, 33])
        step = chance.choice([0, 1, 1, 2, 32])
        return [lane // row * pitch + lane % row * step for lane in lanes]
    if kind == 2:
        elements = [0]
        for _ in range(5):
            flip = chance.choice([0, 1 << chance.randrange(7), chance.randrange(64)])
            elements += [element ^ flip for element in elements]
        return elements
    if kind == 3:
        count = chance.choice([2, 4, 8, 16, 32, 64, 256, ELEMENTS])
        return [chance.randrange(count) for _ in lanes]
    first, second = some_elements(chance), some_elements(chance)
    if kind == 4:
        part = chance.choice([4, 8, 16])
        return [(second if lane & part else first)[lane] for lane in lanes]
    # Neighbours share their elements, in the whole warp or in nearly all of it.
    part = chance.choice([4, 8, 16, 32, 32, 32])
    bits = [chance.choice([1, 1, 2, 2, 3, 4]) for _ in lanes]
    elements = [first[lane & ~bits[lane // part]] for lane in lanes]
    if chance.randrange(4) == 0:
        elements[chance.randrange(LANES)] = second[0]
    return elements


def some_mask(chance: random.Random) -> int:
    quarters = sum(0xFF << 8 * quarter for quarter in range(4) if chance.randrange(2))
    first, second, third = (chance.getrandbits(LANES) for _ in range(3))
    masks = [
        (1 << chance.randrange(1, LANES)) - 1,
        chance.choice([0x55555555, 0x33333333, 0x11111111, 0x99999999, 0x0F0F0F0F, 0x01010101]),
        quarters,
        quarters & first,
        first,
        first & second & third,
    ]
    return (chance.randrange(2) and chance.choice(masks)) or (1 << LANES) - 1


def patterns() -> list[Pattern]:
    chance = random.Random(1)
    return [Pattern(some_mask(chance), some_elements(chance)) for _ in range(PATTERNS)]


def module(statement: Statement) -> str:
    entries = [
        element if pattern.mask >> lane & 1 else element | IS_INACTIVE
        for pattern in patterns()
        for lane, element in enumerate(pattern.elements)
    ]
    width = statement.width
    # Each result goes into `%sum`, so that ptxas keeps the whole access.
    uses = {
        "cp.async": "cp.async.wait_all;",
        "%v0": "mad.wide.u32 %sum, %v0, %v1, %sum;",
        "%v3": "mad.wide.u32 %sum, %v2, %v3, %sum;",
        "%w": "add.u64 %sum, %sum, %w;",
        "%q": "mov.b128 {%a, %b}, %q; add.u64 %sum, %sum, %a; xor.b64 %sum, %sum, %b;",
    }
    after = " ".join(use for word, use in uses.items() if word in statement.text)
    steps = "".join(
        f"""
        bar.sync 0;
        ld.const.u16 %e, [%entry+{2 * LANES * index}];
        setp.lt.u32 %on, %e, {IS_INACTIVE}; and.b32 %e, %e, {IS_INACTIVE - 1};
        mad.lo.u32 %s, %e, {width}, %tile; mad.wide.u32 %g, %e, {width}, %data;
        {statement.text}
        {after}"""
        for index in range(PATTERNS)
    )
    return f""".version 8.3\n.target sm_90\n.address_size 64
    .const .u16 entries[] = {{{",".join(map(str, entries))}}};
    .visible .entry k(.param .u64 data) {{
        .reg .pred %on; .reg .b32 %v<4>, %t, %e, %s, %rs, %tile; .reg .b128 %q;
        .reg .b64 %w, %a, %b, %g, %rg, %data, %entry, %sum;
        .shared .align 128 .b8 tile[{16 * ELEMENTS}];
        ld.param.u64 %data, [data]; mov.u32 %t, %tid.x; mov.u32 %tile, tile;
        mov.u64 %entry, entries; mad.wide.u32 %entry, %t, 2, %entry;
        mad.lo.u32 %rs, %t, {width}, %tile; mad.wide.u32 %rg, %t, {width}, %data;
        add.u32 %v0, %t, 1; add.u32 %v1, %t, 2; add.u32 %v2, %t, 3; add.u32 %v3, %t, 4;
        mov.b64 %w, %rg; mov.b64 %sum, %rg; mov.b128 %q, {{%rg, %rg}};
        {steps}
        bar.sync 0;
        st.global.u64 [%data], %sum;
    }}"""


def assemble(index: int, statement: Statement) -> str:
    Path(f"{index}.ptx").write_text(module(statement))
    subprocess.run(["ptxas", "-arch=sm_90", f"{index}.ptx", "-o", f"{index}.cubin"], check=True)
    return f"{index}.cubin"


def driver(function: str, *arguments: Any) -> None:
    status = ctypes.CDLL("libcuda.so.1")[function](*arguments)
    if status != 0:
        sys.exit(f"{function} returned {status}")


def launch(cubins: list[str]) -> None:
    context, loaded, kernel, data = (ctypes.c_void_p() for _ in range(4))
    driver("cuInit", 0)
    driver("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    driver("cuCtxSetCurrent", context)
    driver("cuMemAlloc_v2", ctypes.byref(data), ctypes.c_size_t(16 * ELEMENTS))
    arguments = (ctypes.c_void_p * 1)(ctypes.addressof(data))
    for cubin in cubins:
        driver("cuModuleLoadData", ctypes.byref(loaded), Path(cubin).read_bytes())
        driver("cuModuleGetFunction", ctypes.byref(kernel), loaded, b"k")
        driver("cuLaunchKernel", kernel, 1, 1, 1, LANES, 1, 1, 0, None, arguments, None)
        driver("cuCtxSynchronize")


def export(report: int, page: str) -> None:
    with open(f"{page}{report}.csv", "w") as file:
        command = ["ncu", f"--import=report{report}.ncu-rep", "--csv", f"--page={page}"]
        subprocess.run(command, stdout=file, check=True)


def measure(reports: range) -> None:
    ncu = ["ncu", "--clock-control=none", "--section=SourceCounters", f"--metrics={ALL_WAVEFRONTS}"]
    with ThreadPoolExecutor() as pool:
        cubins = list(pool.map(assemble, range(len(statements())), statements()))
        for first in reports:
            program = [sys.executable, __file__, "--launch", *cubins[first:][:KERNELS_IN_A_REPORT]]
            options = ["--force-overwrite", f"--export=report{first}"]
            subprocess.run([*ncu, *options, *program], check=True)
            for page in ("source", "raw"):
                pool.submit(export, first, page)


def counts_of_kernels(report: int) -> list[dict[str, Any]]:
    """Adds up the counters of the instructions between each two barriers."""
    kernels: list[dict[str, list[int]]] = []
    titles: list[str] = []
    for row in csv.reader(Path(f"source{report}.csv").read_text().splitlines()):
        if "Source" in row:
            titles = row
            kernels.append({name: [0] for name, title in COUNTERS.items() if title in titles})
        elif len(row) == len(titles):
            cells = dict(zip(titles, row, strict=True))
            for name, counts in kernels[-1].items():
                if "BAR.SYNC" in cells["Source"]:
                    counts.append(0)
                counts[-1] += int(cells[COUNTERS[name]])
    _units, *totals = csv.DictReader(Path(f"raw{report}.csv").read_text().splitlines())
    return [
        {name: counts[1:-1] for name, counts in kernel.items() if any(counts[1:-1])}
        | {"all_wavefronts": int(float(total[ALL_WAVEFRONTS].replace(",", "")))}
        for kernel, total in zip(kernels, totals, strict=True)
    ]


def write(reports: range, out: Path) -> None:
    kernels = [kernel for report in reports for kernel in counts_of_kernels(report)]
    measured = [each._asdict() | counts for each, counts in zip(statements(), kernels, strict=True)]
    whole = {"patterns": [each._asdict() for each in patterns()], "statements": measured}
    out.write_bytes(gzip.compress(json.dumps(whole).encode(), mtime=0))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--launch"]:
        launch(sys.argv[2:])
    elif len(sys.argv) == 2:
        all_reports = range(0, len(statements()), KERNELS_IN_A_REPORT)
        measure(all_reports)
        write(all_reports, Path(sys.argv[1]))
    else:
        sys.exit(__doc__)
