import os

import pytest
from hypothesis import HealthCheck, settings

from support import KINDS

# On a GPU each example compiles its kernels, so take fewer there.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=int(os.environ.get("GPUCONV_TEST_EXAMPLES", "40")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(params=KINDS, scope="session")
def kind(request):
    """Each library and place that arrays can have."""
    return KINDS[request.param]()
