"""The Markdown tables of the performance page. Each is empty if nothing was measured for it."""

import math
from collections.abc import Callable, Iterable, Sequence
from statistics import geometric_mean, median

from measurements import Line, Measurements

MEBIBYTE = 2**20


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    def join(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cells) + " |"

    return "\n".join([join(header), "|---" * len(header) + "|", *map(join, rows)]) if rows else ""


def cell(value: float | None, layout: str = ".2f") -> str:
    return "" if value is None else format(value, layout)


def known(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None]


def mean(ratios: Iterable[float | None]) -> float | None:
    values = known(ratios)
    return geometric_mean(values) if values else None


def marked(ratio: float | None, target: float | None) -> str:
    """In bold if it is short of the target, as both are printed."""
    is_short = ratio is not None and target is not None and round(ratio, 2) < round(target, 2)
    return f"**{cell(ratio)}**" if is_short else cell(ratio)


def means_of(lines: Sequence[Line]) -> str:
    sentences = []
    # The peer of the other rows is in Python.
    with_cufft = [line for line in lines if line.text("cufft_ms")]
    for name, column in ("cuFFT", "peer_ms"), ("VkFFT", "vkfft_ms"), ("cuFFTDx", "cufftdx_ms"):
        ratios = known(line.ratio(column) for line in (with_cufft if name == "cuFFT" else lines))
        if ratios:
            sentences.append(f"{geometric_mean(ratios):.2f} times {name} on {len(ratios)} rows")
    return f"The geometric mean is {'; '.join(sentences)}." if sentences else ""


def rows_table(measurements: Measurements) -> str:
    lines = [line for line in measurements.of("table") if line.text("problem") or line.text("gpuconv_ms")]
    header = ["id", "Problem", "Batch", "gpuconv", "Peer", "Ratio", "Target", "VkFFT", "Ratio", "cuFFTDx"]
    table = markdown(
        [*header, "Floor", "Error", "Launches"],
        [
            [
                *map(line.text, ["id", "problem", "batch"]),
                cell(line.number("gpuconv_ms"), ".3f") or "failed",
                cell(line.number("peer_ms"), ".3f"),
                marked(line.ratio(), line.number("target")),
                cell(line.number("target")),
                cell(line.number("vkfft_ms"), ".3f") + ("" if line.vkfft_matches else r"\*"),
                marked(line.ratio("vkfft_ms"), 1),
                cell(line.number("cufftdx_ms"), ".3f"),
                cell(line.number("floor_ms"), ".3f"),
                cell(line.number("error"), ".1e"),
                line.text("launches"),
            ]
            for line in lines
        ],
    )
    notes = [means_of(lines)]
    if "**" in table:
        notes.append("A ratio in **bold** is short of its target, or behind VkFFT.")
    if not all(line.vkfft_matches for line in lines):
        notes.append(
            r"A \* marks a result that did not match the reference. The cause is not established and may lie"
            "\nin this benchmark; the time counts all the same."
        )
    return "\n".join([table, "", *filter(None, notes)]).strip()


def backends_table(measurements: Measurements) -> str:
    """A line with no cuFFT time of its own takes that of the CUDA back end's run."""
    on_cuda = {line.index: line for line in measurements.of("table")}
    header = ["id"]
    cells: list[dict[str, str]] = []
    for backend in measurements.backends("table"):
        if backend == "cuda":
            continue
        lines = []
        for line in measurements.of("table", backend):
            twin = on_cuda.get(line.index, line)
            if line.text("cufft_ms") or twin.text("cufft_ms"):
                lines.append(Line(line.fields | {"peer_ms": line.text("peer_ms") or twin.text("peer_ms")}))

        header.append(f"`{backend}`")
        cells.append({line.text("id"): cell(line.number("gpuconv_ms"), ".3f") or "failed" for line in lines})
        for name, column in ("cuFFT", "peer_ms"), ("VkFFT", "vkfft_ms"):
            if (overall := mean(line.ratio(column) for line in lines)) is not None:
                header.append(f"Times {name}")
                cells.append({"Geometric mean": cell(overall)})
                for line in lines:
                    star = r"\*" if name == "VkFFT" and not line.vkfft_matches else ""
                    cells[-1][line.text("id")] = cell(line.ratio(column)) + star

    labels = {label for column in cells for label in column}
    ordered = sorted(labels, key=lambda label: int(label) if label.isdigit() else math.inf)
    return markdown(header, [[label, *(column.get(label, "") for column in cells)] for label in ordered])


