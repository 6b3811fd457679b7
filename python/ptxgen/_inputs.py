"""Turns what a caller gives into the words and the sources that the native half reads."""

from __future__ import annotations

import os
from collections.abc import Iterable

from ._errors import InvalidTypeError, MissingFileError

Source = str | bytes | bytearray | os.PathLike[str]
"""A path, or what a file would hold."""


def words(value: object) -> list[str]:
    """One value or several, as the words that a flag would get."""
    if value is None:
        return []
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [str(item) for item in value]
    return [os.fspath(value) if isinstance(value, os.PathLike) else str(value)]


def listed(value: object) -> list[str]:
    """The same, for a flag that accepts a list with commas."""
    return [part for word in words(value) for part in word.split(",")]


def keywords(**given: object) -> dict[str, list[str]]:
    return {name: words(value) for name, value in given.items()}


def text(value: object, noun: str) -> str:
    if not isinstance(value, str):
        raise InvalidTypeError(f"{noun} must be a string, and not `{type(value).__name__}`")
    return value.encode(errors="replace").decode()


def source(given: object, name: str) -> tuple[str, bytes | None]:
    """A path, and the contents if no file has them. Such contents are called `name`."""
    if isinstance(given, bytes | bytearray | memoryview):
        return name, _without_terminator(bytes(given))
    if isinstance(given, str) and _is_contents(given):
        return name, _without_terminator(given.encode(errors="replace"))
    if not isinstance(given, str | os.PathLike):
        kind = type(given).__name__
        raise InvalidTypeError(f"give text, bytes or a path, and not `{kind}`")
    path = os.fsdecode(given)
    if not os.path.exists(path):
        raise MissingFileError(f"there is no file or folder {path[:200]!r}")
    return path, None


def _is_contents(given: str) -> bool:
    has_statement = "\n" in given or ";" in given or ".version " in given
    return has_statement and not os.path.exists(given)


def _without_terminator(contents: bytes) -> bytes:
    """NVRTC ends its PTX with a NUL. Text in UTF-16, and a binary, has others too."""
    stripped = contents.rstrip(b"\0")
    return contents if b"\0" in stripped else stripped
