import gc
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.fft
import scipy.ndimage
import scipy.signal

import gpuconv
from gpuconv import Array, Convolution, Fft, expr
from support import Cupy, Torch, assert_close, device_of, noise, run_python


def test_a_plan_returns_the_kind_that_it_is_given(kind):
    x, h = noise((3, 20, 9)), noise((5, 3), seed=1)
    conv = Convolution(x.shape, h.shape, mode="same", boundary="mirror", device=device_of(kind))
    result = conv.set_kernel(kind.put(h)).apply(kind.put(x))
    assert_close(kind.get(result), scipy.ndimage.convolve(x, h[None], mode="mirror"))
    assert (conv.output_shape, conv.output_dtype) == (x.shape, "float32")
    assert f"launches: {conv.launches}" in conv.describe()


def test_views_are_read_and_written_where_they_lie(kind):
    whole, h = noise((12, 30), "complex64"), noise(4, "complex64", 1)
    conv = Convolution((12, 10), 4, "complex64", mode="causal", device=device_of(kind)).set_kernel(h)
    placed = kind.put(whole.copy())
    out = placed[:, 1::3]
    assert conv.apply(placed[:, ::3], out) is out
    whole[:, 1::3] = scipy.signal.lfilter(h, 1, whole[:, ::3])
    assert_close(kind.get(placed), whole)

    conv.apply(out, out)
    assert_close(kind.get(out), scipy.signal.lfilter(h, 1, whole[:, 1::3]).astype("complex64"))


def test_options_for_single_axes():
    x, h = noise((6, 8), "float64"), noise((3, 4), "float64", 1)
    conv = Convolution(
        x.shape, h.shape, "float64", mode={0: "circular"}, origin={1: 1}, window={1: (2, 5)}, scale=3
    )
    full = scipy.signal.convolve(np.vstack([x[-2:], x]), h)[2:8]
    assert_close(conv.set_kernel(h).apply(x), 3 * full[:, 3:8])


def test_steps_are_those_of_upfirdn(kind):
    x, h = noise((3, 50)), noise(7, seed=1)
    conv = Convolution(x.shape, 7, upsample={1: 3}, decimate={-1: 2}, dilate={1: 2}, device=device_of(kind))
    dilated = np.insert(h, range(1, 7), 0)
    assert_close(kind.get(conv.set_kernel(h).apply(kind.put(x))), scipy.signal.upfirdn(dilated, x, 3, 2))


def test_a_separable_kernel_is_a_list_of_factors(kind):
    x, down, across = noise((20, 31)), noise(3, seed=1), noise(5, seed=2)
    conv = Convolution(x.shape, (3, 5), separable=True, device=device_of(kind))
    y = conv.set_kernel([kind.put(down), list(across)]).apply(kind.put(x))
    assert_close(kind.get(y), scipy.signal.convolve(x, np.outer(down, across)))
    with pytest.raises(TypeError, match="a list with the taps of each convolved axis"):
        conv.set_kernel(np.outer(down, across))
    with pytest.raises(ValueError, match="has 5 taps"):
        conv.set_kernel([across, down])


def test_a_matrix_with_parity():
    m, half = noise((2, 7), "float64"), noise((3, 4), "float64", 1)
    half[2, 0] = 0
    parity = {(0, 0, 1): "even", (1, 1, 1): "odd"}
    conv = Convolution(
        m.shape,
        half.shape,
        "float64",
        mode="same",
        matrix="symmetric",
        lags="non_negative",
        parity=parity,
        absent=[(0, 1)],
    )
    even, odd = np.r_[half[0, :0:-1], half[0]], np.r_[-half[2, :0:-1], 0, half[2, 1:]]
    assert_close(
        conv.set_kernel(half).apply(m), [np.convolve(m[0], even, "same"), np.convolve(m[1], odd, "same")]
    )


def test_operations_at_each_stage(kind):
    x, gate = noise((2, 16), "float64"), noise(16, "float64", 1)
    gates, totals = Array("gate", 16, "float64"), Array("totals", (2, 1), "float64")

    def store(s):
        s.sum(totals, s.value())
        return expr.maximum(s.value(), np.float32(0)) * s.read(gates) + s.index(0)

    conv = Convolution(
        x.shape,
        dtype="float64",
        axes=-1,
        mode="circular",
        on_load=lambda s: np.float64(2) * s.value() ** 2 - 1,
        on_spectrum=lambda b: expr.select(
            (abs(b.frequency(1)) < b.parameter("cutoff")) & ~b.is_nyquist(1), b.value(), 0
        ),
        on_store=store,
        device=device_of(kind),
    )
    sums = kind.put(np.zeros((2, 1)))
    result = conv.apply(kind.put(x), arrays={"gate": gate, "totals": sums}, parameters={"cutoff": 0.2})
    smooth = np.fft.irfft(np.fft.rfft(2 * x**2 - 1) * (np.fft.rfftfreq(16) < 0.2))
    assert_close(kind.get(result), np.maximum(smooth, 0) * gate + [[0], [1]])
    assert_close(kind.get(sums), smooth.sum(1, keepdims=True))


