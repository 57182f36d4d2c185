"""A pytest plugin that puts gpuconv's functions in the place of SciPy's, for SciPy's own tests."""

import pytest
import scipy.ndimage
import scipy.signal
from scipy._lib._array_api import xp_capabilities_table

from gpuconv import ndimage, signal

# The tests that fail. docs/python.md lists these differences.
DIFFERENCES = {
    "test_gauss03": "floats are summed in float, and SciPy sums them in double",
    "test_gaussian_filter_float16": "float16 is filtered, and SciPy refuses it",
    "test_multiple_modes_sequentially": "one call on two axes and two calls differ in the last bit",
}

for module, own, names in [
    (scipy.ndimage, ndimage, ndimage.__all__),
    (scipy.signal, signal, ["convolve2d", "correlate2d"]),
]:
    for name in names:
        xp_capabilities_table[getattr(own, name)] = xp_capabilities_table[getattr(module, name)]
        setattr(module, name, getattr(own, name))


def pytest_collection_modifyitems(items):
    for item in items:
        if reason := DIFFERENCES.get(item.originalname):
            item.add_marker(pytest.mark.xfail(reason=reason))
