"""What `Convolution` and `Fft` have in common."""

from collections.abc import Callable, Hashable, Mapping, Sequence

from . import _core
from ._operations import Bin, Needs, Operation, Recorder, Sample
from ._places import Place, open_device, place_of
from ._types import AnyArray, DType, Effort, Integers, choice, integers, type_name


def set_choices(
    setter: Callable[..., None], name: str, values: str | Mapping[int, str], choices: object
) -> None:
    """One for all axes, or one for each axis that is named."""
    if isinstance(values, Mapping):
        for axis, value in values.items():
            setter(axis, choice(name, value, choices))
    else:
        setter(choice(name, values, choices))


def checked_operand(place: Place, name: str, data: AnyArray, shape: Sequence[int], dtype: str) -> AnyArray:
    """A list takes the planned type. An array must have it, since converting would hide a copy."""
    array = place.array(data)
    if not hasattr(data, "dtype") and not (
        type_name(array.dtype).startswith("complex") > dtype.startswith("complex")
    ):
        array = place.astype(array, dtype)
    if type_name(array.dtype) != dtype:
        raise TypeError(f"{name} is {type_name(array.dtype)}, but the plan takes {dtype}")
    if tuple(array.shape) != shape:
        raise ValueError(f"{name} has shape {tuple(array.shape)}, but the plan takes {shape}")
    return array


def checked_result(
    place: Place, name: str, array: AnyArray, shape: Sequence[int], dtype: str
) -> _core.Memory:
    if checked_operand(place, name, array, shape, dtype) is not array or not place.is_writable(array):
        raise ValueError(f"{name} must be a writable array, of the input's library and on its device")
    return place.memory(array)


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

        self._spec = spec.copy()
        if choice("effort", effort, Effort):
            spec.measure()
        self._device = open_device(None if device is None else str(device))
        self._dense = _core.Plan.of(self._device, spec)
        self._variants: dict[Hashable, _core.Plan] = {(None, None, False): self._dense}
        self.output_shape = tuple(spec.result_shape())
        self.output_dtype = spec.result_type()

    @property
    def device(self) -> str:
        return self._device.id

    @property
    def launches(self) -> int:
        return self._dense.launches

    def describe(self) -> str:
        """A summary, then each launch."""
        return self._dense.describe()

    def apply(
        self,
        x: AnyArray,
        out: AnyArray = None,
        *,
        arrays: Mapping[str, AnyArray] | None = None,
        parameters: Mapping[str, complex] | None = None,
    ) -> AnyArray:
        """Returns `out`, or else a new array of the input's kind. On a GPU it only enqueues.

        `out` may be `x` itself. `arrays` and `parameters` are those of the operations, by name. The first
        call with other strides plans again.
        """
        arrays = arrays or {}
        place = place_of(x, out, *arrays.values())
        source = place.memory(checked_operand(place, "the input", x, self.input_shape, self.input_dtype))
        if out is not None:
            target = checked_result(place, "out", out, self.output_shape, self.output_dtype)
        elif self._needs.old_output:
            raise ValueError("the operations use what the output held, so the call needs out")
        else:
            out = place.empty(self.output_shape, self.output_dtype)
            target = place.memory(out)

        bound = {name: self._bind(place, name, array) for name, array in arrays.items()}
        plan = self._variant(source, target, out is x)
        plan.apply(source, target, place.stream, place.workspace(plan), bound, parameters or {})
        return out

    def _bind(self, place: Place, name: str, array: AnyArray) -> _core.Memory:
        if name not in self._needs.arrays:
            raise ValueError(f"the operations have no array {name!r}; they have {list(self._needs.arrays)}")
        declared = self._needs.arrays[name]
        label = f"the array {name!r}"
        if name not in self._needs.written:
            return place.memory(
                place.dense(checked_operand(place, label, array, declared.shape, declared.dtype))
            )
        memory = checked_result(place, label, array, declared.shape, declared.dtype)
        if memory.strides is not None:
            raise ValueError(f"{label} is written, so it must be dense and row-major")
        return memory

    def _variant(self, source: _core.Memory, target: _core.Memory, in_place: bool) -> _core.Plan:
        key = (source.strides, target.strides, in_place)
        if key not in self._variants:
            spec = self._spec.copy()
            if source.strides is not None:
                spec.input_strides(source.strides)
            if target.strides is not None:
                spec.output_strides(target.strides)
            if in_place:
                spec.in_place()
            self._variants[key] = self._plan_again(spec)
        return self._variants[key]

    def _plan_again(self, spec: "_core._Spec") -> _core.Plan:
        return _core.Plan.of(self._device, spec)
