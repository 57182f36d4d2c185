"""Exact convolutions of integers, from convolutions in double precision."""

import math
from collections.abc import Callable

from .._places import Place
from .._types import AnyArray

# The error of a convolution in double is far below 1/2 while the operands' norms multiply to 2 ** this.
_EXACT_BITS = 46


def _norm(place: Place, array: AnyArray) -> float:
    return math.sqrt(float((place.astype(array, "float64") ** 2).sum()))


def _width(array: AnyArray) -> int:
    """The bits of the greatest magnitude."""
    return max(-int(array.min()), int(array.max()), 1).bit_length()


def _digits(array: AnyArray, width: int, bits: int) -> dict[int, AnyArray]:
    """Digits of so many bits, by their shifts. The highest has the sign."""
    *low, top = range(0, width, bits)
    return {shift: (array >> shift) & ((1 << bits) - 1) for shift in low} | {top: array >> top}


def convolve_exactly(
    place: Place, x: AnyArray, h: AnyArray, in_double: Callable[[AnyArray, AnyArray], AnyArray]
) -> AnyArray:
    """The result in int64, which wraps as the direct sum does. Large integers go digit by digit."""

    def rounded(a: AnyArray, b: AnyArray) -> AnyArray:
        return place.astype(in_double(a, b).round(), "int64")

    if _norm(place, x) * _norm(place, h) <= 2**_EXACT_BITS:
        return rounded(x, h)

    # A norm is at most the greatest digit times the root of the size. The two operands share the other bits.
    x, h = place.astype(x, "int64"), place.astype(h, "int64")
    x_width, h_width = _width(x), _width(h)
    shared = _EXACT_BITS - math.ceil(math.log2(math.prod(x.shape) * math.prod(h.shape)) / 2)
    x_bits = min(
        range(1, shared), key=lambda bits: math.ceil(x_width / bits) * math.ceil(h_width / (shared - bits))
    )

    h_digits = _digits(h, h_width, shared - x_bits)
    return sum(
        rounded(x_digit, h_digit) << (x_shift + h_shift)
        for x_shift, x_digit in _digits(x, x_width, x_bits).items()
        for h_shift, h_digit in h_digits.items()
        if x_shift + h_shift < 64
    )
