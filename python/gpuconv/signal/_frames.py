"""SciPy's arguments about overlapping frames."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from .. import _core
from .._errors import warn
from .._places import Place
from .._types import AnyArray, choice, inexact, type_name
from ._tools import Window, named_window, window_values

_Trend: TypeAlias = Literal[False, "constant", "linear"]  # In the order of the C++ enumeration.
Detrend: TypeAlias = _Trend | Literal["c", "l"]
Scaling: TypeAlias = Literal["density", "spectrum"]

_SHORT_DETRENDS: dict[object, str] = {"c": "constant", "l": "linear"}


def as_signal(place: Place, data: AnyArray) -> AnyArray:
    """Integers of up to 16 bits are transformed in single precision, as SciPy's result is."""
    array = place.array(data)
    dtype = type_name(array.dtype)
    if dtype in ("int8", "uint8", "int16", "uint16", "float16", "bfloat16"):
        return array
    return place.astype(array, "float32" if dtype == "bool" else inexact(dtype))


def window_of(window: Window, nperseg: int | None, samples: int | None) -> AnyArray:
    """A named one shrinks to the signal's length."""
    if not isinstance(window, str | tuple):
        values = window_values(window)
        if nperseg is not None and nperseg != len(values):
            raise ValueError(f"nperseg is {nperseg}, but the window has {len(values)} values")
        if samples is not None and samples < len(values):
            raise ValueError(f"the window has {len(values)} values, but the signal only {samples}")
        return values

    length = 256 if nperseg is None else int(nperseg)
    if length < 1:
        raise ValueError(f"nperseg is {nperseg}; it must be at least 1")
    if samples is not None and samples < length:
        warn(f"nperseg is {length}, but the signal has {samples} samples, so it is cut to that")
        length = samples
    return named_window(window, length)


@dataclass(frozen=True)
class Frames:
    window: bytes
    overlap: int
    length: int
    detrend: int
    scaling: int
    rate: float
    one_sided: bool
    axis: int

    @staticmethod
    def of(
        window: AnyArray,
        noverlap: int | None,
        nfft: int | None,
        detrend: Detrend,
        scaling: Scaling,
        fs: float,
        one_sided: bool,
        axis: int,
    ) -> "Frames":
        if callable(detrend):
            raise NotImplementedError(
                "detrend cannot be a function; it must be 'constant', 'linear' or False"
            )
        return Frames(
            window.tobytes(),
            len(window) // 2 if noverlap is None else int(noverlap),
            len(window) if nfft is None else int(nfft),
            choice("detrend", _SHORT_DETRENDS.get(detrend, detrend or False), _Trend),
            choice("scaling", scaling, Scaling),
            float(fs),
            bool(one_sided),
            axis,
        )

    @property
    def segment(self) -> int:
        return len(np.frombuffer(self.window))

    @property
    def hop(self) -> int:
        return self.segment - self.overlap

    @property
    def bins(self) -> int:
        return self.length // 2 + 1 if self.one_sided else self.length

    def options(self) -> _core.SpectralOptions:
        window = np.frombuffer(self.window).tolist()
        return _core.SpectralOptions(
            window,
            self.overlap,
            self.length,
            self.detrend,
            self.scaling,
            self.rate,
            self.one_sided,
            self.axis,
        )

    def frequencies(self, place: Place) -> AnyArray:
        harmonics = place.arange(self.bins)
        if not self.one_sided:
            harmonics[(self.length + 1) // 2 :] -= self.length
        return harmonics * (self.rate / self.length)
