#!/usr/bin/env python3
"""Deletes one fence, wait, commit or barrier at a time from recorded launches, and runs them.

Usage: scripts/measure-deletions.py OUT.tsv WORK_FOLDER ARCHIVE.zip[:PATTERN]...

It needs an sm_90 GPU, ptxas and compute-sanitizer. The archives are in the format of
`record-launches.py`, and a pattern is a regular expression that chooses launches by their names.
The folder gets the mutants' modules and the sanitizer's logs.

The table has a row for each launch as it is, with line 0, and one for each of its deletions.
`gpu` is `same`, `changed`, `failed` or `hung`. Each of the sanitizer's tools has the number of its
reports, or `hung`. A mutant that hangs by itself is not run under the sanitizer.
"""

import csv
import importlib
import itertools
import json
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_uint64, c_void_p
from pathlib import Path
from typing import Any

recorder: Any = importlib.import_module("record-launches")
Json = dict[str, Any]

DELETIONS_IN_A_LAUNCH = 12
RUNS = 10
WORKERS = 12
HANG_SECONDS = {"gpu": 5, "memcheck": 15, "synccheck": 15, "racecheck": 40}
TOOLS = ["racecheck", "synccheck", "memcheck"]
COLUMNS = ["launch", "line", "statement", "replacement", "gpu", *TOOLS]

# A barrier with `.red` also computes a value, so it cannot be deleted.
STATEMENT = re.compile(
    r"(?:^|(?<=[{};:]))\s*(?P<statement>(?P<guard>@!?[%\w]+\s+)?"
    r"(?P<spelling>(?![\w.]*\.red\b)(?:bar|barrier|fence|membar"
    r"|cp\.async(?:\.bulk)?\.(?:commit_group|wait_group|wait_all)"
    r"|wgmma\.(?:fence|commit_group|wait_group)|mbarrier\.(?:try|test)_wait)\b[\w.:]*)"
    r"\s*(?P<first_operand>[%\w]*)[^;]*;)"
)

# Shared memory keeps its bytes between launches, where an early read would find the right values.
SCRUB = b"""
.version 8.0 .target sm_90 .address_size 64
.extern .shared .align 4 .b8 memory[];
.entry scrub() {
    .reg .u32 at, size, address;
    .reg .pred goes_on;
    mov.u32 at, %tid.x;
    shl.b32 at, at, 2;
    mov.u32 size, %dynamic_smem_size;
next:
    mov.u32 address, memory;
    add.u32 address, address, at;
    st.volatile.shared.u32 [address], 0x4b4d4f51;
    add.u32 at, at, 4096;
    setp.lt.u32 goes_on, at, size;
    @goes_on bra next;
}
"""
SCRUB_BLOCKS, SCRUB_THREADS, SCRUB_BYTES = 512, 1024, 227 << 10


def deletions_in(ptx: str, kernel: str) -> list[Json]:
    """Lists the deletions outside the module's other kernels."""
    deletions, is_in_another_kernel = [], False
    for number, line in enumerate(ptx.split("\n"), 1):
        code = line.partition("//")[0]
        if function := re.search(r"\.entry\s+([\w$]+)|\.func\b", code):
            is_in_another_kernel = function[1] not in (None, kernel)
        for found in [] if is_in_another_kernel else STATEMENT.finditer(code):
            replacement = ""
            if found["spelling"].startswith("mbarrier"):
                replacement = f"{found['guard'] or ''}setp.eq.u32 {found['first_operand']}, 0, 0;"
            deletions.append(
                {
                    "line": number,
                    "statement": found["statement"].replace("\t", " "),
                    "replacement": replacement.replace("\t", " "),
                    "spelling": found["spelling"],
                }
            )
    return deletions


def sample(deletions: list[Json], seed: str) -> list[Json]:
    """The spellings take turns, so that a kernel's many barriers do not crowd out its one fence."""
    by_spelling: dict[str, list[Json]] = {}
    for deletion in random.Random(seed).sample(deletions, len(deletions)):
        by_spelling.setdefault(deletion["spelling"], []).append(deletion)
    turns = itertools.chain(*itertools.zip_longest(*by_spelling.values()))
    chosen = [deletion for deletion in turns if deletion][:DELETIONS_IN_A_LAUNCH]
    return sorted(chosen, key=lambda deletion: deletion["line"])


