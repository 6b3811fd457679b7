"""`show`, `query`, `check` and `layout`. Their keywords are their commands' flags.

Each also has `db` and `isa`, which choose the data as the global flags do.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Literal, overload

from . import _native
from ._errors import InvalidTypeError, InvalidValueError
from ._inputs import Source, keywords, listed, source, text, words
from ._records import CheckResult, Layout, Row, Shown, read_all, read_one

_Path = str | os.PathLike[str]
_Names = str | Iterable[str]
_Version = str | float


@overload
def show(question: str, *, db: _Path | None = None, isa: _Version | None = None) -> Shown: ...
@overload
def show(
    question: list[str] | tuple[str, ...], *, db: _Path | None = None, isa: _Version | None = None
) -> list[Shown]: ...
def show(
    question: str | list[str] | tuple[str, ...],
    *,
    db: _Path | None = None,
    isa: _Version | None = None,
) -> Shown | list[Shown]:
    """Explains a spelling, a statement, an instruction, a qualifier, a directive or everyday words.

    A list of questions gives a list, far more quickly than a call for each. A question that names
    nothing raises `UnknownNameError`, with the nearest forms.
    """
    asked = question if isinstance(question, list | tuple) else [question]
    questions = [text(it, "a question") for it in asked]
    answers = read_all(Shown, _native.show(questions, keywords(db=db, isa=isa)))
    return answers[0] if isinstance(question, str) else answers


def query(
    *,
    opcode: _Names | None = None,
    category: _Names | None = None,
    match: _Names | None = None,
    disposition: _Names | None = None,
    evidence: _Names | None = None,
    since: _Version | None = None,
    target: str | int | None = None,
    not_target: _Names | int | None = None,
    needs: str | int | None = None,
    ptx: _Version | None = None,
    cuda: _Version | None = None,
    lowering: _Names | None = None,
    refused: bool = False,
    sort: Literal["latency", "throughput"] | None = None,
    db: _Path | None = None,
    isa: _Version | None = None,
) -> list[Row]:
    """Lists the forms that pass all the filters. A list asks for any of its values."""
    given = keywords(
        opcode=listed(opcode),
        category=listed(category),
        match=match,
        disposition=listed(disposition),
        evidence=listed(evidence),
        since=since,
        target=target,
        not_target=listed(not_target),
        needs=needs,
        ptx=ptx,
        cuda=cuda,
        lowering=listed(lowering),
        refused=bool(refused),
        sort=sort,
        db=db,
        isa=isa,
    )
    return read_all(Row, _native.query(given))


def check(
    *sources: Source | Iterable[Source],
    name: str = "<text>",
    target: _Names | int | None = None,
    ptx: _Version | None = None,
    cuda: _Version | None = None,
    driver: str | int | None = None,
    retarget: bool = False,
    define: _Names | Mapping[str, object] | None = None,
    undefine: _Names | None = None,
    allow: _Names | None = None,
    deny: _Names | None = None,
    language: str | None = None,
    exclude: _Names | None = None,
    config: _Path | None = None,
    no_config: bool = False,
    compile_commands: _Path | None = None,
    baseline: _Path | None = None,
    db: _Path | None = None,
    isa: _Version | None = None,
) -> CheckResult:
    """Checks modules, sources with inline assembly, binaries and folders.

    A source is a path, bytes, or a string with a line break or a semicolon, which is the text
    itself. Reports call such text `name`, whose extension or `language` tells what it is; with
    neither, each language is tried. An error in a source raises nothing: the result is then false,
    and has the diagnostics.
    """
    each: list[object] = []
    for given in sources:
        is_one = isinstance(given, str | bytes | bytearray | memoryview)
        each.extend(given if isinstance(given, Iterable) and not is_one else [given])
    if sources and not each:
        raise InvalidValueError("the list of sources is empty, so nothing would be checked")
    if isinstance(define, Mapping):
        define = [f"{macro}={value}" for macro, value in define.items()]
    flags = keywords(
        target=listed(target),
        ptx=ptx,
        cuda=cuda,
        driver=driver,
        retarget=bool(retarget),
        define=define,
        undefine=undefine,
        allow=listed(allow),
        deny=listed(deny),
        language=language,
        exclude=exclude,
        config=config,
        no_config=bool(no_config),
        compile_commands=compile_commands,
        baseline=baseline,
        db=db,
        isa=isa,
    )
    stem, extension = os.path.splitext(text(name, "`name`"))
    # The library takes two sources with one name for the same file.
    inputs = [
        source(given, name if len(each) == 1 else f"{stem}-{number}{extension}")
        for number, given in enumerate(each, 1)
    ]
    if language is None and not extension:
        inputs = [_with_language(path, contents, flags) for path, contents in inputs]
    return read_one(CheckResult, _native.check(inputs, flags))


def _with_language(
    path: str, contents: bytes | None, flags: dict[str, list[str]]
) -> tuple[str, bytes | None]:
    """Gives text the extension of the language in which it has the most PTX."""
    if contents is None:
        return path, None
    found = {}
    for extension in (".cu", ".py", ".rs", ".jl", ".mojo"):
        trial = _native.check([(path + extension, contents)], {**flags, "no_config": ["True"]})
        for report in read_one(CheckResult, trial).files:
            if "statements" not in report:
                # A module and a binary are known by how they start.
                return path, contents
            found[extension] = (report.statements, report.left_out + len(report.unresolved))
    best = max(found, key=found.__getitem__, default=None)
    if best is None or found[best] == (0, 0):
        raise InvalidValueError(
            f"{path} is no module, which starts with `.version`, and has no inline PTX; "
            "if it is a source that may have none, give its `language`"
        )
    return path + best, contents


def layout(
    spelling: str,
    *,
    operand: str | None = None,
    thread: int | None = None,
    at: tuple[int, int] | None = None,
    select: Mapping[str, int] | None = None,
    db: _Path | None = None,
    isa: _Version | None = None,
) -> list[Layout]:
    """Says which thread and register hold each element, for each operand that is a matrix."""
    place, selected = words(at), select or {}
    if len(place) not in (0, 2):
        raise InvalidTypeError("`at` must be a row and a column, such as (9, 2)")
    if not isinstance(selected, Mapping):
        raise InvalidTypeError("`select` must be a dict, such as {'f': 1}")
    given = keywords(
        operand=operand,
        thread=thread,
        row=place[:1],
        column=place[1:],
        selectors=selected.keys(),
        select=selected.values(),
        db=db,
        isa=isa,
    )
    return read_all(Layout, _native.layout(text(spelling, "the spelling"), given))
