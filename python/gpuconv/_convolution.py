import threading
from collections.abc import Hashable, Iterable, Mapping
from typing import Self

import numpy as np

from . import _core
from ._entry import entry_point
from ._operations import Bin, Operation, Sample
from ._places import Place, place_of
from ._plan import Plan, checked_operand, set_choices
from ._types import (
    AnyArray,
    Boundary,
    DType,
    Effort,
    Integers,
    Lags,
    Matrix,
    Method,
    Mode,
    Parity,
    choice,
    integers,
    is_whole,
    type_name,
)


def _default_taps(dtype: str) -> str:
    if not is_whole(dtype):
        return dtype
    return "float32" if dtype in ("int8", "uint8", "int16", "uint16") else "float64"


class Convolution(Plan):
    """A convolution planned and compiled for one device: `conv.set_kernel(k).apply(x)`.

    The options are those of the C++ `ConvolutionSpec`. A mapping gives a setting for single axes; `window`
    takes (first, count), and a key of `parity` is an axis or (row, column, axis). With no `kernel_shape`,
    `on_spectrum` is the filter. `device` is an id such as "cuda:1". Many threads and streams may call `apply`
    at once.

    Along the `variable` axes, `shape` gives the longest input. With `ragged`, it gives the most items and the
    longest one, and an input has its items end to end along its first axis.

    The taps of a plan of integers are floats, unless `kernel_dtype` says otherwise: float32 for integers of
    up to 16 bits, and float64 for wider ones.
    """

    kernel_shape: tuple[int, ...] | None
    kernel_dtype: str

    @entry_point
    def __init__(
        self,
        shape: Integers,
        kernel_shape: Integers | None = None,
        dtype: DType = "float32",
        *,
        mode: Mode | Mapping[int, Mode] | None = None,
        axes: Integers | None = None,
        boundary: Boundary | Mapping[int, Boundary] | None = None,
        constant: complex | None = None,
        origin: Mapping[int, int] | None = None,
        window: Mapping[int, tuple[int, int]] | None = None,
        lags: Lags | Mapping[int, Lags] | None = None,
        correlate: bool = False,
        decimate: Mapping[int, int] | None = None,
        upsample: Mapping[int, int] | None = None,
        dilate: Mapping[int, int] | None = None,
        separable: bool = False,
        ignore_zero_taps: bool = False,
        transform_length: Mapping[int, int] | None = None,
        variable: Integers | None = None,
        ragged: bool = False,
        scale: float = 1,
        sum_spectra: Integers | None = None,
        matrix: Matrix | None = None,
        channel_axis: int | None = None,
        absent: Iterable[tuple[int, int]] = (),
        parity: Mapping[int, Parity] | Mapping[tuple[int, int, int], Parity] | None = None,
        kernel_dtype: DType = None,
        output_dtype: DType = None,
        on_load: Operation[Sample] | None = None,
        on_spectrum: Operation[Bin] | None = None,
        on_store: Operation[Sample] | None = None,
        method: Method | None = None,
        effort: Effort = "estimate",
        workspace_limit: int | None = None,
        device: str | None = None,
    ) -> None:
        self.input_shape = integers(shape)
        self.input_dtype = type_name(dtype)
        self.kernel_shape = None if kernel_shape is None else integers(kernel_shape)
        self.kernel_dtype = (
            _default_taps(self.input_dtype) if kernel_dtype is None else type_name(kernel_dtype)
        )
        self._is_separable = separable
        self._converts_taps = kernel_dtype is None and is_whole(self.input_dtype)
        if self.kernel_shape is None:
            spec = _core.ConvolutionSpec.without_taps(self.input_dtype, self.input_shape)
        else:
            spec = _core.ConvolutionSpec.with_taps(self.input_dtype, self.input_shape, self.kernel_shape)
        if kernel_dtype is not None or (self._converts_taps and self.kernel_shape is not None):
            spec.kernel_type(self.kernel_dtype)

        set_choices(spec.mode, "mode", {} if mode is None else mode, Mode)
        set_choices(spec.boundary, "boundary", {} if boundary is None else boundary, Boundary)
        set_choices(spec.lags, "lags", {} if lags is None else lags, Lags)
        if constant is not None:
            spec.constant(constant)
        for axis, tap in (origin or {}).items():
            spec.origin(axis, tap)
        for axis, (first, count) in (window or {}).items():
            spec.window(axis, first, count)
        if correlate:
            spec.correlate()
        for set_step, steps in ((spec.decimate, decimate), (spec.upsample, upsample), (spec.dilate, dilate)):
            for axis, step in (steps or {}).items():
                set_step(axis, step)
        if separable:
            spec.separable()
        if ignore_zero_taps:
            spec.ignore_zero_taps()
        spec.scale(scale)
        if sum_spectra is not None:
            spec.sum_spectra(integers(sum_spectra))
        if method is not None:
            spec.method(choice("method", method, Method))

        if matrix is not None:
            spec.matrix(choice("matrix", matrix, Matrix))
        if channel_axis is not None:
            spec.channel_axis(channel_axis)
        for row, column in absent:
            spec.absent(row, column)
        for key, value in (parity or {}).items():
            if isinstance(key, tuple):
                spec.entry_parity(*key, choice("parity", value, Parity))
            else:
                spec.parity(key, choice("parity", value, Parity))

        super().__init__(
            spec,
            axes=axes,
            transform_length=transform_length,
            variable=variable,
            ragged=ragged,
            output_dtype=output_dtype,
            on_load=on_load,
            on_spectrum=on_spectrum,
            on_store=on_store,
            effort=effort,
            workspace_limit=workspace_limit,
            device=device,
        )

        # A plan in pieces cannot share its kernel, so the taps are kept for its plans of other layouts.
        self._taps: list[_core.Memory] | None = None
        self._taps_lock = threading.Lock()

    @entry_point
    def set_kernel(self, taps: AnyArray) -> Self:
        """Prepares the taps, on their current stream, and keeps no reference to them.

        A separable kernel is a list with the taps of each convolved axis, in the order of the axes. Earlier
        calls of `apply` use the old taps and later ones the new, on whichever stream.
        """
        if self.kernel_shape is None:
            raise ValueError("the plan has no kernel_shape, so it takes no taps")
        if not self._is_separable:
            place = place_of(taps)
            parts = [self._checked_taps(place, taps, self.kernel_shape)]
        elif isinstance(taps, list | tuple) and taps and all(np.shape(factor) for factor in taps):
            place = place_of(*taps)
            parts = [self._checked_taps(place, factor, tuple(np.shape(factor))) for factor in taps]
        else:
            raise TypeError(
                "the kernel is separable, so it takes a list with the taps of each convolved axis"
            )

        if self._dense.pieces == 1:
            self._dense.set_kernel([place.memory(place.dense(part)) for part in parts], place.stream)
            return self
        with self._taps_lock:
            self._taps = [place.copy_on_host(part) for part in parts]
            for plan in (self._dense, *self._variants.values()):
                plan.set_kernel(self._taps, None)
        return self

    def _checked_taps(self, place: Place, taps: AnyArray, shape: tuple[int, ...]) -> AnyArray:
        if self._converts_taps and hasattr(taps, "dtype"):
            taps = place.array(taps)
            if type_name(taps.dtype) == self.input_dtype:
                taps = place.astype(taps, self.kernel_dtype)
        return checked_operand(place, "the kernel", taps, shape, self.kernel_dtype)

    def _add_variant(self, key: Hashable, spec: "_core._Spec") -> _core.Plan:
        if self.kernel_shape is None:
            return super()._add_variant(key, spec)
        if self._dense.pieces == 1:
            return self._variants.setdefault(key, self._dense.sharing_kernel(spec))

        with self._taps_lock:
            self._variants.clear()  # Each holds a spectrum of its own, and the device has little room.
            plan = _core.Plan.of(self._device, spec)
            if self._taps is not None:
                plan.set_kernel(self._taps, None)
            self._variants[key] = plan
            return plan
