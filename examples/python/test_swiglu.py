"""The operator of swiglu.py. Run with `pytest -m torch`, or with `pytest -m cuda` on a GPU."""

import importlib

import pytest

CPU = pytest.param("cpu", marks=pytest.mark.torch)
CUDA = pytest.param("cuda", marks=pytest.mark.cuda)


@pytest.mark.parametrize("device", [CPU, CUDA])
def test_the_compiled_layer_agrees_with_pytorch(device: str) -> None:
    importlib.import_module("swiglu").compare(device)


@pytest.mark.cuda
def test_the_compiler_can_make_a_cuda_graph_of_it() -> None:
    importlib.import_module("swiglu").compare("cuda", mode="reduce-overhead")


@pytest.mark.parametrize("device", [CPU, CUDA])
def test_it_is_a_well_formed_operator(device: str) -> None:
    torch, operator = importlib.import_module("torch"), importlib.import_module("swiglu").swiglu
    for shape in ((3, 100), (0, 4)):
        gate, up = torch.randn(2, *shape, device=device)
        torch.library.opcheck(operator, (gate.T, up.T))
    with pytest.raises(TypeError, match="needs elements of f32, and the array has f16"):
        operator(*torch.ones(2, 4, device=device, dtype=torch.float16))
