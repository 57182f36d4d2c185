"""The operators `gpuconv::convolve` and `gpuconv::convolve_adjoint`."""

import functools
from collections.abc import Sequence
from typing import Any

import torch

from .. import _core, ops
from .._entry import entry_point
from .._forms import Form, Slot, remembered_spec, spec_of
from .._operations import Array, Recorded, Sample
from .._places import place_of
from .._types import Boundary, Integers, Mode, type_name
from ._operator import Backward, Operator, Tensors, batch_first


@functools.lru_cache(maxsize=256)
def _forward_spec(form: Form, shapes: Any, dtypes: Any, arrays: tuple[Array, ...]) -> _core.ConvolutionSpec:
    """With the gates and the bias fused in."""
    spec = spec_of(form, "output", shapes, dtypes)
    for array in arrays:
        if array.name == "bias":
            spec.on_store(Recorded(lambda s, bias=array: s.value() + s.read(bias), Sample))  # type: ignore[misc]
        else:
            (spec.on_load if array.name == "pre_gate" else spec.on_store)(ops.multiply(array).native())
    return spec


def _result_type(input: torch.Tensor, kernel: torch.Tensor) -> torch.dtype:
    return torch.promote_types(input.dtype, kernel.dtype)


@entry_point
def _run(
    input: torch.Tensor, kernel: torch.Tensor, further: dict[str, torch.Tensor], form: Form
) -> torch.Tensor:
    place = place_of(input, kernel, *further.values())
    shapes = tuple(input.shape), tuple(kernel.shape)
    dtypes = type_name(input.dtype), type_name(kernel.dtype), type_name(_result_type(input, kernel))
    if 0 in (shape := form.output_shape(*shapes)):
        return place.empty(shape, dtypes[2])

    arrays = tuple(Array(name, tensor.shape, tensor.dtype) for name, tensor in further.items())
    spec = _forward_spec(form, shapes, dtypes, arrays)
    result = place.empty(shape, dtypes[2])
    bound = {name: place.memory(place.dense(place.array(tensor))) for name, tensor in further.items()}
    memories = (
        place.memory(place.array(input)),
        place.memory(place.dense(place.array(kernel))),
        place.memory(result),
    )
    _core.convolve(place.device_for(dtypes[2]), spec, *memories, place, bound)
    return result


@entry_point
def _run_adjoint(
    prepared: torch.Tensor,
    cotangent: torch.Tensor,
    slot: Slot,
    shape: tuple[int, ...],
    dtype: str,
    form: Form,
) -> torch.Tensor:
    place = place_of(prepared, cotangent)
    if 0 in cotangent.shape:
        return place.zeros(shape, dtype)
    operands = [(shape, dtype), (tuple(prepared.shape), type_name(prepared.dtype))]
    shapes, dtypes = zip(*(operands if slot == "input" else reversed(operands)), strict=True)
    spec = remembered_spec(form, slot, shapes, (*dtypes, type_name(cotangent.dtype)))
    result = place.empty(shape, dtype)
    first, second = (place.memory(place.dense(place.array(tensor))) for tensor in (prepared, cotangent))
    _core.convolve_adjoint(
        place.device_for(type_name(cotangent.dtype)), spec, first, second, place.memory(result), place
    )
    return result


_STEPS = "SymInt[] stride, SymInt[] dilation, SymInt[] padding"
_FORM = f"SymInt[] axes, str mode, str boundary, bool is_matrix, {_STEPS}"


def _convolve(
    input: torch.Tensor, kernel: torch.Tensor, pre_gate: Any, post_gate: Any, bias: Any, *form: Any
) -> torch.Tensor:
    named = {"pre_gate": pre_gate, "post_gate": post_gate, "bias": bias}
    return _run(
        input, kernel, {name: each for name, each in named.items() if each is not None}, Form(*form).frozen()
    )


