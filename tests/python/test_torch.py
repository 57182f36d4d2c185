import importlib

import pytest
import scipy.signal

import gpuconv
from support import Torch, assert_close, noise

torch = pytest.importorskip("torch")
convolve = importlib.import_module("gpuconv.torch").convolve


@pytest.fixture(params=["cpu", "cuda"])
def kind(request):
    return Torch(request.param)


@pytest.mark.parametrize(
    ("shape", "taps", "dtypes", "options"),
    [
        ((7,), (3,), ("float64", "float64"), {}),
        ((2, 3, 5), (3, 5), ("float64", "float64"), {"mode": "causal", "axes": -1}),
        ((2, 1, 4), (2, 2), ("complex128", "complex128"), {"mode": "valid", "axes": -1}),
        ((3, 4), (2, 3), ("float64", "complex128"), {"mode": "same", "boundary": "reflect"}),
        ((5,), (7,), ("complex128", "float64"), {"mode": "circular"}),
    ],
)
def test_gradients(kind, shape, taps, dtypes, options):
    x = kind.put(noise(shape, dtypes[0])).requires_grad_()
    h = kind.put(noise(taps, dtypes[1], 1)).requires_grad_()

    def function(x, h):
        return convolve(x, h, **options)

    assert torch.autograd.gradcheck(function, (x, h), check_batched_grad=False)
    assert torch.autograd.gradgradcheck(function, (x, h), fast_mode=True)


def test_values_and_a_gradient_in_bfloat16(kind):
    x, h = noise((30, 2)).T, noise((2, 6), seed=1)
    placed, taps = kind.put(x.T).T, kind.put(h)
    assert_close(kind.get(convolve(placed, taps, axes=1)), scipy.signal.fftconvolve(x, h, axes=1))

    short = taps.bfloat16().requires_grad_()
    convolve(placed.bfloat16(), short, axes=1).sum().backward()
    assert short.grad.dtype == torch.bfloat16
    assert_close(kind.get(short.grad.float()), x.sum(1, keepdims=True).repeat(6, 1), 2e-2)


def test_lazy_conjugates_are_resolved(kind):
    x = noise(8, "complex64")
    assert_close(
        kind.get(gpuconv.signal.fftconvolve(kind.put(x).conj(), x)), scipy.signal.fftconvolve(x.conj(), x)
    )


def test_no_gradient_is_dropped_silently():
    with pytest.raises(TypeError, match="gradient"):
        gpuconv.signal.fftconvolve(torch.ones(4, requires_grad=True), [1.0, 2.0])
