import warnings

import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

from gpuconv import signal
from support import INEXACT, Numpy, arrays, assert_close, assert_like_scipy, noise


def like_scipy(kind, name, *operands, **options):
    assert_like_scipy(kind, getattr(signal, name), getattr(scipy.signal, name), *operands, **options)


@st.composite
def signals(draw, dtypes=(*INEXACT, "int16", "int32"), least=20):
    """An array, and the axis of its time."""
    shape = draw(st.lists(st.integers(1, 3), max_size=2))
    axis = draw(st.integers(0, len(shape)))
    shape.insert(axis, draw(st.integers(least, 60)))
    return draw(arrays(shape, dtypes)), axis - draw(st.sampled_from([0, len(shape)]))


@st.composite
def frames(draw):
    segment = draw(st.integers(4, 20))
    return {
        "fs": draw(st.sampled_from([1.0, 8000])),
        "window": draw(st.sampled_from(["hamming", ("kaiser", 3), noise(segment, "float64") + 1])),
        "nperseg": segment,
        "noverlap": draw(st.none() | st.integers(0, segment)),
        "nfft": draw(st.none() | st.integers(segment - 1, 24)),
    }


def choices(**values):
    return st.fixed_dictionaries({name: st.sampled_from(each) for name, each in values.items()})


common = {"detrend": [False, "constant", "linear", "c", "l"], "return_onesided": [True, False]}
densities = choices(**common, scaling=["density", "spectrum"], average=["mean", "median"])


def in_double(name):
    """SciPy's arithmetic on short integers is in either precision, and its result in single."""

    def function(x, **options):
        *labels, result = getattr(scipy.signal, name)(x.astype(np.result_type(x, "float64")), **options)
        single = np.result_type(x, "complex64") == "complex64"
        return *labels, result.astype(
            "complex64" if np.iscomplexobj(result) else "float32"
        ) if single else result

    return function


@given(signals(), frames(), densities)
def test_welch(kind, data, framing, options):
    x, axis = data
    assert_like_scipy(kind, signal.welch, in_double("welch"), x, axis=axis, **framing, **options)


@given(signals(INEXACT), frames(), densities, st.integers(0, 5))
def test_csd(kind, data, framing, options, shorter):
    x, axis = data
    y = np.take(noise(x.shape, str(x.dtype), 1), range(x.shape[axis] - shorter), axis)
    like_scipy(kind, "csd", x, y, axis=axis, **framing, **options)


def test_csd_broadcasts(kind):
    like_scipy(kind, "csd", noise((2, 1, 50)), noise((3, 50), "float64", 1), nperseg=16)


@given(
    signals(),
    frames(),
    choices(**common, scaling=["density", "spectrum"], mode=["psd", "complex", "magnitude"]),
)
def test_spectrogram(kind, data, framing, options):
    x, axis = data
    assert_like_scipy(kind, signal.spectrogram, in_double("spectrogram"), x, axis=axis, **framing, **options)


@pytest.mark.parametrize("mode", ["angle", "phase"])
def test_angles(kind, mode):
    x = noise((70, 2), "complex128")
    like_scipy(kind, "spectrogram", x, nperseg=16, axis=0, detrend=False, return_onesided=False, mode=mode)


@given(
    signals(),
    frames(),
    choices(
        **common,
        boundary=[None, "zeros", "even", "odd", "constant"],
        padded=[True, False],
        scaling=["psd", "spectrum"],
    ),
)
def test_stft(kind, data, framing, options):
    x, axis = data
    assert_like_scipy(kind, signal.stft, in_double("stft"), x, axis=axis, **framing, **options)


