#pragma once

#include "backend/backend.hpp"
#include "runtime/disk_cache.hpp"

#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace gpuconv::runtime {

/// The loaded kernels of one device, in front of the cache on disk. Safe to use from many threads.
class KernelCache {
public:
    static constexpr std::size_t defaultCapacity = 256;

    /// `device` must outlive the cache. The cache keeps the `capacity` most recently used kernels loaded, and
    /// stores binaries in `folder` if one is given.
    explicit KernelCache(backend::Device& device,
                         const std::optional<std::filesystem::path>& folder = diskCacheFolder(),
                         std::size_t capacity = defaultCapacity);

    /// The loaded kernel for a source, which is compiled if neither cache has it. Concurrent calls for one
    /// source share a compile, and its failure; calls for different ones run in parallel. A source that the
    /// driver has rejected for its size throws `KernelRejected` again without a compile.
    std::shared_ptr<const backend::Kernel> get(const backend::KernelSource& source);

    /// The disk cache; or null if there is none, or if the device's binaries are not worth storing.
    DiskCache* disk() { return disk_ && !device_.compilerIdentity().empty() ? &*disk_ : nullptr; }

private:
    using SharedKernel = std::shared_ptr<const backend::Kernel>;
    using Outcome = std::shared_future<SharedKernel>;

    struct Entry {
        std::string key;
        Outcome outcome; ///< The kernel, or `KernelRejected`.
    };

    SharedKernel loadOrCompile(const backend::KernelSource& source, const std::string& key);

    /// Adds an entry, and returns the outcome that was evicted to make room, if any. `mutex_` must be held.
    Outcome keep(const std::string& key, const Outcome& outcome);

    backend::Device& device_;
    std::optional<DiskCache> disk_;
    std::size_t capacity_;

    std::mutex mutex_;
    std::list<Entry> entries_; ///< The most recently used first.

    /// An index of `entries_`. Its keys point into the entries' own strings.
    std::unordered_map<std::string_view, std::list<Entry>::iterator> byKey_;

    std::unordered_map<std::string, Outcome> underWay_; ///< The loads and compiles that are in progress.
};

} // namespace gpuconv::runtime
