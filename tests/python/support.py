import os
import subprocess
import sys
import textwrap
import warnings

import numpy as np
import pytest
from hypothesis import strategies as st

INEXACT = ["float32", "float64", "complex64", "complex128"]
seeds = st.integers(0, 2**32 - 1)


class Numpy:
    def put(self, array):
        return array

    def get(self, array):
        assert isinstance(array, np.ndarray | np.generic)
        return array


class Cupy:
    def __init__(self):
        self.cupy = pytest.importorskip("cupy")

    def put(self, array):
        return self.cupy.asarray(array)

    def get(self, array):
        assert isinstance(array, self.cupy.ndarray)
        return array.get()


class Torch:
    def __init__(self, device):
        self.torch = pytest.importorskip("torch")
        self.device = device
        if device == "cuda" and not self.torch.cuda.is_available():
            pytest.skip("PyTorch has no GPU")

    def put(self, array):
        return self.torch.from_dlpack(np.array(array)).to(self.device)

    def get(self, array):
        assert isinstance(array, self.torch.Tensor) and array.device.type == self.device
        return np.from_dlpack(array.cpu())


KINDS = {"numpy": Numpy, "torch-cpu": lambda: Torch("cpu"), "cupy": Cupy, "torch-gpu": lambda: Torch("cuda")}


def device_of(kind):
    return "cuda:0" if isinstance(kind, Cupy) or getattr(kind, "device", None) == "cuda" else None


def run_python(program, **environment):
    """The output of a program in a process of its own, which must end well. None unsets a variable."""
    variables = {name: value for name, value in (os.environ | environment).items() if value is not None}
    command = [sys.executable, "-c", textwrap.dedent(program)]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def noise(shape, dtype="float32", seed=0):
    random = np.random.default_rng(seed)
    if np.dtype(dtype).kind in "biu":
        return random.integers(0, 2 if dtype == "bool" else 100, shape).astype(dtype)
    values = random.uniform(-0.5, 1, shape)
    return (values + 1j * random.uniform(-1, 0.5, shape) if "complex" in dtype else values).astype(dtype)


@st.composite
def arrays(draw, shape, dtypes=tuple(INEXACT)):
    """Of noise: dense, transposed, reversed or with gaps."""
    dtype, seed = draw(st.sampled_from(dtypes)), draw(seeds)
    layout = draw(st.sampled_from(["dense", "transposed", "reversed", "gaps"]))
    if layout == "gaps":
        return noise((*shape[:-1], 2 * shape[-1]), dtype, seed)[..., ::2]
    array = noise(shape, dtype, seed)
    return {"dense": array, "transposed": np.asfortranarray(array), "reversed": array[::-1]}[layout]


def assert_close(actual, expected, tolerance=None):
    """The same shape and type, and the same values to the precision of that type."""
    expected = np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.kind in "biu":
        assert np.array_equal(actual, expected)
    elif expected.size:
        tolerance = tolerance or 100 * np.finfo(expected.dtype).eps
        assert np.abs(actual - expected).max() <= tolerance * max(np.abs(expected).max(), 1e-3)


def is_single(*operands):
    return any(np.asarray(a).dtype.name in ("float16", "float32", "complex64") for a in operands)


def assert_like_scipy(kind, ours, theirs, *operands, **options):
    """Both give the same, or both refuse."""
    placed = [kind.put(a) if isinstance(a, np.ndarray) else a for a in operands]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            expected = theirs(*operands, **options)
        except (ValueError, TypeError, IndexError) as error:
            with pytest.raises(TypeError if isinstance(error, TypeError) else ValueError):
                ours(*placed, **options)
            return
        actual = ours(*placed, **options)

    if not isinstance(expected, tuple):
        actual, expected = (actual,), (expected,)
    for mine, other in zip(actual, expected, strict=True):
        # SciPy transforms each operand in its own precision.
        is_mixed = is_single(*operands) and other.dtype != "float16"
        assert_close(kind.get(mine), other, 2e-5 if is_mixed else None)