@pytest.mark.parametrize(
    "formula",
    [
        lambda e, v, i: e.sqrt(v + 1) - e.exp(-v) / e.log(3 + v) + 2**v + 1 / (2 - v),
        lambda e, v, i: e.sin(v) * e.cos(2 * v) + e.floor(4 * v) + e.atan2(v, 0.3) + e.minimum(v, 0.2),
        lambda e, v, i: (
            e.tan(v) + e.tanh(v) + e.log10(v + 2) + e.rint(4 * v) + ((i << 2 ^ 5) & ~(i >> 1) | 64)
        ),
        lambda e, v, i: e.angle((v + 1j).conj()) + (v * 2j).imag + (v + 1j).real + i // 3 + i % 4,
        lambda e, v, i: (np.where if e is np else e.select)(
            (v > 0.5) | (v <= 0) & (i != 2) | (i == 5) | (i >= 9), v, 0.0
        ),
    ],
)
def test_functions_match_numpys(formula):
    x = noise(12, "float64")
    conv = Convolution(12, 1, "float64", on_load=lambda s: formula(expr, s.value(), s.index(0)))
    assert_close(conv.set_kernel([1]).apply(x), formula(np, x, np.arange(12)))


def test_gathers_scatters_peaks_and_channels():
    x, table = noise((2, 8)), noise(5, seed=1)
    rows, peaks, labels = Array("rows", (8, 2)), Array("peaks", (2, 1)), Array("labels", (2, 1), np.int32)

    def store(s):
        s.scatter(rows, [s.index(1), s.index(0)], s.value())
        s.argmax(peaks, labels, s.value())

    conv = Convolution(
        x.shape,
        dtype="float32",
        channel_axis=0,
        mode="circular",
        on_load=lambda s: s.value() + s.gather(Array("table", 5), [s.index(1) - 2]),
        on_spectrum=lambda b: [b.channel(1), 2 * b.channel(0)],
        on_store=store,
    )
    arrays = {
        "table": table,
        "rows": np.zeros((8, 2), "f4"),
        "peaks": np.zeros((2, 1), "f4"),
        "labels": np.zeros((2, 1), "i4"),
    }
    expected = (x + np.pad(table, (2, 1)))[::-1] * np.float32([[1], [2]])
    assert_close(conv.apply(x, arrays=arrays), expected)
    assert_close(arrays["rows"], expected.T)
    assert arrays["labels"][:, 0].tolist() == expected.argmax(1).tolist()


def test_an_operation_runs_once():
    x = noise((4, 6))
    plans = [Fft((6, 4), "float32", on_load=lambda s: s.value() * gain) for gain in (2, 3)]  # noqa: B023
    for plan in plans:
        assert_close(plan.apply(x.T), scipy.fft.rfftn((2 if plan is plans[0] else 3) * x.T))


def test_a_plan_that_its_operation_refers_to_is_collected():
    class Owner:
        def __init__(self):
            self.gain = 2
            self.plan = Fft(4, on_load=lambda s: s.value() * self.gain)

    owner = weakref.ref(Owner())
    gc.collect()
    assert owner() is None


def test_transforms(kind):
    x = noise((3, 10))
    options = {"axes": -1, "transform_length": {1: 16}, "device": device_of(kind)}
    bins = Fft(x.shape, "float32", **options).apply(kind.put(x))
    assert_close(kind.get(bins), scipy.fft.rfft(x, 16))
    assert_close(kind.get(Fft(x.shape, "float32", inverse=True, **options).apply(bins)), x)
    cosines = Fft(
        x.shape,
        "float32",
        inverse=True,
        basis={0: "dct2", 1: "dst1"},
        orthonormal=True,
        device=device_of(kind),
    )
    expected = scipy.fft.idst(scipy.fft.idct(x, 2, axis=0, norm="ortho"), 1, norm="ortho")
    assert_close(kind.get(cosines.apply(kind.put(x))), expected)


