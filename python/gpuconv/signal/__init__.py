"""Stand-ins for functions of `scipy.signal`, whose documentation describes their arguments.

They take NumPy, CuPy and PyTorch arrays, and return the same kind. An option that is not supported raises
`NotImplementedError`.
"""

from ._convolve import convolve, correlate, fftconvolve, oaconvolve
from ._density import csd, welch
from ._planes import convolve2d, correlate2d
from ._short_time import istft, spectrogram, stft
from ._transforms import czt, hilbert, resample

__all__ = [
    "convolve",
    "convolve2d",
    "correlate",
    "correlate2d",
    "csd",
    "czt",
    "fftconvolve",
    "hilbert",
    "istft",
    "oaconvolve",
    "resample",
    "spectrogram",
    "stft",
    "welch",
]
