#!/usr/bin/env python3
"""Checks and times rows 47 to 49 beside CuPy and torchaudio: rates, recursion and deconvolution."""

import csv
import sys
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import cupy
import cupyx.scipy.signal
import numpy as np
import scipy.signal

import gpuconv
from python_peers import Array, cupy_noise, cupy_stopwatch, device_name, median_milliseconds

WORST_ERROR = 1e-4


class Result(NamedTuple):
    id: int
    job: str
    gpuconv_ms: float
    floor_ms: float | None
    cupy_ms: float
    torchaudio_ms: float | None
    error: float


milliseconds = partial(median_milliseconds, cupy_stopwatch)


def floor_of(x: Array, y: Array) -> float:
    """The time to move both arrays once, at the rate of a copy."""
    other = cupy.empty_like(x)
    copy = partial(other.data.copy_from_device_async, x.data, x.nbytes)
    return float(milliseconds(copy) * (x.nbytes + y.nbytes) / (2 * x.nbytes))


def checked_error(actual: Array, exact: Array) -> float:
    error = float(np.linalg.norm(actual - exact) / np.linalg.norm(exact))
    if not error <= WORST_ERROR:
        raise RuntimeError(f"a result is off by {error:.1e}")
    return error


def resampling(up: int, down: int) -> Result:
    """CuPy is given its taps, which it would otherwise design in each call."""
    x = cupy_noise((64, 2**22), seed=1)
    ours = partial(gpuconv.signal.resample_poly, x, up, down, -1)
    taps = scipy.signal.firwin(20 * max(up, down) + 1, 1 / max(up, down), window=("kaiser", 5.0))
    theirs = partial(cupyx.scipy.signal.resample_poly, x, up, down, -1, cupy.asarray(taps, "float32"))
    y = ours()
    error = checked_error(y[-1].get(), scipy.signal.resample_poly(x[-1].get().astype(float), up, down))
    job = f"`resample_poly` by {up}/{down}, r32 64 x 2^22"
    return Result(47, job, milliseconds(ours), floor_of(x, y), milliseconds(theirs), None, error)


def recursion() -> Result:
    import torch
    import torchaudio

    x = cupy_noise((256, 2**20), seed=1)
    sos = scipy.signal.butter(8, 0.1, output="sos").astype("float32")
    tensor, sections = torch.from_dlpack(x), torch.from_numpy(sos).cuda()

    def in_torchaudio() -> None:
        y = tensor
        for section in sections:
            y = torchaudio.functional.lfilter(y, section[3:], section[:3], clamp=False)

    ours = partial(gpuconv.signal.sosfilt, sos, x)
    theirs = partial(cupyx.scipy.signal.sosfilt, cupy.asarray(sos), x)
    error = checked_error(ours()[-1].get(), scipy.signal.sosfilt(sos.astype(float), x[-1].get()))
    times = milliseconds(ours), floor_of(x, x), milliseconds(theirs), milliseconds(in_torchaudio)
    return Result(48, "`sosfilt`, Butterworth of order 8 at 0.1, r32 256 x 2^20", *times, error)


def deconvolution() -> Result:
    """CuPy's result checks ours."""
    iterations = 20
    picture = cupy_noise((128, 512, 512), seed=1) / 4 + 0.5
    line = scipy.signal.windows.gaussian(65, 8)
    psf = (np.einsum("i,j,k", line, line, line) / line.sum() ** 3).astype("float32")
    blur, mirrored = cupy.asarray(psf), cupy.asarray(np.flip(psf))

    def theirs() -> Array:
        estimate = cupy.full_like(picture, 0.5)
        for _ in range(iterations):
            ratio = picture / (cupyx.scipy.signal.fftconvolve(estimate, blur, "same") + 1e-12)
            estimate *= cupyx.scipy.signal.fftconvolve(ratio, mirrored, "same")
        return estimate

    ours = partial(gpuconv.imaging.richardson_lucy, picture, psf, iterations, clip=False)
    error = checked_error(ours()[::4].get(), theirs()[::4].get())
    job = f"{iterations} iterations of `richardson_lucy`, r32 128 x 512 x 512, 65^3 taps"
    return Result(49, job, milliseconds(ours), None, milliseconds(theirs), None, error)


def results() -> Iterator[Result]:
    yield resampling(160, 147)
    yield resampling(2, 3)
    yield recursion()
    yield deconvolution()


def main() -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow([*Result._fields, "device"])
    for row, job, *times, error in results():
        cells = ["" if time is None else f"{time:.4g}" for time in times]
        writer.writerow([row, job, *cells, f"{error:.1e}", device_name()])
        sys.stdout.flush()


if __name__ == "__main__":
    main()
