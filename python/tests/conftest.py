"""The modules and the devices that the tests share. scripts/test-python builds the modules."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ptxgen
import pytest

BUILT = Path(__file__).parents[2] / "target" / "kernels"


@dataclass
class Device:
    """Moves a NumPy array to a framework's array, and back."""

    name: str
    put: Callable[[Any], Any]
    get: Callable[[Any], Any]


@pytest.fixture(
    params=[
        "numpy",
        pytest.param("torch-cpu", marks=pytest.mark.torch),
        pytest.param("torch-cuda", marks=pytest.mark.cuda),
        pytest.param("cupy-cuda", marks=pytest.mark.cuda),
    ]
)
def device(request: pytest.FixtureRequest) -> Device:
    package, _, name = request.param.partition("-")
    framework = importlib.import_module(package)
    if package == "numpy":
        return Device("cpu", lambda array: array.copy(), lambda array: array)
    if package == "cupy":
        return Device(name, framework.asarray, lambda array: array.get())
    return Device(name, lambda it: framework.tensor(it, device=name), lambda it: it.cpu().numpy())


@pytest.fixture(scope="session")
def nvcc_path() -> Path:
    return BUILT / "python-nvcc.ptx"


@pytest.fixture(scope="session")
def nvcc(nvcc_path: Path) -> ptxgen.Module:
    """kernels.cu"""
    return ptxgen.Module(nvcc_path)


@pytest.fixture(scope="session")
def rust_path() -> Path:
    return BUILT / "python-rust.ptx"


@pytest.fixture(scope="session")
def rust(rust_path: Path) -> ptxgen.Module:
    """kernels/src/lib.rs"""
    return ptxgen.Module(rust_path)
