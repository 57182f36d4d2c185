"""The devices, each opened once."""

import contextlib
import functools
import os

from . import _core
from ._errors import Error, warn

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


@functools.cache
def device_with_float64() -> _core.Device:
    """The default device; or if that has no doubles, and was not chosen by name, the first that has."""
    default = open_device(None)
    if default.has_float64 or os.environ.get("GPUCONV_DEVICE"):
        return default
    for device_id in devices():
        with contextlib.suppress(Error):  # A device that does not open is passed over.
            if (device := open_device(device_id)).has_float64:
                warn(
                    f"{default.id} has no fp64, so gpuconv computes in double on {device.id}, which may be "
                    f"far slower. To stay on {default.id}, give float32 or complex64 arrays.",
                    RuntimeWarning,
                )
                return device
    return default
