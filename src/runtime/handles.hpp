#pragma once

#include "fusion/plan/schedule.hpp"
#include "runtime/open_device.hpp"
#include "support/access.hpp"
#include "support/hidden.hpp"

#include <gpuconv/device.hpp>
#include <gpuconv/stream.hpp>
#include <gpuconv/view.hpp>

#include <optional>

/// The back-end objects behind the public handles `Device`, `Stream` and `View`.
namespace gpuconv {

struct GPUCONV_HIDDEN Device::State {
    std::shared_ptr<runtime::OpenDevice> open;
    DeviceInfo info;
    Target target; ///< With the limits of `info`.

    /// If set, it gives the schedules in place of the tuning file and the planner. Tests use it to run
    /// schedules that no estimate would pick.
    fusion::Chooser chooser = nullptr;
};

struct GPUCONV_HIDDEN Stream::State {
    Device device;
    std::unique_ptr<backend::Queue> queue;
};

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

/// Throws `InvalidArgument` unless the device is one of that back end.
void requireBackend(const Device& device, std::string_view backendName);

/// Throws `InvalidArgument` unless `owner`, the device of the named thing, is the plan's `device`.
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

/// Device memory of at least this many bytes.
View allocate(const Device& device, std::int64_t bytes);

/// Null for a view of host memory.
inline const detail::DeviceMemory* memoryOf(const ConstView& view) {
    return stateOf(view).memory.get();
}

/// Where a view of device memory starts.
inline backend::Binding bindingOf(const ConstView& view) {
    return {memoryOf(view)->allocation.get(), stateOf(view).offset * sizeOf(view.type())};
}

/// Where a view of host memory starts.
inline const std::byte* hostBytesOf(const ConstView& view) {
    return static_cast<const std::byte*>(stateOf(view).host) + stateOf(view).offset * sizeOf(view.type());
}

/// The same for a view that the caller gave as a `View`, and that may therefore be written.
inline std::byte* writableHostBytesOf(const ConstView& view) {
    return const_cast<std::byte*>(hostBytesOf(view));
}

} // namespace gpuconv
