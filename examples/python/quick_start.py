"""Plan a convolution once, give it a kernel, and apply it; then the same in one call, as with SciPy."""

import sys

import numpy as np

import gpuconv

signal = np.array([1, 2, 3, 4, 5], np.float32)
kernel = np.array([1, 10, 100], np.float32)

conv = gpuconv.Convolution(signal.shape, kernel.shape, "float32")
result = conv.set_kernel(kernel).apply(signal)
print(f"On {conv.device}: {result}")

# With these taps, the digits of each output are the samples that went into it.
expected = [1, 12, 123, 234, 345, 450, 500]
in_one_call = gpuconv.signal.fftconvolve(signal, kernel)
sys.exit(not np.allclose([result, in_one_call], expected, atol=1e-3))