def write_mutants(folder: Path, launch: str, numbers: "itertools.count[int]") -> list[Json]:
    """Each mutant's kernel gets a name of its own, by which the sanitizer's reports are counted."""
    record = json.loads((folder / launch).read_text())
    if not isinstance(record["module"], str):
        return []
    ptx = (folder / record["module"]).read_text().replace("\t", " ")
    deletions = sample(deletions_in(ptx, record["kernel"]), launch)
    if not deletions:
        return []
    mutants: list[Json] = []
    for deletion in [{"line": 0, "statement": "", "replacement": ""}, *deletions]:
        lines, at = ptx.split("\n"), deletion["line"] - 1
        lines[at] = lines[at].replace(deletion["statement"], deletion["replacement"], 1)
        name = f"mutant_{next(numbers)}"
        text = re.sub(rf"(?<=\.entry )\s*{re.escape(record['kernel'])}\b", name, "\n".join(lines))
        (folder / f"{name}.ptx").write_text(text)
        original = mutants[0]["name"] if mutants else name
        mutants.append({**deletion, "launch": launch, "name": name, "original": original})
    return mutants


def compile_mutant(name: str) -> None:
    """Leaves the cubin where the recorder looks for it."""
    options = ["-arch=sm_90a", "--fmad=false", "--entry", name, "-o", f"{name}-False.cubin"]
    compiled = subprocess.run(["ptxas", *options, f"{name}.ptx"], capture_output=True, check=False)
    if compiled.returncode != 0:
        sys.exit(f"ptxas refused {name}.ptx: {compiled.stderr.decode()}")


class Gpu:
    def __init__(self) -> None:
        context, module, self.scrub = c_void_p(), c_void_p(), c_void_p()
        recorder.driver("cuInit", 0)
        recorder.driver("cuDevicePrimaryCtxRetain", byref(context), 0)
        recorder.driver("cuCtxSetCurrent", context)
        recorder.driver("cuCtxSetLimit", recorder.STACK_SIZE, c_uint64(1024))
        recorder.driver("cuModuleLoadData", byref(module), SCRUB)
        recorder.driver("cuModuleGetFunction", byref(self.scrub), module, b"scrub")
        recorder.driver("cuFuncSetAttribute", self.scrub, recorder.MAX_DYNAMIC_SHARED, SCRUB_BYTES)
        self.results_of_originals: dict[str, list[list[str]]] = {}

    def launch(self, launch: str, name: str, tool: str) -> list[str]:
        """Returns each buffer's digest. The alarm ends the process if the kernel hangs."""
        signal.alarm(HANG_SECONDS[tool])
        if tool == "gpu":
            shape = (SCRUB_BLOCKS, 1, 1, SCRUB_THREADS, 1, 1, SCRUB_BYTES)
            recorder.driver("cuLaunchKernel", self.scrub, *shape, None, None, None)
        record = {**json.loads(Path(launch).read_text()), "module": f"{name}.ptx", "kernel": name}
        digests: list[str] = recorder.launch_saved(Path.cwd(), record, fuse=False)
        signal.alarm(0)
        return digests

    def changes_a_result(self, mutant: Json) -> bool:
        """A buffer that differs between the original's own runs does not count."""
        launch, original = mutant["launch"], mutant["original"]
        if original not in self.results_of_originals:
            runs = [self.launch(launch, original, "gpu") for _ in range(RUNS)]
            self.results_of_originals[original] = runs
        usual = [set(runs) for runs in zip(*self.results_of_originals[original], strict=True)]
        for _ in range(RUNS):
            pairs = zip(self.launch(launch, mutant["name"], "gpu"), usual, strict=True)
            if any(len(digests) == 1 and digest not in digests for digest, digests in pairs):
                return True
        return False


