import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal, SupportsIndex, TypeAlias, final

__all__ = [
    "VERSION",
    "Kernel",
    "Module",
    "TensorMap",
    "check",
    "evaluate",
    "evaluate_arrays",
    "layout",
    "query",
    "show",
]

_Keywords: TypeAlias = dict[str, list[str]]
_Sizes: TypeAlias = SupportsIndex | Sequence[SupportsIndex]

VERSION: str

@final
class Kernel:
    """A kernel of a module, as `module["name"]` gives it."""

    @property
    def name(self) -> str:
        """The kernel's name in the module."""
    @property
    def parameters(self) -> list[tuple[str, str]]:
        """The name and the type of each parameter."""
    @property
    def block(self) -> tuple[int, int, int] | None:
        """The block that every launch must have, if the kernel states one."""
    def launch(
        self,
        grid: _Sizes,
        block: _Sizes | None,
        *arguments: object,
        shared: SupportsIndex | None = None,
        cluster: _Sizes | None = None,
        device: object = None,
        stream: object = None,
        overlap: bool = False,
        cooperative: bool = False,
        seed: SupportsIndex | None = None,
        allow: str | Iterable[str] | None = None,
        deny: str | Iterable[str] | None = None,
        hazards: bool = True,
        past_views: bool = False,
    ) -> None:
        """Checks the arguments against the kernel's parameters, and launches where the arrays are.

        With NumPy arrays or CPU tensors the kernel runs on the CPU, and a fault or a hazard raises
        `KernelError`. With CUDA arrays the launch is queued on their framework's current stream.
        """

@final
class TensorMap:
    """A tensor map over an array or a tensor. Lists end with the innermost dimension."""

    def __new__(
        cls,
        tensor: object,
        box: _Sizes | None = None,
        *,
        swizzle: int | str | None = None,
        interleave: int | str | None = None,
        fill: Literal["zero", "nan"] | None = None,
        element_strides: _Sizes | None = None,
        type: str | None = None,
        shape: _Sizes | None = None,
        strides: _Sizes | None = None,
        lower: _Sizes | None = None,
        upper: _Sizes | None = None,
        channels: SupportsIndex | None = None,
        pixels: SupportsIndex | None = None,
        l2_promotion: int | None = None,
    ) -> TensorMap: ...
    @property
    def tensor(self) -> Any: ...
    def tobytes(self) -> bytes:
        """The 128 bytes of a map over a CUDA tensor."""

@final
class Module:
    def __new__(
        cls,
        path: str | os.PathLike[str],
        contents: bytes | None,
        max_steps: int | None,
        max_memory: int | None,
    ) -> Module: ...
    @property
    def kernel_names(self) -> list[str]: ...
    def kernel(self, name: str) -> Kernel: ...
    def set(self, name: str, value: object, element: str | None) -> None: ...
    def get(self, name: str, device: object, as_number: bool) -> Any: ...

def show(questions: list[str], keywords: _Keywords) -> str: ...
def query(keywords: _Keywords) -> str: ...
def check(sources: list[tuple[str, bytes | None]], keywords: _Keywords) -> str: ...
def layout(spelling: str, keywords: _Keywords) -> str: ...
def evaluate(spelling: str, values: list[object], target: str | None, bits: bool) -> list[Any]: ...
def evaluate_arrays(
    spelling: str, values: list[object], target: str | None, bits: bool, has_ml_dtypes: bool
) -> list[tuple[str, list[int], bytearray]]: ...
