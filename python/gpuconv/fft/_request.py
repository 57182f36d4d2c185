"""SciPy's arguments, and the plan that they come to."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from .. import _core
from .._cache import borrowed
from .._places import Place
from .._types import AnyArray, Integers, axes_of, choice, integers

Norm: TypeAlias = Literal["backward", "ortho", "forward"]


def check_hints(workers: int | None, plan: object = None) -> None:
    """`workers` counts SciPy's threads, and has no effect here."""
    if workers is not None and operator.index(workers) == 0:
        raise ValueError("workers must not be zero")
    if plan is not None:
        raise NotImplementedError("plan is not supported")


def lengths_of(shape: Sequence[int], s: Integers | None, axes: Integers | None) -> dict[int, int]:
    """The length along each transformed axis, in the caller's order."""
    lengths = None if s is None else integers(s)
    if axes is None:
        axes = range(-len(shape if lengths is None else lengths), 0)
    named = axes_of(axes, len(shape))
    if lengths is None:
        lengths = (-1,) * len(named)
    if len(lengths) != len(named):
        raise ValueError(f"s has {len(lengths)} lengths, but there are {len(named)} axes")
    return {axis: shape[axis] if n == -1 else n for axis, n in zip(named, lengths, strict=True)}


def one_length(n: int | None) -> tuple[int] | None:
    if n is not None and n < 1:
        raise ValueError(f"n is {n}; it must be at least 1")
    return None if n is None else (n,)


def require_positive(lengths: dict[int, int]) -> None:
    if any(n < 1 for n in lengths.values()):
        raise ValueError(f"the transform's lengths are {tuple(lengths.values())}; each must be at least 1")


def shape_with(shape: Sequence[int], lengths: dict[int, int]) -> tuple[int, ...]:
    return tuple(lengths.get(axis, n) for axis, n in enumerate(shape))


def scale_of(norm: Norm | None, inverse: bool, period: int) -> float:
    power = choice("norm", "backward" if norm is None else norm, Norm) / 2
    return math.pow(period, power - 1 if inverse else -power)


def _conjugate(element: _core.Element) -> _core.Expr:
    return _core.Expr.unary("conj", element.value())


@dataclass(frozen=True)
class Transform:
    samples: str  # Their type.
    lengths: tuple[tuple[int, int], ...]
    inverse: bool
    scale: float
    basis: int = 0
    orthonormal: bool = False
    conjugates: bool = False  # The spectrum, which turns the sign of a real transform.

    def run(self, place: Place, x: AnyArray, shape: tuple[int, ...], dtype: str) -> AnyArray:
        """An inverse one takes all of its spectrum. A forward one pads the samples itself."""
        if 0 in x.shape:
            return place.zeros(shape, dtype)
        source = place.memory(x)
        key = (self, source.dtype, source.shape, source.strides)
        with borrowed(place, key, lambda: self._plan(place, source, shape)) as plan:
            return place.run(plan, source, shape, dtype)

    def _plan(self, place: Place, source: _core.Memory, shape: tuple[int, ...]) -> _core.Plan:
        spec = _core.FftSpec(self.samples, shape if self.inverse else source.shape)
        spec.axes([axis for axis, _ in self.lengths])
        for axis, length in self.lengths:
            spec.transform_length(axis, length)
        spec.basis(self.basis)
        spec.scale(self.scale)
        spec.input_type(source.dtype)
        if source.strides is not None:
            spec.input_strides(source.strides)
        if self.inverse:
            spec.inverse()
        if self.orthonormal:
            spec.orthonormal()
        if self.conjugates:
            spec.on_spectrum(_conjugate)
        return _core.Plan.of(place.device_for(self.samples), spec)