def work(tool: str, progress: Path) -> None:
    """Runs the mutants on standard input, until one of them hangs or breaks the context."""
    mutants, gpu = json.load(sys.stdin), Gpu()
    outcomes: dict[str, str] = {}
    for mutant in mutants:
        name = mutant["name"]
        progress.write_text(json.dumps({**outcomes, name: "hung"}))
        outcomes[name] = "same"
        try:
            if tool != "gpu":
                gpu.launch(mutant["launch"], name, tool)
            elif gpu.changes_a_result(mutant):
                outcomes[name] = "changed"
        except recorder.DriverError as error:
            print(f"The launch of {name} failed: {error}\n=========", flush=True)
            outcomes[name] = "failed"
            break
    progress.write_text(json.dumps(outcomes))


def run_in_workers(tool: str, mutants: list[Json]) -> dict[str, str]:
    """Returns each mutant's column. A new process takes over from one that a mutant ends."""
    sanitizer = ["compute-sanitizer", "--tool", tool, "--print-limit", "0"]
    sanitizer += ["--show-backtrace", "device", "--report-api-errors", "no"]
    outcomes: dict[str, str] = {}
    while left := [mutant for mutant in mutants if mutant["name"] not in outcomes]:
        log = Path(f"{tool}-{left[0]['name']}.log")
        with tempfile.NamedTemporaryFile() as progress, log.open("w") as output:
            command = [sys.executable, __file__, "--work", tool, progress.name]
            command = command if tool == "gpu" else sanitizer + command
            jobs = json.dumps(left).encode()
            subprocess.run(command, input=jobs, stdout=output, stderr=output, check=False)
            done = json.loads(progress.read() or "{}")
        printed = log.read_text(errors="replace")
        if not done:
            sys.exit(f"{tool} ran no kernel:\n{printed}")
        reports: Counter[str] = Counter()
        for report in re.split(r"(?m)^=========\s*$", printed):
            reports.update(set(re.findall(r"mutant_\d+", report)))
        for name, outcome in done.items():
            is_counted = tool != "gpu" and (outcome != "hung" or name in reports)
            outcomes[name] = str(reports[name]) if is_counted else outcome
    return outcomes


def measure(tool: str, mutants: list[Json]) -> None:
    """Each worker gets whole launches, since it has to run their originals too."""
    launches = [list(group) for _, group in itertools.groupby(mutants, lambda it: it["launch"])]
    shares = [list(itertools.chain(*launches[first::WORKERS])) for first in range(WORKERS)]
    with ThreadPoolExecutor(WORKERS) as pool:
        results = pool.map(run_in_workers, [tool] * WORKERS, shares)
        for share, outcomes in zip(shares, results, strict=True):
            for mutant in share:
                mutant[tool] = outcomes[mutant["name"]]
    print(f"{tool}: {Counter(mutant[tool] for mutant in mutants).most_common(5)}", flush=True)


def write_table(path: Path, mutants: list[Json]) -> None:
    with path.open("w") as file:
        table = csv.DictWriter(file, COLUMNS, "-", "ignore", delimiter="\t", lineterminator="\n")
        table.writeheader()
        table.writerows(mutants)


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    if sys.argv[1] == "--work":
        work(sys.argv[2], Path(sys.argv[3]))
        return
    table, folder = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve() / "mutants"
    mutants: list[Json] = []
    numbers = itertools.count()
    for argument in sys.argv[3:]:
        path, _, pattern = argument.partition(":")
        with zipfile.ZipFile(path) as archive:
            archive.extractall(folder)
            for name in sorted(archive.namelist()):
                if name.endswith(".json") and re.search(pattern, name):
                    mutants += write_mutants(folder, name, numbers)
    if not mutants:
        sys.exit("No chosen launch has a fence, a wait, a commit or a barrier.")
    write_table(table, mutants)
    os.chdir(folder)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(compile_mutant, [mutant["name"] for mutant in mutants]))
    for tool in ["gpu", *TOOLS]:
        measure(tool, [mutant for mutant in mutants if mutant.get("gpu") != "hung"])
        write_table(table, mutants)


if __name__ == "__main__":
    main()
