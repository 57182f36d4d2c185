"""Runs the library's signal tools."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from .. import _core
from .._cache import borrowed
from .._places import Place, place_of
from .._types import AnyArray

Window = str | tuple[object, ...] | AnyArray


def run(
    place: Place,
    key: Hashable,
    make: Callable[[_core.Signals], _core.Tool],
    *inputs: AnyArray,
    signals: tuple[str, Sequence[int]] | None = None,
) -> AnyArray:
    """`signals` is the type and the shape that the tool is planned for, if not those of its inputs."""
    memories = [place.memory(place.dense(array)) for array in inputs]
    dtype, shape = signals or (memories[0].dtype, memories[0].shape)
    with borrowed(
        place, (key, dtype, shape), lambda: make(_core.Signals(place.device_for(dtype), dtype, shape))
    ) as tool:
        result = place.empty(tool.result_shape, tool.result_type)
        tool.apply(memories, place.memory(result), place.stream)
    return result


def named_window(window: Window, length: int) -> AnyArray:
    from scipy.signal import get_window  # It takes a second to import.

    return window_values(get_window(window, length))


def window_values(window: AnyArray) -> AnyArray:
    """As doubles in host memory."""
    place = place_of(window)
    values = place.to_numpy(place.array(window))
    if values.ndim != 1:
        raise ValueError(f"the window has shape {values.shape}; it must have one axis")
    if np.iscomplexobj(values):
        raise NotImplementedError("a complex window is not supported")
    return values.astype(float)
