"""The devices, each opened once."""

import functools

from . import _core
from ._errors import warn

_warned: dict[str, _core.Device] = {}


@functools.cache
def open_device(device_id: str | None) -> _core.Device:
    device = _core.Device.open(device_id)

    # Several threads may open the default device at once. Only the first warns.
    if device.why_fallback and _warned.setdefault(device.id, device) is device:
        slowly = ", a slow interpreter" if device.id.startswith("reference") else ""
        warn(
            f"gpuconv runs on {device.id}{slowly}, since no better device opened. To choose a device, and "
            f"silence this, set GPUCONV_DEVICE.\n{device.why_fallback.decode(errors='replace')}",
            RuntimeWarning,
        )
    return device


def devices() -> dict[str, str]:
    """The name of each device, by its id."""
    return _core.devices()


def default_device() -> str:
    """The id of the device for arrays in host memory: that of `GPUCONV_DEVICE`, or else the best one."""
    return open_device(None).id
