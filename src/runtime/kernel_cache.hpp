#pragma once

#include "backend/backend.hpp"

#include <memory>

namespace gpuconv::runtime {

/// The loaded kernels of one device, in front of the cache on disk. Safe to use from many threads.
class KernelCache {
public:
    /// `device` must outlive the cache.
    explicit KernelCache(backend::Device& device);

    std::shared_ptr<const backend::Kernel> get(const backend::KernelSource& source);

private:
    backend::Device& device_;
};

} // namespace gpuconv::runtime
