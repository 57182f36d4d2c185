"""A default device without fp64 and int64."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.fft

import gpuconv
from gpuconv import _devices, _places
from support import run_python
from test_manual import ROOT


def on_small_gpu(source):
    return run_python(source, GPUCONV_LIMITS="fp64=0,int64=0")


def test_readme_runs():
    snippets = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    assert on_small_gpu("".join(snippets) + "print('ran')") == "ran\n"


def test_integers_are_summed_exactly():
    source = """
        import numpy as np, gpuconv
        random = np.random.default_rng(1)
        result = gpuconv.signal.fftconvolve([1, 2, 3], [1, 10])
        print(result.tolist(), result.dtype)

        x, h = random.integers(-2**30, 2**30, 300), random.integers(-2**12, 2**12, 40)
        print((gpuconv.signal.convolve(x, h) == np.convolve(x, h)).all())
        print((gpuconv.signal.fftconvolve(x, h) == np.convolve(x, h)).all())
        print(gpuconv.signal.fftconvolve([2**62, 0], [2**10, 0])[0] == 2.0**72)
        try:
            gpuconv.signal.fftconvolve([0.5, 1], [1, 10])
        except gpuconv.Error as error:
            print("fp64" in str(error))
    """
    printed = on_small_gpu(source).splitlines()
    assert printed == ["[1.0, 12.0, 23.0, 30.0] float64", "True", "True", "True", "True"]


def test_doubles_go_to_a_device_that_has_them(monkeypatch):
    reference = _devices.open_device("reference")
    small = SimpleNamespace(id="vulkan:0", has_float64=False, memory_bytes=1 << 30)
    for module in (_devices, _places):
        monkeypatch.setattr(module, "open_device", lambda name: reference if name == reference.id else small)
    monkeypatch.setattr(_devices, "devices", lambda: {small.id: "", reference.id: ""})
    monkeypatch.delenv("GPUCONV_DEVICE", raising=False)
    monkeypatch.setattr(_places, "device_with_float64", _devices.device_with_float64.__wrapped__)
    gpuconv.release_cached_plans()

    x = np.random.default_rng(2).standard_normal(10)
    with pytest.warns(RuntimeWarning, match="vulkan:0 has no fp64"):
        results = gpuconv.signal.fftconvolve(x, x[:3]), gpuconv.fft.rfft(x), gpuconv.signal.hilbert(x).real
    for result, expected in zip(results, (np.convolve(x, x[:3]), scipy.fft.rfft(x), x), strict=True):
        np.testing.assert_allclose(result, expected, atol=1e-13)
    gpuconv.release_cached_plans()
