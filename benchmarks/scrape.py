#!/usr/bin/env python3
"""Times a whole scrape beside BeautifulSoup's parse of the same page, then pages past the usual size and past the limits.

Usage: benchmarks/scrape.py VERSION PAGE   (needs `pip install beautifulsoup4 lxml`; PTXGEN names the program)
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bs4 import BeautifulSoup

PTXGEN: str = os.environ.get("PTXGEN", "target/release/ptxgen")
RUNS: int = 7


def scrape(version: str, page: Path, must_pass: bool = True) -> tuple[float, float]:
    """The seconds and the peak megabytes of one scrape into a new database."""
    with tempfile.TemporaryDirectory() as folder:
        peak = Path(folder, "peak")
        command = [PTXGEN, "scrape", "--isa", version, "--from", str(page), "--db", f"{folder}/ptxgen.db"]
        start = time.perf_counter()
        # A child of this process would report the parser's memory as its own.
        subprocess.run(["time", "-f", "%M", "-o", str(peak), *command], check=must_pass, capture_output=True)
        return time.perf_counter() - start, int(peak.read_text().split()[-1]) / 1000


def parse(html: str) -> float:
    start = time.perf_counter()
    BeautifulSoup(html, "lxml")
    return time.perf_counter() - start


def repeated(html: str, times: int) -> str:
    """The page with more copies of its body, under other anchors."""
    body = html[html.index("<section") : html.rindex("</section>") + len("</section>")]
    copies = (re.sub(r' id="', f' id="copy{number}-', body) for number in range(times - 1))
    return html.replace(body, body + "".join(copies))


def with_grid(html: str, values: int) -> str:
    """The page with one more rule under `brkpt`, of `values` times 100,000 forms."""
    sizes = dict(zip("abcdef", [10, 10, 10, 10, 10, values]))
    slots = (f".{name} = {{ {', '.join(f'.{name}{n}' for n in range(size))} }}" for name, size in sizes.items())
    return html.replace("brkpt;", "brkpt;\nbrkpt.a.b.c.d.e.f;\n" + "\n".join(slots), 1)


def main(version: str, page: Path) -> None:
    html = page.read_text(encoding="utf-8")
    runs = [(*scrape(version, page), parse(html)) for _ in range(RUNS)]
    seconds, megabytes, soup = (statistics.median(column) for column in zip(*runs))
    print(f"scrape {seconds:.2f} s, {megabytes:.0f} MB; BeautifulSoup with lxml {soup:.2f} s (medians of {RUNS})")
    cases = [
        ("ten times the bytes", repeated(html, 10), True),
        ("ten times the forms", with_grid(html, 13), True),
        ("past the limit on bytes", repeated(html, 25), False),
        ("past the limit on nesting", html.replace("<section", "<div>" * 1_000_000 + "<section", 1), False),
        ("past the limit on forms", with_grid(html, 99), False),
        ("past the limit on one grid", with_grid(html, 101), False),
    ]
    for name, text, must_pass in cases:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            seconds, megabytes = scrape(version, Path(file.name), must_pass)
        print(f"{name}: {seconds:.2f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
