"""Forks, signals, exits and missing drivers, each in a process of its own."""

import os
from pathlib import Path

import pytest

import gpuconv
from support import run_python


@pytest.fixture(params=["cuda", "hip", "vulkan", "opencl"])
def backend(request):
    if not any(device.startswith(request.param) for device in gpuconv.devices()):
        pytest.skip(f"there is no {request.param} device")
    return request.param


FORKING = """
    import multiprocessing, os, sys
    import gpuconv

    conv = gpuconv.Convolution(3, 2).set_kernel([1, 10])

    def work(call):
        try:
            return [
                lambda: gpuconv.signal.fftconvolve([1, 2, 3], [1, 10]),
                lambda: gpuconv.signal.fftconvolve([1, 2, 3, 0], [1, 10])[:4],
                lambda: conv.apply([1, 2, 3]),
                lambda: conv.set_kernel([1, 10]).apply([1, 2, 3]),
            ][call]().round().tolist()
        except gpuconv.Error as error:
            return "spawn" if "spawn" in str(error) else str(error)

    work(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(*pool.map(work, range(4)))
    sys.stdout.flush()

    if os.fork() == 0:
        del conv
        gpuconv.release_cached_plans()
        sys.exit()
    print(os.wait()[1], work(0), work(2))
    """
RESULT = str([1.0, 12.0, 23.0, 30.0])
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")


@needs_fork
def test_a_forked_child_is_told_to_use_spawn_and_exits(backend):
    output = run_python(FORKING, GPUCONV_DEVICE=backend)
    assert output.splitlines() == ["spawn spawn spawn spawn", f"0 {RESULT} {RESULT}"]


@needs_fork
def test_the_interpreter_has_no_driver_to_lose_in_a_fork():
    output = run_python(FORKING, GPUCONV_DEVICE="reference")
    assert output.splitlines() == [" ".join([RESULT] * 4), f"0 {RESULT} {RESULT}"]


@pytest.mark.skipif(os.name != "posix", reason="it sends itself SIGINT")
def test_ctrl_c_stops_a_measurement(tmp_path):
    """A measurement that ran to its end would have added its plan to the tuning file."""
    program = """
        import os, signal, threading, time
        import gpuconv

        def interrupt():
            while not os.path.exists(os.environ["GPUCONV_TUNING"]):  # It is made as the measurement starts.
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt, daemon=True).start()
        try:
            gpuconv.Convolution((4, 3000), 300, effort="measure")
        except KeyboardInterrupt:
            print(gpuconv.signal.convolve([1, 2], [3]).tolist())
        """
    file = tmp_path / "tuning.txt"
    assert run_python(program, GPUCONV_TUNING=str(file)) == "[3, 6]\n"
    assert len(file.read_text().splitlines()) <= 1


COUNTING_WARNINGS = """
    import warnings
    import gpuconv

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        gpuconv.signal.convolve([1.0, 2.0], [3.0])
        gpuconv.Fft(4)
        gpuconv.default_device()
    print(len(caught), *(f"{each.filename}: {each.message}" for each in caught))
    """


def test_falling_back_to_the_interpreter_warns_once(tmp_path):
    no_drivers = {
        "CUDA_VISIBLE_DEVICES": "-1",
        "HIP_VISIBLE_DEVICES": "-1",
        "OCL_ICD_VENDORS": str(tmp_path),
        "OCL_ICD_FILENAMES": None,
        "VK_DRIVER_FILES": str(tmp_path / "none.json"),
        "VK_ICD_FILENAMES": str(tmp_path / "none.json"),
    }
    output = run_python(COUNTING_WARNINGS, GPUCONV_DEVICE=None, **no_drivers)
    assert output.startswith("1 <string>: gpuconv runs on reference:0, a slow interpreter")
    assert all(f"\n{name}: " in output for name in ("cuda", "hip", "vulkan", "opencl"))
    assert run_python(COUNTING_WARNINGS, GPUCONV_DEVICE="reference", **no_drivers) == "0\n"


@pytest.fixture
def stand_ins():
    if "GPUCONV_STAND_INS" not in os.environ:
        pytest.skip("GPUCONV_STAND_INS does not name the stand-in drivers that the C++ tests build")
    return Path(os.environ["GPUCONV_STAND_INS"])


def on_stand_in_cards(stand_ins, cards):
    unset = dict.fromkeys(["GPUCONV_DEVICE", "CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"])
    path = os.pathsep.join(filter(None, [str(stand_ins / "path"), os.environ.get("LD_LIBRARY_PATH")]))
    return unset | {"LD_LIBRARY_PATH": path, "STAND_IN_GPUS": cards}


def test_a_gpu_that_does_not_open_is_named_once(stand_ins):
    program = """
        import warnings
        import gpuconv

        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            gpuconv.default_device()
            info = gpuconv.device_info()
        print(len(caught), info.passed_over[0] in str(caught[0].message), end=" ")
        print(info.id, info.name, *info.passed_over)
        """
    output = run_python(program, **on_stand_in_cards(stand_ins, "80b,90x"))
    assert output.startswith(
        "1 True cuda:1 Stand-in sm_90 cuda:0 (Stand-in sm_80): the GPU is in exclusive mode"
    )


@pytest.mark.parametrize(
    ("card", "version", "folder"), [("70", "12.90", "cuda_nvrtc"), ("90", "13.95", "cu13")]
)
def test_nvrtc_from_pip_is_found_in_an_environment_that_is_not_active(stand_ins, card, version, folder):
    packages = stand_ins / "venv/lib/python3.12/site-packages"
    program = (
        f"import sys, gpuconv; sys.path.append({str(packages)!r}); print(gpuconv.device_info().compiler)"
    )
    output = run_python(program, **on_stand_in_cards(stand_ins, card))
    assert output.startswith(f"NVRTC {version} ({packages}/nvidia/{folder}/lib/")
