"""The exceptions, and the warnings."""

import warnings

from ._records import Diagnostic, read_all


class Error(Exception):
    """The base of ptxgen's exceptions. The message names the cause and the cure."""

    __module__ = "ptxgen"

    def __str__(self) -> str:
        return str(self.args[0]) if self.args else ""


class InvalidTypeError(Error, TypeError):
    """There are too many or too few arguments, or one is of the wrong kind."""

    __module__ = "ptxgen"


class InvalidValueError(Error, ValueError):
    """An argument is of the right kind, but breaks a limit."""

    __module__ = "ptxgen"


class UnknownNameError(InvalidValueError, KeyError):
    """No form, kernel or variable has the name."""

    __module__ = "ptxgen"


class MissingFileError(Error, FileNotFoundError):
    """A path names no file."""

    __module__ = "ptxgen"


class ModuleError(InvalidValueError):
    """A module cannot be loaded. `diagnostics` has the errors that `check` finds in it."""

    __module__ = "ptxgen"

    def __init__(self, message: str, diagnostics_json: str = "[]") -> None:
        super().__init__(message)
        self.diagnostics: list[Diagnostic] = read_all(Diagnostic, diagnostics_json)


class KernelError(Error, RuntimeError):
    """The runner found a fault or a hazard. `output` is what the kernel had printed."""

    __module__ = "ptxgen"

    def __init__(self, message: str, diagnostics_json: str = "[]", output: str = "") -> None:
        super().__init__(message)
        self.diagnostics: list[Diagnostic] = read_all(Diagnostic, diagnostics_json)
        self.output = output


class CudaError(Error, RuntimeError):
    """There is no GPU, or its driver reported an error."""

    __module__ = "ptxgen"


class Notice(UserWarning):
    """Something that may make a result other than the caller expects."""

    __module__ = "ptxgen"


class Note(Notice):
    """A remark such as `H100 means sm_90a`. It is hidden unless a filter asks for it."""

    __module__ = "ptxgen"


warnings.filterwarnings("ignore", category=Note, append=True)
