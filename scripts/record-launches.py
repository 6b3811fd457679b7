#!/usr/bin/env python3
"""Records what a GPU computes for each kernel that some programs launch, to test the runner with.

Usage: scripts/record-launches.py OUT.zip PROGRAM...

It needs an sm_90 GPU, nvcc and CUPTI. A program is a .cu file with a `main`, or a Python script
that leaves its PTX under the current directory, as Triton is told to. Each comment of the form
`record NAME: WORDS` in it asks for one run. The words are nvcc's options or the script's arguments.
With `record-results`, the archive has the source's name instead of its PTX. That is for programs
whose PTX is mostly a library's code.

CUPTI reports each launch, whose parameters and buffers are saved. The saved launch is then run on
its own, from a cubin made with `ptxas --fmad=false`, because the runner fuses nothing. So a record
is complete, and a module's variables have their initial values in it.

The archive has a JSON file for each launch. That names modules and bytes by their files in `data/`.
"""

import ctypes
import hashlib
import json
import multiprocessing
import os
import re
import runpy
import shlex
import signal
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, byref, c_char_p, c_int, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

Json = dict[str, Any]

REQUEST = re.compile(r"(?m)^(#|//) record(?P<without_ptx>-results)? (?P<name>\S+):(?P<words>.*)")
FOLDER_OF_A_FILE = re.compile(r'(\.file\s+\d+\s+")[^"]*/')
MAX_BYTES = 6 << 20
MAX_THREADS = 1 << 20
MAX_LAUNCHES_OF_A_KERNEL = 3
TIMEOUT_SECONDS = 200
TENSOR_MAP_BYTES = 128

# These numbers are from cuda.h and cupti_callbacks.h.
COOPERATIVE, CLUSTER_DIMENSION = 2, 4
MAX_DYNAMIC_SHARED, NON_PORTABLE_CLUSTERS = 8, 14
STACK_SIZE = 0
DRIVER_API = 1
ON_ENTRY = 0


def structure(**fields: Any) -> Any:
    return type("Structure", (ctypes.Structure,), {"_fields_": list(fields.items())})


Dimensions = c_uint32 * 3
Attribute = structure(id=c_int, padding=c_int, value=c_uint32 * 16)
SHAPE: Json = {"grid": Dimensions, "block": Dimensions, "shared": c_uint32, "stream": c_void_p}
Config = structure(**SHAPE, attributes=POINTER(Attribute), attribute_count=c_uint32)
Callback = structure(
    site=c_int, function=c_char_p, arguments=c_void_p, result=c_void_p, symbol=c_char_p
)
Allocate = structure(address=POINTER(c_uint64), size=c_uint64)
Launch = structure(function=c_void_p, **SHAPE, parameters=POINTER(c_void_p))
LaunchEx = structure(config=POINTER(Config), function=c_void_p, parameters=POINTER(c_void_p))

TENSOR: Json = {
    "data_type": c_int,
    "rank": c_uint32,
    "address": c_uint64,
    "dimensions": POINTER(c_uint64),
    "strides": POINTER(c_uint64),
}
ACCESS: Json = {
    "element_strides": POINTER(c_uint32),
    "interleave": c_int,
    "swizzle": c_int,
    "l2_promotion": c_int,
    "fill": c_int,
}
WINDOW: Json = {
    "lower_corner": POINTER(c_int),
    "upper_corner": POINTER(c_int),
    "channels": c_uint32,
    "pixels": c_uint32,
}
# These are each encoder's arguments, after the tensor map itself.
ENCODERS: dict[str, Json] = {
    "cuTensorMapEncodeTiled": {**TENSOR, "box": POINTER(c_uint32), **ACCESS},
    "cuTensorMapEncodeIm2col": {**TENSOR, **WINDOW, **ACCESS},
}
ENTRIES_FEWER_THAN_RANK = {"strides": 1, "lower_corner": 2, "upper_corner": 2}


