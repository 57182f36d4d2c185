"""A convolution that PyTorch can differentiate, any number of times."""

import functools
from dataclasses import dataclass
from typing import Any

import torch

from . import _core
from ._entry import entry_point
from ._places import place_of
from ._types import Boundary, Integers, Mode, choice, integers, type_name

__all__ = ["convolve"]

# The slots of the real form Re <g, convolve(x, h)>, which is linear in each. Its gradient in the last is the
# convolution, and in the other two an adjoint. So the gradient of any of these is again one of them.
_INPUT, _KERNEL, _OUTPUT = range(3)


@dataclass(frozen=True)
class _Form:
    shapes: tuple[tuple[int, ...], tuple[int, ...]]
    dtypes: tuple[str, str, str]
    mode: int
    axes: tuple[int, ...] | None
    boundary: int | None

    def spec(self) -> _core.ConvolutionSpec:
        spec = _core.ConvolutionSpec.with_taps(self.dtypes[_INPUT], *self.shapes)
        spec.kernel_type(self.dtypes[_KERNEL])
        spec.output_type(self.dtypes[_OUTPUT])
        spec.mode(self.mode)
        if self.axes is not None:
            spec.axes(self.axes)
        if self.boundary is not None:
            spec.boundary(self.boundary)
        return spec


@functools.lru_cache(maxsize=256)
def _problem_of(form: _Form, slot: int) -> tuple[_core.ConvolutionSpec, tuple[int, ...]]:
    """The spec for the form's gradient in one slot, and that gradient's shape."""
    spec = form.spec()
    if slot == _KERNEL:
        spec.prepare_input()
    return spec, tuple(spec.result_shape()) if slot == _OUTPUT else form.shapes[slot]


@entry_point
def _gradient_in(form: _Form, slot: int, *tensors: torch.Tensor | None) -> torch.Tensor:
    place = place_of(*tensors)
    spec, shape = _problem_of(form, slot)
    first, second = (place.array(tensor) for other, tensor in enumerate(tensors) if other != slot)
    result = place.empty(shape, form.dtypes[slot])
    function, first = (
        (_core.convolve, first) if slot == _OUTPUT else (_core.convolve_adjoint, place.dense(first))
    )
    memories = place.memory(first), place.memory(place.dense(second)), place.memory(result)
    function(place.device_for(form.dtypes[_OUTPUT]), spec, *memories, place)
    return result


class _Slot(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, form: _Form, slot: int, *tensors: torch.Tensor | None) -> torch.Tensor:
        context.form, context.slot = form, slot
        context.save_for_backward(*tensors)
        return _gradient_in(form, slot, *tensors)

    @staticmethod
    def backward(context: Any, cotangent: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        tensors = list(context.saved_tensors)
        tensors[context.slot] = cotangent
        gradients = [
            _Slot.apply(context.form, slot, *tensors[:slot], None, *tensors[slot + 1 :])
            if is_needed
            else None
            for slot, is_needed in enumerate(context.needs_input_grad[2:])
        ]
        return None, None, *gradients


@entry_point
def convolve(
    input: torch.Tensor,
    kernel: torch.Tensor,
    *,
    mode: Mode = "full",
    axes: Integers | None = None,
    boundary: Boundary | None = None,
) -> torch.Tensor:
    """Convolves along the kernel's axes, or along `axes`, and broadcasts along the others.

    The options are those of `gpuconv.Convolution`. Unlike PyTorch's `conv1d`, it reverses the kernel.
    """
    for name, tensor in (("input", input), ("kernel", kernel)):
        if not isinstance(tensor, torch.Tensor) or not (tensor.is_floating_point() or tensor.is_complex()):
            raise TypeError(f"{name} must be a tensor of real or complex numbers")
    if input.device != kernel.device:
        raise ValueError(f"input is on {input.device}, but kernel on {kernel.device}")

    form = _Form(
        (tuple(input.shape), tuple(kernel.shape)),
        (
            type_name(input.dtype),
            type_name(kernel.dtype),
            type_name(torch.promote_types(input.dtype, kernel.dtype)),
        ),
        choice("mode", mode, Mode),
        None if axes is None else integers(axes),
        None if boundary is None else choice("boundary", boundary, Boundary),
    )
    return _Slot.apply(form, _OUTPUT, input, kernel, None)
