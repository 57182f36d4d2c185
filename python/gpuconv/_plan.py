"""What all plans have in common."""

import copy
import inspect
import math
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, overload

import numpy as np

from . import _core
from ._devices import DeviceName, device_named
from ._entry import entry_point
from ._lengths import Offsets, bounding_strides
from ._operands import Parts, checked_operand, checked_parameters, checked_result
from ._operations import Bin, Needs, Sample, stage_of
from ._places import Place, place_of
from ._types import AnyArray, ArrayT, Effort, Like, axes_of, choice, integers, type_name


def set_choices(
    setter: Callable[..., None], name: str, values: str | Mapping[int, str], choices: object
) -> None:
    """One for all axes, or one for each axis that is named."""
    if isinstance(values, Mapping):
        for axis, value in values.items():
            setter(axis, choice(name, value, choices))
    else:
        setter(choice(name, values, choices))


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


def _kept(name: str, value: Any) -> Any:
    """A constructor's argument, as a value that the caller cannot change or use up."""
    if name.startswith("on_"):
        return stage_of(name, value, Bin if name == "on_spectrum" else Sample) or None
    if name.endswith("dtype") and value is not None:
        return type_name(value)
    if hasattr(value, "__next__"):
        return tuple(value)
    return (
        dict(value) if isinstance(value, Mapping) else copy.copy(value) if isinstance(value, list) else value
    )


def _rebuilt(kind: type["Plan"], arguments: dict[str, Any]) -> "Plan":
    return kind(**arguments)


