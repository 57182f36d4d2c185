"""The arguments that SciPy's filters have in common. Each is refused with the exception that SciPy raises."""

import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from .._types import Boundary, Integers, axes_of

Modes: TypeAlias = str | Sequence[str]
Numbers: TypeAlias = float | Sequence[float]

_BOUNDARIES: dict[str, Boundary] = {
    "reflect": "reflect",
    "grid-mirror": "reflect",
    "mirror": "mirror",
    "nearest": "nearest",
    "wrap": "wrap",
    "grid-wrap": "wrap",
    "constant": "constant",
    "grid-constant": "constant",
}


def boundary_of(mode: object) -> Boundary:
    if not isinstance(mode, str) or mode not in _BOUNDARIES:
        raise RuntimeError(f"mode is {mode!r}; it must be one of {', '.join(map(repr, _BOUNDARIES))}")
    return _BOUNDARIES[mode]


def named_axes(axes: Integers | None, rank: int) -> tuple[int, ...]:
    return tuple(range(rank)) if axes is None else axes_of(axes, rank)


def for_each(axes: Sequence[int], name: str, values: Any) -> list[Any]:
    """A value for each axis, from one for all or from as many."""
    if isinstance(values, str) or not np.iterable(values):
        return [values] * len(axes)
    listed = list(values)
    if len(listed) != len(axes):
        raise RuntimeError(
            f"{name} has {len(listed)} values, but {len(axes)} axes are filtered: "
            "a sequence argument must have length equal to input rank, or to the number of `axes`"
        )
    return listed


def centre_of(taps: int, origin: int) -> int:
    """The number of the tap that meets an output's own sample."""
    centre = taps // 2 + operator.index(origin)
    if not 0 <= centre < taps:
        raise ValueError(
            f"origin is {origin}; with {taps} weights it must be from {-(taps // 2)} to {(taps - 1) // 2}"
        )
    return centre