def test_wrong_arrays_are_refused():
    conv = Convolution((2, 8), 3, mode="same", on_store=lambda s: s.value() * s.read(Array("gate", 8)))
    x, gate = noise((2, 8)), {"gate": noise(8)}
    with pytest.raises(RuntimeError, match="kernel") as caught:
        conv.apply(x, arrays=gate)
    assert isinstance(caught.value, gpuconv.Error) and caught.value.code == "invalid_state"

    conv.set_kernel([1, 2, 3])
    frozen = x.copy()
    frozen.flags.writeable = False
    for error, words, call in [
        (ValueError, r"shape \(8, 2\)", lambda: conv.apply(x.T, arrays=gate)),
        (TypeError, "float64", lambda: conv.apply(x.astype(float), arrays=gate)),
        (TypeError, "complex128", lambda: conv.set_kernel([1j, 2, 3])),
        (ValueError, "writable", lambda: conv.apply(x, frozen, arrays=gate)),
        (ValueError, "writable", lambda: conv.apply(x, x.tolist(), arrays=gate)),
        (ValueError, "gate", lambda: conv.apply(x)),
        (ValueError, "'gate' has shape", lambda: conv.apply(x, arrays={"gate": noise(9)})),
        (ValueError, "no array 'other'", lambda: conv.apply(x, arrays={**gate, "other": x})),
        (ValueError, "needs out", lambda: Fft(4, on_store=lambda s: s.old_output()).apply([1, 2, 3, 4])),
        (ValueError, "mode is 'wrap'", lambda: Convolution(8, 3, mode="wrap")),
        (NotImplementedError, "uint64", lambda: Convolution(8, 3, "uint64")),
        (ValueError, "names no device", lambda: Convolution(8, 3, device="abacus")),
    ]:
        with pytest.raises(error, match=words):
            call()


@pytest.mark.parametrize("dtype", ["uint16", "int16", "int32", "uint32", "int64"])
def test_taps_are_never_truncated(dtype):
    conv, x = Convolution(5, 3, dtype, mode="same"), np.full(5, 1000, dtype)
    assert conv.set_kernel([0.25, 0.5, 0.25]).apply(x).tolist() == [750, 1000, 1000, 1000, 750]
    assert conv.set_kernel(np.array([1, 2, 4], dtype)).apply(x).tolist() == [3000, 7000, 7000, 7000, 6000]


@pytest.mark.parametrize("value", [0.5, -1, 256, np.nan])
def test_a_list_that_the_type_cannot_hold_is_refused(value):
    conv = Convolution(
        2, 2, "uint8", kernel_dtype="uint8", on_load=lambda s: s.value() * s.read(Array("gain", 2, "uint8"))
    )
    good, bad = [1, 2.0], [1, value]
    assert conv.set_kernel(good).apply(good, arrays={"gain": good}).tolist() == [1, 6, 8]
    for call in (
        lambda: conv.set_kernel(bad),
        lambda: conv.apply(bad, arrays={"gain": good}),
        lambda: conv.apply(good, arrays={"gain": bad}),
    ):
        with pytest.raises(ValueError, match=f"holds {value}"):
            call()


def test_a_list_does_not_overflow_a_float():
    with pytest.raises(ValueError, match="holds 1e"):
        Convolution(2, 2).set_kernel([1, 1e40])


def test_out_may_be_a_subclass_or_another_view_of_the_input(tmp_path):
    x, h = noise((3, 10)), noise(4, seed=1)
    conv = Convolution(x.shape, 4, mode="causal").set_kernel(h)
    once = scipy.signal.lfilter(h, 1, x)
    mapped = np.memmap(tmp_path / "out", "float32", "w+", shape=x.shape)
    assert conv.apply(x, mapped) is mapped
    assert_close(np.fromfile(tmp_path / "out", "float32"), once.astype("float32").ravel())
    conv.apply(mapped, mapped[...])
    assert_close(mapped, scipy.signal.lfilter(h, 1, once).astype("float32"))

    for unfit in (np.memmap(tmp_path / "out", "float32", "r", shape=x.shape), x.astype(">f4")):
        with pytest.raises(ValueError, match="writable"):
            conv.apply(x, unfit)