def _adjoint(
    prepared: torch.Tensor,
    cotangent: torch.Tensor,
    slot: Slot,
    shape: Sequence[int],
    dtype: torch.dtype,
    *form: Any,
) -> torch.Tensor:
    return _run_adjoint(prepared, cotangent, slot, tuple(shape), type_name(dtype), Form(*form).frozen())


_convolve_op = torch.library.custom_op(
    "gpuconv::convolve",
    _convolve,
    mutates_args=(),
    schema=f"(Tensor input, Tensor kernel, Tensor? pre_gate, Tensor? post_gate, Tensor? bias, "
    f"{_FORM}) -> Tensor",
)

# The gradient in `slot`, which has this shape and type. `prepared` is the other of the input and the kernel.
_adjoint_op = torch.library.custom_op(
    "gpuconv::convolve_adjoint",
    _adjoint,
    mutates_args=(),
    schema=f"(Tensor prepared, Tensor cotangent, str slot, SymInt[] shape, ScalarType dtype, "
    f"{_FORM}) -> Tensor",
)


def _fake_convolve(input: torch.Tensor, kernel: torch.Tensor, *others: Any) -> torch.Tensor:
    return input.new_empty(
        Form(*others[3:]).output_shape(input.shape, kernel.shape), dtype=_result_type(input, kernel)
    )


def _fake_adjoint(
    prepared: torch.Tensor,
    cotangent: torch.Tensor,
    slot: Slot,
    shape: Sequence[int],
    dtype: torch.dtype,
    *form: Any,
) -> torch.Tensor:
    return cotangent.new_empty(shape, dtype=dtype)


def _batched_convolve(
    info: Any, dims: Sequence[int | None], input: torch.Tensor, *others: Any
) -> tuple[torch.Tensor, int]:
    """The gates and the bias may broadcast to the input and the output, but not the other way round."""
    size = 1 if all(dim is None for dim in dims[2:5]) else info.batch_size
    tensors = map(batch_first, others[:4], dims[1:5])
    return _convolve_op(batch_first(input, dims[0], size), *tensors, *others[4:]), 0


def _batched_adjoint(
    info: Any,
    dims: Sequence[int | None],
    prepared: torch.Tensor,
    cotangent: torch.Tensor,
    slot: Slot,
    shape: Sequence[int],
    *others: Any,
) -> tuple[torch.Tensor, int]:
    tensors = batch_first(prepared, dims[0]), batch_first(cotangent, dims[1], info.batch_size)
    return _adjoint_op(*tensors, slot, [info.batch_size, *shape], *others), 0


_convolve_op.register_fake(_fake_convolve)
_convolve_op.register_vmap(_batched_convolve)
_adjoint_op.register_fake(_fake_adjoint)
_adjoint_op.register_vmap(_batched_adjoint)


def _gradient_like(
    tensor: torch.Tensor, slot: Slot, prepared: torch.Tensor, cotangent: torch.Tensor, form: Sequence[Any]
) -> torch.Tensor:
    return adjoint_operator(prepared, cotangent, slot, list(tensor.shape), tensor.dtype, *form)


def _gradients_of_convolve(call: Backward, cotangent: torch.Tensor) -> Tensors:
    input, kernel, pre_gate, post_gate, _ = call.tensors
    assert input is not None and kernel is not None
    gradients: list[torch.Tensor | None] = [None] * 5
    ungated = cotangent if post_gate is None else cotangent * post_gate.conj()
    if call.needs[0] or call.needs[2]:
        gradients[0] = of_product = _gradient_like(input, "input", kernel, ungated, call.options)
        if pre_gate is not None:
            gradients[0] = of_product * pre_gate.conj() if call.needs[0] else None
            gradients[2] = (of_product * input.conj()).sum_to_size(pre_gate.shape) if call.needs[2] else None
    if call.needs[1]:
        gradients[1] = _gradient_like(
            kernel, "kernel", input if pre_gate is None else input * pre_gate, ungated, call.options
        )
    if call.needs[3]:
        # The convolution is done again, with the cotangent as its gate, in place of keeping its result.
        product = convolve_operator(input, kernel, pre_gate, cotangent.conj(), None, *call.options)
        gradients[3] = product.conj().sum_to_size(call.shapes[3])
    if call.needs[4]:
        gradients[4] = cotangent.sum_to_size(call.shapes[4])
    return gradients


