#!/usr/bin/env python3
"""Checks and times CuPy's ndimage and PyTorch's cuDNN on rows 33 to 42. The faster is a row's peer."""

import argparse
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cupy
import cupyx.scipy.ndimage
import numpy as np
import scipy.ndimage
import torch
from torch.nn import functional

import python_peers as peers
from python_peers import Array, Job


@dataclass(frozen=True)
class Row:
    """The axes of `shape` are items, channels, then those of space. Each channel has a kernel of its own."""

    dtype: str
    shape: tuple[int, ...]
    taps: int
    mode: str = "constant"
    is_separable: bool = False
    is_causal: bool = False
    has_colours_last: bool = False  # The channels share one kernel, and lie innermost in memory.

    @property
    def rank(self) -> int:
        return len(self.shape) - 2


ROWS = {
    33: Row("float32", (1, 1, 2**28), 9),
    34: Row("float32", (16, 1, 4096, 4096), 3),
    35: Row("float32", (16, 1, 4096, 4096), 5, "reflect"),
    36: Row("float32", (16, 1, 4096, 4096), 17, "reflect", is_separable=True),
    37: Row("uint8", (32, 3, 2160, 3840), 3, "nearest", has_colours_last=True),
    38: Row("float32", (1, 1, 512, 512, 1024), 3),
    39: Row("float64", (1, 1, 256, 512, 512), 3, "wrap"),
    40: Row("float32", (1, 1, 512, 512, 1024), 17, "reflect", is_separable=True),
    41: Row("bfloat16", (8, 4096, 8192), 4, is_causal=True),
    42: Row("bfloat16", (128, 384, 56, 56), 7),
}
ERROR_BOUNDS = {"float64": 1e-14, "float32": 1e-5, "bfloat16": 2**-7, "uint8": 2**-5}


def operands(row: Row) -> tuple[Array, Array]:
    """The input, and the weights of each channel. A separable kernel has the same factor along each axis."""
    torch.manual_seed(1)
    real = torch.float32 if row.dtype == "uint8" else getattr(torch, row.dtype)
    x = torch.rand(row.shape, device="cuda", dtype=real)
    h = torch.rand(
        (row.shape[1], *[row.taps] * (1 if row.is_separable else row.rank)), device="cuda", dtype=real
    )
    if row.has_colours_last:
        return (256 * x).byte().contiguous(memory_format=torch.channels_last), (h[:1] / 9).repeat(3, 1, 1)
    return x, h


def error_of(row: Row, x: Array, h: Array, y: Array) -> float:
    """In a block of the last channel, clear of the edges, against SciPy in double."""
    block = (-1, -1, *[slice(48)] * row.rank)
    exact, weights = x[block].double().cpu().numpy(), h[-1].double().cpu().numpy()
    if row.is_separable:
        for axis in range(row.rank):
            exact = scipy.ndimage.correlate1d(exact, weights, axis)
    else:
        exact = scipy.ndimage.correlate(exact, weights, origin=(row.taps - 1) // 2 if row.is_causal else 0)
    inside = (slice(row.taps, -row.taps),) * row.rank
    errors = y[block].double().cpu().numpy() - exact
    return float(np.linalg.norm(errors[inside]) / np.linalg.norm(exact[inside]))


def by_cupy(row: Row, x: Array, h: Array) -> Callable[[], Array]:
    order = (0, 2, 3, 1) if row.has_colours_last else tuple(range(x.ndim))
    source, weights = cupy.from_dlpack(x.permute(order)), cupy.from_dlpack(h[0])
    source = source.reshape([n for n in source.shape if n > 1])
    first = source.ndim - row.rank - row.has_colours_last
    buffers = [cupy.empty_like(source) for _ in range(1 + row.is_separable)]
    result = torch.from_dlpack(buffers[0]).reshape(x.permute(order).shape).permute(np.argsort(order).tolist())
    dense = weights.reshape([1] * first + list(weights.shape) + [1] * row.has_colours_last)

    def run() -> Array:
        if not row.is_separable:
            cupyx.scipy.ndimage.correlate(source, dense, buffers[0], row.mode)
            return result
        current = source
        for step in range(row.rank):
            target = buffers[(row.rank - 1 - step) % 2]
            current = cupyx.scipy.ndimage.correlate1d(current, weights, first + step, target, row.mode)
        return result

    return run


def by_cudnn(row: Row, x: Array, h: Array) -> Callable[[], Array]:
    """It pads with zeros whatever the row's boundary, which spares it a copy."""
    convolve = getattr(functional, f"conv{row.rank}d")
    kernels = [h[:, None]]
    if row.is_separable:
        shapes = np.ones((row.rank, row.rank), int) + (row.taps - 1) * np.eye(row.rank, dtype=int)
        kernels = [h.reshape(1, 1, *shape) for shape in shapes.tolist()]

    def run() -> Array:
        y = x.half() if row.dtype == "uint8" else x
        for kernel in kernels:
            padding = [k - 1 if row.is_causal else k // 2 for k in kernel.shape[2:]]
            y = convolve(y, kernel.to(y.dtype), padding=padding, groups=row.shape[1])
        return y.to(x.dtype)

    return run


def jobs(row: Row) -> Iterator[tuple[str, Job]]:
    """CuPy's filters take neither bfloat16 nor a kernel for each channel."""
    x, h = operands(row)
    ways = {"cupy": by_cupy, "torch": by_cudnn} if row.dtype != "bfloat16" else {"torch": by_cudnn}
    for name, way in ways.items():
        check = partial(error_of, row, x, h)
        yield name, Job((x, h), way(row, x, h), check, ERROR_BOUNDS[row.dtype], peers.torch_stopwatch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="the CSV of gpuconv-bench --suite small, to add to"
    )
    path = parser.parse_args().file
    lines = peers.read_lines(path)
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False  # It would lose half of a float's digits.

    for row_id in sorted({int(line["id"]) for line in lines} & set(ROWS)):
        times = {name: peers.checked_milliseconds(job) for name, job in jobs(ROWS[row_id])}
        print(row_id, ", ".join(f"{name} {time:.3f} ms" for name, time in times.items()), flush=True)
        for line in peers.merge(lines, row_id, min(times.values())):
            line.update({f"{name}_ms": f"{time:.6g}" for name, time in times.items()})
        peers.write_lines(path, lines)


if __name__ == "__main__":
    try:
        main()
    except (OSError, RuntimeError, ValueError) as failure:
        sys.exit(f"small_peers.py: {failure}")
