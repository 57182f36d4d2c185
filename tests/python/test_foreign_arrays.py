"""Arrays that are more than memory on the host."""

import numpy as np
import pytest
import scipy.sparse

import gpuconv
from support import assert_close, noise

CALLS = {
    "convolve": lambda x: gpuconv.signal.convolve(x, [1.0, 2.0]),
    "kernel": lambda x: gpuconv.signal.fftconvolve([1.0, 2.0], x),
    "fft": gpuconv.fft.fft,
    "welch": lambda x: gpuconv.signal.welch(x, nperseg=4)[1],
    "window": lambda x: gpuconv.signal.welch(noise(16), window=x)[1],
    "rows": lambda x: gpuconv.fft.fft([x, x]),
    "apply": lambda x: gpuconv.Fft(8, "float32").apply(x),
    "set_kernel": lambda x: gpuconv.Convolution(1, 8).set_kernel(x).apply([1]),
}


@pytest.fixture(params=CALLS)
def call(request):
    return CALLS[request.param]


def test_masked_samples_are_refused(call):
    x = noise(8)
    assert_close(call(np.ma.masked_greater(x, 5)), call(x))
    with pytest.raises(ValueError, match="filled"):
        call(np.ma.masked_greater(x, 0))


class OnGpu:
    def __array__(self, *_, **__):
        raise AssertionError("it went through the host")


class WithDlpack(OnGpu):
    def __dlpack_device__(self):
        return 2, 0


class WithInterface(OnGpu):
    __cuda_array_interface__ = None


@pytest.mark.parametrize("kind", [WithDlpack, WithInterface])
def test_other_arrays_on_a_gpu_are_refused_by_name(call, kind):
    with pytest.raises(TypeError, match=f"{kind.__name__} is in device memory"):
        call(kind())


def test_a_jax_array_on_a_gpu_is_refused_by_name(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("JAX has no GPU")
    x = noise(8)
    with pytest.raises(TypeError, match=r"jax.* is in device memory"):
        gpuconv.fft.fft(jax.numpy.asarray(x))
    assert_close(gpuconv.fft.fft(jax.device_put(x, jax.devices("cpu")[0])), np.fft.fft(x))


def test_host_memory_may_come_through_dlpack_alone():
    x = noise(8)

    class Exporter:
        __dlpack__ = x.__dlpack__
        __dlpack_device__ = x.__dlpack_device__

    assert_close(gpuconv.fft.fft(Exporter()), np.fft.fft(x))


@pytest.mark.parametrize(
    "data", [scipy.sparse.eye_array(3), iter([1.0]), None], ids=["sparse", "iterator", "none"]
)
def test_what_is_no_array_is_refused_by_name(data):
    with pytest.raises(TypeError, match=f"{type(data).__name__} is no array"):
        gpuconv.fft.fft(data)
