#pragma once

#include <gpuconv/export.h>

#include <stdexcept>
#include <string>

namespace gpuconv {

/// Why a call failed. The numbers never change; later releases may add more.
enum class ErrorCode {
    InvalidArgument = 1,   ///< A shape, stride, type, view or name that makes no sense.
    InvalidState = 2,      ///< A call out of order, such as `apply` before `setKernel`.
    Unsupported = 3,       ///< The device lacks a feature that the plan needs.
    LimitExceeded = 4,     ///< A request past a limit of the library or of the device.
    OutOfMemory = 5,       ///< The device could not allocate.
    DeviceUnavailable = 6, ///< No such device, or its driver or compiler is missing.
    CompileFailed = 7,     ///< The device's compiler rejected a generated kernel.
    DriverFailed = 8,      ///< A driver call or a launch failed.
    FileFailed = 9,        ///< A file is damaged or of another kind, or cannot be read or written.
    Cancelled = 10,        ///< A progress callback of the C API asked to stop.
};

/// What every gpuconv call throws. The message names the argument, its value and what would be accepted.
class GPUCONV_API Error : public std::runtime_error {
public:
    Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

    ErrorCode code() const noexcept { return code_; }

private:
    ErrorCode code_;
};

} // namespace gpuconv
