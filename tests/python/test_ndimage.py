import inspect

import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given
from hypothesis import strategies as st

import gpuconv
from gpuconv import ndimage
from support import INEXACT, arrays, assert_close, noise, seeds

modes = st.sampled_from(["reflect", "constant", "nearest", "mirror", "wrap"])
WHOLE = ["uint8", "int8", "int16", "int32", "int64"]


@st.composite
def images(draw, dtypes=(*INEXACT, *WHOLE)):
    rank = draw(st.integers(1, 4))
    return draw(arrays(draw(st.tuples(*[st.integers(1, [70, 20, 10, 4][rank - 1])] * rank)), dtypes))


def some_axes(rank):
    return st.lists(st.integers(0, rank - 1), min_size=1, unique=True)


def origins(taps):
    return st.integers(-(taps // 2), (taps - 1) // 2)


def assert_like_scipy(kind, name, x, *arguments, **options):
    expected = getattr(scipy.ndimage, name)(x, *arguments, **options)
    placed = [kind.put(a) if isinstance(a, np.ndarray) else a for a in (x, *arguments)]
    actual = kind.get(getattr(ndimage, name)(*placed, **options))
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.kind in "iu":
        assert np.array_equal(actual, expected)
    else:
        size = max(np.abs(expected).max(), np.abs(x).max())
        assert np.abs(actual - expected).max() <= 100 * np.finfo(expected.dtype).eps * size


@pytest.mark.parametrize("name", ndimage.__all__)
def test_signatures_are_scipys(name):
    def described(function):
        return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]

    assert described(getattr(ndimage, name)) == described(getattr(scipy.ndimage, name))


@pytest.mark.parametrize("name", ["convolve", "correlate"])
@given(data=st.data(), x=images(), mode=modes, cval=st.sampled_from([0, 3]))
def test_weights_on_several_axes(kind, name, data, x, mode, cval):
    axes = sorted(data.draw(some_axes(x.ndim)))
    # SciPy's `reflect` reads the wrong samples where a kernel is several times as long as the input.
    shape = [data.draw(st.integers(1, min(5, 2 * x.shape[axis]))) for axis in axes]
    weights = data.draw(
        arrays(shape, ["float64", "complex128"] if x.dtype.kind == "c" else ["float64", "int64"])
    )
    origin = [data.draw(origins(taps)) for taps in shape]
    assert_like_scipy(kind, name, x, weights, mode=mode, cval=cval, origin=origin, axes=axes)


@pytest.mark.parametrize("name", ["convolve1d", "correlate1d"])
@given(data=st.data(), x=images(), mode=modes, taps=st.integers(1, 40))
def test_weights_on_one_axis(kind, name, data, x, mode, taps):
    weights = data.draw(arrays([taps], ["float64", "complex128"] if x.dtype.kind == "c" else ["float64"]))
    axis = data.draw(st.integers(-x.ndim, x.ndim - 1))
    assert_like_scipy(kind, name, x, weights, axis, mode=mode, cval=1.5, origin=data.draw(origins(taps)))


@given(data=st.data(), x=images(INEXACT), cval=st.sampled_from([0, -2.5]))
def test_gaussians(kind, data, x, cval):
    axes = data.draw(some_axes(x.ndim))

    def each(values):
        return data.draw(values | st.tuples(*[values] * len(axes)))

    options = {"mode": each(modes), "cval": cval, "radius": each(st.none() | st.integers(0, 4)), "axes": axes}
    sigma = each(st.sampled_from([0, 0.8, 1.3]))
    assert_like_scipy(kind, "gaussian_filter", x, sigma, each(st.integers(0, 2)), **options)


@given(data=st.data(), x=images(), mode=modes, cval=st.sampled_from([0, 7]))
def test_means(kind, data, x, mode, cval):
    axes = data.draw(some_axes(x.ndim))
    sizes = [data.draw(st.integers(1, 6)) for _ in axes]
    origin = [data.draw(origins(size)) for size in sizes]
    assert_like_scipy(kind, "uniform_filter", x, sizes, mode=mode, cval=cval, origin=origin, axes=axes)


@pytest.mark.parametrize("name", ["sobel", "prewitt", "laplace"])
@given(data=st.data(), x=images(), cval=st.sampled_from([0, 5]))
def test_differences(kind, name, data, x, cval):
    axis = () if name == "laplace" else (data.draw(st.integers(-x.ndim, x.ndim - 1)),)
    assert_like_scipy(kind, name, x, *axis, mode=data.draw(st.tuples(*[modes] * x.ndim)), cval=cval)


@pytest.mark.parametrize("name", ["gaussian_laplace", "gaussian_gradient_magnitude"])
@given(data=st.data(), x=images(["float32", "float64"]), mode=modes)
def test_gaussian_derivatives(kind, name, data, x, mode):
    assert_like_scipy(kind, name, x, 0.9, mode=mode, cval=0.5, axes=data.draw(some_axes(x.ndim)), truncate=3)


@pytest.mark.parametrize("dtype", WHOLE)
def test_integers_are_truncated_after_each_axis(kind, dtype):
    assert_like_scipy(kind, "gaussian_filter", noise((30, 41), dtype), (1.1, 2.3))


def test_a_flat_picture_of_integers_stays_flat():
    levels = np.arange(256, dtype="uint8")[:, None, None].repeat(3, 1).repeat(3, 2)
    assert_close(ndimage.gaussian_filter(levels, 1.7, axes=(1, 2)), levels)


@pytest.mark.parametrize("dtype", ["bool", "uint16", "uint32", "uint64"])
def test_types_that_only_numpy_has(dtype):
    x = noise((9, 12), dtype)
    assert_close(ndimage.correlate(x, [[1, 0, 2]]), scipy.ndimage.correlate(x, [[1, 0, 2]]))


@pytest.mark.parametrize("where", ["apart", "same", "shifted", "strided"])
@pytest.mark.parametrize(
    ("name", "arguments"), [("gaussian_filter", [1.0]), ("laplace", []), ("uniform_filter", [1])]
)
def test_output_is_written_and_returned(kind, name, arguments, where):
    values = noise((12, 30))
    memory = kind.put(values.copy())
    x = memory[:11, :15] if where == "strided" else memory[:11]
    output = {
        "apart": kind.put(noise((11, 30))),
        "same": x,
        "shifted": memory[1:],
        "strided": memory[1:, 15:],
    }[where]
    assert getattr(ndimage, name)(x, *arguments, output=output) is output
    assert_close(kind.get(output), getattr(scipy.ndimage, name)(values[:11, : x.shape[1]], *arguments))


def test_the_result_is_never_the_input(kind):
    x = kind.put(np.ones((3, 4), "float32"))
    ndimage.gaussian_filter(x, 0)[...] = 5
    assert_close(kind.get(x), np.ones((3, 4), "float32"))


@given(seed=seeds, odd=st.sampled_from([np.nan, np.inf]), mode=modes)
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("gaussian_filter", [1.0]),
        ("gaussian_filter1d", [9.0]),
        ("sobel", []),
        ("laplace", []),
        ("correlate", [np.tri(9)]),
    ],
)
def test_a_nan_spoils_what_it_does_in_scipy(name, arguments, seed, odd, mode):
    x = noise((24, 100), seed=seed)
    x.flat[seed % x.size] = odd
    actual, expected = (
        getattr(module, name)(x, *arguments, mode=mode) for module in (ndimage, scipy.ndimage)
    )
    assert np.array_equal(np.isfinite(actual), np.isfinite(expected))
    assert_close(np.nan_to_num(actual, posinf=0, neginf=0), np.nan_to_num(expected, posinf=0, neginf=0))


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
@pytest.mark.parametrize("colours", [(), (3,)])
def test_a_new_size_compiles_nothing(dtype, colours):
    def filter_all(shape):
        x = noise((*shape, *colours), dtype)
        ndimage.gaussian_filter(x, 1.0, axes=(0, 1))
        ndimage.uniform_filter1d(x, 4, axis=0)
        ndimage.convolve(x, noise((3, 5)), axes=(0, 1))

    filter_all((20, 31))
    before = gpuconv.statistics().plans
    for shape in [(33, 17), (90, 64), (12, 300)]:
        filter_all(shape)
    assert gpuconv.statistics().plans == before


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: ndimage.convolve(x, [1, 2]), RuntimeError, r"must match len\(axes\) \(2\)"),
        (lambda x: ndimage.convolve1d(x, []), RuntimeError, "some elements"),
        (lambda x: ndimage.convolve1d(x, [1, 2], origin=1), ValueError, "from -1 to 0"),
        (lambda x: ndimage.sobel(x, mode="edge"), RuntimeError, "one of 'reflect'"),
        (lambda x: ndimage.sobel(x, 2), ValueError, "has only 2"),
        (lambda x: ndimage.gaussian_filter(x, [1, 2, 3]), RuntimeError, "sigma has 3 values, but 2 axes"),
        (lambda x: ndimage.gaussian_filter(x, 1, order=-1), ValueError, "order"),
        (lambda x: ndimage.gaussian_filter1d(x, 1e9), gpuconv.Error, "the limit is"),
        (lambda x: ndimage.uniform_filter1d(x, 0), RuntimeError, "1 or more"),
        (lambda x: ndimage.laplace(x, output=x.T), RuntimeError, r"output has shape \(5, 4\)"),
        (lambda x: ndimage.laplace(x, output=np.broadcast_to(x, x.shape)), ValueError, "writable"),
        (lambda x: ndimage.laplace(x * 1j, output=x), RuntimeError, "must be complex"),
    ],
)
def test_bad_arguments_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call(noise((4, 5)))
