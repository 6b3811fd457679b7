"""Seeded tensor maps and tensor copies, for record.py."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from random import Random

# The types are in the order of the driver's numbers.
TYPES = {
    "u8": 1, "u16": 2, "u32": 4, "s32": 4, "u64": 8, "s64": 8, "f16": 2, "f32": 4, "f64": 8,
    "bf16": 2, "f32.ftz": 4, "tf32": 4, "tf32.ftz": 4,
}  # fmt: skip
INTERLEAVES = {"none": 0, "16B": 16, "32B": 32}
SWIZZLES = {"none": 0, "32B": 32, "64B": 64, "128B": 128}
FILLS = ["zero", "nan"]
OPERATORS = ["add", "min", "max", "inc", "dec", "and", "or", "xor"]


def listed(numbers: list[int]) -> str:
    return ",".join(map(str, numbers))


@dataclass
class Map:
    """An im2col map has corners, and its box is the channels and the pixels."""

    type: str
    address: int
    sizes: list[int]
    strides: list[int]
    box: list[int]
    steps: list[int]
    interleave: str = "none"
    swizzle: str = "none"
    fill: str = "zero"
    corners: list[list[int]] = field(default_factory=list)

    def __str__(self) -> str:
        box = "/".join(map(listed, [self.box, *self.corners]))
        lists = f"{listed(self.sizes)} {listed(self.strides)} {box} {listed(self.steps)}"
        return f"{self.type} {self.address} {lists} {self.interleave} {self.swizzle} {self.fill}"


@dataclass
class Copy:
    """The map's address counts from the start of the data. copy.ptx explains the registers."""

    map: Map
    start: list[int]
    # This is "load", "store" or an operator.
    action: str = "load"
    offsets: list[int] | None = None
    shared: int = 0
    # This is "cta", "cluster", "far" or the mask of a multicast.
    to: str = "cta"
    source: str = "p"
    has_hint: bool = False
    edits: str = ""

    def statement(self) -> str:
        tensor, shape = f"[{self.source},{{{listed(self.start)}}}]", f"tensor.{len(self.start)}d"
        hint, policy = (".L2::cache_hint", ",c") if self.has_hint else ("", "")
        if self.action != "load":
            mode = "" if self.offsets is None else ".im2col_no_offs"
            opcode, operator = "cp", ""
            if self.action != "store":
                opcode, operator = "cp.reduce", f".{self.action}"
            spelling = f"{opcode}.async.bulk.{shape}.global.shared::cta{operator}{mode}.bulk_group"
            return f"{spelling}{hint} {tensor},[s+{self.shared}]{policy};"
        space, far = "cta" if self.to == "cta" else "cluster", "f" if self.to == "far" else ""
        mode, more = "", ""
        if self.offsets is not None:
            mode, more = ".im2col", f",{{{listed(self.offsets)}}}"
        spelling = f"cp.async.bulk.{shape}.shared::{space}.global{mode}"
        spelling += ".mbarrier::complete_tx::bytes"
        if self.to.isdigit():
            spelling, more = f"{spelling}.multicast::cluster", f"{more},{self.to}"
        return f"{spelling}{hint} [{far}s+{self.shared}],{tensor},[{far}m]{more}{policy};"