def _gradients_of_adjoint(call: Backward, cotangent: torch.Tensor) -> Tensors:
    """`cotangent` takes the place of the array whose gradient the adjoint gave."""
    prepared, of_output = call.tensors
    assert prepared is not None and of_output is not None
    is_of_input, form = call.options[0] == "input", call.options[3:]
    operands = (cotangent, prepared) if is_of_input else (prepared, cotangent)
    return [
        _gradient_like(prepared, "kernel" if is_of_input else "input", cotangent, of_output, form)
        if call.needs[0]
        else None,
        convolve_operator(*operands, None, None, None, *form) if call.needs[1] else None,
    ]


convolve_operator = Operator(
    _convolve_op,
    _convolve,
    5,
    _gradients_of_convolve,
    kept=lambda tensors: (*tensors[:4], None),
    added=4,
    autocast_as="convolve",
)
adjoint_operator = Operator(_adjoint_op, _adjoint, 2, _gradients_of_adjoint)


def check_tensors(**tensors: torch.Tensor | None) -> None:
    """The first must be there. All hold real or complex numbers, on one device."""
    for place, (name, tensor) in enumerate(tensors.items()):
        if tensor is None and place > 0:
            continue
        if not isinstance(tensor, torch.Tensor) or not (tensor.is_floating_point() or tensor.is_complex()):
            raise TypeError(f"{name} must be a tensor of real or complex numbers")
        first_name, first = next(iter(tensors.items()))
        if first is not None and tensor.device != first.device:
            raise ValueError(f"{first_name} is on {first.device}, but {name} on {tensor.device}")


def _with_rank(tensor: torch.Tensor | None, rank: int, dtype: torch.dtype | None = None) -> Any:
    return None if tensor is None else tensor[(None,) * (rank - tensor.ndim)].to(dtype or tensor.dtype)


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def convolve(
    input: torch.Tensor,
    kernel: torch.Tensor,
    *,
    mode: Mode = "full",
    axes: Integers | None = None,
    boundary: Boundary | None = None,
    pre_gate: torch.Tensor | None = None,
    post_gate: torch.Tensor | None = None,
) -> torch.Tensor:
    """`post_gate * conv(pre_gate * input, kernel)`, along the kernel's axes or along `axes`.

    The others broadcast.

    `mode` and `boundary` are those of `gpuconv.Convolution`. Unlike `conv1d`, it reverses the kernel. The
    gates run inside the convolution's kernels; one broadcasts to the input's shape, and the other to the
    output's.

    >>> import torch, gpuconv.torch
    >>> u, k = torch.tensor([[1.0, 2.0, 3.0]]), torch.tensor([[1.0, 10.0]])
    >>> gpuconv.torch.convolve(u, k, mode="causal", axes=-1, post_gate=torch.tensor([1.0, 0.0, 2.0]))
    tensor([[ 1.,  0., 46.]])
    """
    check_tensors(kernel=kernel)
    check_tensors(input=input, kernel=kernel, pre_gate=pre_gate, post_gate=post_gate)
    rank = max(input.ndim, kernel.ndim)
    form = Form.of(rank, kernel.ndim, mode, axes, boundary)
    if gates := [gate.dtype for gate in (pre_gate, post_gate) if gate is not None]:
        dtype = functools.reduce(torch.promote_types, gates, _result_type(input, kernel))
        input, pre_gate, post_gate = (_with_rank(each, rank, dtype) for each in (input, pre_gate, post_gate))
    return convolve_operator(
        _with_rank(input, rank), _with_rank(kernel, rank), pre_gate, post_gate, None, *form
    )
