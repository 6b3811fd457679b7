"""The answers. Each has the fields of its command's JSON, as attributes and as keys."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, TypeVar

_LONGEST_FIELD = 70
"""A repr cuts a field's value to so many characters."""


class Record(Mapping[str, Any]):
    """One object of an answer. A field that is no identifier is a key: `record["class"]`."""

    _shown: ClassVar[tuple[str, ...]] = ()
    """The fields that the repr has. The default is all of them."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.__dict__ = fields

    def __getattr__(self, name: str) -> Any:
        fields = ", ".join(vars(self))
        raise AttributeError(f"this {type(self).__name__} has no `{name}`; it has {fields}")

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))

    def __eq__(self, other: object) -> bool:
        # A field may be called `items`, which hides the method that a mapping compares by.
        return bool(vars(self) == (vars(other) if isinstance(other, Record) else other))

    def __repr__(self) -> str:
        names = [name for name in self._shown or self if name in self]
        fields = ", ".join(f"{name}={_cut(self[name])}" for name in names)
        return f"{type(self).__name__}({fields}{', …' if len(names) < len(self) else ''})"

    def to_json(self) -> str:
        """The record as `--format json` prints it."""
        return json.dumps(self, default=vars, ensure_ascii=False, separators=(",", ":"))


def _cut(value: object) -> str:
    if isinstance(value, list) and value and isinstance(value[0], Record):
        return f"[{value[0]!r}{f', and {len(value) - 1} more' if len(value) > 1 else ''}]"
    text = repr(value)
    is_long = len(text) > _LONGEST_FIELD and not isinstance(value, str)
    return text[:_LONGEST_FIELD] + "…" if is_long else text


class Form(Record):
    """A spelling with its operands."""

    _shown = ("spelling", "disposition", "evidence")
    spelling: str
    instruction: str
    disposition: str
    evidence: str
    operands: list[Record]
    floors: Mapping[str, str]


class Shown(Record):
    """What a question names. One that names no form has `instructions`, `directive` or `words`."""

    query: str
    forms: list[Form]

    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__(fields)
        self.forms = [Form(vars(form)) for form in self.forms]


class Row(Record):
    """A form that a query found."""

    _shown = ("spelling", "operands", "min_version")
    spelling: str
    operands: str
    shape: str
    instruction: str
    category: str
    deprecated: bool
    disposition: str
    evidence: str
    min_version: str | None
    max_version: str | None
    removed: bool
    targets: list[str]
    lowering: str | None
    message: str | None
    latency: float | None
    throughput: float | None
    operations: float | None


class Layout(Record):
    """Which thread and register hold each element of one operand."""

    _shown = ("spelling", "operand", "rows", "columns")
    spelling: str
    operand: str
    rows: int
    columns: int
    evidence: str
    cells: list[Record]


class Diagnostic(Record):
    """One thing that `check` or the runner says of one place."""

    _shown = ("severity", "code", "file", "line", "message")
    severity: str
    code: str
    line: int
    column: int
    message: str
    spelling: str | None
    targets: list[str]
    help: list[str]

    def __str__(self) -> str:
        place = f"{self['file']}:{self.line}" if "file" in self else f"line {self.line}"
        return f"{place}: {self.severity}: {self.message} [{self.code}]"


class FileReport(Record):
    """What `check` found in one file."""

    _shown = ("file", "diagnostics")
    file: str
    diagnostics: list[Diagnostic]
    floors: Mapping[str, str]
    unknown: list[str]

    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__(fields)
        self.diagnostics = [Diagnostic(vars(it)) for it in self.diagnostics]


class CheckResult(Record):
    """What `check` found. It is true if there is no error, as the command's exit status is 0."""

    files: list[FileReport]
    skipped: list[Record]

    def __init__(self, fields: dict[str, Any]) -> None:
        super().__init__(fields)
        self.files = [FileReport(vars(it)) for it in self.files]

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The diagnostics of all the files, each with its `file`."""
        return [
            Diagnostic({"file": report.file, **vars(diagnostic)})
            for report in self.files
            for diagnostic in report.diagnostics
        ]

    @property
    def errors(self) -> list[Diagnostic]:
        return [it for it in self.diagnostics if it.severity == "error"]

    @property
    def ok(self) -> bool:
        return not self.errors

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        diagnostics = _cut(self.diagnostics)
        return f"CheckResult(ok={self.ok}, files={len(self.files)}, diagnostics={diagnostics})"

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics)) or repr(self)


_R = TypeVar("_R", bound=Record)


def read_one(kind: type[_R], text: str) -> _R:
    return kind(vars(json.loads(text, object_hook=Record)))


def read_all(kind: type[_R], text: str) -> list[_R]:
    return [kind(vars(record)) for record in json.loads(text, object_hook=Record)]
