"""Streams, graphs, threads and errors on a GPU. test_launch.py has the rest."""

import ctypes
import importlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import ptxgen
import pytest
from ptxgen import Module

pytestmark = pytest.mark.cuda

# A stream that sleeps for so many cycles is still busy when the host has queued its next launches.
LONG = 100_000_000


@pytest.fixture
def torch() -> Any:
    return importlib.import_module("torch")


def test_a_launch_follows_the_current_stream(nvcc: Module, torch: Any) -> None:
    x, y, z = torch.zeros(3, 8, device="cuda")
    nvcc["scale"].launch(1, 8, 8, 2.0, x, y)
    x.fill_(0)
    torch.cuda.synchronize()
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        torch.cuda._sleep(LONG)
        x.fill_(3)
        nvcc["scale"].launch(1, 8, 8, 2.0, x, y)
    nvcc["scale"].launch(1, 8, 8, 5.0, y, z, stream=stream)
    assert not stream.query()
    stream.synchronize()
    assert z.tolist() == [30] * 8


@pytest.mark.parametrize("mode", ["global", "thread_local"])
def test_a_graph_can_capture_the_first_launch(
    nvcc_path: Path, rust_path: Path, torch: Any, mode: str
) -> None:
    nvcc, rust = Module(nvcc_path), Module(rust_path)
    nvcc.set("weights", np.arange(4, dtype=np.float32))
    x, words = torch.zeros(4, device="cuda"), torch.zeros(5, dtype=torch.int32, device="cuda")
    matrix, box = torch.rand(8, 32, device="cuda"), torch.zeros(8, 32, device="cuda")
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph(), capture_error_mode=mode):
        nvcc["weigh"].launch(1, 4, x)
        nvcc["scale"].launch(1, 4, 4, 2.0, x, x)
        nvcc["increment"].launch(1, 3, words)
        nvcc["increment"].launch(1, 3, words, overlap=True)
        nvcc["count"].launch(1, 1)
        nvcc["box_by_pointer"].launch(1, 1, ptxgen.TensorMap(matrix, (8, 32)), 0, 0, box)
        rust["spacious"].launch(1, None, words[3:])
        rust["recursive"].launch(1, 1, words[4:], 50)
    assert not x.any() and nvcc.get("counter") == 10
    graph.replay()
    assert nvcc.get("counter") == 11
    del nvcc, rust
    graph.replay()
    assert (x.tolist(), words.tolist()) == ([0, 2, 4, 6], [4, 4, 4, 25_007, 1275])
    assert torch.equal(box, matrix)


def test_cupy_has_its_own_streams_and_graphs(nvcc_path: Path, torch: Any) -> None:
    cupy, module = importlib.import_module("cupy"), Module(nvcc_path)
    x = cupy.asarray(np.ones(4, np.float32))
    with cupy.cuda.Stream(non_blocking=True) as stream:
        with pytest.raises(ValueError, match="different streams"):
            module["scale"].launch(1, 4, 4, 2.0, x, torch.zeros(4, device="cuda"))
        stream.begin_capture()
        module["scale"].launch(1, 4, 4, 2.0, x, x)
        graph = stream.end_capture()
        for _ in range(3):
            graph.launch()
        assert x.get().tolist() == [8] * 4


def current_context() -> int | None:
    context = ctypes.c_void_p()
    assert ctypes.CDLL("libcuda.so.1").cuCtxGetCurrent(ctypes.byref(context)) == 0
    return context.value


def test_any_thread_may_launch_and_keeps_its_context(nvcc_path: Path, torch: Any) -> None:
    module, rows = Module(nvcc_path), list(torch.zeros(8, 4, dtype=torch.int32, device="cuda"))

    def increment(row: Any) -> None:
        before = current_context()
        for _ in range(100):
            module["increment"].launch(1, 4, row)
        assert current_context() == before

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(increment, rows))
    assert torch.stack(rows).eq(100).all()


def test_a_raw_address_and_a_maps_bytes_are_passed_on(nvcc: Module, torch: Any) -> None:
    matrix, box = torch.rand(8, 32, device="cuda"), torch.zeros(8, 32, device="cuda")
    map_bytes, address = (
        ptxgen.TensorMap(matrix, (8, 32)).tobytes(),
        ctypes.c_void_p(box.data_ptr()),
    )
    nvcc["box_by_value"].launch(1, 1, map_bytes, 0, 0, address, device=box.device)
    assert torch.equal(box, matrix)


def test_devices_must_not_be_mixed(nvcc_path: Path, torch: Any) -> None:
    module, x = Module(nvcc_path), torch.zeros(4, device="cuda")
    with pytest.raises(ValueError, match="argument 3 .* is on cuda:0, and argument 4 .* is on cpu"):
        module["scale"].launch(1, 4, 4, 2.0, x, x.cpu())
    with pytest.raises(ValueError, match="on cuda:0, and `device` is cuda:1"):
        module["scale"].launch(1, 4, 4, 2.0, x, x, device=1)
    module["count"].launch(1, 1)
    with pytest.warns(ptxgen.Notice, match="ran on the CPU"):
        module["scale"].launch(1, 4, 4, 2.0, x, x)
    assert (module.get("counter"), module.get("counter", device="cpu")) == (10, 11)


def test_a_module_for_another_gpu_says_so() -> None:
    module = Module(".version 8.7\n.target sm_120a\n.address_size 64\n.visible .entry k() { ret; }")
    with pytest.raises(ptxgen.CudaError, match="check the module's target"):
        module["k"].launch(1, 1, device="cuda")


def test_a_fault_is_named_by_the_next_call(nvcc_path: Path) -> None:
    code = f"""import ptxgen
module = ptxgen.Module({str(nvcc_path)!r})
module["optional"].launch(1, 1, None, None, device="cuda")
module.get("counter")"""
    ended = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, check=False, text=True
    )
    assert "ptxgen.CudaError" in ended.stderr and "ILLEGAL_ADDRESS" in ended.stderr