def axes_of(line: Line) -> list[int]:
    return [int(length) for length in line.text("problem").split()[1].split("x")]


def is_awkward(length: int) -> bool:
    """Whether it has a prime factor above 13."""
    return pow(2 * 3 * 5 * 7 * 11 * 13, length.bit_length(), length) != 0


RANDOM_GROUPS: dict[str, Callable[[Line], bool]] = {
    "All": lambda line: True,
    "Rank 1": lambda line: len(axes_of(line)) == 1,
    "Rank 2": lambda line: len(axes_of(line)) == 2,
    "Rank 3": lambda line: len(axes_of(line)) == 3,
    "Real": lambda line: line.text("problem").startswith("r"),
    "Complex": lambda line: line.text("problem").startswith("c"),
    "Double": lambda line: line.text("problem").startswith(("r64", "c64")),
    "Smooth": lambda line: not any(map(is_awkward, axes_of(line))),
    "Awkward": lambda line: any(map(is_awkward, axes_of(line))),
    "Circular": lambda line: not line.text("problem").endswith("open"),
    "Open": lambda line: line.text("problem").endswith("open"),
    "Under 32 MiB": lambda line: int(line.text("input_bytes")) < 32 * MEBIBYTE,
    "From 32 MiB": lambda line: int(line.text("input_bytes")) >= 32 * MEBIBYTE,
}


def random_table(measurements: Measurements) -> str:
    lines = measurements.of("random")
    rows = []
    for name, belongs in RANDOM_GROUPS.items():
        if ratios := known(line.ratio() for line in lines if belongs(line)):
            figures = map(cell, [geometric_mean(ratios), min(ratios), max(ratios)])
            rows.append([name, str(len(ratios)), *figures, str(sum(ratio < 1 for ratio in ratios))])
    table = markdown(["Problems", "Count", "Geometric mean", "Slowest", "Fastest", "Below 1"], rows)

    notes = []
    for remark, chosen in [
        ("Slower than cuFFT", [line for line in lines if (line.ratio() or 1) < 1]),
        ("gpuconv failed on", [line for line in lines if not line.text("gpuconv_ms")]),
        ("No time for cuFFT", [line for line in lines if not line.text("peer_ms")]),
    ]:
        if chosen:
            names = (f"{line.index} ({line.text('problem')}, batch {line.text('batch')})" for line in chosen)
            notes.append(f"{remark}: {'; '.join(names)}.")
    return "\n\n".join([table, *notes]).strip()


def operations_table(measurements: Measurements) -> str:
    def extra(ratio: float | None) -> str:
        return "" if ratio is None else f"{100 * (1 / ratio - 1):+.1f} %"

    rows = []
    for name, series in ("Formulas", "ops"), ("The window as an array", "array"):
        if ratios := [line.ratio() for line in measurements.of(series)]:
            rows.append([name, *map(extra, ratios), extra(mean(ratios))])
    return markdown(["id", *(str(line.index) for line in measurements.of("ops")), "Geometric mean"], rows)


def transforms_table(measurements: Measurements) -> str:
    rows = []
    for name, series in ("Forward", "fft"), ("Inverse", "ifft"):
        if ratios := [line.ratio() for line in measurements.of(series)]:
            rows.append([name, *map(cell, ratios), cell(mean(ratios))])
    return markdown(["id", *(str(line.index) for line in measurements.of("fft")), "Mean"], rows)


