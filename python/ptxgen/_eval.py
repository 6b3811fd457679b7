"""What a form computes."""

from __future__ import annotations

import importlib
import importlib.util
from typing import Any

from . import _dtypes, _native
from ._errors import InvalidTypeError
from ._inputs import text


def eval(
    spelling: str, *values: object, target: str | int | None = None, bits: bool = False
) -> Any:
    """Computes a form's results, bit for bit as a GPU does.

    A value is a number, a tuple of lanes or of a warp's threads, a matrix as a list of rows, or a
    string as the command takes it. The result is a number or a tuple of lanes, and several results
    are a tuple. If a value is an array, so is each result: the form is computed for each element,
    and the lanes of a packed operand are the last axis.

    With `bits`, unsigned integers are the raw bits of whole registers, and so are the results.
    """
    # This module imports ctypes and dataclasses, which would slow `import ptxgen`.
    from ._arrays import Elements

    spelling = text(spelling, "the spelling")
    given = [_value(value, place) for place, value in enumerate(values, 1)]
    chip = None if target is None else str(target)
    if any(isinstance(value, Elements) for value in given):
        numpy = importlib.import_module("numpy")
        has_ml_dtypes = importlib.util.find_spec("ml_dtypes") is not None
        arrays = _native.evaluate_arrays(spelling, given, chip, bool(bits), has_ml_dtypes)
        results = [
            numpy.frombuffer(contents, _dtypes.to_numpy(element)).reshape(shape)
            for element, shape, contents in arrays
        ]
    else:
        results = _native.evaluate(spelling, given, chip, bool(bits))
    return results[0] if len(results) == 1 else tuple(results)


def _value(value: object, place: int, depth: int = 0) -> object:
    from ._arrays import elements_of, scalar_of

    if type(value) in (int, float, bool, str):
        return value
    if isinstance(value, list | tuple | range) and depth < 2:
        return tuple(_value(item, place, depth + 1) for item in value)
    if (elements := elements_of(value)) is None:
        return scalar_of(value) or value
    if depth > 0:
        raise InvalidTypeError(
            f"value {place} is a list of arrays; join them with `numpy.stack(lanes, axis=-1)`"
        )
    if elements.element is None:
        dtype = getattr(value, "dtype", None)
        raise InvalidTypeError(f"value {place} is an array of {dtype}, which PTX has no type for")
    return elements
