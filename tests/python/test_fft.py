import inspect

import numpy as np
import pytest
import scipy.fft
from hypothesis import given, settings
from hypothesis import strategies as st

from gpuconv import fft
from support import INEXACT, Numpy, arrays, assert_close, assert_like_scipy, noise


@pytest.mark.parametrize("name", fft.__all__)
def test_signatures_are_scipys(name):
    def described(function):
        return [(p.name, p.default) for p in inspect.signature(function).parameters.values()]

    assert described(getattr(fft, name)) == described(getattr(scipy.fft, name))


@pytest.mark.parametrize("name", fft.__all__)
@settings(max_examples=settings().max_examples // 4 + 1)
@given(data=st.data(), norm=st.sampled_from([None, "backward", "ortho", "forward"]))
def test_transforms(kind, name, data, norm):
    shape = data.draw(st.lists(st.integers(2, 7), min_size=2, max_size=3))
    x = data.draw(arrays(shape, (*INEXACT, "int32", "float16")))
    order = data.draw(st.permutations(range(-x.ndim, 0)))
    lengths = st.integers(2, 9) | st.just(37)
    if name[-1] in "2n":
        axes = order[: data.draw(st.integers(1, x.ndim))]
        options = {
            "axes": axes,
            "s": data.draw(st.none() | st.tuples(lengths, *[st.integers(2, 9)] * (len(axes) - 1))),
        }
    else:
        options = {"axis": order[0], "n": data.draw(st.none() | lengths)}
    if "fft" not in name:
        options |= {
            "type": data.draw(st.integers(1, 4)),
            "orthogonalize": data.draw(st.none() | st.booleans()),
        }
    theirs = getattr(scipy.fft, name)

    # SciPy's transforms along one axis drop `orthogonalize` for complex samples.
    def by_parts(x, **options):
        return theirs(x.real, **options) + 1j * theirs(x.imag, **options)

    reference = by_parts if "fft" not in name and np.iscomplexobj(x) else theirs
    assert_like_scipy(kind, getattr(fft, name), reference, x, norm=norm, **options)


@pytest.mark.parametrize("name", ["fft", "ifftn", "rfft", "irfft", "dct", "idstn"])
@pytest.mark.parametrize("x", [[], 3.0, [2.0], [1, 5, 2], [True, False], np.empty((0, 4))])
def test_lists_scalars_and_empty_arrays(name, x):
    assert_like_scipy(Numpy(), getattr(fft, name), getattr(scipy.fft, name), x)


@pytest.mark.parametrize("name", fft.__all__)
@pytest.mark.parametrize("shape", [(3, 1), (1, 3), (1, 1)])
@pytest.mark.parametrize("norm", [None, "ortho"])
def test_axes_of_one_sample(name, shape, norm):
    assert_like_scipy(
        Numpy(), getattr(fft, name), getattr(scipy.fft, name), noise(shape, "float64"), norm=norm
    )


def test_a_column_goes_there_and_back():
    assert_close(fft.irfft2(fft.rfft2([[1.0], [2.0], [3.0]])), [[1.0], [2.0], [3.0]])


@pytest.mark.parametrize("name", ["fft", "irfft2", "fftn", "dct", "idstn"])
@pytest.mark.parametrize("workers", [-1, 0, 3])
def test_workers_have_no_effect(name, workers):
    assert_like_scipy(Numpy(), getattr(fft, name), getattr(scipy.fft, name), noise((3, 4)), workers=workers)


def test_it_is_a_back_end_for_scipy():
    x = noise((4, 12))
    expected = scipy.fft.rfftn(x), scipy.fft.dct(x, 4, norm="ortho")
    with scipy.fft.set_backend(fft, only=True):
        assert_close(scipy.fft.rfftn(x), expected[0])
        assert_close(scipy.fft.dct(x, 4, norm="ortho"), expected[1])
        with pytest.raises(NotImplementedError):
            scipy.fft.fft(x, plan=object())
    with scipy.fft.set_backend(fft):
        assert scipy.fft.fft(x.astype(np.longdouble)).dtype == np.clongdouble


def test_what_is_not_supported_raises():
    with pytest.raises(NotImplementedError, match="plan"):
        fft.fftn([1.0], plan=object())
