"""A module of PTX, with its kernels and its variables."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from typing import Any

from . import _native
from ._errors import InvalidValueError, UnknownNameError
from ._inputs import Source, source, text
from ._native import Kernel


class Module:
    """A module from `ptxgen build`, nvcc, NVRTC or Triton, as text, bytes or a path.

    The module is checked as `ptxgen run` checks it, and an error raises `ModuleError`.
    `module["name"]` gives a kernel, and iterating gives the kernels' names. `max_steps` and
    `max_memory` are the limits of a launch on the CPU. Diagnostics call text or bytes `name`.
    """

    __module__ = "ptxgen"

    def __init__(
        self,
        ptx: Source,
        *,
        name: str = "<ptx>",
        max_steps: float | None = None,
        max_memory: float | None = None,
    ) -> None:
        path, contents = source(ptx, text(name, "`name`"))
        self._name = path
        self._native = _native.Module(path, contents, _whole(max_steps), _whole(max_memory))
        self._kernels: dict[str, Kernel] = {}

    def __getitem__(self, name: str) -> Kernel:
        """Finds a kernel by its name, or by its name in C++ if that is unique."""
        if not isinstance(name, str) or name not in self._kernels:
            self._kernels[name] = self._native.kernel(text(name, "a kernel's name"))
        return self._kernels[name]

    def __contains__(self, name: object) -> bool:
        try:
            return isinstance(name, str) and self[name] is not None
        except UnknownNameError:
            return False

    def __iter__(self) -> Iterator[str]:
        return iter(self._native.kernel_names)

    def __len__(self) -> int:
        return len(self._native.kernel_names)

    def __repr__(self) -> str:
        return f"<ptxgen.Module {self._name} with the kernels {', '.join(self) or '(none)'}>"

    def set(self, name: str, value: object) -> None:
        """Sets a `.global` or `.const` variable, on the CPU and on every GPU.

        The value is given as a launch's argument is, but an array gives its elements. Those, and
        bytes, may fill only the start of a variable that has no Rust type. This waits for a GPU's
        work so far.
        """
        from ._arrays import elements_of

        name = text(name, "a variable's name")
        if (elements := elements_of(value)) is None:
            self._native.set(name, value, None)
        else:
            self._native.set(name, elements.contents, elements.element)

    def get(self, name: str, dtype: Any = None, *, device: object = None) -> Any:
        """Reads a variable, from where the last launch ran unless `device` says otherwise.

        With a NumPy dtype the result is an array, and with a ctypes type it is of that type.
        Otherwise it is the variable's one number, or its bytes. This waits for a GPU's work so far.
        """
        contents = self._native.get(text(name, "a variable's name"), device, dtype is None)
        if dtype is None:
            return contents
        try:
            if hasattr(dtype, "from_buffer_copy"):
                return dtype.from_buffer_copy(contents)
            return importlib.import_module("numpy").frombuffer(bytearray(contents), dtype)
        except (TypeError, ValueError) as error:
            problem = f"cannot read the {len(contents)} bytes of `{name}` as {dtype}: {error}"
            raise InvalidValueError(problem) from None


def _whole(limit: float | None) -> Any:
    """A limit may be written as `1e10`."""
    return int(limit) if isinstance(limit, float) and limit.is_integer() else limit
