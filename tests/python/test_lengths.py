"""Variable lengths, the plan cache, and host arrays that go in pieces."""

import numpy as np
import pytest
import scipy.fft
import scipy.signal

import gpuconv
from gpuconv import Array, Convolution, Fft
from support import assert_close, device_of, noise, run_python


def kernels_for(work):
    before = gpuconv.statistics().kernels
    work()
    return gpuconv.statistics().kernels - before


def test_a_variable_axis_takes_its_length_from_the_input(kind):
    h = noise(9, seed=1)
    gain, total = Array("gain", (3, 200)), Array("total", (3, 1))

    def weigh(s):
        value = s.value() * s.read(gain) / s.size(-1)
        s.sum(total, value)
        return value

    conv = Convolution((3, 200), 9, mode="same", variable=-1, on_store=weigh, device=device_of(kind))
    conv.set_kernel(h)

    def check():
        for n in (200, 37, 9, 128):
            x, g, sums = noise((3, n), seed=n), noise((3, n), seed=2), kind.put(np.zeros((3, 1), "f4"))
            expected = scipy.signal.fftconvolve(x, h[None], "same") * g / np.float32(n)
            y = conv.apply(kind.put(x), arrays={"gain": kind.put(g), "total": sums})
            assert_close(kind.get(y), expected)
            assert_close(kind.get(sums), expected.sum(1, keepdims=True))

    assert kernels_for(check) == 0
    with pytest.raises(ValueError, match="from 1 to 200"):
        conv.apply(kind.put(noise((3, 201))))
    with pytest.raises(ValueError, match=r"takes \(3, 50\)"):
        conv.apply(kind.put(noise((3, 50))), arrays={"gain": kind.put(noise((3, 200)))})


def test_windows_on_one_buffer_share_a_plan(kind):
    h, buffer = noise((3, 4), seed=1), noise((70, 90))
    conv = Convolution((64, 64), h.shape, variable=(0, 1), device=device_of(kind)).set_kernel(h)
    placed, out = kind.put(buffer), kind.put(np.zeros((80, 80), "f4"))

    def check(rows, columns):
        y = conv.apply(placed[2 : 2 + rows, 5 : 5 + columns], out[: rows + 2, : columns + 3])
        assert_close(kind.get(y), scipy.signal.fftconvolve(buffer[2 : 2 + rows, 5 : 5 + columns], h))

    check(30, 40)
    assert kernels_for(lambda: [check(64, 7), check(11, 64)]) == 0


def test_a_variable_transform_has_the_length_of_each_call(kind):
    forward = Fft(100, "float32", variable=0, device=device_of(kind))
    inverse = Fft(100, "float32", inverse=True, variable=0, device=device_of(kind))
    for n in (100, 53, 54):
        x = noise(n)
        bins = forward.apply(kind.put(x))
        assert_close(kind.get(bins), scipy.fft.rfft(x))
        assert_close(kind.get(inverse.apply(bins, lengths={0: n})), x)


def test_ragged_items_do_not_affect_each_other(kind):
    h, offsets = noise(5, seed=1), [0, 40, 41, 58]
    energy = Array("energy", (8, 1))
    conv = Convolution(
        (8, 50),
        5,
        ragged=True,
        on_store=lambda s: s.sum(energy, s.value() * s.value()),
        device=device_of(kind),
    ).set_kernel(h)
    x = noise(58)
    items = [np.convolve(item, h) for item in np.split(x, offsets[1:-1])]
    for given in (offsets, gpuconv.Offsets(offsets, device_of(kind))):
        energies = kind.put(np.zeros((3, 1), "f4"))
        y = conv.apply(kind.put(x), offsets=given, arrays={"energy": energies})
        assert_close(kind.get(y), np.concatenate(items))
        assert_close(kind.get(energies), np.array([[item @ item] for item in items]))

    with pytest.raises(ValueError, match="offset"):
        conv.apply(kind.put(x), offsets=[0, 41, 40, 58])
    with pytest.raises(ValueError, match=r"takes \(57,\)"):
        conv.apply(kind.put(x), offsets=[0, 40, 57])


