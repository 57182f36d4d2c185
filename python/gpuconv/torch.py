"""A convolution that PyTorch can differentiate, any number of times."""

from dataclasses import dataclass
from typing import Any

import torch

from . import _core
from ._cache import borrowed
from ._entry import entry_point
from ._places import Place, place_of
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


class _Gradient:
    """The form's gradient in one slot. Of the other two, the first is prepared and the second applied."""

    def __init__(self, place: Place, form: _Form, slot: int, strides: tuple[int, ...] | None) -> None:
        spec = form.spec()
        if slot == _KERNEL:
            spec.prepare_input()
        if strides is not None:
            spec.input_strides(strides)
        self.owner = _core.Plan.of(place.device_for(form.dtypes[_OUTPUT]), spec)
        self.plan = self.owner if slot == _OUTPUT else self.owner.adjoint()
        self.shape = spec.result_shape() if slot == _OUTPUT else list(form.shapes[slot])
        self.held_bytes = self.owner.held_bytes


@entry_point
def _gradient_in(form: _Form, slot: int, *tensors: torch.Tensor | None) -> torch.Tensor:
    place = place_of(*tensors)
    kept, applied = {_INPUT: (_KERNEL, _OUTPUT), _KERNEL: (_INPUT, _OUTPUT), _OUTPUT: (_KERNEL, _INPUT)}[slot]
    operand = place.array(tensors[applied])
    source = place.memory(operand if slot == _OUTPUT else place.dense(operand))
    key = (form, slot, source.strides)
    with borrowed(place, key, lambda: _Gradient(place, *key)) as gradient:
        gradient.owner.set_kernel(place.memory(place.dense(place.array(tensors[kept]))), place.stream)
        return place.run(gradient.plan, source, gradient.shape, form.dtypes[slot])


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
