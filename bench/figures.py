#!/usr/bin/env python3
"""Prints the tables of docs/performance.md, and draws its plot, from gpuconv-bench's CSV files."""

import argparse
import sys
from pathlib import Path

from measurements import Measurements
from plot import draw
from tables import TABLES

BENCH = Path(__file__).resolve().parent


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "files",
        type=Path,
        nargs="*",
        default=sorted((BENCH / "results").glob("*.csv")),
        metavar="FILE",
        help="the default is all of bench/results; of two lines for one row, the later counts",
    )
    add(
        "--plot",
        type=Path,
        default=BENCH.parent / "docs" / "throughput.svg",
        metavar="FILE",
        help="an SVG or PNG file, which needs matplotlib 3.7; the default is docs/throughput.svg",
    )
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    measurements = Measurements(options.files)
    for title, make in TABLES.items():
        if table := make(measurements):
            print(f"### {title}\n\n{table}\n")
    drawn = draw(measurements, options.plot)
    print(f"Wrote {options.plot}" if drawn else "No plot: no file is of --suite lengths", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except (ImportError, OSError, ValueError) as failure:
        sys.exit(f"figures.py: {failure}")