TAPS = noise(48, seed=3)
JOBS = {
    "fftconvolve": (12, lambda signal, fft, x: signal.fftconvolve(x, TAPS)),
    "welch": (12, lambda signal, fft, x: signal.welch(x, nperseg=32)[1]),
    "stft": (2, lambda signal, fft, x: signal.stft(x, nperseg=32)[2]),
    "hilbert": (30, lambda signal, fft, x: signal.hilbert(x)),
    "resample": (40, lambda signal, fft, x: signal.resample(x, len(x) // 3)),
    "rfft": (30, lambda signal, fft, x: fft.rfft(x)),
}
PRIMES = [n for n in range(300, 2400) if all(n % d for d in range(2, n))][::8]


@pytest.mark.parametrize("name", JOBS)
def test_many_lengths_take_few_kernels(kind, name):
    most, job = JOBS[name]

    def check():
        for n in PRIMES:
            x = noise(n, seed=n)
            y = kind.get(job(gpuconv.signal, gpuconv.fft, kind.put(x)))
            assert_close(y, job(scipy.signal, scipy.fft, x), 2e-5)

    gpuconv.release_cached_plans()
    assert kernels_for(check) <= most


def test_equal_calls_give_equal_bits():
    x = noise(1009)
    first = [job(gpuconv.signal, gpuconv.fft, x) for _, job in JOBS.values()]
    gpuconv.release_cached_plans()
    for (_, job), expected in zip(JOBS.values(), first, strict=True):
        job(gpuconv.signal, gpuconv.fft, x[:1000])
        assert np.array_equal(job(gpuconv.signal, gpuconv.fft, x), expected)


def test_a_new_rate_window_or_scale_is_no_new_plan():
    x = noise(500)
    gpuconv.signal.welch(x, nperseg=64), gpuconv.fft.fft(x)
    before = gpuconv.cache_info()
    for options in ({"fs": 48000}, {"window": "hamming"}, {"scaling": "spectrum"}):
        assert_close(
            gpuconv.signal.welch(x, nperseg=64, **options)[1], scipy.signal.welch(x, nperseg=64, **options)[1]
        )
    assert_close(gpuconv.fft.fft(x, norm="ortho"), scipy.fft.fft(x, norm="ortho"))
    assert gpuconv.cache_info()[:3] == (before.hits + 4, before.misses, before.plans)


def test_the_cache_keeps_within_its_limit():
    gpuconv.release_cached_plans()
    gpuconv.set_cache_limit(200_000)
    try:
        for n in range(2, 30):
            assert_close(gpuconv.fft.fft(noise(n)), scipy.fft.fft(noise(n)))
        info = gpuconv.cache_info()
        assert info.limit == 200_000 >= info.bytes
        assert 0 < info.plans < 28
    finally:
        gpuconv.set_cache_limit(None)
    with pytest.raises(ValueError, match="0 or more"):
        gpuconv.set_cache_limit(-1)


def test_layers_in_rotation_make_no_plans():
    torch = pytest.importorskip("torch")
    from gpuconv.torch import convolve

    def step(length):
        for channels in range(2, 8):
            x, h = (
                torch.rand(2, channels, length, requires_grad=True),
                torch.rand(channels, 5, requires_grad=True),
            )
            convolve(x, h, mode="causal", axes=-1).sum().backward()

    step(40)
    before = gpuconv.cache_info().misses
    step(40)
    step(45)
    assert gpuconv.cache_info().misses == before


@pytest.mark.parametrize("name", ["fftconvolve", "welch", "rfft"])
def test_a_strided_host_array_moves_only_its_elements(name):
    column = noise((512, 1000))[:, 7]
    before = gpuconv.statistics().bytes_to_device
    job = JOBS[name][1]
    assert_close(job(gpuconv.signal, gpuconv.fft, column), job(scipy.signal, scipy.fft, column), 2e-5)
    assert gpuconv.statistics().bytes_to_device - before <= column.nbytes + TAPS.nbytes


def test_memmaps_of_ten_times_the_memory_go_in_pieces(tmp_path):
    program = f"""
        import _thread, numpy as np, pytest, scipy.signal, gpuconv
        x = np.memmap({str(tmp_path / "in")!r}, "f4", "w+", shape=(320, 256))
        x[:] = np.random.default_rng(0).random(x.shape)
        out = np.memmap({str(tmp_path / "out")!r}, "c8", "w+", shape=(320, 129))
        plan = gpuconv.Fft(x.shape, "f4", axes=-1, on_load=lambda s: s.value() * s.index(0))

        fractions = []
        with gpuconv.progress(fractions.append):
            plan.apply(x, out)
        assert np.allclose(out, np.fft.rfft(x * np.arange(320)[:, None]), atol=0.05)
        assert len(fractions) > 10 and fractions == sorted(fractions) and fractions[-1] == 1

        for tool, signals in (("welch", x.ravel()), ("stft", x.ravel()), ("spectrogram", x.T)):
            ours, theirs = getattr(gpuconv.signal, tool), getattr(scipy.signal, tool)
            assert np.allclose(ours(signals, nperseg=32)[-1], theirs(signals, nperseg=32)[-1], atol=1e-5)
        assert np.allclose(gpuconv.signal.hilbert(x), scipy.signal.hilbert(x), atol=1e-5)
        with pytest.raises(ValueError, match="327680"):
            gpuconv.signal.hilbert(x.ravel())

        with gpuconv.progress(lambda _: gpuconv.signal.welch(x[0], nperseg=32)):  # It may call the library.
            gpuconv.signal.welch(x, nperseg=32)

        def interrupt(fraction):
            fractions.append(fraction)
            _thread.interrupt_main()

        for work in (lambda: plan.apply(x, out), lambda: gpuconv.signal.welch(x, nperseg=32)):
            fractions.clear()
            with pytest.raises(KeyboardInterrupt), gpuconv.progress(interrupt):
                work()
            assert len(fractions) <= 2
        """
    run_python(program, GPUCONV_LIMITS="memory=32768")
