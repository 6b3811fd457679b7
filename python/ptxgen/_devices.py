"""Reads devices and streams for the native half."""

from __future__ import annotations

import re
import sys
from typing import Any

from ._errors import InvalidTypeError, InvalidValueError


def device_of(device: object) -> tuple[bool, int | None]:
    """Whether a device is a GPU, and its number if it has one."""
    name = f"cuda:{device}" if type(device) is int else str(device)
    found = re.fullmatch(r"cpu|(cuda)(?::([0-9]{1,4}))?", name)
    if found is None:
        raise InvalidValueError(f"`device` cannot be {device!r}: give 'cpu', 'cuda' or 'cuda:N'")
    return found[1] is not None, None if found[2] is None else int(found[2])


def stream_of(stream: Any) -> int:
    """The handle of a stream of PyTorch, CuPy or cuda-python."""
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if isinstance(handle, bool | float) or not hasattr(handle, "__int__") or int(handle) < 0:
        raise InvalidTypeError(f"`stream` must be a CUDA stream or its handle, and not {stream!r}")
    return int(handle)


def _torch_on_gpu() -> Any:
    torch = sys.modules.get("torch")
    return torch if torch is not None and torch.cuda.is_initialized() else None


def current_gpu() -> int:
    """The current GPU of the framework that the process uses."""
    if (torch := _torch_on_gpu()) is not None:
        return int(torch.cuda.current_device())
    if (cupy := sys.modules.get("cupy")) is not None:
        return int(cupy.cuda.get_device_id())
    return 0


def current_stream(gpu: int) -> int:
    """The same framework's current stream, for a launch whose arguments name none."""
    if (torch := _torch_on_gpu()) is not None and gpu < torch.cuda.device_count():
        return int(torch.cuda.current_stream(gpu).cuda_stream)
    if (cupy := sys.modules.get("cupy")) is not None:
        return int(cupy.cuda.get_current_stream(gpu).ptr)
    return 0
