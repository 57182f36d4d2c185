#!/usr/bin/env python3
"""Publishes the CSV files in bench/results.

It rewrites the table and the plots of docs/performance.md, and bench/results/README.md. It needs matplotlib.
"""

import argparse
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from measurements import Line, Measurements, read
from plot import draw_leads, draw_throughput
from tables import PYTHON_TABLES, TABLES, backends_table, plain_table, rows_table

RESULTS = Path(__file__).resolve().parent / "results"
DOCS = RESULTS.parent.parent / "docs"

INTRODUCTION = """# Results

`bench/figures.py` makes this page from the files beside it. Times are in milliseconds, on the CUDA back end
unless a table names another. [Performance](../../docs/performance.md) has the main table, and
[the benchmark's manual](../README.md) the method.
"""


def section(title: str, remark: str, lines: Sequence[Line], table: str) -> str:
    devices = " and ".join(sorted({line.text("device") for line in lines}))
    return f"## {title}\n\nOn an {devices}. {remark}\n\n{table}\n"


def sections(measurements: Measurements, back_ends: Measurements) -> Iterator[str]:
    for title, (remark, series, make) in TABLES.items():
        source = back_ends if make is backends_table else measurements
        if table := make(source):
            yield section(title, remark, source.of(series), table)
    for title, (remark, file, headings) in PYTHON_TABLES.items():
        lines = read(RESULTS / file)
        yield section(title, remark, lines, plain_table(lines, headings))


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    measurements = Measurements(sorted(RESULTS.glob("*.csv")))
    back_ends = Measurements(sorted(RESULTS.glob("back-ends/*.csv")))  # All of one GPU, CUDA's too.
    results = "\n".join([INTRODUCTION, *sections(measurements, back_ends)])
    (RESULTS / "README.md").write_text(results, encoding="utf-8")

    page = DOCS / "performance.md"
    table = rows_table(measurements) + "\n"
    text = re.sub(r"(?m)^\| id \|.*\n(\|.*\n)+", lambda _: table, page.read_text(encoding="utf-8"), count=1)
    page.write_text(text, encoding="utf-8")
    draw_throughput(measurements, DOCS / "throughput.svg")
    draw_leads(back_ends, DOCS / "leads.svg")


if __name__ == "__main__":
    try:
        main()
    except (ImportError, OSError, ValueError) as failure:
        sys.exit(f"figures.py: {failure}")