def test_a_plan_in_pieces_takes_any_layout():
    program = """
        import numpy as np, scipy.signal, gpuconv
        random = np.random.default_rng(0)
        x = random.random((12, 700), np.float32)
        conv = gpuconv.Convolution(x.shape, 9, mode="causal")
        assert "pieces" in conv.describe()
        for _ in range(2):
            h = random.random(9, np.float32)
            expected = scipy.signal.lfilter(h, 1, x)
            conv.set_kernel(h)
            h[:] = 0
            same, fortran = x.copy(), np.asfortranarray(x)
            assert np.allclose(conv.apply(same, same), expected, atol=1e-4)
            assert np.allclose(conv.apply(fortran), expected, atol=1e-4)
            assert np.allclose(conv.apply(x[::-1], fortran), expected[::-1], atol=1e-4)
            assert np.allclose(conv.apply(x), expected, atol=1e-4)
            same = x.copy()
            assert np.allclose(conv.apply(same, same), expected, atol=1e-4)
        """
    run_python(program, GPUCONV_LIMITS="memory=16384")


def test_mistakes_in_operations_are_named():
    with pytest.raises(TypeError, match="select"):
        Fft(8, on_load=lambda s: s.value() if s.index(0) > 2 else 0)
    with pytest.raises(TypeError, match="read"):
        Fft(8, on_load=lambda s: s.value() * np.ones(8))
    with pytest.raises(ZeroDivisionError):
        Fft(8, on_load=lambda s: s.value() * (1 / 0))

    kept = []
    Fft(8, on_load=kept.append)
    with pytest.raises(RuntimeError, match="only while"):
        kept[0].value()


def test_threads_share_plans_and_the_cache():
    x, kernels = noise(300), noise((8, 20), seed=1)
    conv = Convolution(300, 20).set_kernel(kernels[0])

    def work(h):
        return gpuconv.signal.fftconvolve(x, h), conv.apply(x * h[0])

    with ThreadPoolExecutor(4) as pool:
        for h, (cached, shared) in zip(kernels, pool.map(work, kernels), strict=True):
            assert_close(cached, np.convolve(x, h))
            assert_close(shared, np.convolve(x * h[0], kernels[0]))
    gpuconv.release_cached_plans()


def test_a_call_releases_the_gil():
    """With no switches between threads, the other one can only run while a call lets it."""
    conv = Convolution(20000, 9, device="reference").set_kernel(noise(9))
    x, out = noise(20000), np.zeros(20008, "f4")
    go, seen = threading.Event(), []
    other = threading.Thread(target=lambda: (go.wait(), seen.append(out.any())))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        other.start()
        go.set()
        conv.apply(x, out)
    finally:
        sys.setswitchinterval(interval)
    other.join()
    assert seen == [False]


def test_work_goes_on_cupys_current_stream():
    cupy = Cupy().cupy
    x, h = noise(1 << 20), noise(5000, seed=1)
    conv = Convolution(x.shape, h.shape, method="fft", device="cuda:0").set_kernel(h)
    source, out = cupy.zeros(x.shape, "f4"), cupy.zeros(conv.output_shape, "f4")
    stream = cupy.cuda.Stream(non_blocking=True)
    with stream:
        conv.apply(source, out)
        stream.begin_capture()
        conv.apply(source, out)
        graph = stream.end_capture()
        source.set(x)
        graph.launch(stream)
        assert_close(out.get(), scipy.signal.fftconvolve(x, h))
        assert_close(conv.apply(source[::-1]).get(), scipy.signal.fftconvolve(x[::-1], h))


def test_work_goes_on_pytorchs_current_stream():
    kind = Torch("cuda")
    torch = kind.torch
    x, h = noise(1 << 16), noise(100, seed=1)
    source, taps, placed = kind.put(0 * x), kind.put(h), kind.put(x)
    with torch.cuda.stream(torch.cuda.Stream()):
        gpuconv.signal.fftconvolve(source, taps)
        torch.cuda._sleep(10**8)
        source.copy_(placed)
        assert_close(kind.get(gpuconv.signal.fftconvolve(source, taps)), scipy.signal.fftconvolve(x, h))


def test_a_plan_tells_what_another_gpu_would_get():
    conv = gpuconv.Convolution((4, 2**14), 2**14, "complex64", mode="circular")
    assert "launches: 1" in conv.describe("sm_90")
    assert "launches: 3" in conv.describe("opencl")
    for plan in conv, gpuconv.Fft(64), gpuconv.Pointwise(5), gpuconv.Chain([conv, conv]):
        assert "__global__" in plan.source("sm_90")
        assert "#version" in plan.source("vulkan")
    with pytest.raises(ValueError, match="no target 'sm_1'"):
        conv.describe("sm_1")