@given(
    st.data(),
    frames(),
    choices(input_onesided=[True, False], boundary=[True, False], scaling=["psd", "spectrum"]),
)
def test_istft(kind, data, framing, options):
    length = framing["nfft"] or framing["nperseg"]
    shape = [2, length // 2 + 1 if options["input_onesided"] else length, data.draw(st.integers(2, 6))]
    order = data.draw(st.permutations(range(3)))
    spectra = data.draw(arrays(shape, ["complex64", "complex128"])).transpose(order)
    axes = {"freq_axis": order.index(1), "time_axis": order.index(2) - 3}

    def signal_of(function):
        return lambda *operands, **named: function(*operands, **named)[1]

    assert_like_scipy(
        kind, signal_of(signal.istft), signal_of(scipy.signal.istft), spectra, **axes, **framing, **options
    )


def test_the_defaults_go_there_and_back(kind):
    x = noise(700, "float64")
    for name in ("welch", "spectrogram", "stft"):
        like_scipy(kind, name, x)
    like_scipy(kind, "istft", scipy.signal.stft(x)[2])
    assert_close(kind.get(signal.istft(signal.stft(kind.put(x))[2])[1])[:700], x)


@given(signals((*INEXACT, "int16"), least=1), st.none() | st.integers(0, 70))
def test_hilbert(kind, data, length):
    x, axis = data
    like_scipy(kind, "hilbert", x, N=length, axis=axis)


@given(
    signals((*INEXACT, "int16"), least=2),
    st.integers(1, 70),
    choices(window=[None, "hann", lambda f: 1 - f], domain=["time", "freq"]),
)
def test_resample(kind, data, length, options):
    x, axis = data

    def theirs(x, *operands, **named):
        """A window makes SciPy's result double, but only if that is complex."""
        plain = scipy.signal.resample(x, *operands, **{**named, "window": None})
        return scipy.signal.resample(x, *operands, **named).astype(plain.dtype)

    assert_like_scipy(kind, signal.resample, theirs, x, length, axis=axis, **options)


def test_resample_gives_times(kind):
    like_scipy(kind, "resample", noise(12, "float64"), 7, 2 + np.arange(12) / 4)


@given(signals(least=1), st.none() | st.integers(0, 40), choices(w=[None, np.exp(-0.03j)], a=[1, 0.99j]))
def test_czt(kind, data, points, options):
    x, axis = data
    if points == 0:
        like_scipy(kind, "czt", x, points)
        return
    actual = kind.get(signal.czt(kind.put(x), points, axis=axis, **options))
    assert_close(actual, scipy.signal.czt(x, points, axis=axis, **options), 1e-12)


@pytest.mark.parametrize("name", ["welch", "stft", "hilbert", "czt"])
@pytest.mark.parametrize("x", [[], np.empty((0, 8)), [1, 5, 2, 7, 3, 3, 9, 4], [True, False, True, True]])
def test_lists_and_empty_arrays(name, x):
    if np.size(x) == 0 and name in ("welch", "stft"):
        assert [a.shape for a in getattr(signal, name)(x)] == [
            a.shape for a in getattr(scipy.signal, name)(x)
        ]
    else:
        theirs = getattr(scipy.signal, name)
        assert_like_scipy(Numpy(), getattr(signal, name), lambda x: theirs(np.asarray(x)), x)


@pytest.mark.parametrize("window", ["hann", "hamming", "bartlett", np.r_[np.zeros(5), np.ones(11)]])
@pytest.mark.parametrize("boundary", [True, False])
@pytest.mark.parametrize("frames", [1, 2, 30])
def test_istft_warns_where_scipy_does(window, boundary, frames):
    def warns(module):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            module.istft(noise((9, frames), "complex128"), window=window, noverlap=12, boundary=boundary)
        return [(each.category, str(each.message)[:21], each.filename) for each in caught]

    assert warns(signal) == warns(scipy.signal)


def test_warnings_point_at_the_caller():
    with pytest.warns(UserWarning, match="nperseg is 256") as caught:
        signal.welch(noise(20))
    with pytest.warns(UserWarning, match="two-sided") as more:
        signal.stft(noise(20, "complex64"), nperseg=8)
    assert {warning.filename for warning in [*caught, *more]} == {__file__}


def test_what_is_not_supported_raises():
    x = noise(64)
    with pytest.raises(NotImplementedError, match="detrend"):
        signal.welch(x, nperseg=16, detrend=lambda frame: frame)
    with pytest.raises(NotImplementedError, match="complex window"):
        signal.stft(x, window=np.ones(8, complex), nperseg=8)
    with pytest.raises(ValueError, match="cannot be inverted"):
        signal.istft(noise((9, 4), "complex64"), noverlap=0)
