#pragma once

#include "fusion/plan/schedule.hpp"
#include "runtime/open_device.hpp"
#include "support/access.hpp"
#include "support/hidden.hpp"

#include <gpuconv/device.hpp>
#include <gpuconv/offsets.hpp>
#include <gpuconv/stream.hpp>
#include <gpuconv/view.hpp>

#include <algorithm>
#include <optional>

/// The back-end objects behind the public handles `Device`, `Stream` and `View`.
namespace gpuconv {

struct GPUCONV_HIDDEN Device::State {
    std::shared_ptr<runtime::OpenDevice> open;
    DeviceInfo info;
    Target target; ///< Its limits are the same as those in `info`.

    /// If set, it gives the schedules in place of the tuning file and the planner. Tests use it to run
    /// schedules that no estimate would pick.
    fusion::Chooser chooser = nullptr;
};

struct GPUCONV_HIDDEN Stream::State {
    Device device;
    std::unique_ptr<backend::Queue> queue;
};

struct GPUCONV_HIDDEN Offsets::State {
    Device device;
    View table; ///< A `fusion::ItemRow` for each item.
    std::int64_t items = 0;
    std::int64_t shortest = 0;
    std::int64_t longest = 0;
    std::int64_t total = 0;
};

/// The allocation that views of device memory share, and the device that it is on.
struct detail::DeviceMemory {
    Device device;
    std::unique_ptr<backend::Memory> allocation;
};

// Devices

Device makeDevice(StateOf<Device> state);

/// A handle to a device that the caller opened. Its id is the back end's name and ":borrowed".
Device borrowedDevice(std::string_view backendName, const backend::Description& description,
                      std::unique_ptr<backend::Device> opened);

inline backend::Device& backendOf(const Device& device) {
    return *stateOf(device).open->backend;
}

/// Throws `InvalidArgument` unless the device belongs to the back end of this name, such as "cuda".
void requireBackend(const Device& device, std::string_view backendName);

/// Throws `InvalidArgument` unless `owner` and the plan's `device` are the same open device. `owner` is the
/// device of something that a call was given, and `name` is the message's word for that, such as "stream".
void checkOwner(std::string_view name, const Device& owner, const Device& device);

// Streams

Stream makeStream(const Device& device, std::unique_ptr<backend::Queue> queue);

/// The stream's queue, or the device's own if there is no stream. Throws `InvalidArgument` for a stream of
/// another device.
backend::Queue& queueFor(const std::optional<Stream>& stream, const Device& device);

// Views

/// A view of all of an allocation, which it keeps alive.
View makeView(const Device& device, std::unique_ptr<backend::Memory> allocation, Type type,
              std::int64_t size);

/// Allocates at least `bytes` of device memory, as a view of floats.
View allocate(const Device& device, std::int64_t bytes);

/// The device memory behind a view, or null for a view of host memory.
inline const detail::DeviceMemory* memoryOf(const ConstView& view) {
    return stateOf(view).memory.get();
}

inline std::int64_t sizeInBytes(const ConstView& view) {
    return view.size() * sizeOf(view.type());
}

inline bool allOnHost(std::span<const ConstView> views) {
    return std::ranges::all_of(views, &ConstView::isOnHost);
}

/// Where a view of device memory starts.
inline backend::Binding bindingOf(const ConstView& view) {
    return {memoryOf(view)->allocation.get(), stateOf(view).offset * sizeOf(view.type())};
}

/// Where a view of host memory starts.
inline const std::byte* hostBytesOf(const ConstView& view) {
    return static_cast<const std::byte*>(stateOf(view).host) + stateOf(view).offset * sizeOf(view.type());
}

/// Where a view of host memory starts, for writing. The caller must have given it as a `View`.
inline std::byte* writableHostBytesOf(const ConstView& view) {
    return const_cast<std::byte*>(hostBytesOf(view));
}

} // namespace gpuconv
