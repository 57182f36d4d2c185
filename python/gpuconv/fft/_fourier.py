import math
from dataclasses import dataclass
from typing import ClassVar

from .._entry import entry_point
from .._places import Place, place_of
from .._types import AnyArray, Integers, complex_of, is_complex, real_of, type_name
from ._request import (
    Norm,
    Transform,
    check_hints,
    lengths_of,
    one_length,
    require_positive,
    scale_of,
    shape_with,
)


@dataclass(frozen=True)
class _Fourier:
    inverse: bool
    real: bool = False

    # Then the samples are Hermitian, so the forward transform is a real inverse one with the other sign.
    hermitian: bool = False

    # The length of real samples that have one bin. SciPy's functions of one axis make it 0, and fail.
    _length_of_one_bin: ClassVar[int] = 1

    def _run(self, x: AnyArray, s: Integers | None, axes: Integers | None, norm: Norm | None) -> AnyArray:
        place = place_of(x)
        x = place.array(x)
        lengths = lengths_of(x.shape, s, axes)
        if not lengths and self.real:
            raise ValueError("a real transform needs an axis")
        if not lengths:
            return x

        last = list(lengths)[-1]
        if self.real and self.inverse != self.hermitian and s is None:
            lengths[last] = 2 * (x.shape[last] - 1) or self._length_of_one_bin
        require_positive(lengths)
        if not self.real or last == max(lengths):
            return self._along(place, x, lengths, norm)

        # SciPy halves the axis that is named last, and a plan the highest.
        highest = max(lengths)
        lengths[last], lengths[highest] = lengths[highest], lengths[last]
        return self._along(place, x.swapaxes(last, highest), lengths, norm).swapaxes(last, highest)

    def _along(self, place: Place, x: AnyArray, lengths: dict[int, int], norm: Norm | None) -> AnyArray:
        dtype = type_name(x.dtype)
        samples, bins = (real_of if self.real else complex_of)(dtype), complex_of(dtype)
        to_samples = self.inverse != self.hermitian
        scale = scale_of(norm, self.inverse, math.prod(lengths.values()))
        transform = Transform(
            samples, tuple(sorted(lengths.items())), to_samples, scale, conjugates=self.hermitian
        )

        shape = shape_with(x.shape, lengths)
        last = max(lengths)
        spectrum = shape_with(shape, {last: lengths[last] // 2 + 1}) if self.real else shape
        if to_samples:
            return transform.run(place, place.resized(place.astype(x, bins), spectrum), shape, samples)
        if self.real and is_complex(dtype):
            raise TypeError(f"x is {dtype}; it must be real")
        return transform.run(place, place.stored(x)[tuple(map(slice, shape))], spectrum, bins)


class OneAxis(_Fourier):
    """As the function of its name in `scipy.fft`."""

    _length_of_one_bin = 0

    @entry_point
    def __call__(
        self,
        x: AnyArray,
        n: int | None = None,
        axis: int = -1,
        norm: Norm | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> AnyArray:
        check_hints(workers, plan)
        return self._run(x, one_length(n), axis, norm)


class TwoAxes(_Fourier):
    """As the function of its name in `scipy.fft`."""

    @entry_point
    def __call__(
        self,
        x: AnyArray,
        s: Integers | None = None,
        axes: Integers | None = (-2, -1),
        norm: Norm | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> AnyArray:
        check_hints(workers, plan)
        return self._run(x, s, axes, norm)


class AnyAxes(_Fourier):
    """As the function of its name in `scipy.fft`."""

    @entry_point
    def __call__(
        self,
        x: AnyArray,
        s: Integers | None = None,
        axes: Integers | None = None,
        norm: Norm | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
    ) -> AnyArray:
        check_hints(workers, plan)
        return self._run(x, s, axes, norm)
