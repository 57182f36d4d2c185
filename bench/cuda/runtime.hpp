#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace gpuconv::bench {

/// `action` completes "CUDA could not ...".
inline void check(cudaError_t status, const std::string& action) {
    if (status != cudaSuccess) {
        cudaGetLastError(); // Or the next launch would be blamed for it.
        throw std::runtime_error("CUDA could not " + action + ": " + cudaGetErrorString(status));
    }
}

struct Release {
    void operator()(void* memory) const { cudaFree(memory); }
    void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
};

using DeviceMemory = std::unique_ptr<void, Release>;
using Event = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, Release>;

/// Kernels move 16 bytes a thread, so there is room for the last thread to overshoot.
inline constexpr std::int64_t overshootBytes = 16;

inline DeviceMemory allocate(std::int64_t bytes) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes + overshootBytes), "allocate " + std::to_string(bytes) + " bytes");
    return DeviceMemory(memory);
}

inline Event createEvent() {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event), "make an event");
    return Event(event);
}

/// Times what a function enqueues on the legacy default stream.
class EventTimer {
public:
    template <class Function>
    double milliseconds(const Function& work) const {
        check(cudaEventRecord(start_.get(), nullptr), "record an event");
        work();
        check(cudaEventRecord(stop_.get(), nullptr), "record an event");
        check(cudaEventSynchronize(stop_.get()), "finish the timed work");

        float elapsed = 0;
        check(cudaEventElapsedTime(&elapsed, start_.get(), stop_.get()), "read a time");
        return elapsed;
    }

private:
    Event start_ = createEvent();
    Event stop_ = createEvent();
};

} // namespace gpuconv::bench
