"""The plans of the functions that take no plan."""

import os
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from ._graphs import release_memory_of_dead_graphs
from ._places import Place

_MOST_PLANS = 16
_MEMORY_SHARE = 1 / 8

_Plan = TypeVar("_Plan", bound=Any)

# Freeing a plan waits for the device, so no plan is freed while the lock is held.
_lock = threading.Lock()
_plans: dict[Hashable, tuple[Any, float]] = {}  # With its share of the device's memory. The newest is last.

if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


@contextmanager
def borrowed(place: Place, key: Hashable, make: Callable[[], _Plan]) -> Iterator[_Plan]:
    """A plan holds one kernel, so it serves one stream, and a call takes it out while it works.

    A graph may be replayed on any stream, so a plan that is captured in one serves only that graph from then
    on. The graph keeps what it needs of the plan when the cache drops it.
    """
    queue, capture = place.queue, place.capture
    with _lock:
        entry = _plans.pop((queue, capture, key), None) or _plans.pop((queue, 0, key), None)
    if entry is None:
        plan = make()
        entry = plan, plan.held_bytes / place.device.memory_bytes
    yield entry[0]

    if entry[1] <= _MEMORY_SHARE:
        with _lock:
            dropped = [_plans.pop((queue, capture, key), None)]
            _plans[queue, capture, key] = entry
            while len(_plans) > _MOST_PLANS or sum(share for _, share in _plans.values()) > _MEMORY_SHARE:
                dropped.append(_plans.pop(next(iter(_plans))))


def release_cached_plans() -> None:
    """Frees the plans that `signal`, `fft` and `torch` keep: up to 16, in an eighth of device memory."""
    with _lock:
        dropped = list(_plans.values())
        _plans.clear()
    dropped.clear()
    release_memory_of_dead_graphs()
