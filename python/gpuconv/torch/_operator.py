"""Gives a registered operator its rules for autograd, forward mode and autocast."""

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import torch

Tensors: TypeAlias = Sequence[torch.Tensor | None]

_library = torch.library.Library("gpuconv", "FRAGMENT")

# The dispatch keys of ordinary tensors, where no mode, transform or tracer is on.
_ORDINARY_KEYS = functools.reduce(
    int.__or__,
    (
        torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, name)).raw_repr()
        for name in (
            *(kind + device for kind in ("", "Autograd", "Autocast") for device in ("CPU", "CUDA")),
            "ADInplaceOrView",
            "BackendSelect",
        )
    ),
)


def _is_unobserved(tensors: Tensors) -> bool:
    """Whether nothing in PyTorch needs to see the operator. Its dispatcher costs as much as a small call."""
    if torch.compiler.is_compiling():
        return False
    given = tuple(tensor for tensor in tensors if tensor is not None)
    keys = torch._C._dispatch_tls_local_include_set().raw_repr()
    for tensor in given:
        keys |= torch._C._dispatch_keys(tensor).raw_repr()
    is_watched = torch.overrides.has_torch_function(given) or torch.autograd._profiler_enabled()
    return not (keys & ~_ORDINARY_KEYS or is_watched)


def _has_derivative(tensors: Tensors) -> bool:
    needs_gradient = torch.is_grad_enabled() and any(
        each is not None and each.requires_grad for each in tensors
    )
    return bool(needs_gradient or torch.autograd.forward_ad._current_level >= 0)


def autocast(tensors: Tensors) -> Tensors:
    """As PyTorch's own convolutions cast their arguments."""
    device = next(tensor.device.type for tensor in tensors if tensor is not None)
    if not torch.amp.is_autocast_available(device) or not torch.is_autocast_enabled(device):
        return tensors
    dtype = torch.get_autocast_dtype(device)
    return [
        tensor.to(dtype)
        if tensor is not None and tensor.is_floating_point() and tensor.dtype != torch.float64
        else tensor
        for tensor in tensors
    ]


def batch_first(tensor: torch.Tensor | None, dim: int | None, size: int = 1) -> Any:
    """For a rule of `vmap`: with the axis of its batch first.

    One that has none gets `size` views of itself.
    """
    if tensor is None:
        return None
    return tensor.expand(size, *tensor.shape) if dim is None else tensor.movedim(dim, 0)


@dataclass(frozen=True)
class Backward:
    """What the gradients of a call are computed from."""

    tensors: Tensors  # Those that the operator keeps. The others are None.
    shapes: Sequence[torch.Size | None]
    options: Sequence[Any]
    needs: Sequence[bool]


class Operator:
    """An operator that takes some tensors and then its options.

    It is linear in each tensor, but for one that it adds.

    Call this object, not `op`: only through an `autograd.Function` do `torch.func.grad` and forward mode
    reach the rules. The operator has its own backward rule too, for the graphs of `torch.export`.
    """

    def __init__(
        self,
        op: Any,
        function: Callable[..., torch.Tensor],
        tensor_count: int,
        gradients: Callable[[Backward, torch.Tensor], Tensors],
        kept: Callable[[Tensors], Tensors] = lambda tensors: tensors,
        added: int | None = None,
        autocast_as: str | None = None,
    ) -> None:
        """`op` was registered with `function`.

        `autocast_as` is the operator's name, if it takes the type that autocast chooses.
        """
        self._function = function
        self.op, self.count, self.gradients, self.kept, self.added = op, tensor_count, gradients, kept, added
        self._autocasts = autocast_as is not None
        op.register_autograd(self._backward_of_op, setup_context=self._set_up_op)
        for device in ("cpu", "cuda") if autocast_as else ():
            _library.impl(autocast_as, self._autocast_op, f"Autocast{device.upper()}")

    def __call__(self, *arguments: Any) -> torch.Tensor:
        tensors = autocast(arguments[: self.count]) if self._autocasts else arguments[: self.count]
        options = arguments[self.count :]
        if _is_unobserved(tensors) and not _has_derivative(tensors):
            return self._function(*tensors, *options)
        return _Differentiated.apply(_Call(self, options), *tensors)

    def run(self, tensors: Tensors, options: Sequence[Any]) -> torch.Tensor:
        """The result alone, with no record for autograd."""
        return (self._function if _is_unobserved(tensors) else self.op)(*tensors, *options)

    def _autocast_op(self, *arguments: Any) -> torch.Tensor:
        tensors = autocast(arguments[: self.count])
        with torch.autocast(arguments[0].device.type, enabled=False):
            return self.op(*tensors, *arguments[self.count :])

    def set_up(self, context: Any, tensors: Tensors, options: Sequence[Any]) -> None:
        context.options = options
        context.shapes = [None if tensor is None else tensor.shape for tensor in tensors]
        context.save_for_backward(*self.kept(tensors))

    def backward(self, context: Any, needs: Sequence[bool], cotangent: torch.Tensor) -> Tensors:
        with torch.autocast(cotangent.device.type, enabled=False):
            return self.gradients(
                Backward(context.saved_tensors, context.shapes, context.options, needs), cotangent
            )

    def _set_up_op(self, ctx: Any, inputs: Sequence[Any], output: torch.Tensor) -> None:
        self.set_up(ctx, inputs[: self.count], inputs[self.count :])

    def _backward_of_op(self, context: Any, cotangent: torch.Tensor) -> tuple[Any, ...]:
        gradients = self.backward(context, context.needs_input_grad[: self.count], cotangent)
        return *gradients, *(None for _ in context.options)


@dataclass(frozen=True)
class _Call:
    """Keeps the options in one piece, since `torch.func` would take lists apart."""

    operator: Operator
    options: Sequence[Any]


class _Differentiated(torch.autograd.Function):  # type: ignore[misc]
    generate_vmap_rule = True

    @staticmethod
    def forward(call: _Call, *tensors: torch.Tensor | None) -> torch.Tensor:
        return call.operator.run(tensors, call.options)

    @staticmethod
    def setup_context(context: Any, inputs: Sequence[Any], output: torch.Tensor) -> None:
        context.call, context.output_shape = inputs[0], output.shape
        context.call.operator.set_up(context, inputs[1:], context.call.options)
        context.save_for_forward(*context.call.operator.kept(inputs[1:]))
        context.set_materialize_grads(False)

    @staticmethod
    def backward(context: Any, cotangent: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        if cotangent is None:
            return (None,) * len(context.needs_input_grad)
        return None, *context.call.operator.backward(context, context.needs_input_grad[1:], cotangent)

    @staticmethod
    def jvp(context: Any, _: None, *tangents: torch.Tensor | None) -> torch.Tensor:
        """The product rule. The tensor that is added is never kept, so it is in no other term."""
        operator, tensors = context.call.operator, context.saved_tensors
        return sum(
            tangent.expand(context.output_shape).clone()
            if place == operator.added
            else _Differentiated.apply(context.call, *tensors[:place], tangent, *tensors[place + 1 :])
            for place, tangent in enumerate(tangents)
            if tangent is not None
        )


# `apply` asks for this signature in every call.
_Differentiated.forward.__signature__ = inspect.signature(_Differentiated.forward)  # type: ignore[attr-defined]
