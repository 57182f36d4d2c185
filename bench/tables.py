"""The Markdown tables of the results. Each is empty if nothing was measured for it."""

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


def rows_table(measurements: Measurements) -> str:
    """The one table of docs/performance.md."""
    lines = sorted([*measurements.of("table"), *measurements.of("small")], key=lambda line: line.index)
    rows = [
        [
            *map(line.text, ["id", "problem", "batch"]),
            *(cell(line.number(column), ".3f") for column in ("gpuconv_ms", "floor_ms", "peer_ms")),
            cell(line.ratio(), ".1f"),
            cell(line.ratio("vkfft_ms"), ".1f"),
        ]
        for line in lines
    ]
    return markdown(
        ["id", "Problem", "Batch", "gpuconv", "Floor", "Peer", "Times the peer", "Times VkFFT"], rows
    )


OTHER_PEERS = {"VkFFT": "vkfft_ms", "cuFFTDx": "cufftdx_ms"}


def details_table(measurements: Measurements) -> str:
    lines = measurements.of("table")
    rows = [
        [
            line.text("id"),
            cell(line.number("error"), ".1e"),
            *map(line.text, ["launches", "vkfft_variant"]),
            *(cell(line.number(column), ".3f") for column in OTHER_PEERS.values()),
        ]
        for line in lines
    ]
    means = [cell(mean(line.ratio(column) for line in lines)) for column in OTHER_PEERS.values()]
    total = [["Over gpuconv, geometric mean", "", "", "", *means]] if rows else []
    return markdown(["id", "Error", "Launches", "VkFFT's best form", *OTHER_PEERS], rows + total)


def backends_table(measurements: Measurements) -> str:
    on_cuda = {line.index: line.text("gpuconv_ms") for line in measurements.with_cufft("cuda")}
    columns = {"id": [*map(str, on_cuda), "Geometric mean"]}
    for backend in measurements.backends("table"):
        measured = {line.index: line.fields for line in measurements.with_cufft(backend)}
        lines = [Line(measured.get(index, {}) | {"cuda_ms": time}) for index, time in on_cuda.items()]
        ratios = {"times cuFFT": [line.ratio() for line in lines]}
        if backend == "cuda":
            ratios["times vkdispatch"] = [line.ratio("vkdispatch_ms") for line in lines]
        else:
            ratios["times VkFFT"] = [line.ratio("vkfft_ms") for line in lines]
            ratios["time over CUDA's"] = [line.ratio("gpuconv_ms", "cuda_ms") for line in lines]
        for name, values in ratios.items():
            if known(values):
                columns[f"`{backend}`: {name}"] = [*map(cell, values), cell(mean(values))]
    return markdown(list(columns), list(zip(*columns.values(), strict=True))) if on_cuda else ""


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
    if any(ratios := [line.ratio("nvmath_ms") for line in measurements.of("array")]):
        rows.append(["nvmath-python's time over that", *map(cell, ratios), cell(mean(ratios))])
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
            line.text("id"),
            *(cell(line.number(column), ".3f") for column in ("cupy_ms", "torch_ms")),
            cell(line.number("error"), ".1e"),
            *(cell(times.get((backend, line.index)), ".3f") for backend in others),
        ]
        for line in measurements.of("small")
    ]
    header = ["id", "CuPy", "PyTorch", "Error"]
    return markdown([*header, *(f"`{backend}`" for backend in others)], rows)


def jobs_table(measurements: Measurements) -> str:
    rows = [
        [
            str(line.index),
            *map(line.text, ["problem", "batch"]),
            cell(line.number("gpuconv_ms"), ".3f"),
            line.text("beside"),
            cell(line.number("peer_ms"), ".3f"),
            cell(line.ratio()),
        ]
        for line in measurements.of("job")
    ]
    return markdown(["id", "Job", "Batch", "gpuconv", "Stands beside", "Its time", "Ratio"], rows)


def plain_table(lines: Sequence[Line], headings: dict[str, str]) -> str:
    """The columns that have headings, as the file has them."""
    return markdown(list(headings.values()), [list(map(line.text, headings)) for line in lines])


# For each title: what the table shows, a series that it is made from, and the function that makes it.
TABLES: dict[str, tuple[str, str, Callable[[Measurements], str]]] = {
    "Errors and further peers": (
        "The error of a row in bfloat16 is that of rounding its output. An empty cell was not measured.",
        "table",
        details_table,
    ),
    "Back ends": (
        "cuFFT's time is that of the run on CUDA. vkdispatch, and VkFFT on Vulkan, ran by themselves.",
        "table",
        backends_table,
    ),
    "Small kernels": (
        "The error of rows 37, 41 and 42 is that of rounding their outputs.",
        "small",
        small_table,
    ),
    "Random problems": (
        "cuFFT's time over gpuconv's. *Awkward* means a prime factor above 13.",
        "random",
        random_table,
    ),
    "Workspace": ("The plans of the plot of throughput.", "c32", workspace_table),
    "Estimated against tuned": (
        "How much longer the cost model's plan takes than a tuned one.",
        "tuned table",
        tuning_table,
    ),
    "Fused operations": (
        "The time that a window, a filter and a scale add to the plain plan.",
        "ops",
        operations_table,
    ),
    "Plain transforms": ("cuFFT's time over that of `Fft`.", "fft", transforms_table),
    "Signal tools": ("The rate counts the input and the output once.", "signal", signal_table),
    "Solver steps": ("The ratio is the other time over gpuconv's.", "job", jobs_table),
    "Overheads": ("Over the rows of the suite `convolution`.", "overheads", overheads_table),
}

# For each title: what the table shows, its file, and the heading of each column.
PYTHON_TABLES = {
    "From Python": (
        "Calls on CuPy and PyTorch arrays, with the result allocated in each.",
        "python/rows.csv",
        {"id": "id", "call": "Call", "python_ms": "Python", "cpp_ms": "C++", "ratio": "Ratio"},
    ),
    "Rates, recursion and deconvolution": (
        "Calls on CuPy arrays, with the result allocated in each.",
        "python/tools.csv",
        {
            "id": "id",
            "job": "Job",
            "gpuconv_ms": "gpuconv",
            "floor_ms": "Floor",
            "cupy_ms": "CuPy",
            "torchaudio_ms": "torchaudio",
            "error": "Error",
        },
    ),
    "Layers in PyTorch": (
        "Forward and backward in bf16. The fourth layer has no results, since its peers did not end in time.",
        "python/layers.csv",
        {
            "id": "id",
            "job": "Layer",
            "gpuconv_ms": "gpuconv",
            "eager_ms": "PyTorch",
            "compiled_ms": "Compiled",
            "error": "Error",
        },
    ),
    "Whole jobs": (
        "The benchmark's manual says what each job [stands beside](../README.md#whole-jobs).",
        "python/jobs.csv",
        {
            "id": "id",
            "job": "Job",
            "gpuconv_ms": "Median call",
            "peer_ms": "Beside",
            "peer_again_ms": "CuPy, at the same length again",
            "kernels": "Kernels compiled",
            "total_s": "All calls, s",
        },
    ),
}
