#pragma once

#include "backend/hip/platform.hpp"

namespace gpuconv::backend::hip {

using module_api::Status;

/// Converts HIP's result to a `Status`, and clears a failure from the thread's last error. Otherwise the
/// caller's next `hipGetLastError` would report gpuconv's failure as the caller's own.
inline Status statusOf(hipError_t error) {
    if (error != hipSuccess) {
        static_cast<void>(runtime().getLastError());
    }
    return static_cast<Status>(error);
}

inline std::string explain(Status status) {
    return runtime().getErrorName(static_cast<hipError_t>(status));
}

/// Throws unless `status` is success. `action` completes "HIP could not ...".
inline void check(Status status, std::string_view action) {
    if (status != Status::Success) {
        module_api::failWith(status, "HIP", action, explain(status));
    }
}

inline void check(hipError_t error, std::string_view action) {
    check(statusOf(error), action);
}

inline int attributeOf(int device, hipDeviceAttribute_t attribute) {
    int value = 0;
    check(runtime().deviceGetAttribute(&value, attribute, device), "read a device attribute");
    return value;
}

} // namespace gpuconv::backend::hip
