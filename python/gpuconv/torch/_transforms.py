"""The operators `gpuconv::rfft` and `gpuconv::irfft`, along the last axis. Each is the other's gradient."""

import functools
from collections.abc import Sequence
from typing import Any

import torch

from .. import _core, ops
from .._entry import entry_point
from .._operations import Array
from .._places import place_of
from .._types import choice, complex_of, real_of, type_name
from ..fft._request import Norm
from ._convolve import check_tensors
from ._operator import Backward, Operator, Tensors, batch_first


@functools.lru_cache(maxsize=256)
def _spec(
    shape: tuple[int, ...], dtype: str, n: int, power: float, window: Array | None, inverse: bool
) -> _core.FftSpec:
    spec = _core.FftSpec(real_of(dtype), (*shape[:-1], n) if inverse else shape)
    spec.axes([-1])
    spec.transform_length(-1, n)
    spec.scale(n**-power)
    spec.input_type(dtype)
    if window is not None:
        spec.on_load(ops.multiply(window).native())
    if inverse:
        spec.inverse()
    return spec


def _like_result(input: torch.Tensor, n: int, inverse: bool) -> torch.Tensor:
    dtype = (real_of if inverse else complex_of)(type_name(input.dtype))
    return input.new_empty((*input.shape[:-1], n if inverse else n // 2 + 1), dtype=getattr(torch, dtype))


@entry_point
def _run(
    input: torch.Tensor, window: torch.Tensor | None, n: int, power: float, inverse: bool
) -> torch.Tensor:
    place, result = place_of(input), _like_result(input, n, inverse)
    if 0 in input.shape:
        return result.zero_()
    array = None if window is None else Array("window", window.shape, window.dtype)
    bound = {} if window is None else {"window": place.memory(place.dense(place.array(window)))}
    dtype = type_name(input.dtype)
    spec = _spec(tuple(input.shape), dtype, n, power, array, inverse)
    _core.transform(
        place.device_for(dtype), spec, place.memory(place.array(input)), place.memory(result), place, bound
    )
    return result


def _forward(input: torch.Tensor, window: torch.Tensor | None, n: int, power: float) -> torch.Tensor:
    return _run(input, window, n, power, False)


def _inverse(input: torch.Tensor, n: int, power: float) -> torch.Tensor:
    return _run(input, None, n, power, True)


# Both scale their sums by n ** -power. The samples of the first, times the window, are padded with zeros to
# n.
_rfft_op = torch.library.custom_op(
    "gpuconv::rfft",
    _forward,
    mutates_args=(),
    schema="(Tensor input, Tensor? window, SymInt n, float power) -> Tensor",
)
_irfft_op = torch.library.custom_op(
    "gpuconv::irfft",
    _inverse,
    mutates_args=(),
    schema="(Tensor input, SymInt n, float power) -> Tensor",
)
_rfft_op.register_fake(lambda input, window, n, power: _like_result(input, n, False))
_irfft_op.register_fake(lambda input, n, power: _like_result(input, n, True))


def _batched_rfft(
    info: Any, dims: Sequence[int | None], input: torch.Tensor, window: Any, *options: Any
) -> tuple[torch.Tensor, int]:
    return _rfft_op(batch_first(input, dims[0], info.batch_size), batch_first(window, dims[1]), *options), 0


_rfft_op.register_vmap(_batched_rfft)
_irfft_op.register_vmap(
    lambda info, dims, input, *options: (_irfft_op(batch_first(input, dims[0]), *options), 0)
)


def _bin_counts(bins: torch.Tensor, n: int) -> torch.Tensor:
    """How many bins of the whole spectrum each stands for."""
    harmonics = torch.arange(n // 2 + 1, device=bins.device)
    return torch.where((harmonics > 0) & (2 * harmonics < n), 2.0, 1.0).to(bins.real.dtype)


def _gradients_of_rfft(call: Backward, cotangent: torch.Tensor) -> Tensors:
    (input, window), (n, power) = call.tensors, call.options
    assert call.shapes[0] is not None
    of_product = _irfft(cotangent / _bin_counts(cotangent, n), n, power).narrow(-1, 0, call.shapes[0][-1])
    if window is None:
        return of_product, None
    return of_product * window if call.needs[0] else None, (of_product * input).sum_to_size(
        window.shape
    ) if call.needs[1] else None


def _gradients_of_irfft(call: Backward, cotangent: torch.Tensor) -> Tensors:
    spectrum = _rfft(cotangent, None, *call.options)
    return [spectrum * _bin_counts(spectrum, call.options[0])]


_rfft = Operator(
    _rfft_op,
    _forward,
    2,
    _gradients_of_rfft,
    kept=lambda tensors: (None, None) if tensors[1] is None else tensors,
)
_irfft = Operator(_irfft_op, _inverse, 1, _gradients_of_irfft, kept=lambda tensors: (None,))


def _power(norm: Norm | None) -> float:
    return choice("norm", norm or "backward", Norm) / 2


def _check_length(n: int) -> None:
    if n < 1:
        raise ValueError(f"the transform's length is {n}; it must be at least 1")


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def rfft(input: torch.Tensor, n: int | None = None, dim: int = -1, norm: Norm | None = None) -> torch.Tensor:
    """The Fourier transform of real samples, as `torch.fft.rfft`.

    Tensors of 16 bits give complex64, at any length.

    >>> import torch, gpuconv.torch
    >>> gpuconv.torch.rfft(torch.tensor([1.0, 2.0, 1.0, 2.0])).real
    tensor([ 6.,  0., -2.])
    """
    check_tensors(input=input)
    if input.is_complex():
        raise TypeError(f"the input is {input.dtype}; it must be real")
    n = input.shape[dim] if n is None else n
    _check_length(n)
    return _rfft(input.transpose(dim, -1)[..., :n], None, n, _power(norm)).transpose(dim, -1)


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def irfft(input: torch.Tensor, n: int | None = None, dim: int = -1, norm: Norm | None = None) -> torch.Tensor:
    """The `n` real samples that have this half of a spectrum, as `torch.fft.irfft`.

    >>> import torch, gpuconv.torch
    >>> gpuconv.torch.irfft(torch.tensor([6.0, 0.0, -2.0]))
    tensor([1., 2., 1., 2.])
    """
    check_tensors(input=input)
    n = 2 * (input.shape[dim] - 1) if n is None else n
    _check_length(n)
    bins = input.transpose(dim, -1).to(getattr(torch, complex_of(type_name(input.dtype))))
    if bins.shape[-1] != n // 2 + 1:
        bins = torch.nn.functional.pad(bins, (0, n // 2 + 1 - bins.shape[-1]))
    return _irfft(bins, n, 1 - _power(norm)).transpose(dim, -1)


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def stft(
    input: torch.Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: torch.Tensor | None = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool = True,
) -> torch.Tensor:
    """The spectra of overlapping frames of real signals, as `torch.stft`: bins by frames.

    No frames are stored.

    >>> import torch, gpuconv.torch
    >>> gpuconv.torch.stft(torch.ones(2, 1600), 400, 160, window=torch.hann_window(400)).shape
    torch.Size([2, 201, 11])
    """
    check_tensors(input=input, window=window)
    if input.is_complex() or (window is not None and window.is_complex()) or onesided is False:
        raise NotImplementedError(
            "only the one-sided transform of a real signal, with a real window, is supported"
        )
    hop, length = (
        n_fft // 4 if hop_length is None else hop_length,
        n_fft if win_length is None else win_length,
    )
    if hop < 1 or not 1 <= length <= n_fft or (window is not None and tuple(window.shape) != (length,)):
        raise ValueError(
            f"hop_length is {hop}, win_length {length} and n_fft {n_fft}; they must be positive, and "
            "the window must "
            "have win_length values, at most n_fft"
        )
    if window is not None or length < n_fft:
        precision = getattr(torch, real_of(type_name(input.dtype)))
        values = input.new_ones(length) if window is None else window
        before = (n_fft - length) // 2
        window = torch.nn.functional.pad(values.to(precision), (before, n_fft - length - before))[
            (None,) * input.ndim
        ]
    if center:
        rows = torch.nn.functional.pad(
            input.reshape(1, -1, input.shape[-1]), (n_fft // 2, n_fft // 2), pad_mode
        )
        input = rows.reshape(*input.shape[:-1], -1)
    if input.shape[-1] < n_fft:
        raise ValueError(f"a signal of {input.shape[-1]} samples is too short for n_fft={n_fft}")
    spectra = _rfft(input.unfold(-1, n_fft, hop), window, n_fft, 0.5 if normalized else 0.0).transpose(-1, -2)
    return spectra if return_complex else torch.view_as_real(spectra)