class DriverError(Exception):
    pass


def driver(function: str, *arguments: Any) -> None:
    status = ctypes.CDLL("libcuda.so.1")[function](*arguments)
    if status != 0:
        raise DriverError(f"{function} returned {status}")


def download(address: int, size: int) -> bytearray:
    data = ctypes.create_string_buffer(size)
    driver("cuMemcpyDtoH_v2", data, c_uint64(address), c_uint64(size))
    return bytearray(data.raw)


def store(out: Path, data: bytes | bytearray, suffix: str = "") -> str:
    """Saves the bytes under their digest, and returns the file's name in the archive."""
    name = f"data/{hashlib.sha256(data).hexdigest()[:16]}{suffix}"
    with tempfile.NamedTemporaryFile(dir=out.parent, delete=False) as file:
        file.write(data)
    os.replace(file.name, out / name)
    return name


def parameter_sizes(ptx: str, kernel: str) -> list[int] | None:
    entry = re.search(rf"\.entry\s+{re.escape(kernel)}\s*\(([^)]*)\)", ptx)
    if entry is None:
        return None
    declarations = re.findall(r"\.param\b[^,]*?\.[bsuf](\d+)[^,\[]*(?:\[(\d+)\])?", entry[1])
    return [int(bits) // 8 * int(count or 1) for bits, count in declarations]


def tensor_map_key(data: bytes | bytearray) -> bytes:
    """Identifies a tensor map without the bit that libraries clear to avoid a driver's fault."""
    key = bytearray(data)
    key[10] &= ~0x20
    return bytes(key)


class Capture:
    """Follows a process's calls of the driver, and saves each launch before it runs."""

    def __init__(self, out: Path, name: str) -> None:
        self.out = out
        self.name = name
        self.allocations: dict[int, int] = {}
        self.tensor_maps: dict[bytes, Json] = {}
        self.launches: Counter[tuple[str, str]] = Counter()
        signature = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_int, POINTER(Callback))
        self.callback = signature(lambda _data, _domain, _id, call: self.on_call(call.contents))
        cupti, subscriber = ctypes.CDLL("libcupti.so.13"), c_void_p()
        if cupti.cuptiSubscribe(byref(subscriber), self.callback, None) != 0:
            sys.exit("CUPTI refused the subscription.")
        cupti.cuptiEnableDomain(1, subscriber, DRIVER_API)

    def on_call(self, call: Any) -> None:
        function = call.function.decode().removesuffix("_ptsz")
        if call.site == ON_ENTRY:
            if function in ("cuLaunchKernel", "cuLaunchCooperativeKernel"):
                launch = Launch.from_address(call.arguments)
                attributes = {COOPERATIVE: [1]} if "Cooperative" in function else {}
                self.on_launch(call.symbol.decode(), launch, attributes, launch.parameters)
            elif function == "cuLaunchKernelEx":
                launch = LaunchEx.from_address(call.arguments)
                config = launch.config.contents
                attributes = {
                    a.id: a.value[:3] for a in config.attributes[: config.attribute_count]
                }
                self.on_launch(call.symbol.decode(), config, attributes, launch.parameters)
            elif function == "cuMemFree_v2":
                self.allocations.pop(c_uint64.from_address(call.arguments).value, None)
        elif function in ("cuMemAlloc_v2", "cuMemAllocAsync", "cuMemAllocFromPoolAsync"):
            allocation = Allocate.from_address(call.arguments)
            self.allocations[allocation.address[0]] = allocation.size
        elif function in ENCODERS:
            self.on_encode(function, call.arguments)

    def on_encode(self, encoder: str, address: int) -> None:
        arguments = structure(map=c_void_p, **ENCODERS[encoder]).from_address(address)
        values: Json = {"encoder": encoder}
        for field in ENCODERS[encoder]:
            value = getattr(arguments, field)
            length = arguments.rank - ENTRIES_FEWER_THAN_RANK.get(field, 0)
            values[field] = value if isinstance(value, int) else value[:length]
        self.tensor_maps[tensor_map_key(ctypes.string_at(arguments.map, TENSOR_MAP_BYTES))] = values

    def on_launch(self, kernel: str, shape: Any, attributes: Any, parameters: Any) -> None:
        # A script can compile one name several times, and then the newest module is the right one.
        for path in sorted(Path().rglob("*.ptx"), key=os.path.getmtime, reverse=True):
            ptx = path.read_text()
            if (sizes := parameter_sizes(ptx, kernel)) is not None:
                break
        else:
            return
        threads = 1
        for extent in [*shape.grid, *shape.block]:
            threads *= extent
        if threads > MAX_THREADS or self.launches[ptx, kernel] == MAX_LAUNCHES_OF_A_KERNEL:
            return

        driver("cuCtxSynchronize")
        reached: list[int] = []
        values = [ctypes.string_at(parameters[index], size) for index, size in enumerate(sizes)]
        images = [self.image(bytearray(value), reached) for value in values]
        buffers = []
        # The list grows while it is walked, as a buffer can point to others.
        for base in reached:
            if sum(self.allocations[other] for other in reached) > MAX_BYTES:
                return
            buffers.append(self.image(download(base, self.allocations[base]), reached))
        record = {
            "module": store(self.out, FOLDER_OF_A_FILE.sub(r"\1", ptx).encode(), ".ptx"),
            "kernel": kernel,
            "grid": list(shape.grid),
            "block": list(shape.block),
            "cluster": attributes.get(CLUSTER_DIMENSION),
            "cooperative": attributes.get(COOPERATIVE, [0])[0] != 0,
            "shared": shape.shared,
            "parameters": images,
            "buffers": buffers,
        }
        name = f"{self.launches.total():02}-{kernel[:40]}.json"
        (self.out / self.name / name).write_text(json.dumps(record))
        self.launches[ptx, kernel] += 1

    def image(self, data: bytearray, reached: list[int]) -> Json:
        """Saves bytes, with zeros in place of the tensor maps and pointers, which it lists."""
        tensor_maps, pointers = [], []
        for at in range(0, len(data) - TENSOR_MAP_BYTES + 1, 16) if self.tensor_maps else []:
            place = slice(at, at + TENSOR_MAP_BYTES)
            if values := self.tensor_maps.get(tensor_map_key(data[place])):
                address = self.pointer(values["address"], reached)
                tensor_maps.append({"at": at, **values, "address": address})
                data[place] = bytes(TENSOR_MAP_BYTES)
        lowest = min(self.allocations, default=0)
        for index, word in enumerate(memoryview(bytes(data[: len(data) // 8 * 8])).cast("Q")):
            if lowest <= word < 1 << 48 and (pointer := self.pointer(word, reached)):
                pointers.append({"at": index * 8, **pointer})
                data[index * 8 : index * 8 + 8] = bytes(8)
        content = {"hex": data.hex()} if len(data) <= 64 else {"file": store(self.out, data)}
        return {**content, "pointers": pointers, "tensor_maps": tensor_maps}

    def pointer(self, address: int, reached: list[int]) -> Json | None:
        base = max((base for base in self.allocations if base <= address), default=None)
        if base is None or address > base + self.allocations[base]:
            return None
        if base not in reached:
            reached.append(base)
        return {"buffer": reached.index(base), "offset": address - base}


def capture(out: Path, name: str, program: Path, words: list[str]) -> None:
    if program.suffix == ".py":
        os.environ.update(TRITON_CACHE_DIR=os.getcwd(), PYTORCH_NO_CUDA_MEMORY_CACHING="1")
        sys.argv = [str(program), *words]
        _subscription = Capture(out, name)
        runpy.run_path(str(program), run_name="__main__")
    else:
        shared_library = ["-shared", "-Xcompiler=-fPIC", "-o", "program.so"]
        subprocess.run(["nvcc", "--keep", *shared_library, *words, program], check=True)
        _subscription = Capture(out, name)
        ctypes.CDLL("./program.so").main(1, (c_char_p * 2)(b"program", None))
    ctypes.CDLL(None).fflush(None)
    sys.stdout.flush()
    # Libraries call the driver while Python shuts down, when it can no longer run the callback.
    os._exit(0)


def content_of(out: Path, image: Json) -> bytes:
    return bytes.fromhex(image["hex"]) if "hex" in image else (out / image["file"]).read_bytes()


def encode(tensor_map: Json, address: int) -> bytes:
    arguments = []
    for field, kind in ENCODERS[tensor_map["encoder"]].items():
        value = address if field == "address" else tensor_map[field]
        arguments.append(kind(value) if isinstance(value, int) else (kind._type_ * 5)(*value))
    space = ctypes.create_string_buffer(2 * TENSOR_MAP_BYTES)
    aligned = ctypes.addressof(space) + -ctypes.addressof(space) % TENSOR_MAP_BYTES
    driver(tensor_map["encoder"], c_void_p(aligned), *arguments)
    return ctypes.string_at(aligned, TENSOR_MAP_BYTES)


def relocated(out: Path, image: Json, bases: list[int]) -> bytes:
    def address(pointer: Any) -> int:
        return int(bases[pointer["buffer"]] + pointer["offset"])

    data = bytearray(content_of(out, image))
    for pointer in image["pointers"]:
        data[pointer["at"] : pointer["at"] + 8] = address(pointer).to_bytes(8, "little")
    for tensor_map in image["tensor_maps"]:
        encoded = encode(tensor_map, address(tensor_map["address"]))
        data[tensor_map["at"] : tensor_map["at"] + TENSOR_MAP_BYTES] = encoded
    return bytes(data)


def launch_saved(out: Path, record: Json, fuse: bool) -> list[str]:
    """Runs a saved launch in a new module, and returns the files of its buffers afterwards."""
    cubin = Path(f"{Path(record['module']).stem}-{fuse}.cubin")
    if not cubin.exists():
        options = ["-arch=sm_90a", f"--fmad={str(fuse).lower()}", "-o", str(cubin)]
        subprocess.run(["ptxas", *options, out / record["module"]], check=True)
    module, function = c_void_p(), c_void_p()
    driver("cuModuleLoadData", byref(module), cubin.read_bytes())
    driver("cuModuleGetFunction", byref(function), module, record["kernel"].encode())
    driver("cuFuncSetAttribute", function, MAX_DYNAMIC_SHARED, record["shared"])
    driver("cuFuncSetAttribute", function, NON_PORTABLE_CLUSTERS, 1)

    sizes = [len(content_of(out, buffer)) for buffer in record["buffers"]]
    bases = []
    for size in sizes:
        base = c_uint64()
        driver("cuMemAlloc_v2", byref(base), c_uint64(size))
        bases.append(base.value)
    for buffer, address, size in zip(record["buffers"], bases, sizes, strict=True):
        driver("cuMemcpyHtoD_v2", c_uint64(address), relocated(out, buffer, bases), c_uint64(size))
    values = [relocated(out, parameter, bases) for parameter in record["parameters"]]

    attributes = [Attribute(COOPERATIVE, 0, (1,))] if record["cooperative"] else []
    if record["cluster"]:
        attributes.append(Attribute(CLUSTER_DIMENSION, 0, tuple(record["cluster"])))
    shape = (tuple(record["grid"]), tuple(record["block"]), record["shared"], None)
    config = Config(*shape, (Attribute * 2)(*attributes), len(attributes))
    driver("cuLaunchKernelEx", byref(config), function, (c_char_p * len(values))(*values), None)
    driver("cuCtxSynchronize")

    files = []
    for buffer, address, size in zip(record["buffers"], bases, sizes, strict=True):
        data = download(address, size)
        for kind, length in (("pointers", 8), ("tensor_maps", TENSOR_MAP_BYTES)):
            for place in buffer[kind]:
                data[place["at"] : place["at"] + length] = bytes(length)
        files.append(store(out, data))
        driver("cuMemFree_v2", c_uint64(address))
    driver("cuModuleUnload", module)
    return files


def replay(out: Path, name: str) -> None:
    """Adds the GPU's results to the saved launches, until one of them breaks the context."""
    context, gpu = c_void_p(), ctypes.create_string_buffer(100)
    driver("cuInit", 0)
    driver("cuDevicePrimaryCtxRetain", byref(context), 0)
    driver("cuCtxSetCurrent", context)
    driver("cuCtxSetLimit", STACK_SIZE, c_uint64(4096))
    driver("cuDeviceGetName", gpu, len(gpu), 0)
    for path in unfinished(out / name):
        record = {**json.loads(path.read_text()), "gpu": gpu.value.decode()}
        try:
            with open("printed", "w+", errors="replace") as printed:
                os.dup2(printed.fileno(), sys.stdout.fileno())
                record["after"] = launch_saved(out, record, fuse=False)
                ctypes.CDLL(None).fflush(None)
                printed.seek(0)
                record["printed"] = printed.read()
            record["after_again"] = launch_saved(out, record, fuse=False)
            record["after_fused"] = launch_saved(out, record, fuse=True)
            ctypes.CDLL(None).fflush(None)
        except DriverError as error:
            print(f"{name}/{path.name}: {error}", file=sys.stderr)
            path.write_text(json.dumps({**record, "error": str(error)}))
            return
        path.write_text(json.dumps(record))


def unfinished(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.iterdir()) if "gpu" not in json.loads(path.read_text())]


def run_in(folder: str, function: Callable[..., None], *arguments: Any) -> None:
    os.chdir(folder)
    signal.alarm(TIMEOUT_SECONDS)
    function(*arguments)


def in_new_process(folder: str, function: Callable[..., None], *arguments: Any) -> bool:
    """Isolates a kernel that faults or hangs, and returns whether the function succeeded."""
    spawn = multiprocessing.get_context("spawn")
    process = spawn.Process(target=run_in, args=(folder, function, *arguments))
    process.start()
    process.join()
    return process.exitcode == 0


def record_run(out: Path, program: Path, request: re.Match[str]) -> dict[str, Json]:
    """Returns the records of one run of a program, by their names in the archive."""
    name, words = request["name"], shlex.split(os.path.expandvars(request["words"]))
    (out / name).mkdir()
    with tempfile.TemporaryDirectory() as folder:
        is_complete = in_new_process(folder, capture, out, name, program, words)
        while unfinished(out / name) and in_new_process(folder, replay, out, name):
            pass
    records = {}
    for path in sorted(set((out / name).iterdir()) - set(unfinished(out / name))):
        record = json.loads(path.read_text())
        if request["without_ptx"]:
            record["module"] = {"source": program.name, "options": words}
        records[f"{name}/{path.name}"] = record
    failure = "" if is_complete and not unfinished(out / name) else ", and it FAILED"
    print(f"{name}: {len(records)} launches{failure}", flush=True)
    return records


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        out = Path(folder, "out")
        (out / "data").mkdir(parents=True)
        runs = [
            pool.submit(record_run, out, program, request)
            for program in (Path(argument).resolve() for argument in sys.argv[2:])
            for request in REQUEST.finditer(program.read_text())
        ]
        texts = {name: json.dumps(record) for run in runs for name, record in run.result().items()}
        with zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in texts.items():
                archive.writestr(name, text)
            for name in sorted(set(re.findall(r'"(data/[\w.]+)"', "".join(texts.values())))):
                archive.write(out / name, name)


if __name__ == "__main__":
    main()
