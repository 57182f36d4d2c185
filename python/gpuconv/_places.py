"""Where a call's arrays are: their library, their device and its current stream."""

import functools
import sys
import threading
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from . import _core
from ._types import STORED, AnyArray, inexact, type_name

_PER_THREAD_STREAM = 2


@functools.cache
def open_device(device_id: str | None) -> _core.Device:
    return _core.Device.open(device_id)


def devices() -> dict[str, str]:
    """The name of each device, by its id."""
    return _core.devices()


def default_device() -> str:
    """The id of the device for arrays in host memory: that of `GPUCONV_DEVICE`, or else the best one."""
    return open_device(None).id


class Place:
    """NumPy's arrays. The other libraries override what they do differently."""

    xp: Any = np  # For the functions that all three spell alike.
    device_id: str | None = None  # None is host memory.
    stream: int | None = None

    @property
    def device(self) -> _core.Device:
        return open_device(self.device_id)

    @property
    def queue(self) -> Hashable:
        """Equal for calls whose work runs in order."""
        thread = threading.get_ident() if self.stream == _PER_THREAD_STREAM else None
        return self.device_id, self.stream, thread

    def array(self, data: AnyArray) -> AnyArray:
        """The array itself, if it is here and DLPack can describe it."""
        array = np.asarray(data)
        if array.dtype.isnative and not any(stride % array.itemsize for stride in array.strides if stride):
            return array
        return array.astype(array.dtype.newbyteorder("="))

    def empty(self, shape: Sequence[int], dtype: str) -> AnyArray:
        return self.xp.empty(shape, dtype)

    def arange(self, count: int) -> AnyArray:
        return self.xp.arange(count, dtype="float64")

    def astype(self, array: AnyArray, dtype: str) -> AnyArray:
        return array.astype(dtype, copy=False)

    def dense(self, array: AnyArray) -> AnyArray:
        return self.xp.asarray(array, order="C")

    def median(self, array: AnyArray, axis: int) -> AnyArray:
        return self.xp.median(array, axis)

    def to_numpy(self, array: AnyArray) -> AnyArray:
        return np.asarray(array)

    def is_writable(self, array: AnyArray) -> bool:
        return bool(array.flags.writeable)

    def memory(self, array: AnyArray) -> _core.Memory:
        return _core.Memory(array)

    # In terms of the above

    def zeros(self, shape: Sequence[int], dtype: str) -> AnyArray:
        array = self.empty(shape, dtype)
        array[...] = 0
        return array

    def stored(self, array: AnyArray) -> AnyArray:
        """In a type that kernels can read."""
        dtype = type_name(array.dtype)
        return array if dtype in STORED else self.astype(array, inexact(dtype))

    def resized(self, array: AnyArray, shape: Sequence[int]) -> AnyArray:
        """Cut, or padded with zeros, at the end of each axis."""
        kept = array[tuple(map(slice, shape))]
        if tuple(kept.shape) == tuple(shape):
            return kept
        padded = self.zeros(shape, type_name(array.dtype))
        padded[tuple(map(slice, kept.shape))] = kept
        return padded

    def workspace(self, plan: _core.Plan) -> _core.Memory | None:
        """From the library's own pool, which orders its reuse on the stream."""
        if self.device_id is None or plan.workspace_bytes == 0:
            return None
        return self.memory(self.empty((plan.workspace_bytes,), "uint8"))

    def run(self, plan: _core.Plan, source: _core.Memory, shape: Sequence[int], dtype: str) -> AnyArray:
        result = self.empty(shape, dtype)
        plan.apply(source, self.memory(result), self.stream, self.workspace(plan), {}, {})
        return result


class CupyPlace(Place):
    def __init__(self, like: AnyArray) -> None:
        self.xp = sys.modules["cupy"]
        self.device_id = f"{'hip' if self.xp.cuda.runtime.is_hip else 'cuda'}:{like.device.id}"
        self.stream = self.xp.cuda.get_current_stream().ptr
        if (current := self.xp.cuda.runtime.getDevice()) != like.device.id:
            raise ValueError(f"the array is on GPU {like.device.id}, but CuPy's current one is {current}")

    def array(self, data: AnyArray) -> AnyArray:
        return data if isinstance(data, self.xp.ndarray) else self.xp.asarray(super().array(data))

    def to_numpy(self, array: AnyArray) -> AnyArray:
        return array.get()

    def is_writable(self, array: AnyArray) -> bool:
        return True

    def memory(self, array: AnyArray) -> _core.Memory:
        return _core.Memory(array.__dlpack__(stream=-1))  # The work goes on its stream, so none need wait.


class TorchPlace(Place):
    def __init__(self, like: AnyArray) -> None:
        self.xp = torch = sys.modules["torch"]
        self._device = like.device
        if like.is_cuda:
            self.device_id = f"{'hip' if torch.version.hip else 'cuda'}:{like.device.index}"
            self.stream = torch.cuda.current_stream(like.device).cuda_stream
        elif like.device.type != "cpu":
            raise NotImplementedError(f"tensors on {like.device} are not supported")

    def array(self, data: AnyArray) -> AnyArray:
        if not isinstance(data, self.xp.Tensor):
            data = self.xp.from_dlpack(np.array(super().array(data), order="C"))
        if data.requires_grad and self.xp.is_grad_enabled():
            raise TypeError("the tensor's gradient would be lost; detach it, or use gpuconv.torch.convolve")
        return data.to(self._device).resolve_conj().resolve_neg()

    def empty(self, shape: Sequence[int], dtype: str) -> AnyArray:
        return self.xp.empty(shape, dtype=getattr(self.xp, dtype), device=self._device)

    def arange(self, count: int) -> AnyArray:
        return self.xp.arange(count, dtype=self.xp.float64, device=self._device)

    def astype(self, array: AnyArray, dtype: str) -> AnyArray:
        return array.to(getattr(self.xp, dtype))

    def dense(self, array: AnyArray) -> AnyArray:
        return array.contiguous()

    def median(self, array: AnyArray, axis: int) -> AnyArray:
        # PyTorch's is the lower of the two middle values.
        return (array.median(axis).values - (-array).median(axis).values) / 2

    def to_numpy(self, array: AnyArray) -> AnyArray:
        return np.from_dlpack(array.detach().cpu())

    def is_writable(self, array: AnyArray) -> bool:
        return True

    def memory(self, array: AnyArray) -> _core.Memory:
        return _core.Memory(self.xp.utils.dlpack.to_dlpack(array))


_HOST = Place()


def _own_place(array: AnyArray) -> Place:
    # A library that has not been imported has made no array.
    if "cupy" in sys.modules and isinstance(array, sys.modules["cupy"].ndarray):
        return CupyPlace(array)
    if "torch" in sys.modules and isinstance(array, sys.modules["torch"].Tensor):
        return TorchPlace(array)
    return _HOST


def place_of(*arrays: AnyArray) -> Place:
    """That of the arrays on a GPU, if there are any. Else a tensor's, else NumPy's."""
    best = _HOST
    for place in map(_own_place, arrays):
        if place is _HOST:
            continue
        if best is not _HOST and place.xp is not best.xp:
            raise TypeError("one call takes CuPy's arrays or PyTorch's, not both")
        if best.device_id and place.device_id and place.device_id != best.device_id:
            raise ValueError(f"the arrays are on two devices, {best.device_id} and {place.device_id}")
        best = best if best.device_id else place
    return best
