#!/usr/bin/env python3
"""Checks and times the CuPy and PyTorch peers of rows 29 to 32 and 51 on the first CUDA device."""

import argparse
import contextlib
import csv
import math
import random
import statistics
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Array = Any  # Of CuPy or PyTorch. Each row imports only its own library.
Line = dict[str, str]

# Those that every file of gpuconv-bench starts with.
COLUMNS = [
    "id",
    "backend",
    "gpuconv_ms",
    "peer_ms",
    "vkfft_ms",
    "floor_ms",
    "error",
    "launches",
    "workspace_bytes",
    "plan_ms",
]
SAMPLES = 7
RUNS_PER_SAMPLE = 4
CHECKED_OUTPUTS = 256


@dataclass(frozen=True)
class Job:
    """Its data are on the device."""

    operands: Sequence[Array]
    run: Callable[[], Array]
    error_of: Callable[[Array], float]
    error_bound: float
    stopwatch: Callable[[Callable[[], None]], float]


def relative_error(pairs: Iterable[tuple[float, float]]) -> float:
    """The relative RMS error of pairs of an actual and an exact value."""
    actual, exact = zip(*pairs, strict=True)
    return math.dist(actual, exact) / math.hypot(*exact)


def checked_places(shape: Sequence[int]) -> list[tuple[int, ...]]:
    """The first element, the last one and random ones."""
    draw = random.Random(0).randrange
    corners = [tuple(0 for _ in shape), tuple(n - 1 for n in shape)]
    return corners + [tuple(draw(n) for n in shape) for _ in range(CHECKED_OUTPUTS)]


def repeat(work: Callable[[], object], times: int) -> None:
    for _ in range(times):
        work()


def cupy_stopwatch(work: Callable[[], None]) -> float:
    import cupy

    start, stop = cupy.cuda.Event(), cupy.cuda.Event()
    start.record()
    work()
    stop.record()
    stop.synchronize()
    return float(cupy.cuda.get_elapsed_time(start, stop))


def torch_stopwatch(work: Callable[[], None]) -> float:
    import torch

    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    work()
    stop.record()
    stop.synchronize()
    return float(start.elapsed_time(stop))


def median_milliseconds(
    stopwatch: Callable[[Callable[[], None]], float], work: Callable[[], object]
) -> float:
    """The median of 7 samples of 4 runs, after a run that compiles. Slow work gets 3 samples of one run."""
    work()
    samples, runs = (3, 1) if stopwatch(lambda: repeat(work, 1)) > 100 else (7, 4)
    return statistics.median(stopwatch(lambda: repeat(work, runs)) for _ in range(samples)) / runs


def device_name() -> str:
    import cupy

    return str(cupy.cuda.runtime.getDeviceProperties(0)["name"].decode())


def cupy_noise(shape: Sequence[int], seed: int) -> Array:
    import cupy

    return cupy.random.default_rng(seed).random(tuple(shape), dtype=cupy.float32) * 2 - 1


def same_convolution(function: str, shape: Sequence[int], taps: Sequence[int]) -> Job:
    """An axis with one tap is a batch. CuPy's functions take no prepared kernel."""
    from cupyx.scipy import signal

    convolve = getattr(signal, function)
    x, h = cupy_noise(shape, seed=1), cupy_noise(taps, seed=2)
    axes = tuple(axis for axis, count in enumerate(taps) if count > 1)

    def direct_sum(place: Sequence[int]) -> float:
        samples, weights = [], []
        for i, n, k in zip(place, shape, taps, strict=True):
            reach = i + (k - 1) // 2  # Tap j meets sample reach - j.
            first, last = max(0, reach - k + 1), min(n - 1, reach)
            samples.append(slice(first, last + 1))
            weights.append(slice(reach - first, reach - last - 1 if reach > last else None, -1))
        return float((x[tuple(samples)].get().astype(float) * h[tuple(weights)].get()).sum())

    return Job(
        operands=(x, h),
        run=lambda: convolve(x, h, mode="same", axes=axes),
        error_of=lambda y: relative_error((float(y[at]), direct_sum(at)) for at in checked_places(shape)),
        error_bound=1e-5,
        stopwatch=cupy_stopwatch,
    )


