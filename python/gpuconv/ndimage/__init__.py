"""Stand-ins for the linear filters of `scipy.ndimage`, whose documentation describes their arguments.

They take NumPy, CuPy and PyTorch arrays, and return the same kind.
"""

from ._derivatives import gaussian_gradient_magnitude, gaussian_laplace, laplace, prewitt, sobel
from ._smoothing import gaussian_filter, gaussian_filter1d, uniform_filter, uniform_filter1d
from ._weights import convolve, convolve1d, correlate, correlate1d

__all__ = [
    "convolve",
    "convolve1d",
    "correlate",
    "correlate1d",
    "gaussian_filter",
    "gaussian_filter1d",
    "gaussian_gradient_magnitude",
    "gaussian_laplace",
    "laplace",
    "prewitt",
    "sobel",
    "uniform_filter",
    "uniform_filter1d",
]
