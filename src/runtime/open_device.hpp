#pragma once

#include "backend/backend.hpp"
#include "runtime/copy_lanes.hpp"
#include "runtime/kernel_cache.hpp"
#include "runtime/learned_limits.hpp"

#include <memory>

namespace gpuconv::runtime {

/// What all handles to one device share.
struct OpenDevice {
    explicit OpenDevice(std::unique_ptr<backend::Device> opened)
        : backend(std::move(opened)), kernels(*backend) {}

    std::unique_ptr<backend::Device> backend;
    KernelCache kernels;
    LearnedLimits learned;
    CopyLanes lanes;
};

} // namespace gpuconv::runtime