def long_signal(shrink: int) -> Job:
    return same_convolution("oaconvolve", [max(2**28 // shrink, 2**14)], [1025])


def images(shrink: int) -> Job:
    return same_convolution("fftconvolve", [max(16 // shrink, 1), 4096, 4096], [1, 31, 31])


def gated_convolution(shrink: int) -> Job:
    """The kernel's spectrum holds the scale, the padding is written once, and the casts ride on copies."""
    import torch

    torch.manual_seed(1)
    shape = (max(64 // shrink, 1), 768, 4096)
    length = shape[-1]
    x, gate = (torch.randn(shape, device="cuda", dtype=torch.bfloat16) for _ in range(2))
    h = torch.randn(shape[1:], device="cuda", dtype=torch.bfloat16)

    spectrum = torch.fft.rfft(h.float(), n=2 * length, norm="forward")
    padded = torch.zeros((*shape[:-1], 2 * length), device="cuda", dtype=torch.float32)
    output = torch.empty_like(x)

    def run() -> Array:
        padded[..., :length].copy_(x)
        full = torch.fft.irfft(torch.fft.rfft(padded).mul_(spectrum), n=2 * length, norm="forward")
        return torch.mul(full[..., :length], gate, out=output)

    def direct_sum(item: int, channel: int, i: int) -> float:
        terms = x[item, channel, : i + 1].double() * h[channel, : i + 1].double().flip(0)
        return float(terms.sum()) * float(gate[item, channel, i])

    return Job(
        operands=(x, h, gate),
        run=run,
        error_of=lambda y: relative_error((float(y[at]), direct_sum(*at)) for at in checked_places(shape)),
        error_bound=2**-8,
        stopwatch=torch_stopwatch,
    )


def wide_matrix(shrink: int) -> Job:
    """Overlap-save in PyTorch, with a batched product at each bin and a prepared kernel."""
    import torch

    torch.manual_seed(1)
    items, channels, length, taps, segment = max(32 // shrink, 1), 64, 65536, 257, 2048
    hop = segment - taps + 1
    x = torch.randn((items, channels, length), device="cuda")
    h = torch.randn((channels, channels, taps), device="cuda")
    spectrum = torch.fft.rfft(h, n=segment, norm="forward").permute(2, 1, 0).contiguous()
    padded = torch.zeros((items, channels, math.ceil(length / hop) * hop + taps - 1), device="cuda")

    def run() -> Array:
        padded[..., taps - 1 : taps - 1 + length].copy_(x)
        bins = torch.fft.rfft(padded.unfold(-1, segment, hop)).permute(3, 0, 2, 1)
        products = torch.bmm(bins.reshape(len(bins), -1, channels), spectrum).view(bins.shape)
        segments = torch.fft.irfft(products.permute(1, 3, 2, 0), n=segment, norm="forward")
        return segments[..., taps - 1 :].reshape(items, channels, -1)[..., :length]

    def direct_sum(item: int, row: int, i: int) -> float:
        samples = x[item, :, max(i - taps + 1, 0) : i + 1].double().flip(1)
        return float((samples * h[row, :, : samples.shape[1]].double()).sum())

    return Job(
        operands=(x, h),
        run=run,
        error_of=lambda y: relative_error((float(y[at]), direct_sum(*at)) for at in checked_places(x.shape)),
        error_bound=1e-5,
        stopwatch=torch_stopwatch,
    )


def welch(shrink: int) -> Job:
    """The defaults: segments overlap by half, lose their mean and get a periodic Hann window."""
    import cupy
    from cupyx.scipy import signal

    segment = 1024
    halves = cupy_noise([max(2**28 // shrink // (segment // 2), 2), segment // 2], seed=1)
    x = halves.reshape(-1)

    def error_of(density: Array) -> float:
        window = cupy.sin(math.pi / segment * cupy.arange(segment)) ** 2
        power = cupy.zeros(segment // 2 + 1)
        at_once = 2**15
        for first in range(0, len(halves) - 1, at_once):
            part = halves[first : first + at_once + 1].astype(cupy.float64)
            frames = cupy.concatenate([part[:-1], part[1:]], axis=1)
            frames -= frames.mean(axis=1, keepdims=True)
            power += (abs(cupy.fft.rfft(frames * window)) ** 2).sum(axis=0)
        power[1:-1] *= 2
        exact = power / ((len(halves) - 1) * float((window**2).sum()))
        return relative_error(zip(density.tolist(), exact.tolist(), strict=True))

    return Job((x,), lambda: signal.welch(x, nperseg=segment)[1], error_of, 1e-4, cupy_stopwatch)


@dataclass(frozen=True)
class Row:
    peer_name: str
    target: float  # The aim for the peer's time over gpuconv's.
    set_up: Callable[[int], Job]


ROWS = {
    29: Row("CuPy oaconvolve", 12, long_signal),
    30: Row("CuPy fftconvolve", 8, images),
    31: Row("PyTorch rfft, irfft", 6, gated_convolution),
    32: Row("CuPy welch", 15, welch),
    51: Row("PyTorch rfft, bmm", 3, wide_matrix),
}


def checked_milliseconds(job: Job) -> float:
    """The time of one run: the median of the samples, after one that fills the memory pool and plan cache."""
    error = job.error_of(job.run())
    if not error <= job.error_bound:
        raise RuntimeError(f"its result is off by {error:.1e}, so it is not counted")

    def sample() -> None:
        for _ in range(RUNS_PER_SAMPLE):
            job.run()

    job.stopwatch(sample)
    return statistics.median(job.stopwatch(sample) for _ in range(SAMPLES)) / RUNS_PER_SAMPLE


def parse_rows(text: str) -> list[int]:
    ids: set[int] = set()
    for part in text.split(","):
        first, _, last = part.partition("-")
        named: set[int] = set()
        with contextlib.suppress(ValueError):
            named = {row for row in ROWS if int(first) <= row <= int(last or first)}
        if not named:
            raise argparse.ArgumentTypeError(f"'{part}' names no row; give ids or ranges, as in 29,31-32")
        ids |= named
    return sorted(ids)


def read_lines(path: Path) -> list[Line]:
    with path.open(newline="") as file:
        reader = csv.DictReader(file, restval="")
        if list(reader.fieldnames or [])[: len(COLUMNS)] != COLUMNS:
            raise ValueError(f"--merge: {path} does not start with the columns {','.join(COLUMNS)}")
        return list(reader)


def write_lines(path: Path, lines: Sequence[Line]) -> None:
    columns = dict.fromkeys([*COLUMNS, *(column for line in lines for column in line)])
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(columns), lineterminator="\n")
        writer.writeheader()
        writer.writerows(lines)


def merge(lines: list[Line], row_id: int, milliseconds: float) -> Iterator[Line]:
    """Gives the peer's time to each line of the row, or to a new one, and yields those."""
    if all(line["id"] != str(row_id) for line in lines):
        lines.append(dict.fromkeys(COLUMNS, "") | {"id": str(row_id), "backend": "cuda"})
    for line in lines:
        if line["id"] == str(row_id):
            line["peer_ms"] = f"{milliseconds:.6g}"
            yield line


def print_cells(*cells: str) -> None:
    print("{:>2}  {:<20} {:>8} {:>7} {:>8} {:>6} {:>6} {:>9}".format(*cells), flush=True)


def print_line(line: Line) -> None:
    row, peer = ROWS[int(line["id"])], float(line["peer_ms"])
    versus = ["", "", "", f"{row.target:.2f}", ""]
    if line["gpuconv_ms"]:
        own = float(line["gpuconv_ms"])
        percent = 100 * peer / own / row.target
        versus = [line["backend"], f"{own:.4f}", f"{peer / own:.2f}", f"{row.target:.2f}", f"{percent:.0f} %"]
    print_cells(line["id"], row.peer_name, f"{peer:.4f}", *versus)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "--rows",
        type=parse_rows,
        default=list(ROWS),
        help="ids and ranges, as in 29,31-32; the default is all",
    )
    add("--merge", type=Path, nargs="+", default=[], metavar="FILE", help="gpuconv-bench's CSV, for ratios")
    add("--csv", type=Path, metavar="FILE", help="also write the results, and all merged lines, to this file")
    add("--shrink", type=int, default=1, metavar="N", help="divide each batch or signal by this")
    options = parser.parse_args()
    if options.shrink < 1:
        parser.error(f"--shrink is {options.shrink}; it must be at least 1")
    return options


def main() -> int:
    options = parse_options()
    lines = [line for path in options.merge for line in read_lines(path)]
    failed = False

    print("Milliseconds for one run. The ratio is the peer's time over gpuconv's.")
    print_cells("id", "peer", "time", "backend", "gpuconv", "ratio", "target", "of target")
    for row_id in options.rows:
        row = ROWS[row_id]
        try:
            milliseconds = checked_milliseconds(row.set_up(options.shrink))
        except Exception as error:  # The two libraries' errors share no narrower class.
            print(f"{row_id}  {row.peer_name} failed: {type(error).__name__}: {error}", flush=True)
            failed = True
        else:
            for line in merge(lines, row_id, milliseconds):
                print_line(line)

        # After each row, so that a run that is cut short leaves its rows behind.
        if options.csv:
            write_lines(options.csv, lines)
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, ValueError) as failure:
        sys.exit(f"python_peers.py: {failure}")
