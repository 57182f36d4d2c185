#pragma once

#include "access.hpp"
#include "support/fail.hpp"

/// The back end's objects behind public handles. Each throws `InvalidArgument` for a handle of another one.
namespace gpuconv::interop {

template <class BackendDevice>
BackendDevice& deviceOf(const Device& device, std::string_view backendName) {
    detail::Access::requireBackend(device, backendName);
    return static_cast<BackendDevice&>(detail::Access::backend(device));
}

template <class BackendQueue>
const BackendQueue& queueOf(const Stream& stream, std::string_view backendName) {
    const auto& state = detail::Access::state(stream);
    detail::Access::requireBackend(state.device, backendName);
    return static_cast<const BackendQueue&>(*state.queue);
}

inline backend::Binding bindingOf(const ConstView& view, std::string_view backendName) {
    if (view.isOnHost()) {
        fail(ErrorCode::InvalidArgument, "this call needs a view of {} memory, not of host memory",
             backendName);
    }
    detail::Access::requireBackend(detail::Access::memory(view)->device, backendName);
    return detail::Access::binding(view);
}

} // namespace gpuconv::interop
