"""Exact convolutions of integers, from convolutions in double, or on a device without it in float."""

import math
from collections.abc import Callable

from .._places import Place
from .._types import AnyArray

# The error of a convolution is far below 1/2 while the operands' norms multiply to 2 ** this.
_EXACT_BITS = {"float64": 46, "float32": 17}


def _norm(place: Place, array: AnyArray) -> float:
    return math.sqrt(float((place.astype(array, "float64") ** 2).sum()))


def _width(array: AnyArray) -> int:
    """The bits of the greatest magnitude."""
    return max(-int(array.min()), int(array.max()), 1).bit_length()


def _digits(array: AnyArray, width: int, bits: int) -> dict[int, AnyArray]:
    """Digits of so many bits, by their shifts. The highest has the sign."""
    *low, top = range(0, width, bits)
    return {shift: (array >> shift) & ((1 << bits) - 1) for shift in low} | {top: array >> top}


def _bits_for_digits(x: AnyArray, h: AnyArray, precision: str) -> int:
    """The bits that a digit of x and one of h may have together.

    A norm is at most the greatest digit times the root of the size.
    """
    return _EXACT_BITS[precision] - math.ceil(math.log2(math.prod(x.shape) * math.prod(h.shape)) / 2)


def sums_in_float(place: Place, x: AnyArray, h: AnyArray) -> bool:
    """Whether the device has no doubles, and the operands are short enough for digits in float."""
    return not place.device.has_float64 and _bits_for_digits(x, h, "float32") >= 2


def convolve_exactly(
    place: Place,
    x: AnyArray,
    h: AnyArray,
    convolve: Callable[[AnyArray, AnyArray], AnyArray],
    dtype: str = "int64",
) -> AnyArray:
    """Large integers go digit by digit. An int64 result wraps as the direct sum does; a float64 rounds."""
    precision = "float32" if sums_in_float(place, x, h) else "float64"

    def rounded(a: AnyArray, b: AnyArray) -> AnyArray:
        if precision == "float32":
            a, b = place.astype(a, precision), place.astype(b, precision)
        return place.astype(convolve(a, b).round(), dtype)

    if _norm(place, x) * _norm(place, h) <= 2 ** _EXACT_BITS[precision]:
        return rounded(x, h)

    def shifted(digits: AnyArray, places: int) -> AnyArray:
        return digits << places if dtype == "int64" else digits * 2.0**places

    x, h = place.astype(x, "int64"), place.astype(h, "int64")
    x_width, h_width = _width(x), _width(h)
    shared = _bits_for_digits(x, h, precision)
    x_bits = min(
        range(1, shared), key=lambda bits: math.ceil(x_width / bits) * math.ceil(h_width / (shared - bits))
    )

    h_digits = _digits(h, h_width, shared - x_bits)
    return sum(
        shifted(rounded(x_digit, h_digit), x_shift + h_shift)
        for x_shift, x_digit in _digits(x, x_width, x_bits).items()
        for h_shift, h_digit in h_digits.items()
        if x_shift + h_shift < 64 or dtype != "int64"
    )
