"""The PTX ISA as a database, and launches of PTX kernels with or without a GPU.

>>> import ptxgen
>>> ptxgen.eval("add.s32", 2, 3)
5

`show`, `query`, `check`, `layout` and `eval` answer as the commands do. `Module` loads PTX, whose
kernels run on the CPU with NumPy arrays or CPU tensors, and on a GPU with CUDA tensors.
"""

import sys

if sys.version_info < (3, 10):  # noqa: UP036
    raise ImportError("the module ptxgen needs Python 3.10 or later; the program works without it")

from ._errors import (
    CudaError,
    Error,
    InvalidTypeError,
    InvalidValueError,
    KernelError,
    MissingFileError,
    ModuleError,
    Note,
    Notice,
    UnknownNameError,
)
from ._eval import eval
from ._lookups import check, layout, query, show
from ._module import Module
from ._native import VERSION as __version__
from ._native import Kernel, TensorMap
from ._records import CheckResult, Diagnostic, FileReport, Form, Layout, Record, Row, Shown

__all__ = [
    "CheckResult",
    "CudaError",
    "Diagnostic",
    "Error",
    "FileReport",
    "Form",
    "InvalidTypeError",
    "InvalidValueError",
    "Kernel",
    "KernelError",
    "Layout",
    "MissingFileError",
    "Module",
    "ModuleError",
    "Note",
    "Notice",
    "Record",
    "Row",
    "Shown",
    "TensorMap",
    "UnknownNameError",
    "__version__",
    "check",
    "eval",
    "layout",
    "query",
    "show",
]
