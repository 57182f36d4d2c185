#pragma once

#include "opencl_caller.hpp"

#include <CL/cl_icd.h>

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace gpuconv::test {

/// A GPU's driver may keep more in its table than the calls.
inline void skipOnGpu(const Device& device) {
    if (device.info().kind == DeviceKind::Gpu) {
        std::puts("Skipped: failures are injected only into a CPU's driver");
        std::fflush(stdout);
        std::_Exit(77);
    }
}

/// Gives one OpenCL object a table of calls that a test may edit, for a scope. A CPU driver cannot be made to
/// lose its device or run out of memory, but under cl_khr_icd each object starts with a pointer to its table.
class FailingDriver {
public:
    explicit FailingDriver(void* object) : table_(*static_cast<const cl_icd_dispatch**>(object)) {
        // Only as far as OpenCL 1.2, where a driver's table may end.
        std::memcpy(&calls, original_, offsetof(cl_icd_dispatch, clCreateFromGLTexture));
        table_ = &calls;
    }

    FailingDriver(const FailingDriver&) = delete;
    FailingDriver& operator=(const FailingDriver&) = delete;
    ~FailingDriver() { table_ = original_; }

    cl_icd_dispatch calls{};

private:
    const cl_icd_dispatch*& table_;
    const cl_icd_dispatch* original_ = table_;
};

} // namespace gpuconv::test
