"""What `Convolution` and `Fft` have in common."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from . import _core
from ._devices import open_device
from ._entry import entry_point
from ._lengths import Offsets, bounding_strides
from ._operations import Bin, Needs, Operation, Recorder, Sample
from ._places import Place, place_of
from ._types import (
    AnyArray,
    DType,
    Effort,
    Integers,
    axes_of,
    choice,
    integers,
    is_complex,
    is_whole,
    type_name,
)


def set_choices(
    setter: Callable[..., None], name: str, values: str | Mapping[int, str], choices: object
) -> None:
    """One for all axes, or one for each axis that is named."""
    if isinstance(values, Mapping):
        for axis, value in values.items():
            setter(axis, choice(name, value, choices))
    else:
        setter(choice(name, values, choices))


def _converted(place: Place, name: str, data: object, dtype: str) -> AnyArray:
    """A list or a number in the planned type, which may round it to a float but not change it otherwise."""
    values = place_of().array(data)
    if values.dtype.kind not in "biufc" or is_complex(values.dtype.name) > is_complex(dtype):
        return values
    if dtype == "bfloat16":  # NumPy has no such type.
        return place.astype(place.array(values), dtype)

    with np.errstate(all="ignore"):
        converted = values.astype(dtype)
    is_changed = converted != values if is_whole(dtype) else np.isfinite(converted) != np.isfinite(values)
    if is_changed.any():
        raise ValueError(f"{name} holds {values[is_changed][0]}, but the plan takes {dtype}, which cannot")
    return converted


def checked_operand(place: Place, name: str, data: AnyArray, shape: Sequence[int], dtype: str) -> AnyArray:
    """A list takes the planned type. An array must have it, since converting would hide a copy."""
    array = place.array(data if hasattr(data, "dtype") else _converted(place, name, data, dtype))
    if type_name(array.dtype) != dtype:
        raise TypeError(f"{name} is {type_name(array.dtype)}, but the plan takes {dtype}")
    if tuple(array.shape) != shape:
        raise ValueError(f"{name} has shape {tuple(array.shape)}, but the plan takes {shape}")
    return array


def checked_result(place: Place, name: str, data: AnyArray, shape: Sequence[int], dtype: str) -> _core.Memory:
    array = checked_operand(place, name, data, shape, dtype)
    if not place.writes_through(array, data):
        raise ValueError(f"{name} must be a writable array, of the input's library and on its device")
    return place.memory(array)


def _measured(device: _core.Device, spec: "_core._Spec") -> _core.Plan:
    """Measures on another thread, so that this one can take Ctrl-C at once."""
    interrupt = _core.Interrupt()
    spec.measure(interrupt)
    thread = ThreadPoolExecutor(1)
    try:
        return thread.submit(_core.Plan.of, device, spec).result()
    finally:
        interrupt.set()
        thread.shutdown(wait=False)


class Plan:
    input_shape: tuple[int, ...]
    input_dtype: str
    output_shape: tuple[int, ...]
    output_dtype: str

    def __init__(
        self,
        spec: "_core._Spec",
        *,
        axes: Integers | None,
        transform_length: Mapping[int, int] | None,
        variable: Integers | None,
        ragged: bool,
        output_dtype: DType,
        on_load: Operation[Sample] | None,
        on_spectrum: Operation[Bin] | None,
        on_store: Operation[Sample] | None,
        effort: Effort,
        workspace_limit: int | None,
        device: str | None,
    ) -> None:
        self._needs = Needs()
        if axes is not None:
            spec.axes(integers(axes))
        for axis, length in (transform_length or {}).items():
            spec.transform_length(axis, length)
        if output_dtype is not None:
            spec.output_type(type_name(output_dtype))
        if on_load is not None:
            spec.on_load(Recorder(on_load, Sample, self._needs))
        if on_spectrum is not None:
            spec.on_spectrum(Recorder(on_spectrum, Bin, self._needs))
        if on_store is not None:
            spec.on_store(Recorder(on_store, Sample, self._needs))
        if workspace_limit is not None:
            spec.workspace_limit(workspace_limit)
        variable = () if variable is None else integers(variable)
        for axis in variable:
            spec.variable(axis)
        if ragged:
            spec.ragged(1)

        self._spec = spec
        self._is_ragged = bool(ragged)
        self.output_shape = tuple(spec.result_shape())  # The operations run here, on the caller's thread.
        self.output_dtype = spec.result_type()
        self._variable = {self._from_end(axis) for axis in variable}

        make = _measured if choice("effort", effort, Effort) else _core.Plan.of
        self._device = open_device(None if device is None else str(device))
        self._dense = make(self._device, spec.copy())
        self._variants: dict[Hashable, _core.Plan] = {}  # For arrays that are not dense, or not separate.

    @property
    def device(self) -> str:
        return self._device.id

    @property
    def launches(self) -> int:
        return self._dense.launches

    def describe(self) -> str:
        """A summary, then each launch."""
        return self._dense.describe()

    @entry_point
    def apply(
        self,
        x: AnyArray,
        out: AnyArray = None,
        *,
        arrays: Mapping[str, AnyArray] | None = None,
        parameters: Mapping[str, complex] | None = None,
        lengths: Mapping[int, int] | None = None,
        offsets: Offsets | AnyArray = None,
    ) -> AnyArray:
        """Returns `out`, or else a new array of the input's kind. On a GPU it only enqueues.

        `out` may be `x` itself. `arrays` and `parameters` are those of the operations, by name. The first
        call with other strides plans again. A variable axis has the length that it has in `x`, unless
        `lengths` gives one, as an inverse real transform needs. A ragged batch needs its `offsets`.
        """
        arrays = arrays or {}
        place = place_of(x, out, *arrays.values())
        given, input_shape, output_shape = self._lengths_of(x, lengths, offsets)
        array = checked_operand(place, "the input", x, input_shape, self.input_dtype)
        source = place.memory(place.dense(array) if self._is_ragged else array)
        if out is not None:
            target = checked_result(place, "out", out, output_shape, self.output_dtype)
            place.note_write(out)
        elif self._needs.old_output:
            raise ValueError("the operations use what the output held, so the call needs out")
        else:
            out = place.empty(output_shape, self.output_dtype)
            target = place.memory(out)

        bound = {name: self._bind(place, name, array, given) for name, array in arrays.items()}
        for value in (parameters or {}).values():
            if hasattr(value, "dtype"):
                place_of(value).array(value)  # Refuses a gradient or a mask, which the number would lose.
        self._variant(source, target, given).apply(source, target, place, given, bound, parameters or {})
        return out

    def _from_end(self, axis: int) -> int:
        """Shapes align from the right, so this number suits the input and the output."""
        return axes_of(axis, len(self.output_shape))[0] - len(self.output_shape)

    def _lengths_of(
        self, x: AnyArray, lengths: Mapping[int, int] | None, offsets: Offsets | AnyArray
    ) -> tuple[_core.Lengths, tuple[int, ...], tuple[int, ...]]:
        """What a call gives the plan, and then the shapes of its input and its output."""
        given = _core.Lengths()
        if not (self._variable or self._is_ragged or lengths) and offsets is None:
            return given, self.input_shape, self.output_shape

        shape = np.shape(x)
        if self._variable and len(shape) != len(self.input_shape):
            raise ValueError(
                f"the input has shape {tuple(shape)}, but the plan takes up to {self.input_shape}"
            )
        for axis in self._variable:
            if axis >= -len(shape) and (self.input_shape[axis] > 1 or self.output_shape[axis] == 1):
                given.length(axis, shape[axis])
        for axis, length in (lengths or {}).items():
            given.length(self._from_end(axis), length)
        if offsets is not None:
            given.offsets(
                (offsets if isinstance(offsets, Offsets) else Offsets(offsets, self.device))._native
            )
        input_shape, output_shape = self._dense.shapes(given)
        return given, tuple(input_shape), tuple(output_shape)

    def _bind(self, place: Place, name: str, array: AnyArray, given: _core.Lengths) -> _core.Memory:
        if name not in self._needs.arrays:
            raise ValueError(f"the operations have no array {name!r}; they have {list(self._needs.arrays)}")
        shape, dtype = self._needs.arrays[name].shape, self._needs.arrays[name].dtype
        if self._variable or self._is_ragged:
            own = tuple(self._dense.array_shape(name, given))
            is_packed = self._is_ragged and len(own) < len(shape)
            shape = (
                (own[0] // math.prod(shape[2:]), *shape[2:]) if is_packed else own[len(own) - len(shape) :]
            )

        label = f"the array {name!r}"
        if name not in self._needs.written:
            return place.memory(place.dense(checked_operand(place, label, array, shape, dtype)))
        memory = checked_result(place, label, array, shape, dtype)
        if memory.strides is not None:
            raise ValueError(f"{label} is written, so it must be dense and row-major")
        place.note_write(array)
        return memory

    def _variant(self, source: _core.Memory, target: _core.Memory, given: _core.Lengths) -> _core.Plan:
        """The plan for the layouts of these arrays. With variable axes, it adds their strides to `given`."""
        input_strides, output_strides = source.strides, target.strides
        if self._is_ragged and output_strides is not None:
            raise ValueError("the items of a ragged batch lie end to end, so out must be dense and row-major")
        if self._variable and input_strides is not None:
            given.input_strides(input_strides)
            input_strides = bounding_strides(input_strides, self.input_shape, self._variable)
        if self._variable and output_strides is not None:
            given.output_strides(output_strides)
            output_strides = bounding_strides(output_strides, self.output_shape, self._variable)

        in_place = source.address == target.address
        key = (input_strides, output_strides, in_place)
        plan = self._dense if key == (None, None, False) else self._variants.get(key)
        if plan is None:
            spec = self._spec.copy()
            if input_strides is not None:
                spec.input_strides(input_strides)
            if output_strides is not None:
                spec.output_strides(output_strides)
            if in_place:
                spec.in_place()
            plan = self._add_variant(key, spec)
        return plan

    def _add_variant(self, key: Hashable, spec: "_core._Spec") -> _core.Plan:
        return self._variants.setdefault(key, _core.Plan.of(self._device, spec))
