#pragma once

#include "runtime/handles.hpp"
#include "support/fail.hpp"

/// These functions find the back end's object behind a public handle. Each throws `InvalidArgument` if the
/// handle belongs to a back end other than `backendName`.
namespace gpuconv::interop {

template <class BackendDevice>
BackendDevice& deviceOf(const Device& device, std::string_view backendName) {
    requireBackend(device, backendName);
    return static_cast<BackendDevice&>(backendOf(device));
}

template <class BackendQueue>
const BackendQueue& queueOf(const Stream& stream, std::string_view backendName) {
    const auto& state = stateOf(stream);
    requireBackend(state.device, backendName);
    return static_cast<const BackendQueue&>(*state.queue);
}

inline backend::Binding bindingOf(const ConstView& view, std::string_view backendName) {
    if (view.isOnHost()) {
        fail(ErrorCode::InvalidArgument, "this call needs a view of {} memory, not of host memory",
             backendName);
    }
    requireBackend(memoryOf(view)->device, backendName);
    return gpuconv::bindingOf(view);
}

} // namespace gpuconv::interop