class Plan:
    """Work that is planned and compiled for one device, and for arrays of one type and shape."""

    input_shape: tuple[int, ...]
    input_dtype: str
    output_shape: tuple[int, ...]
    output_dtype: str

    _device: _core.Device
    _dense: _core.Plan  # For dense arrays that are apart.
    _input_parts = _output_parts = Parts()
    _takes_strides = True  # Else it packs its input, and its output must be dense.
    _variable: frozenset[int] = frozenset()  # Counted from the end.
    _is_ragged = False

    def _keep(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Remembers the constructor's arguments, for `repr` and for pickling, and gives them back."""
        names = list(inspect.signature(self._constructor()).parameters)[1:]
        self._arguments = {name: _kept(name, arguments[name]) for name in names}
        self._needs = Needs()
        self._variants: dict[Hashable, _core.Plan] = {}
        return self._arguments

    @classmethod
    def _constructor(cls) -> Callable[..., None]:
        """That of the package's own class, which a user's class may extend."""
        return next(each for each in cls.__mro__ if each.__module__.partition(".")[0] == __package__).__init__  # type: ignore[misc]

    def _complete(self, spec: "_core._Spec") -> None:
        """Gives the spec the settings that all kinds have, and runs its operations on this thread."""
        given = self._arguments
        stages = {name: given.get(name) or [] for name in ("on_load", "on_spectrum", "on_store")}
        for name, stage in stages.items():
            for operation in stage:
                getattr(spec, name)(operation.native())
        if given["output_dtype"] is not None:
            spec.output_type(self._output_parts.type_of_one(given["output_dtype"]))
        if given["channel_axis"] is not None:
            spec.channel_axis(given["channel_axis"])
        variable = () if given["variable"] is None else integers(given["variable"])
        for axis in variable:
            spec.variable(axis)
        for name in ("planar_input", "planar_output", "generate_input", "discard_output"):
            if given[name]:
                getattr(spec, name)()

        self._spec = spec
        self.output_shape = tuple(spec.result_shape())
        self.output_dtype = self._output_parts.type_of_one(spec.result_type())
        self._variable = frozenset(map(self._from_end, variable))
        for stage in stages.values():
            for operation in stage:
                self._needs.add(operation.needs)

    def _set_transforms(self, spec: "_core._TransformSpec") -> None:
        """The settings that a convolution and a transform share."""
        given = self._arguments
        if given["axes"] is not None:
            spec.axes(integers(given["axes"]))
        for axis, length in (given["transform_length"] or {}).items():
            spec.transform_length(axis, length)
        if given["workspace_limit"] is not None:
            spec.workspace_limit(given["workspace_limit"])
        if given["ragged"]:
            spec.ragged(1)
        self._is_ragged = bool(given["ragged"])

    def _compile(self, device: DeviceName, effort: Effort = "estimate") -> None:
        make = _measured if choice("effort", effort, Effort) else _core.Plan.of
        self._device = device_named(device)
        self._dense = make(self._device, self._spec.copy())

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (type(self), self._arguments), self.__getstate__()

    def __getstate__(self) -> object:
        return None

    def __repr__(self) -> str:
        parameters = inspect.signature(self._constructor()).parameters
        shown = (
            f"{name}={value!r}"
            for name, value in self._arguments.items()
            if name != "device" and repr(value) != repr(parameters[name].default)
        )
        return f"<gpuconv.{type(self).__name__}({', '.join(shown)}) on {self.device}>"

    @property
    def device(self) -> str:
        """The id of the device that it runs on, such as "cuda:0"."""
        return self._device.id

    @property
    def launches(self) -> int:
        """How many kernels one call starts."""
        return self._dense.launches

    @property
    def workspace_bytes(self) -> int:
        """The device memory that a call needs for intermediate results."""
        return self._dense.workspace_bytes

    def describe(self, target: str | None = None) -> str:
        """The method, the memory and each launch, in words for people.

        With a `target`, such as "sm_90" or "gfx942", it tells of the plan that such a GPU would get.

        >>> print(Fft(4096).describe("sm_90").splitlines()[0])
        method: fft, complex float
        """
        return self._dense.describe() if target is None else self._text_for(target, is_source=False)

    def source(self, target: str | None = None) -> str:
        """The source code of its kernels, or of those for a `target` as in `describe`."""
        return self._dense.source() if target is None else self._text_for(target, is_source=True)

    def _text_for(self, target: str, *, is_source: bool) -> str:
        return _core.text_for(target, self._spec, is_source)

    @overload
    def apply(
        self,
        x: Like[ArrayT],
        out: ArrayT | None = None,
        *,
        arrays: Mapping[str, AnyArray] | None = None,
        parameters: Mapping[str, complex] | None = None,
        lengths: Mapping[int, int] | None = None,
        offsets: Offsets | AnyArray = None,
    ) -> ArrayT: ...

    @overload
    def apply(
        self,
        x: AnyArray,
        out: AnyArray = None,
        *,
        arrays: Mapping[str, AnyArray] | None = None,
        parameters: Mapping[str, complex] | None = None,
        lengths: Mapping[int, int] | None = None,
        offsets: Offsets | AnyArray = None,
    ) -> AnyArray: ...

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
        """Runs the plan on `x`. Returns `out`, or else a new array of the input's kind.

        On a GPU it only enqueues.

        `out` may be `x` itself. `arrays` and `parameters` are those of the operations, by name. A planar or
        separate input or output is a list of arrays; a generated input and a discarded output are None.

        A variable axis has the length that it has in `x`, unless `lengths` gives one, as an inverse real
        transform and an adjoint need. A ragged batch needs its `offsets`. The first call with other strides
        plans again.

        >>> Convolution(3, 2).set_kernel([1, 10]).apply([1, 2, 3])
        array([ 1., 12., 23., 30.], dtype=float32)
        """
        return self._run(x, out, arrays or {}, parameters, *self._call_for(x, lengths, offsets))

    def _run(
        self,
        x: AnyArray,
        out: AnyArray,
        arrays: Mapping[str, AnyArray],
        parameters: Mapping[str, complex] | None,
        call: _core.Call,
        input_shape: tuple[int, ...],
        output_shape: tuple[int, ...],
    ) -> AnyArray:
        inputs = self._input_parts.listed("the input", x, input_shape)
        outputs = [] if out is None else self._output_parts.listed("out", out, output_shape)
        place = place_of(*inputs, *outputs, *arrays.values())
        takes_strides = self._takes_strides and not self._is_ragged

        shape = self._input_parts.shape_of_one(input_shape)
        inputs = [checked_operand(place, "the input", each, shape, self.input_dtype) for each in inputs]
        sources = [
            place.memory(each if takes_strides and len(inputs) == 1 else place.dense(each)) for each in inputs
        ]

        shape = self._output_parts.shape_of_one(output_shape)
        if out is not None:
            targets = [checked_result(place, "out", each, shape, self.output_dtype) for each in outputs]
            if not (takes_strides and len(targets) == 1) and any(
                each.strides is not None for each in targets
            ):
                raise ValueError("for this plan, out must be dense and row-major")
        elif self._needs.old_output:
            raise ValueError("the operations use what the output held, so the call needs out")
        else:
            outputs = [
                place.empty(shape, self.output_dtype) for _ in range(self._output_parts.count(output_shape))
            ]
            targets = list(map(place.memory, outputs))
            out = outputs[0] if self._output_parts.is_whole else outputs or None

        bound = {name: self._bind(place, name, array, call) for name, array in arrays.items()}
        self._variant(sources, targets, call).apply(
            sources, targets, place, call, bound, checked_parameters(parameters)
        )
        return out

    def _from_end(self, axis: int) -> int:
        """Shapes align from the right, so this number suits the input and the output."""
        return axes_of(axis, len(self.output_shape))[0] - len(self.output_shape)

    def _call_for(
        self, x: AnyArray, lengths: Mapping[int, int] | None, offsets: Offsets | AnyArray
    ) -> tuple[_core.Call, tuple[int, ...], tuple[int, ...]]:
        """What a call gives the plan, and then the shapes of its input and its output."""
        call = _core.Call()
        if not (self._variable or self._is_ragged or lengths) and offsets is None:
            return call, self.input_shape, self.output_shape

        for first in self._input_parts.listed("the input", x)[:1] if self._variable else ():
            axes = self._input_parts.shape_of_one(tuple(range(-len(self.input_shape), 0)))
            shape = tuple(first.shape if hasattr(first, "shape") else np.shape(first))
            if len(shape) != len(axes):
                raise ValueError(f"the input has shape {shape}, but the plan takes up to {self.input_shape}")
            for axis, length in zip(axes, shape, strict=True):
                if axis in self._variable and (self.input_shape[axis] > 1 or self.output_shape[axis] == 1):
                    call.length(axis, length)
        for axis, length in (lengths or {}).items():
            call.length(self._from_end(axis), length)
        if offsets is not None:
            own = offsets if isinstance(offsets, Offsets) else Offsets(offsets, self._device)
            call.offsets(own._native)
        input_shape, output_shape = self._dense.shapes(call)
        return call, tuple(input_shape), tuple(output_shape)

    def _bind(self, place: Place, name: str, array: AnyArray, call: _core.Call) -> _core.Memory:
        if name not in self._needs.arrays:
            raise ValueError(f"the operations have no array {name!r}; they have {list(self._needs.arrays)}")
        shape, dtype = self._needs.arrays[name].shape, self._needs.arrays[name].dtype
        if self._variable or self._is_ragged:
            own = tuple(self._dense.array_shape(name, call))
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
        return memory

    def _variant(
        self, sources: list[_core.Memory], targets: list[_core.Memory], call: _core.Call
    ) -> _core.Plan:
        """The plan for the layouts of these arrays. With variable axes, it adds their strides to `call`."""
        if not self._takes_strides:
            return self._dense
        input_strides, output_strides = (each[0].strides if each else None for each in (sources, targets))
        if self._variable and input_strides is not None:
            call.input_strides(input_strides)
            input_strides = bounding_strides(input_strides, self.input_shape, self._variable)
        if self._variable and output_strides is not None:
            call.output_strides(output_strides)
            output_strides = bounding_strides(output_strides, self.output_shape, self._variable)

        in_place = bool(sources and targets) and sources[0].starts_with(targets[0])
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
