#!/usr/bin/env python3
"""Checks and times row 50 beside PyTorch, eager and compiled: layers, forward and backward, in bf16."""

import csv
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
from torch.nn import functional

import gpuconv.torch
from python_peers import median_milliseconds, torch_stopwatch

Function = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]

WORST_ERROR = 5e-3  # Rounding to bf16 alone gives 1.7e-3.


class Layer(NamedTuple):
    name: str
    input: tuple[int, ...]
    kernel: tuple[int, ...]
    ours: Function
    theirs: Function


def by_transforms(u: torch.Tensor, k: torch.Tensor) -> torch.Tensor:
    """A causal convolution as PyTorch's users write it. `torch.fft` takes no bf16."""
    n = u.shape[-1]
    product = torch.fft.rfft(u.float(), 2 * n) * torch.fft.rfft(k.float(), 2 * n)
    return torch.fft.irfft(product, 2 * n)[..., :n].to(u.dtype)


def short_causal(u: torch.Tensor, k: torch.Tensor) -> torch.Tensor:
    return functional.conv1d(u, k.flip(-1)[:, None], padding=k.shape[-1] - 1, groups=len(k))[
        ..., : u.shape[-1]
    ]


def depthwise(conv2d: Callable[..., torch.Tensor], u: torch.Tensor, k: torch.Tensor) -> torch.Tensor:
    return conv2d(u, k[:, None], padding="same", groups=len(k))


causal = partial(gpuconv.torch.convolve, mode="causal", axes=-1)
LAYERS = [
    Layer("causal 64 x 768 x 4096, 4096 taps each", (64, 768, 4096), (768, 4096), causal, by_transforms),
    Layer("causal 4 x 768 x 65536, 65536 taps each", (4, 768, 65536), (768, 65536), causal, by_transforms),
    Layer("causal 8 x 4096 x 8192, 4 taps each", (8, 4096, 8192), (4096, 4), causal, short_causal),
    Layer(
        "128 x 384 x 56 x 56, 31 x 31 taps each",
        (128, 384, 56, 56),
        (384, 31, 31),
        partial(depthwise, gpuconv.torch.conv2d),
        partial(depthwise, functional.conv2d),
    ),
]


def both_ways(
    function: Function, u: torch.Tensor, k: torch.Tensor, cotangent: torch.Tensor
) -> list[torch.Tensor]:
    """The output, and the gradients of the input and the kernel."""
    output = function(u, k)
    return [output, *torch.autograd.grad(output, (u, k), cotangent)]


milliseconds = partial(median_milliseconds, torch_stopwatch)


def operands_of(layer: Layer) -> list[torch.Tensor]:
    """The input, the kernel, and the gradient that comes back from the next layer."""
    shapes = layer.input, layer.kernel, layer.input
    tensors = [torch.randn(shape, dtype=torch.bfloat16, device="cuda") for shape in shapes]
    return [tensors[0].requires_grad_(), tensors[1].requires_grad_(), tensors[2]]


def checked_error(layer: Layer, u: torch.Tensor, k: torch.Tensor, cotangent: torch.Tensor) -> float:
    """The worst of the three results' errors in the last channels, against PyTorch in float."""

    def last_channels(tensor: torch.Tensor) -> torch.Tensor:
        return (tensor[:, -2:] if tensor.ndim == u.ndim else tensor[-2:]).detach().float()

    part = [last_channels(each).requires_grad_() for each in (u, k, cotangent)]
    exacts = [each.detach() for each in both_ways(layer.theirs, *part)]
    pairs = zip(both_ways(layer.ours, u, k, cotangent), exacts, strict=True)
    error = max(float((last_channels(ours) - exact).norm() / exact.norm()) for ours, exact in pairs)
    if not error <= WORST_ERROR:
        raise RuntimeError(f"a result is off by {error:.1e}")
    return error


def main() -> None:
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["id", "job", "gpuconv_ms", "eager_ms", "compiled_ms", "error", "device"])
    for layer in LAYERS:
        operands = operands_of(layer)
        error = checked_error(layer, *operands)
        functions = layer.ours, layer.theirs, torch.compile(layer.theirs, dynamic=False)
        times = [f"{milliseconds(partial(both_ways, each, *operands)):.4g}" for each in functions]
        writer.writerow([50, layer.name, *times, f"{error:.1e}", torch.cuda.get_device_name()])
        sys.stdout.flush()


if __name__ == "__main__":
    main()
