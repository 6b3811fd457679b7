"""`show`, `query`, `check` and `layout`, against the JSON of the program in the same wheel."""

import json
import multiprocessing
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ptxgen
import pytest

MMA = "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
HEAD = ".version 8.0\n.target sm_80\n.address_size 64\n"
WRONG = HEAD + ".entry k() {\n  membar.glob;\n}\n"


def printed(*arguments: str) -> list[Any]:
    program = Path(sys.executable).with_name("ptxgen")
    command = [str(program), *arguments, "--format=json"]
    text = subprocess.run(command, capture_output=True, check=False).stdout
    return json.loads(text) if text.startswith(b"[") else list(map(json.loads, text.splitlines()))


def plain(records: Iterable[ptxgen.Record]) -> list[Any]:
    return [json.loads(record.to_json()) for record in records]


def test_importing_loads_no_framework() -> None:
    code = "import sys, ptxgen; print(*{'numpy', 'torch', 'ctypes'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_show_gives_what_the_command_prints() -> None:
    questions = ["add.s32", "redux", ".maxntid", "vadd.s32.s32.s32"]
    assert plain(ptxgen.show(questions)) == printed("show", *questions)
    form = ptxgen.show("redux.sync.add.s32").forms[0]
    assert form.floors["sm_80"] == "7.0" and "sm_75" not in form.floors
    assert [operand.name for operand in form.operands] == ["dst", "src", "membermask"]
    assert repr(form).startswith("Form(spelling='redux.sync.add.s32', ")
    assert pickle.loads(pickle.dumps(form)) == form
    with pytest.raises(AttributeError, match="it has spelling"):
        _ = form.speling


def test_query_has_the_filters_of_the_command() -> None:
    rows = ptxgen.query(opcode=["cvt", "redux"], match="*e4m3*", target=89, cuda=12.4)
    flags = ["--opcode=cvt,redux", "--match=*e4m3*", "--target=89", "--cuda=12.4"]
    assert rows and plain(rows) == printed("query", *flags)
    assert all("sm_89" in row.targets for row in rows)
    assert ptxgen.query(opcode="redux", target="sm_75") == []


def test_layout_gives_what_the_command_prints() -> None:
    assert plain(ptxgen.layout(MMA)) == printed("layout", MMA)
    [a] = ptxgen.layout(MMA, operand="a", at=(9, 2))
    assert [(cell.thread, cell.register) for cell in a.cells] == [(5, 1)]


def test_check_reads_paths_and_text(tmp_path: Path) -> None:
    path = tmp_path / "wrong.ptx"
    path.write_text(WRONG)
    assert plain(ptxgen.check(path).files) == printed("check", str(path))
    for source in (str(path), [path], WRONG, WRONG.encode("utf-16"), WRONG.replace("\n", "\r\n")):
        result = ptxgen.check(source)
        assert not result and not result.ok
        assert (5, "membar.glob") in [(it.line, it.spelling) for it in result.errors]
    assert "wrong.ptx:5: error: " in str(ptxgen.check(path))
    both = ptxgen.check(WRONG, WRONG.replace("glob", "gl"))
    assert [len(report.diagnostics) for report in both.files] == [1, 0]


def test_check_reads_inline_assembly_for_a_target() -> None:
    source = '#if NEW\nvoid f() { asm volatile("fence.proxy.async;" ::: "memory"); }\n#endif\n'
    assert ptxgen.check(source, language="cuda", target="H100", define={"NEW": 1})
    assert ptxgen.check(source, name="f.cu", target="A100", define="NEW=0")
    [error] = ptxgen.check(source, name="f.cu", target="A100", define="NEW").errors
    assert (error.file, error.line, error.targets) == ("f.cu", 2, ["sm_80"])


@pytest.mark.parametrize(
    ("extension", "source"),
    [
        ("cu", 'void f(int x) { asm("neg.s33 %0, %0;" : "+r"(x)); }'),
        ("py", 'y = tl.inline_asm_elementwise("neg.s33 $0, $1;", "=r,r", [x], tl.int32, True, 1)'),
        ("rs", 'fn f(x: i32) { unsafe { asm!("neg.s33 {0}, {0};", inout(reg32) x) } }'),
    ],
)
def test_check_finds_the_language_of_text(extension: str, source: str) -> None:
    [error] = ptxgen.check(source).errors
    assert (error.file, error.spelling) == (f"<text>.{extension}", "neg.s33")


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: ptxgen.show("ld.globl.f32"), KeyError, "ld.global.f32"),
        (lambda: ptxgen.show(5), TypeError, "must be a string"),  # type: ignore[call-overload]
        (lambda: ptxgen.show("\0\ud800"), KeyError, "is no form"),
        (lambda: ptxgen.query(target="sm_91"), ValueError, "sm_90"),
        (lambda: ptxgen.query(since="new"), ValueError, "`since` cannot be `new`"),
        (lambda: ptxgen.query(ptx=8.0, cuda=12.4), ValueError, "not both"),
        (lambda: ptxgen.layout("add.s32"), ValueError, "no matrix"),
        (lambda: ptxgen.layout("mma.wrong"), KeyError, "is no form"),
        (lambda: ptxgen.check("int x;"), ValueError, "no inline PTX"),
        (lambda: ptxgen.check("missing.ptx"), FileNotFoundError, "missing.ptx"),
        (lambda: ptxgen.check(WRONG, allow="rce"), ValueError, "`allow` cannot .*nearest: race"),
        (lambda: ptxgen.check([]), ValueError, "empty"),
        (lambda: ptxgen.layout(MMA, at=(-1, 2)), ValueError, "from 0 up"),
    ],
)
def test_an_exception_names_the_cause(
    call: Callable[[], object], kind: type[Exception], words: str
) -> None:
    with pytest.raises(kind, match=words) as raised:
        call()
    assert isinstance(raised.value, ptxgen.Error)


def test_a_notice_is_a_warning_at_the_caller() -> None:
    with pytest.warns(ptxgen.Notice, match="newer than this data") as caught:
        ptxgen.query(opcode="redux", cuda="13.6")
    assert caught[0].filename == __file__
    with pytest.warns(ptxgen.Note, match="H100 means sm_90a"):
        ptxgen.query(opcode="redux", target="H100")


def count_errors(text: str) -> int:
    return len(ptxgen.check(text).errors)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_and_forked_processes_get_the_same_answers() -> None:
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(count_errors, [WRONG] * 4)) == [1] * 4
    with multiprocessing.get_context("fork").Pool(1) as processes:
        assert processes.apply_async(count_errors, [WRONG]).get(timeout=120) == 1
