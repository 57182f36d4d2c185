#pragma once

// What a thread's calls go to: a context on NVIDIA's driver, and a device on AMD's.

#include "runtime_caller.hpp"
#include "support/system.hpp"

namespace gpuconv::test {

#ifdef __HIP_PLATFORM_AMD__

inline int currentContext() {
    int number = -1;
    succeed(hipGetDevice(&number));
    return number;
}

/// Makes the second GPU current for a scope.
class OtherContext {
public:
    OtherContext() { succeed(hipSetDevice(1)); }

    OtherContext(const OtherContext&) = delete;
    OtherContext& operator=(const OtherContext&) = delete;
    ~OtherContext() { static_cast<void>(hipSetDevice(previous_)); }

private:
    int previous_ = currentContext();
};

#else

/// Found at run time, so that the tests start without a driver. Each returns 0 for success.
struct ContextCalls {
    ContextCalls() {
        const std::array<std::filesystem::path, 2> files{"libcuda.so.1", "nvcuda.dll"};
        const SharedLibrary library("the NVIDIA driver", files);
        library.bind(create, "cuCtxCreate_v2");
        library.bind(destroy, "cuCtxDestroy_v2");
        library.bind(getCurrent, "cuCtxGetCurrent");
    }

    int (*create)(void** context, unsigned flags, int device) = nullptr;
    int (*destroy)(void* context) = nullptr;
    int (*getCurrent)(void** context) = nullptr;
};

inline void* currentContext() {
    void* context = nullptr;
    REQUIRE(ContextCalls().getCurrent(&context) == 0);
    return context;
}

/// Makes a new context on the first GPU current for a scope. The driver pushes it, and pops it at the end.
class OtherContext {
public:
    OtherContext() { REQUIRE(calls_.create(&context_, 0, 0) == 0); }

    OtherContext(const OtherContext&) = delete;
    OtherContext& operator=(const OtherContext&) = delete;
    ~OtherContext() { calls_.destroy(context_); }

private:
    ContextCalls calls_;
    void* context_ = nullptr;
};

#endif

} // namespace gpuconv::test
