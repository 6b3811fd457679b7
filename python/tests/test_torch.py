"""PyTorch's tensors on the CPU."""

import importlib
from typing import Any

import ptxgen
import pytest
from ptxgen import Module

pytestmark = pytest.mark.torch


@pytest.fixture
def torch() -> Any:
    return importlib.import_module("torch")


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2", "bool"])
def test_a_dtype_that_numpy_lacks_is_its_bytes(nvcc: Module, torch: Any, name: str) -> None:
    source = torch.arange(4).to(getattr(torch, name))
    copy = torch.zeros_like(source)
    nvcc["copy_bytes"].launch(1, source.nbytes, source, copy)
    assert copy.float().tolist() == source.float().tolist()


def test_a_parameter_is_a_tensor(rust: Module, torch: Any) -> None:
    out = torch.nn.Parameter(torch.zeros(1, dtype=torch.bfloat16))
    rust["fill"].launch(1, 1, out, 1.5, None)
    assert out.item() == 1.5


def test_a_tensor_with_no_plain_memory_is_refused(nvcc: Module, torch: Any) -> None:
    with pytest.raises(ValueError, match="on meta"):
        nvcc["optional"].launch(1, 1, None, torch.zeros(1, device="meta"))
    with pytest.raises(TypeError, match="no plain memory"):
        nvcc["optional"].launch(1, 1, None, torch.ones(1).to_sparse())


def test_a_map_of_a_tensor_that_has_moved_is_refused(nvcc: Module, torch: Any) -> None:
    tensor, out = torch.zeros(8, 32), torch.zeros(256)
    tensor_map = ptxgen.TensorMap(tensor, (8, 32))
    tensor.resize_(1000, 32)
    with pytest.raises(ValueError, match="make a new map"):
        nvcc["box_by_value"].launch(1, 1, tensor_map, 0, 0, out)


def test_a_kernel_may_be_allowed_past_a_view(nvcc: Module, torch: Any) -> None:
    x = torch.zeros(4)
    nvcc["strided"].launch(1, 4, x[2:3], -1, 3, past_views=True)
    assert x.tolist() == [1, 1, 1, 0]


def test_eval_reads_tensors(torch: Any) -> None:
    x = torch.tensor([[1.5, -2], [3, 4]], dtype=torch.bfloat16).T
    assert ptxgen.eval("cvt.f32.bf16", x).tolist() == x.tolist()
