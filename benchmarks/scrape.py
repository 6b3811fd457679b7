#!/usr/bin/env python3
"""Times a whole scrape beside BeautifulSoup's parse of the same page, then pages past the usual
size and past the limits.

Usage: benchmarks/scrape.py VERSION PAGE
It needs `pip install beautifulsoup4 lxml`. PTXGEN names the program.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from bs4 import BeautifulSoup

PTXGEN: str = os.environ.get("PTXGEN", "target/release/ptxgen")
RUNS: int = 7


def scrape(version: str, page: Path, must_pass: bool = True) -> tuple[float, float]:
    """The seconds and the peak megabytes of one scrape into a new database."""
    with tempfile.TemporaryDirectory() as folder:
        peak = Path(folder, "peak")
        database = Path(folder, "ptxgen.db")
        # A child of this process would report the parser's memory as its own.
        measure = ["time", "-f", "%M", "-o", str(peak)]
        command = [PTXGEN, "scrape", "--isa", version, "--from", str(page), "--db", str(database)]
        start = time.perf_counter()
        subprocess.run(measure + command, check=must_pass, capture_output=True)
        seconds = time.perf_counter() - start
        kilobytes = int(peak.read_text().split()[-1])
        return seconds, kilobytes / 1000


def parse(html: str) -> float:
    start = time.perf_counter()
    BeautifulSoup(html, "lxml")
    return time.perf_counter() - start


def repeated(html: str, times: int) -> str:
    """The page with more copies of its body, under other anchors."""
    body = html[html.index("<section") : html.rindex("</section>") + len("</section>")]
    copies = (body.replace(' id="', f' id="copy{number}-') for number in range(times - 1))
    return html.replace(body, body + "".join(copies))


def with_grid(html: str, values: int) -> str:
    """The page with one more rule under `brkpt`, of `values` times 100,000 forms."""
    sizes = {"a": 10, "b": 10, "c": 10, "d": 10, "e": 10, "f": values}
    slots = []
    for name, size in sizes.items():
        qualifiers = ", ".join(f".{name}{number}" for number in range(size))
        slots.append(f".{name} = {{ {qualifiers} }}")
    return html.replace("brkpt;", "brkpt;\nbrkpt.a.b.c.d.e.f;\n" + "\n".join(slots), 1)


def main(version: str, page: Path) -> None:
    html = page.read_text(encoding="utf-8")
    scrape_times, peaks, parse_times = [], [], []
    for _ in range(RUNS):
        seconds, megabytes = scrape(version, page)
        scrape_times.append(seconds)
        peaks.append(megabytes)
        parse_times.append(parse(html))
    print(
        f"scrape {median(scrape_times):.2f} s, {median(peaks):.0f} MB; "
        f"BeautifulSoup with lxml {median(parse_times):.2f} s (medians of {RUNS})"
    )
    nested = html.replace("<section", "<div>" * 1_000_000 + "<section", 1)
    cases = [
        ("ten times the bytes", repeated(html, 10), True),
        ("ten times the forms", with_grid(html, 13), True),
        ("past the limit on bytes", repeated(html, 25), False),
        ("past the limit on nesting", nested, False),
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
