"""Records what a Hopper GPU and its driver do with the cases of cases.py, for recorded.rs.

It writes maps.tsv and copies.tsv. The repository keeps a sample, from an H200 with driver 580; put
the files of --all in their place to compare every case. It needs only the driver, and a minute.
"""

import argparse
import ctypes
import multiprocessing
import struct
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from multiprocessing.connection import Connection
from pathlib import Path

import cases

HERE = Path(__file__).parent
COMPARED_BYTES = 96 << 10
SPARE_BYTES = 1024
# Each mbarrier expects more than any copy brings, and the kernel counts what is missing.
EXPECTED_BYTES = 16384
FAULTS = {715: "illegal", 716: "misaligned", 719: "outside"}
PROCESSES = 8


def digest(data: bytes) -> str:
    state = 0
    for (word,) in struct.iter_unpack("<Q", data):
        state = (state ^ word) * 0x9E37_79B9_7F4A_7C15 % 2**64
        state ^= state >> 32
    return f"{state % 2**32:08x}"


def data_word(index: int) -> int:
    """The data has many subnormals, NaNs, zeros, infinities and ties."""
    word = (index + 1) * 0x9E37_79B1 % 2**32
    word = (word ^ word >> 15) * 0x85EB_CA6B % 2**32
    word ^= word >> 13
    special = [
        *[word & 0x80FF_83FF] * 3,
        word | 0x7FF0_0000,
        word & 0x8000_8000,
        word & 0x8000_0000 | 0x7F80_0000,
        word & ~0x1FFF | 0x1000,
        word & 0x800F_FFFF,
    ]
    choice = word * 0xC2B2_AE35 % 2**32 >> 28
    return special[choice] if choice < len(special) else word


DATA = b"".join(struct.pack("<I", data_word(it)) for it in range(COMPARED_BYTES // 4))


class Gpu:
    def __init__(self) -> None:
        self.driver, context, self.data = ctypes.CDLL("libcuda.so.1"), c_void_p(), c_uint64()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), 0)
        self.call("cuCtxSetCurrent", context)
        self.call("cuMemAlloc_v2", byref(self.data), c_size_t(1 << 21))

    def call(self, name: str, *arguments: object) -> None:
        if error := getattr(self.driver, name)(*arguments):
            raise RuntimeError(f"{name} gave the error {error}")

    def encode(self, tensor: cases.Map, base: int = 0) -> bytes | None:
        room = ctypes.create_string_buffer(128 + 64)
        aligned = -(-ctypes.addressof(room) // 64) * 64
        encode, box = self.driver.cuTensorMapEncodeTiled, [(c_uint32 * 5)(*tensor.box)]
        if tensor.corners:
            encode = self.driver.cuTensorMapEncodeIm2col
            box = [*((c_int * 3)(*corner) for corner in tensor.corners), *tensor.box]
        error = encode(
            c_void_p(aligned),
            list(cases.TYPES).index(tensor.type),
            len(tensor.sizes),
            c_uint64(base + tensor.address),
            (c_uint64 * 5)(*tensor.sizes),
            (c_uint64 * 5)(*tensor.strides),
            *box,
            (c_uint32 * 5)(*tensor.steps),
            list(cases.INTERLEAVES).index(tensor.interleave),
            list(cases.SWIZZLES).index(tensor.swizzle),
            0,
            cases.FILLS.index(tensor.fill),
        )
        return None if error else ctypes.string_at(aligned, 128)

    def run(self, copy: cases.Copy, encoded: bytes) -> tuple[list[int], str]:
        """Gives the bytes that each mbarrier counted, and the memory's digest or the fault."""
        text = (HERE / "copy.ptx").read_text()
        text = text.replace("EDITS", copy.edits).replace("COPY", copy.statement())
        module, kernel, contents = c_void_p(), c_void_p(), DATA + bytes(SPARE_BYTES)
        self.call("cuModuleLoadData", byref(module), text.encode())
        self.call("cuModuleGetFunction", byref(kernel), module, b"k")
        self.call("cuMemcpyHtoD_v2", self.data, contents, c_size_t(len(contents)))
        expected = struct.pack("<II", EXPECTED_BYTES, EXPECTED_BYTES)
        arguments = (ctypes.c_char_p * 3)(encoded, bytes(self.data), expected)
        self.call("cuLaunchKernel", kernel, 2, 1, 1, 32, 1, 1, 0, None, arguments, None)
        if error := self.driver.cuCtxSynchronize():
            return [0, 0], FAULTS.get(error, f"error {error}")
        after = ctypes.create_string_buffer(len(contents))
        self.call("cuMemcpyDtoH_v2", after, self.data, c_size_t(len(contents)))
        self.call("cuModuleUnload", module)
        missing = struct.unpack_from("<II", after, COMPARED_BYTES)
        return [EXPECTED_BYTES - it for it in missing], digest(after.raw[:COMPARED_BYTES])


def run_until_fault(copies: list[cases.Copy], pipe: Connection) -> None:
    """Sends a line for each copy that it got to. The line is empty if the map is refused."""
    gpu, lines = Gpu(), []
    for copy in copies:
        encoded = gpu.encode(copy.map, gpu.data.value)
        if encoded is None:
            lines.append("")
            continue
        counted, outcome = gpu.run(copy, encoded)
        columns = [str(copy.map), copy.edits, copy.statement(), cases.listed(counted), outcome]
        lines.append("\t".join(columns) + "\n")
        if outcome in FAULTS.values() or outcome.startswith("error"):
            break
    pipe.send(lines)


def copy_lines(copies: list[cases.Copy]) -> list[str]:
    """A process cannot use the GPU after a fault, so a new one goes on from there."""
    lines: list[str] = []
    while len(lines) < len(copies):
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=run_until_fault, args=(copies[len(lines) :], theirs))
        process.start()
        theirs.close()
        lines += ours.recv()
        process.join()
    return lines


def map_lines(maps: list[cases.Map]) -> Iterator[str]:
    gpu = Gpu()
    for tensor in maps:
        encoded = gpu.encode(tensor)
        yield f"{tensor}\t{digest(encoded) if encoded else 'refused'}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="record every case, not a sample")
    parser.add_argument("--out", type=Path, default=HERE)
    options = parser.parse_args()
    maps, copies = list(cases.maps()), list(cases.copies())
    if not options.all:
        maps, copies = maps[::32], copies[::8]
    copies += [*cases.hazards(), *cases.reductions()]
    (options.out / "maps.tsv").write_text("".join(map_lines(maps)))
    with ThreadPoolExecutor(PROCESSES) as pool:
        shares = list(pool.map(copy_lines, (copies[it::PROCESSES] for it in range(PROCESSES))))
    lines = (shares[it % PROCESSES][it // PROCESSES] for it in range(len(copies)))
    (options.out / "copies.tsv").write_text("".join(lines))


if __name__ == "__main__":
    main()