def small_map(random: Random, is_im2col: bool, interleave: str = "none", kind: str = "") -> Map:
    """A map whose tensor and box fit the memory of copy.ptx."""
    while True:
        name = kind or random.choice(list(TYPES))
        size, group = TYPES[name], INTERLEAVES[interleave]
        rank = random.randint(3 if is_im2col or group else 1, 5)
        swizzle = random.choice(["none", *SWIZZLES])
        width = SWIZZLES[swizzle] or 16 * random.randint(1, 12)
        row = random.choice([width, width, 16 * random.randint(1, width // 16)]) // size
        if group:
            row = 16 // size * random.randint(1, 3)
        sizes = [random.randint(1, 2 * row + 8)]
        sizes += [random.randint(1, 36 // rank) for _ in range(rank - 1)]
        strides, extent, unit = [], sizes[0] * (group or size), group or 16
        for count in sizes[1:]:
            strides.append((math.ceil(extent / unit) + random.choice([0, 0, 1, 3])) * unit)
            extent = strides[-1] * count
        steps = [random.choice([1, 1, 1, 1, 2, 3, 8]) for _ in range(rank)]
        steps[0] = steps[0] if group else 1
        box, corners = [row] + [random.randint(1, 24 // rank) for _ in range(rank - 1)], []
        if is_im2col:
            box = [row, random.randint(1, 60)]
            corners = [[random.randint(-2, 1) for _ in range(rank - 2)] for _ in range(2)]
            if any(
                min(sizes[at : at + 2]) + high <= low
                for at, (low, high) in enumerate(zip(*corners, strict=True))
            ):
                continue
        fill = random.choice(FILLS) if "f" in name else "zero"
        footprint = max(row * (group or size), SWIZZLES[swizzle]) * math.prod(box[1:])
        if extent <= 48 << 10 and footprint <= 14 << 10:
            address = 4096 + unit * random.randrange(16)
            return Map(
                name, address, sizes, strides, box, steps, interleave, swizzle, fill, corners
            )


def small_copy(random: Random, tensor: Map, action: str) -> Copy:
    least = -3 if action == "load" else 0
    start = [
        random.choice(
            [0, random.randrange(size), random.randrange(size), random.randint(least, size)]
        )
        for size in tensor.sizes
    ]
    if tensor.interleave == "none":
        start[0] -= start[0] % (16 // TYPES[tensor.type])
    copy = Copy(tensor, start, action, shared=random.choice([0, 128 * random.randrange(8)]))
    if tensor.corners:
        first = int(tensor.interleave == "none")
        if action != "load":
            tensor.corners[0] = [max(low, 0) for low in tensor.corners[0]]
            tensor.corners[1] = [min(high, 0) for high in tensor.corners[1]]
        for at, (low, high) in enumerate(zip(*tensor.corners, strict=True), first):
            start[at] = random.randint(low, max(low, tensor.sizes[at] + high - 1))
        copy.offsets = [random.randint(0, 2) for _ in tensor.corners[0]]
    copy.to = random.choice(["cta", "cta", "cluster", "cluster", "far", "1", "2", "3"])
    copy.source, copy.has_hint = random.choice("ppg"), random.random() < 0.1
    return copy


def edit(name: str, *operands: int | str) -> str:
    bits = 64 if name in ("global_address", "global_stride") else 32
    values = ",".join(map(str, operands))
    return f"tensormap.replace.tile.{name}.shared::cta.b1024.b{bits} [e],{values};"


def hazards() -> Iterator[Copy]:
    """Copies at the edge of what is allowed."""
    tiled = Map("f32", 4096, [30, 6, 4], [128, 1024], [8, 3, 2], [1, 1, 1])
    image = replace(tiled, box=[8, 10], corners=[[0], [0]])
    padded = replace(image, corners=[[-1], [1]])
    deep = Map(
        "f32",
        4096,
        [8, 40, 3, 3, 2],
        [32, 1280, 3840, 11520],
        [8, 10],
        [1] * 5,
        corners=[[0] * 3] * 2,
    )
    for action in ("load", "store"):
        tile = Copy(tiled, [0, 0, 0], action)
        column = Copy(image, [0, 0, 0], action, [0])
        near = [[2, 0, 0], [-4, 0, 0], [0, -1, 0], [0, 0, -1], [33, 0, 0], [0, 6, 0]]
        for start in [*near, [2**31 - 4, 0, 0], [0, 2**31 - 1, 0], [0, 0, -(2**31)]]:
            yield replace(tile, start=start)
        for start in ([1, 0, 0], [-4, 0, 0], [0, -1, 0], [0, 6, 0], [0, 0, -1], [0, 0, 4]):
            yield replace(column, start=start)
        yield replace(tile, start=[0, 0])
        yield replace(tile, start=[0, 0, 0, 0])
        yield replace(tile, shared=64)
        yield replace(tile, map=image)
        yield replace(column, map=tiled)
        yield replace(column, map=padded)
        yield replace(column, map=replace(image, corners=[[-1], [0]]))
        yield replace(column, map=replace(image, corners=[[0], [1]]))
        yield replace(column, map=replace(image, corners=[[2], [-1]]))
        yield replace(column, map=replace(image, corners=[[2], [-1]]), start=[0, 5, 0])
        grouped = replace(tile, map=replace(tiled, interleave="32B"), source="g")
        yield replace(grouped, start=[-1, 0, 0])
        yield replace(grouped, edits=edit("box_dim", 0, 3))
        yield replace(grouped, edits=edit("global_stride", 0, 144), start=[0, 1, 0])
        yield replace(grouped, edits="add.u64 d,d,16;" + edit("global_address", "d"))
        yield replace(grouped, edits=edit("rank", 1), start=[0, 0])
        for size in (2**31, 2**31 + 1, 2**32):
            yield replace(tile, map=replace(tiled, sizes=[30, size, 4]))
        for edits in (
            edit("box_dim", 0, 6),
            edit("box_dim", 0, 16) + edit("swizzle_mode", 1),
            edit("elemtype", 2) + edit("fill_mode", 1),
            edit("elemtype", 11) + edit("elemtype", 2),
            edit("elemtype", 11) + edit("elemtype", 7),
            edit("global_dim", 1, 0),
            edit("global_stride", 0, 136),
            edit("interleave_layout", 2),
            "add.u64 d,d,8;" + edit("global_address", "d"),
            edit("box_dim", 4, 3) + edit("global_dim", 4, 7),
        ):
            yield replace(tile, source="g", edits=edits, start=[24, 0, 0])
    yield Copy(deep, [0] * 5, "load", [31, 0, 0])
    yield Copy(image, [0, 2, 0], "load", [65535])
    yield Copy(replace(image, corners=[[-300], [300]]), [0, -300, 0], "load", [297])
    yield Copy(replace(tiled, strides=[0, 16]), [0, 0, 0])
    for mask in ("0", "5"):
        yield Copy(tiled, [0, 0, 0], to=mask)
    for moved in (32, 64):
        # The second half of a map is not needed, so only the first is moved.
        edits = "".join(
            f"ld.v2.u64 {{c,d}},[p+{at}];st.v2.u64 [g+{128 + moved + at}],{{c,d}};"
            for at in (0, 16, 32, 48)
        )
        edits += f"add.u64 p,g,{128 + moved};fence.proxy.tensormap::generic.release.gpu;"
        yield Copy(tiled, [0, 0, 0], edits=edits)
    for bit in (1, 21, 31):
        yield Copy(tiled, [0, 0, 0], source="g", edits=f"red.shared.or.b32 [e+8],{1 << bit};")


def reductions() -> Iterator[Copy]:
    """Every operator on every type, although many of these fault."""
    for name, size in TYPES.items():
        tensor = Map(name, 4096, [250 // size, 40], [256], [256 // size, 40], [1, 1])
        for operator in OPERATORS:
            yield Copy(tensor, [0, 0], operator)


def copies() -> Iterator[Copy]:
    """Copies that are allowed, in every mode."""
    random = Random(1)
    for action, is_im2col in product(("load", "store"), (False, True)):
        for interleave, count in (("none", 200), ("16B", 50), ("32B", 30)):
            for _ in range(count):
                yield small_copy(random, small_map(random, is_im2col, interleave), action)
        for _ in range(20):
            tensor = small_map(random, is_im2col)
            tensor.steps[0] = random.choice([2, 2, 3, 4, 8])
            yield small_copy(random, tensor, action)
    for _ in range(60):
        name = random.choice(["u32", "f16", "bf16", "u64"])
        tensor = small_map(random, random.random() < 0.5, kind=name)
        yield small_copy(random, tensor, random.choice(OPERATORS[:3]))


def maps() -> Iterator[Map]:
    """Maps of which many are just within a limit, or just past it."""
    random = Random(2)
    for _ in range(8000):
        tensor = small_map(random, random.random() < 0.4, random.choice(["none", *INTERLEAVES]))
        tensor.address += 0x7F12_0000_0000
        for _ in range(random.choice([0, 1, 1, 1, 2])):
            corners = [-32769, -32768, -129, -128, -17, -16, -5, 5, 15, 16, 127, 128, 32767, 32768]
            numbers, values = random.choice([
                (tensor.sizes, [0, 1, 5000, 2**17, 2**31, 2**31 + 1, 2**32, 2**32 + 1]),
                (tensor.strides, [0, 8, 16, 48, 100, 2**17, 2**36, 2**40 - 32, 2**40]),
                (tensor.box, [0, 1, 3, 4, 8, 24, 64, 128, 256, 257, 1024, 1025]),
                (tensor.box, [32, 57, 114, 128, 227, 228, 229, 256]),
                (tensor.steps, [0, 2, 8, 9]),
                *((corner, corners) for corner in tensor.corners),
            ])  # fmt: skip
            if numbers:
                numbers[random.randrange(len(numbers))] = random.choice(values)
        match random.randrange(16):
            case 0:
                tensor.address = random.choice(
                    [0, 8, 16, 48, 2**48, 2**56, 2**57 - 32, 2**57, 2**63]
                )
            case 1:
                tensor.swizzle = random.choice(list(SWIZZLES))
            case 2:
                tensor.interleave = random.choice(list(INTERLEAVES))
            case 3:
                tensor.type, tensor.fill = random.choice(list(TYPES)), random.choice(FILLS)
            case 4 if not tensor.corners:
                tensor.box[1:] = [
                    random.choice([1, 2, 8, 57, 64, 228, 256]) for _ in tensor.box[1:]
                ]
            case 5 if tensor.corners:
                tensor.box = [
                    random.choice([32, 64, 128, 256]),
                    random.choice([114, 228, 229, 456, 457, 912, 913, 1024]),
                ]
                tensor.swizzle = "none"
        yield tensor
