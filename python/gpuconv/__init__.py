"""Fused FFT convolution on GPUs, for NumPy, CuPy and PyTorch arrays.

`gpuconv.signal` and `gpuconv.fft` stand in for SciPy's modules, and `gpuconv.torch` is differentiable.
"""

from . import _core, expr, fft, signal
from ._cache import release_cached_plans
from ._convolution import Convolution
from ._devices import DeviceInfo, default_device, device_info, devices
from ._errors import Error
from ._fft import Fft
from ._operations import Array, Bin, Sample

__all__ = [
    "Array",
    "Bin",
    "Convolution",
    "DeviceInfo",
    "Error",
    "Fft",
    "Sample",
    "default_device",
    "device_info",
    "devices",
    "expr",
    "fft",
    "release_cached_plans",
    "signal",
]
__version__ = _core.version()
