"""The plans of the functions that take no plan."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from ._places import Place

_MOST_PLANS = 16
_MEMORY_SHARE = 1 / 8

_Plan = TypeVar("_Plan", bound=Any)

_lock = threading.Lock()
_plans: dict[Hashable, tuple[Any, float]] = {}  # With its share of the device's memory. The newest is last.


@contextmanager
def borrowed(place: Place, key: Hashable, make: Callable[[], _Plan]) -> Iterator[_Plan]:
    """A plan holds one kernel, so it serves one stream, and a call takes it out while it works."""
    key = (place.queue, key)
    with _lock:
        entry = _plans.pop(key, None)
    if entry is None:
        plan = make()
        entry = plan, plan.held_bytes / place.device.memory_bytes
    yield entry[0]

    if entry[1] <= _MEMORY_SHARE:
        with _lock:
            _plans[key] = entry
            while len(_plans) > _MOST_PLANS or sum(share for _, share in _plans.values()) > _MEMORY_SHARE:
                del _plans[next(iter(_plans))]


def release_cached_plans() -> None:
    """Frees the plans that `signal`, `fft` and `torch` keep: up to 16, in an eighth of device memory."""
    with _lock:
        _plans.clear()