def tuning_table(measurements: Measurements) -> str:
    """How much longer the estimated plan takes than the tuned one."""
    rows = []
    for name, series in ("The table's rows", "tuned table"), ("Random problems", "tuned random"):
        if ratios := known(line.ratio("gpuconv_ms", "tuned_ms") for line in measurements.of(series)):
            figures = (f"{100 * (ratio - 1):+.1f} %" for ratio in (geometric_mean(ratios), max(ratios)))
            rows.append([name, str(len(ratios)), *figures, str(sum(ratio > 1.1 for ratio in ratios))])
    return markdown(["Problems", "Count", "Geometric mean", "Worst", "Beyond 10 %"], rows)


def overheads_table(measurements: Measurements) -> str:
    rows = []
    for backend in measurements.backends("overheads"):
        lines = measurements.of("overheads", backend)
        launched = [line for line in lines if line.text("bare_launches_us")]
        for name, values in {
            "Planning with nothing cached, ms": known(line.number("cold_plan_ms") for line in lines),
            "Planning from the disk cache, ms": known(line.number("disk_plan_ms") for line in lines),
            "`apply` on the host, µs": known(line.number("apply_us") for line in lines),
            "The same less its bare launches, µs": [
                float(line.text("apply_us")) - float(line.text("bare_launches_us")) for line in launched
            ],
        }.items():
            if values:
                rows.append([name, f"`{backend}`", cell(median(values), ".1f"), cell(max(values), ".1f")])
    return markdown(["What", "Back end", "Median", "Worst"], rows)


def workspace_table(measurements: Measurements) -> str:
    """Runs of lengths that have the same launches, and the same workspace for each byte of input."""
    rows: list[list[str]] = []
    for series in "c32", "r32":
        first = 0
        for line in measurements.of(series):
            figures = [line.text("launches"), cell(line.ratio("workspace_bytes", "input_bytes"))]
            if rows and rows[-1][0] == series and rows[-1][2:] == figures:
                rows[-1][1] = f"2^{first} to 2^{line.index}"
            else:
                first = line.index
                rows.append([series, f"2^{first}", *figures])
    return markdown(["Type", "Length", "Launches", "Workspace over input"], rows)


def signal_table(measurements: Measurements) -> str:
    rows = []
    for line in [*measurements.of("block"), *measurements.of("signal")]:
        rate = line.ratio("moved_bytes") if line.text("id").startswith("signal") else None
        rows.append(
            [
                *map(line.text, ["id", "problem", "batch"]),
                cell(line.number("gpuconv_ms"), ".3f") or "failed",
                cell(rate and rate / 1e9),
                cell(line.number("error"), ".1e"),
                line.text("launches"),
            ]
        )
    return markdown(["id", "Problem", "Batch", "gpuconv", "TB/s", "Error", "Launches of its plans"], rows)


def small_table(measurements: Measurements) -> str:
    others = [backend for backend in measurements.backends("small") if backend != "cuda"]
    times = {
        (backend, line.index): line.number("gpuconv_ms")
        for backend in others
        for line in measurements.of("small", backend)
    }
    rows = [
        [
            *map(line.text, ["id", "problem"]),
            *(
                cell(line.number(column), ".3f")
                for column in ("gpuconv_ms", "floor_ms", "cupy_ms", "torch_ms")
            ),
            cell(line.ratio(), ".1f"),
            cell(line.number("error"), ".1e"),
            *(cell(times.get((backend, line.index)), ".3f") for backend in others),
        ]
        for line in measurements.of("small")
    ]
    header = ["id", "Problem", "gpuconv", "Floor", "CuPy", "PyTorch", "Ratio", "Error"]
    return markdown([*header, *(f"`{backend}`" for backend in others)], rows)


TABLES = {
    "The table's rows": rows_table,
    "Small kernels": small_table,
    "Other back ends": backends_table,
    "Random problems": random_table,
    "Lengths": workspace_table,
    "Estimated against tuned": tuning_table,
    "Fused operations": operations_table,
    "Plain transforms": transforms_table,
    "Signal tools": signal_table,
    "Overheads": overheads_table,
}
